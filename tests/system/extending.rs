//! Extending the game from another crate, using only the public API.

use std::time::Duration;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use pong::bevy_rapier2d::prelude::*;
use pong::pacing::TickRate;
use pong::replay::{Replay, finish_recording, record, seek, watch};
use pong::{
    Ball, DesktopPlugins, Happened, Match, Paddle, Paused, Player, Points, PongPlugin, Side, Snapshot,
    TickSystems, start_match, start_rally, tick_is_new, tick_is_rerun, tick_runs,
};
use rand::prelude::*;

use crate::harness::{Game, at_rate};
use crate::log::logged;
use crate::program::Home;

// The README has this test too.
#[test]
fn the_ball_bounces_off_the_top_wall() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PongPlugin)).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    start_rally(app.world_mut(), Vec2::new(0.0, 435.0), Vec2::new(600.0, 600.0), [Player::External; 2]);
    app.update();
    let world = app.world_mut();
    assert_eq!(world.query::<&Ball>().single(world).unwrap().velocity, Vec2::new(600.0, -600.0));
}

/// A game with the ball already in flight, which logs its events.
fn rally(rate: u16, from: Vec2, velocity: Vec2) -> Game {
    let mut game = Game::new(1, [Player::External; 2], at_rate(rate)).with_event_log();
    start_rally(game.world_mut(), from, velocity, [Player::External; 2]);
    game
}

#[test]
fn the_ball_bounces_about_the_normal_of_any_collider_and_loses_no_time() {
    // The top of each shape is at y = 40, either as a flat face or as a tangent.
    let flat = |x: f32| Vec2::new(x, 40.0);
    let shapes = [
        Collider::ball(40.0),
        Collider::cuboid(90.0, 40.0),
        Collider::round_cuboid(80.0, 30.0, 10.0),
        Collider::capsule_x(70.0, 40.0),
        Collider::segment(flat(-90.0), flat(90.0)),
        Collider::triangle(flat(-90.0), Vec2::NEG_Y * 50.0, flat(90.0)),
        Collider::polyline(vec![Vec2::new(-90.0, 0.0), flat(-70.0), flat(90.0)], None),
        Collider::compound(vec![(Vec2::Y * 30.0, 0.0, Collider::cuboid(90.0, 10.0))]),
    ];
    let mut random = SmallRng::seed_from_u64(1);
    for (shape, rate) in shapes.iter().flat_map(|shape| [10, 120, 1000].map(|rate| (shape, rate))) {
        let turn = random.random_range(-3.0..3.0);
        let normal = Vec2::from_angle(turn).perp();
        let velocity = Vec2::from_angle(random.random_range(-1.0..1.0)).rotate(-normal) * 900.0;
        let (contact, mirrored) = (normal * 52.0, velocity.reflect(normal));

        let mut game = rally(rate, contact - velocity * 0.137, velocity);
        game.frame_with_ticks((rate / 10).into());
        let pose = Transform::from_rotation(Quat::from_rotation_z(turn));
        let obstacle = game.world_mut().spawn((shape.clone(), pose, children![Transform::IDENTITY])).id();
        game.frame_with_ticks((rate / 10).into());

        let [bounce] = *game.events() else { panic!("{shape:?} at {rate} Hz: {:?}", game.events()) };
        assert_eq!(bounce.happened, Happened::Bounce(obstacle));
        assert!(game.velocity().distance(mirrored) < 2.0, "{shape:?}: {} for {mirrored}", game.velocity());
        assert!(game.simulated_ball().distance(contact + mirrored * 0.063) < 0.3, "{shape:?} at {rate} Hz");
        assert!(((bounce.tick as f32 + bounce.fraction) / f32::from(rate) - 0.137).abs() < 2e-4);
    }
}

#[test]
fn a_moving_or_turning_body_strikes_the_ball() {
    for (velocity, rate) in
        [Velocity::linear(Vec2::Y * 400.0), Velocity::angular(2.0)].into_iter().zip([10, 120])
    {
        let mut game = rally(rate, Vec2::new(150.0, 60.0), Vec2::X);
        game.world_mut().spawn((RigidBody::KinematicVelocityBased, Collider::cuboid(200.0, 5.0), velocity));
        (0..2).for_each(|_| game.frame_with_ticks((rate / 10).into()));
        assert!(game.events().len() == 1 && game.velocity().y > 550.0, "{velocity:?}: {}", game.velocity());
    }
}

#[test]
fn a_sensor_reports_the_ball_once_and_lets_it_pass() {
    for rate in [10, 120, 1000] {
        let mut game = rally(rate, Vec2::X * -300.0, Vec2::X * 1200.0);
        let sensor =
            game.world_mut().spawn((Collider::ball(8.0), Sensor, Transform::from_xyz(-100.0, 0.0, 0.0))).id();
        (0..4).for_each(|_| game.frame_with_ticks((rate / 10).into()));
        let [sensed] = *game.events() else { panic!("{rate} Hz: {:?}", game.events()) };
        assert!(sensed.happened == Happened::Sensed(sensor) && (sensed.at.x + 120.0).abs() < 0.1);
        assert!((game.simulated_ball().x - 180.0).abs() < 0.1);
    }
}

#[test]
fn a_ray_finds_the_walls_the_paddles_and_the_ball() {
    let mut game = rally(10, Vec2::ZERO, Vec2::X * 1000.0);
    game.tick([1.0, 0.0]);
    let rays = [
        (Vec2::Y * 300.0, Vec2::Y),
        (Vec2::NEG_Y * 300.0, Vec2::NEG_Y),
        (Vec2::Y * 160.0, Vec2::NEG_X),
        (Vec2::ZERO, Vec2::X),
    ];
    let cast = move |context: ReadRapierContext, names: Query<&Name>| {
        rays.map(|(from, along)| {
            let hit = context.single().unwrap().cast_ray(from, along, 2000.0, true, QueryFilter::default());
            hit.map(|(entity, distance)| format!("{} at {distance:.0}", names.get(entity).unwrap()))
        })
    };
    let found = game.world_mut().run_system_once(cast).unwrap().map(Option::unwrap_or_default);
    assert_eq!(found, ["wall at 150", "wall at 150", "paddle at 719", "ball at 88"]);
}

#[test]
fn rapier_moves_a_dynamic_body_by_the_ticks_step() {
    for rate in [30, 240] {
        let mut game = rally(rate, Vec2::Y * 300.0, Vec2::X);
        let body = |x| (RigidBody::Dynamic, Collider::ball(10.0), Transform::from_xyz(x, 0.0, 0.0));
        let gliding =
            game.world_mut().spawn((body(0.0), GravityScale(0.0), Velocity::linear(Vec2::X * 100.0))).id();
        let falling = game.world_mut().spawn(body(-200.0)).id();
        (0..20).for_each(|_| game.frame_with_ticks((rate / 10).into()));
        let [gliding, falling] =
            [gliding, falling].map(|body| game.world().get::<Transform>(body).unwrap().translation);
        assert!((gliding.x - 200.0).abs() < 0.1, "{gliding} at {rate} Hz");
        assert!((falling.y + 440.0).abs() < 2.0, "it rests on the wall, not at {falling}");
    }
}

#[test]
fn each_hit_bounce_and_point_sends_one_event_with_its_tick_position_and_fraction() {
    for ticks_a_frame in [1, 7] {
        let mut game = rally(100, Vec2::new(600.0, 0.0), Vec2::X * 2000.0);
        (0..14 / ticks_a_frame).for_each(|_| game.frame_with_ticks(ticks_a_frame));
        game.shoot(Vec2::new(705.0, 400.0), Vec2::new(1000.0, 1000.0));
        (0..14 / ticks_a_frame).for_each(|_| game.frame_with_ticks(ticks_a_frame));
        let described = game.events().iter().map(|event| {
            format!("{:?} {} {:.2} {:.0}", event.happened, event.tick, event.fraction, event.at)
        });
        assert_eq!(
            described.collect::<Vec<_>>(),
            ["Hit(Right) 5 0.35 [707, 0]", "Wall 17 0.80 [743, 438]", "Point(Left) 23 0.50 [800, 381]"]
        );
    }
}

/// A log that the tests' systems write to, to show when they ran.
#[derive(Resource, Default)]
struct Notes(Vec<String>);

/// A system that logs `label` and the current tick.
fn note(label: &'static str) -> impl Fn(Res<Match>, ResMut<Notes>) {
    move |game, mut notes| notes.0.push(format!("{label} {}", game.tick()))
}

fn take_notes(game: &mut Game) -> Vec<String> {
    std::mem::take(&mut game.world_mut().resource_mut::<Notes>().0)
}

#[test]
fn a_system_is_ordered_within_the_tick_and_does_not_run_while_paused() {
    let mut game = rally(120, Vec2::ZERO, Vec2::X);
    game.init_resource::<Notes>().add_systems(FixedPreUpdate, note("commands").in_set(TickSystems::Commands));
    game.add_systems(
        FixedUpdate,
        (
            note("after").after(TickSystems::Score).run_if(tick_runs),
            note("obstacles").in_set(TickSystems::Obstacles),
        ),
    );
    for paused in [true, false, true] {
        game.insert_resource(Paused(paused));
        game.frame_with_ticks(1);
    }
    assert_eq!(take_notes(&mut game), ["commands 0", "obstacles 0", "after 1"]);
}

#[test]
fn a_rerun_sees_the_ticks_own_time_and_can_be_distinguished_from_a_new_tick() {
    let mut game = Game::new(1, [Player::Easy; 2], |_| {}).with_event_log();
    let timed = |kind: &'static str| {
        move |time: Res<Time>, fixed: Res<Time<Fixed>>, mut notes: ResMut<Notes>| {
            assert_eq!((time.delta(), time.elapsed()), (fixed.delta(), fixed.elapsed()));
            notes.0.push(format!("{kind} {:.0?} {:.0?}", time.delta(), time.elapsed()));
        }
    };
    game.init_resource::<Notes>()
        .add_systems(FixedUpdate, (timed("new").run_if(tick_is_new), timed("rerun").run_if(tick_is_rerun)));
    watch(
        game.world_mut(),
        Replay::decode(include_bytes!("../fixtures/replay-v1-10-hz.pongreplay")).unwrap(),
    );
    (0..3).for_each(|_| game.frame(0.07));
    seek(game.world_mut(), 2);
    game.tick([0.0; 2]);
    let [new, rerun] = [["100ms", "200ms"].as_slice(), &["100ms", "200ms", "300ms"]];
    let expected = new
        .iter()
        .map(|at| format!("new 100ms {at}"))
        .chain(rerun.iter().map(|at| format!("rerun 100ms {at}")));
    assert_eq!(take_notes(&mut game), expected.collect::<Vec<_>>());
    assert_eq!(game.world().resource::<Time>().delta(), Duration::from_millis(70), "the frame's is put back");

    seek(game.world_mut(), 300);
    game.frame(0.0);
    assert_eq!(game.events(), [], "a seek is silent");
}

#[test]
fn an_obstacle_that_follows_the_match_clock_survives_a_restore() {
    let mut game = rally(60, Vec2::X * -300.0, Vec2::X * 700.0);
    game.world_mut().spawn((Name::new("lift"), Collider::ball(90.0)));
    let lift = |game: Res<Match>, mut lift: Query<(&Name, &mut Transform)>| {
        for (_, mut pose) in lift.iter_mut().filter(|(name, _)| name.as_str() == "lift") {
            pose.translation.y = 100.0 * game.seconds() as f32;
        }
    };
    game.add_systems(FixedUpdate, lift.in_set(TickSystems::Obstacles));
    let opening = Snapshot::take(game.world());
    let ends = [(); 2].map(|()| {
        opening.restore(game.world_mut());
        (0..40).for_each(|_| game.tick([0.0; 2]));
        (game.checksum(), game.velocity().x < 0.0)
    });
    assert_eq!(ends, [(ends[0].0, true); 2]);
}

#[test]
fn the_games_speed_never_depends_on_the_fixed_timestep() {
    let mut game = rally(120, Vec2::X * -600.0, Vec2::X * 500.0);
    game.world_mut().resource_mut::<Time<Fixed>>().set_timestep_hz(30.0);
    (0..20).for_each(|_| game.frame(0.0501));
    assert_eq!((game.state().tick(), game.settings().tick_rate.get()), (30, 30));
    assert!((game.simulated_ball().x + 100.0).abs() < 0.1);

    // A replay keeps its own tick rate, whichever schedule changes the timestep.
    let slow = |mut time: ResMut<Time<Fixed>>| time.set_timestep_hz(3.0);
    game.add_systems(FixedUpdate, slow).add_systems(Update, slow);
    watch(game.world_mut(), Replay::decode(include_bytes!("../fixtures/replay-v1.pongreplay")).unwrap());
    (0..20).for_each(|_| game.frame(0.05));
    assert!(game.state().tick().abs_diff(120) <= 1);
}

#[test]
fn the_whole_desktop_game_runs_with_one_more_system_and_the_mouse_steers() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, DesktopPlugins))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(10))
        .init_resource::<Notes>()
        .add_systems(FixedUpdate, note("mine").in_set(TickSystems::Obstacles))
        .update();
    let shows = |app: &mut App, wanted: &str| {
        app.world_mut().query::<&Text>().iter(app.world()).any(|text| text.contains(wanted))
    };
    assert!(shows(&mut app, "Options"), "it begins on the title");

    start_match(app.world_mut(), 1, [Player::Human, Player::Easy]);
    (0..2).for_each(|_| app.update());
    let (window, position) = (Entity::PLACEHOLDER, Vec2::new(640.0, 260.0));
    app.world_mut().write_message(CursorMoved { window, position, delta: Some(Vec2::Y * -100.0) });
    (0..5).for_each(|_| app.update());
    let world = app.world_mut();
    let left = world
        .query::<(&Paddle, &Transform)>()
        .iter(world)
        .find(|(paddle, _)| paddle.side() == Side::Left)
        .unwrap();
    assert!((left.1.translation.y - 150.0).abs() < 0.5 && !shows(&mut app, "Options"));
    assert_eq!(app.world().resource::<Notes>().0.last().unwrap(), "mine 69");

    app.insert_resource(Paused(true));
    (0..3).for_each(|_| app.update());
    assert_eq!(app.world().resource::<Match>().tick(), 70, "a mod's own pause stands");
}

#[test]
fn a_second_ball_is_ignored_with_one_warning() {
    let [mut control, mut crowded] = [(); 2].map(|()| Game::new(1, [Player::Hard; 2], at_rate(30)));
    let log = logged(|| {
        for _ in 0..100 {
            crowded.world_mut().spawn((
                Ball::default(),
                Collider::ball(12.0),
                Transform::from_xyz(200.0, 0.0, 0.0),
            ));
            [&mut control, &mut crowded].into_iter().for_each(|game| game.frame_with_ticks(3));
        }
    });
    assert_eq!((crowded.checksum(), crowded.state().tick()), (control.checksum(), 300));
    assert_eq!(log.matches("second `Ball` is ignored").count(), 1, "{log}");
}

#[test]
fn a_finished_recording_can_be_read_in_full_immediately() {
    let home = Home::new();
    for _ in 0..30 {
        let mut game = Game::new(1, [Player::External; 2], |settings| {
            (settings.points, settings.style) = (Points::clamped(1), pong::Style::Classic);
        });
        start_rally(game.world_mut(), Vec2::new(790.0, 300.0), Vec2::X * 900.0, [Player::External; 2]);
        record(game.world_mut(), home.path("match")).unwrap();
        game.frame_with_ticks(3);
        finish_recording(game.world_mut()).unwrap();
        let replay = Replay::open(home.path("match")).unwrap();
        assert_eq!(
            (replay.is_complete(), replay.ticks(), game.state().winner()),
            (true, 2, Some(Side::Left))
        );
    }
}

fn ticks_in_a_second(game: &mut Game) -> u64 {
    game.frame(0.0);
    let before = game.state().tick();
    (0..20).for_each(|_| game.frame(0.05));
    game.state().tick() - before
}

#[test]
fn a_restored_snapshot_keeps_each_rule_until_that_rules_setting_changes() {
    let saved = Snapshot::take(Game::new(1, [Player::Easy; 2], at_rate(20)).world());
    let mut other = Game::new(2, [Player::Easy; 2], |_| {});
    saved.restore(other.world_mut());
    assert_eq!(ticks_in_a_second(&mut other), 20);
    other.settings().game_speed = pong::GameSpeed::clamped(50);
    assert_eq!(ticks_in_a_second(&mut other), 20);
    other.settings().tick_rate = TickRate::clamped(40);
    assert_eq!(ticks_in_a_second(&mut other), 40);
}

#[test]
fn a_write_to_the_timestep_counts_wherever_it_is_made() {
    let write = || (|mut time: ResMut<Time<Fixed>>| time.set_timestep_hz(40.0)).run_if(run_once);
    let mut games = [(); 3].map(|()| Game::new(1, [Player::Easy; 2], |_| {}));
    games[0].insert_resource(Time::<Fixed>::from_hz(40.0));
    start_match(games[0].world_mut(), 1, [Player::Easy; 2]);
    games[1].add_systems(PreUpdate, write());
    games[2]
        .add_systems(FixedUpdate, write())
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .update();
    assert_eq!(games.each_mut().map(ticks_in_a_second), [40; 3]);
}

#[test]
fn a_match_can_be_started_from_a_tick_while_a_replay_is_on_screen() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, DesktopPlugins)).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    watch(app.world_mut(), Replay::decode(include_bytes!("../fixtures/replay-v1.pongreplay")).unwrap());
    (0..50).for_each(|_| app.update());
    let start = |world: &mut World| start_match(world, 1, [Player::Easy; 2]);
    app.add_systems(FixedUpdate, start.run_if(run_once));
    (0..6).for_each(|_| app.update());
    assert!((4..=6).contains(&app.world().resource::<Match>().tick()));
}

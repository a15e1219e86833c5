//! Mods that keep state during a match, and bots that read the state of the court.

use bevy::prelude::*;
use pong::bevy_rapier2d::prelude::Collider;
use pong::replay::{Replay, finish_recording, record, seek, verify, watch};
use pong::{
    Happened, Match, MatchResources, PaddleSize, Player, Points, Rules, Settings, Side, Snapshot, TickEvents,
    TickSystems, start_match,
};

use crate::harness::{Game, arcade, at_rate, court};
use crate::program::Home;

#[allow(dead_code, reason = "it opens no window here")]
#[path = "../../examples/bumper.rs"]
mod bumper;
use bumper::Strength;

fn modded(plugin: fn(&mut App)) -> Game {
    let mut game = Game::new(0, [Player::Easy; 2], |settings| {
        at_rate(30)(settings);
        settings.points = Points::clamped(4);
    });
    game.add_plugins(plugin);
    start_match(game.world_mut(), 5, [Player::Hard; 2]);
    game
}

/// Plays the match to its end. Returns the replay, and the result of `observe` before each tick and after the
/// last.
fn play_and_record<T>(mut game: Game, observe: impl Fn(&Game) -> T) -> (Replay, Vec<T>) {
    let (home, mut observed) = (Home::new(), vec![observe(&game)]);
    record(game.world_mut(), home.path("match")).unwrap();
    while game.state().winner().is_none() {
        game.frame_with_ticks(1);
        observed.push(observe(&game));
    }
    finish_recording(game.world_mut()).unwrap();
    (Replay::open(home.path("match")).unwrap(), observed)
}

#[test]
fn seeking_across_a_bumper_breaking_restores_its_state() {
    let observe = |game: &Game| (game.checksum(), game.world().resource::<Strength>().0);
    let (replay, observed) = play_and_record(modded(bumper::plugin), observe);
    let breaks =
        Vec::from_iter((1..observed.len()).filter(|&tick| observed[tick].1 == 0 && observed[tick - 1].1 > 0));
    assert!(breaks.len() >= 2, "{breaks:?}");

    let mut viewer = modded(bumper::plugin);
    watch(viewer.world_mut(), replay.clone());
    let around =
        |&tick: &usize| [tick + 40, tick - 3, tick, 0, tick - 40].map(|tick| tick.min(observed.len() - 21));
    for tick in breaks.iter().rev().flat_map(around) {
        seek(viewer.world_mut(), tick as u64);
        assert_eq!(observe(&viewer), observed[tick], "at tick {tick}");
        (0..20).for_each(|_| viewer.frame_with_ticks(1));
        assert_eq!(observe(&viewer), observed[tick + 20], "after tick {tick}");
    }
    assert!(verify(viewer.world_mut(), &replay).is_ok());
    let differs = verify(modded(|_| {}).world_mut(), &replay).unwrap_err();
    assert_eq!(differs.to_string(), format!("point {} differs from the recording", differs.point));
}

#[derive(Resource, Clone)]
struct Hits(u16);

/// The left paddle shrinks with each of its hits.
fn shrinking(app: &mut App) {
    let count = |events: Res<TickEvents>, mut hits: ResMut<Hits>| {
        hits.0 += events.iter().filter(|event| event.happened == Happened::Hit(Side::Left)).count() as u16;
    };
    let shrink = |hits: Res<Hits>, mut rules: ResMut<Rules>| {
        rules.set_paddle_size(Side::Left, PaddleSize::clamped(200_u16.saturating_sub(10 * hits.0)));
    };
    app.match_resource(Hits(0))
        .add_systems(FixedUpdate, (shrink.in_set(TickSystems::Rules), count.in_set(TickSystems::React)));
}

#[test]
fn a_mod_changes_one_matchs_rules_and_no_settings() {
    let observe = |game: &Game| (game.checksum(), game.rules().paddle_size(Side::Left).y);
    let (replay, observed) = play_and_record(modded(shrinking), observe);
    assert!(observed[observed.len() - 1].1 < observed[1].1);

    let mut viewer = modded(shrinking);
    let settings = viewer.world().resource::<Settings>().clone();
    watch(viewer.world_mut(), replay.clone());
    for tick in (1..observed.len()).rev().step_by(97) {
        seek(viewer.world_mut(), tick as u64);
        assert_eq!(observe(&viewer), observed[tick], "at tick {tick}");
    }
    assert!(
        verify(viewer.world_mut(), &replay).is_ok() && *viewer.world().resource::<Settings>() == settings
    );
    start_match(viewer.world_mut(), 1, [Player::Easy; 2]);
    assert_eq!(viewer.world().resource::<Hits>().0, 0);
}

#[test]
fn a_bot_sees_the_spin_and_the_pieces_where_they_are() {
    let mut game = Game::new(3, [Player::Vex; 2], arcade(30, court("shuttles"))).with_event_log();
    while !game.events().last().is_some_and(|event| event.spin != 0.0) {
        game.frame_with_ticks(1);
    }
    assert_eq!(game.state().spin(), game.events().last().unwrap().spin);

    let (rules, state): (Rules, Match) = (game.rules(), game.state());
    let world = game.world_mut();
    let mut colliders = world.query_filtered::<&Transform, With<Collider>>();
    assert!(
        rules.pieces(&state).count() >= 2 && rules.pieces(&state).any(|piece| piece.velocity != Vec2::ZERO)
    );
    for piece in rules.pieces(&state) {
        assert!(colliders.iter(world).any(|pose| pose.translation.truncate() == piece.at), "{piece:?}");
    }
}

#[test]
fn a_second_app_predicts_the_match_exactly() {
    let mut game = Game::new(3, [Player::External; 2], arcade(30, court("windmills")));
    game.serve();
    let mut ahead = Game::new(0, [Player::External; 2], |_| {});
    Snapshot::take(game.world()).restore(ahead.world_mut());
    (0..90).for_each(|_| ahead.tick([0.0; 2]));
    (0..90).for_each(|_| game.frame_with_ticks(1));
    assert_eq!(ahead.checksum(), game.checksum());
}

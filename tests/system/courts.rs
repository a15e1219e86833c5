//! Tests of court files, and of the ball's physics on each court.

use bevy::prelude::*;
use pong::bevy_rapier2d::prelude::Collider;
use pong::{Court, GameEvent, Happened, Player, start_rally};
use proptest::prelude::*;

use crate::harness::{Game, arcade, court_from, seeded_cases};
use crate::program::Home;

const FIXTURE: &str = include_str!("../fixtures/court-v1.toml");

fn pieces(game: &mut Game) -> Vec<(Collider, Transform)> {
    let world = game.world_mut();
    let mut all = world.query::<(&Name, &Collider, &Transform)>();
    let pieces = all.iter(world).filter(|(name, ..)| name.as_str() == "piece");
    pieces.map(|(_, shape, pose)| (shape.clone(), *pose)).collect()
}

/// The distance from `point` to the nearest piece, or zero inside a piece.
fn clearance(pieces: &[(Collider, Transform)], point: Vec2) -> f32 {
    let distance = |(shape, pose): &(Collider, Transform)| {
        shape.distance_to_point(
            pose.translation.truncate(),
            pose.rotation.to_euler(EulerRot::ZYX).0,
            point,
            true,
        )
    };
    pieces.iter().map(distance).fold(f32::INFINITY, f32::min)
}

proptest! {
    #![proptest_config(seeded_cases(24))]

    #[test]
    fn on_every_court_at_any_rate_no_ball_tunnels_sticks_or_leaves(
        rate in prop_oneof![Just(10), Just(1000), 10..=60_u16, 10..=1000_u16],
        shots in proptest::collection::vec((-400.0..400.0_f32, -1.0..1.0_f32, 600.0..4400.0_f32, any::<bool>()), 5),
    ) {
        for court in Court::built_in() {
            let mut game = Game::new(1, [Player::External; 2], arcade(rate, court)).with_event_log();
            for &(y, angle, speed, leftward) in &shots {
                let mirror = Vec2::new(if leftward { -1.0 } else { 1.0 }, 1.0);
                let velocity = Vec2::from_angle(angle) * speed * mirror;
                start_rally(game.world_mut(), Vec2::new(-680.0, y) * mirror, Vec2::X * mirror, [Player::External; 2]);
                game.clear_event_log();
                // One tick moves the pieces to their positions in the new match.
                game.tick([0.0; 2]);
                game.shoot(Vec2::new(-680.0, y) * mirror, velocity);
                let is_over = |it: &GameEvent| matches!(it.happened, Happened::Hit(_) | Happened::Point(_) | Happened::Trapped);
                while !game.events().iter().any(is_over) {
                    let (from, before, first_new) = (game.simulated_ball(), pieces(&mut game), game.events().len());
                    game.frame_with_ticks(1);
                    let (after, events) = (pieces(&mut game), &game.events()[first_new..]);
                    // The ball flies straight from one event to the next.
                    let mut corners = vec![(0.0, from)];
                    corners.extend(events.iter().map(|event| (event.fraction, event.at)));
                    corners.extend((game.velocity() != Vec2::ZERO).then(|| (1.0, game.simulated_ball())));
                    // Stop checking after a portal, which teleports the ball, or a broken brick, which keeps
                    // its collider until the next tick.
                    let is_exempt = |it: &GameEvent| matches!(it.happened, Happened::PortalOut | Happened::Break(_));
                    if game.events().iter().any(is_exempt) {
                        break;
                    }
                    for (fraction, at) in corners.windows(2).flat_map(|leg| sample_path(leg[0], leg[1])) {
                        prop_assert!(at.abs().cmple(Vec2::new(800.0, game.max_ball_y()) + 0.01).all(), "it left at {at}");
                        let clear = clearance(&interpolate_pieces(&before, &after, fraction), at);
                        prop_assert!(clear > 2.0, "{} at {rate} Hz: {clear} from a piece at {at}", court.name());
                    }
                    prop_assert!(events.iter().all(|it| it.happened != Happened::Trapped), "{} at {rate} Hz", court.name());
                }
            }
        }
    }
}

/// Samples the path between two (tick fraction, position) points, at most 8 units apart.
fn sample_path(from: (f32, Vec2), to: (f32, Vec2)) -> impl Iterator<Item = (f32, Vec2)> {
    let steps = (from.1.distance(to.1) / 8.0).ceil();
    (1..=steps as u16)
        .map(move |step| f32::from(step) / steps)
        .map(move |fraction| (from.0.lerp(to.0, fraction), from.1.lerp(to.1, fraction)))
}

/// The pieces' poses, interpolated by `fraction` from `before` (0) to `after` (1).
fn interpolate_pieces(
    before: &[(Collider, Transform)],
    after: &[(Collider, Transform)],
    fraction: f32,
) -> Vec<(Collider, Transform)> {
    let blend = |((shape, from), (_, to)): (&(Collider, Transform), &(Collider, Transform))| {
        let rotation = from.rotation.slerp(to.rotation, fraction);
        (
            shape.clone(),
            Transform::from_translation(from.translation.lerp(to.translation, fraction))
                .with_rotation(rotation),
        )
    };
    before.iter().zip(after).map(blend).collect()
}

#[test]
fn every_court_looks_the_same_from_both_ends_at_every_instant() {
    for court in Court::built_in().chain([court_from(FIXTURE)]) {
        let mut game = Game::new(1, [Player::External; 2], arcade(10, court));
        for _ in 0..12 {
            for _ in 0..3 {
                // Hold the ball still, so that it breaks no bricks.
                game.shoot(Vec2::ZERO, Vec2::ZERO);
                game.tick([0.0; 2]);
            }
            let pieces = pieces(&mut game);
            let grid =
                (0..400).map(|cell| Vec2::new((cell % 20) as f32 * 33.0, (cell / 20) as f32 * 45.0 - 430.0));
            let is_symmetric = |flip: Vec2| {
                grid.clone().all(|point| {
                    (clearance(&pieces, point).min(999.0) - clearance(&pieces, point * flip).min(999.0)).abs()
                        < 0.1
                })
            };
            assert!(is_symmetric(Vec2::new(-1.0, 1.0)) || is_symmetric(Vec2::NEG_ONE), "{}", court.name());
        }
    }
}

#[test]
fn a_trapped_ball_is_served_again_and_points_are_still_scored() {
    let cage = court_from("[[piece]]\nshape = 'box'\nat = [-100, 0]\nsize = [20, 1000]");
    let mut game = Game::new(1, [Player::Easy; 2], arcade(20, cage)).with_event_log();
    crate::harness::play_points(&mut game, 5);
    let happened: Vec<_> = game.events().iter().map(|it| it.happened).collect();
    let trapped = happened.iter().position(|&it| it == Happened::Trapped).unwrap();
    assert_eq!(happened[trapped + 1], Happened::Serve);
}

#[test]
fn a_version_1_file_loads_fully_whatever_its_formatting() {
    let clean = court_from(FIXTURE);
    let mut game = Game::new(1, [Player::External; 2], arcade(10, clean));
    (0..10).for_each(|_| game.tick([0.0; 2]));
    let poses = pieces(&mut game).into_iter().map(|(_, pose)| {
        format!(
            "{:.0} {:.0}",
            pose.translation.truncate(),
            pose.rotation.to_euler(EulerRot::ZYX).0.to_degrees()
        )
    });
    let mut poses: Vec<_> = poses.collect();
    poses.sort();
    assert_eq!(
        poses,
        ["[-250, -100] 0", "[-400, 300] 45", "[0, -300] 70", "[0, 300] 70", "[250, 100] 0", "[400, -300] 45"]
    );

    for text in [
        format!("\u{feff}{}", FIXTURE.replace('\n', "\r\n")),
        FIXTURE.replace("\"bar\"", "Bar").replace("turned", "TURNED"),
        FIXTURE.replace("300]", "\"300.0\"]").replace("version = 1", ""),
    ] {
        assert_eq!(court_from(&text), clean, "{text}");
    }
}

#[test]
fn an_invalid_file_is_refused_with_the_line_number_and_the_cause() {
    let home = Home::new();
    let piece = |rest: &str| format!("[[piece]]\nshape = \"bar\"\nat = [0, 200]\n{rest}\n");
    for (text, message) in [
        (piece(""), "line 1: this piece needs its size"),
        (piece("size = 50\ncolour = 1"), "line 5: there is no key \"colour\""),
        (piece("size = [1, 2, 3]"), "line 4: size must be a number, or two"),
        (piece("size = nan"), "line 4: size must be a number"),
        (piece("size = 1e9"), "line 4: size must be from 8 to 1000"),
        (
            piece("size = [400, 20]\nspin = 900"),
            "line 5: spin must move the piece at 500 units a second at most",
        ),
        (piece("size = 50\nperiod = 0"), "line 5: period must be from 0.5 to 60"),
        (piece("size = 50").replace("0, 200", "-32768, 0"), "line 3: at must keep the piece within 640"),
        (piece("size = 50").replace("bar", "star"), "line 2: shape must be one of circle, bar, box"),
        (piece("size = = 50"), "line 4 is not valid TOML"),
        (piece("size = 50").repeat(13), "line 49: a court has 12 pieces at most"),
        (piece("size = 100").replace("bar", "portal"), "line 3: at must keep a portal clear of its twin"),
        (piece("size = 100").replace("bar", "well"), "line 4: size must be from 150 to 700"),
        ("floor = 'lino'".into(), "line 1: floor must be one of plain, pitch"),
        ("#".repeat(64_001), "64 KB"),
        ("version = 3".into(), "newer"),
    ] {
        home.write("bad.toml", text);
        home.run("simulate --court bad.toml").assert_refused(2, message);
    }
    home.run("simulate --court moon").assert_refused(2, "the courts are open, cushions");
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_in_the_courts_folder_is_listed_played_and_embedded_in_replays() {
    let home = Home::new();
    std::fs::create_dir_all(home.path("pong/courts")).unwrap();
    home.write("pong/courts/My Court.toml", FIXTURE);
    home.write("pong/courts/broken.toml", "size = 1");
    let listed = home.run("list courts");
    let names: Vec<_> =
        Court::built_in().map(|court| court.name().to_owned()).chain(["My Court".into()]).collect();
    assert!(listed.out.lines().eq(&names) && listed.err.contains("broken.toml: line 1"), "{}", listed.err);
    home.run("simulate --court broken").assert_refused(2, "broken.toml: line 1");

    let flags = "simulate --seed 1 --points 2 --tick-rate 30";
    let results = ["arcade", "modern"].map(|rules| {
        home.run(&format!("{flags} --rules {rules} --court my-court --record {rules}")).result()
    });
    assert_ne!(results[1]["ticks"], home.run(flags).result()["ticks"]);
    std::fs::remove_dir_all(home.path("pong")).unwrap();
    assert_eq!(
        ["arcade", "modern"].map(|file| home.run(&format!("replay {file} --verify")).result()),
        results
    );
}

#[test]
fn exact_names_win_loose_matches_must_be_unique_and_long_names_stay_distinct() {
    let home = Home::new();
    std::fs::create_dir_all(home.path("pong/courts")).unwrap();
    let long = |end: &str| format!("a-court-with-a-really-very-long-name-{end}");
    let names = ["1-11".into(), "11-1".into(), long("one"), long("two")];
    for (name, size) in names.iter().zip([200, 240, 280, 320]) {
        home.write(
            &format!("pong/courts/{name}.toml"),
            format!("[[piece]]\nshape='circle'\nat=[300,0]\nsize={size}"),
        );
    }
    let listed = home.run("list courts");
    assert!(listed.err.is_empty() && listed.out.ends_with(&(names.join("\n") + "\n")), "{}", listed.out);
    let run = |flags: &str| home.run(&format!("simulate --seed 1 --ticks 9 {flags}"));
    for name in &names {
        let from_file = run(&format!("--court pong/courts/{name}.toml")).result();
        assert_eq!(run(&format!("--court {name}")).result(), from_file);
        home.write("s.toml", format!("match.court = {name}"));
        assert_eq!(run("--config s.toml").result(), from_file);
        home.write("saved.toml", home.run("config --config s.toml").out);
        assert_eq!(run("--config saved.toml").result(), from_file);
    }
    run("--court 111").assert_refused(2, "could be 1-11 or 11-1");

    // An older release truncated long names when it saved the settings.
    std::fs::remove_file(home.path(&format!("pong/courts/{}.toml", names[3]))).unwrap();
    home.write("s.toml", format!("match.court = '{:.32}'", names[2]));
    assert_eq!(run("--config s.toml").result(), run(&format!("--court {}", names[2])).result());
}

#[cfg(target_os = "linux")]
#[test]
fn the_last_of_a_thousand_courts_is_listed_and_played() {
    let home = Home::new();
    std::fs::create_dir_all(home.path("pong/courts")).unwrap();
    (0..1000).for_each(|number| home.write(&format!("pong/courts/court{number:03}.toml"), FIXTURE));
    let listed = home.run("list courts");
    assert_eq!((listed.out.lines().last(), listed.err.as_str()), (Some("court999"), ""));
    home.run("simulate --ticks 1 --court court999").result();
}

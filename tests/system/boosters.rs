//! Tests that only one booster acts in a shot, and that older stored matches, in which boosts stacked,
//! still play back the same.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use pong::replay::{Replay, finish_recording, record, verify, watch};
use pong::{Court, Happened, Player, Rules, Side, Snapshot, Style, start_rally};

use crate::harness::{Game, arcade, at_rate, court, court_from, piece, play_points};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// A court with a booster at each of these x positions, and the boosters' twins.
fn boosters_at(positions: &[i32]) -> Court {
    let booster = |x| piece("booster", &format!("[{x}, 0]"), "[100, 800]", "");
    court_from(&String::from_iter(positions.iter().map(booster)))
}

fn file_version(path: &Path) -> u16 {
    let bytes = std::fs::read(path).unwrap();
    u16::from_le_bytes([bytes[8], bytes[9]])
}

/// Runs ticks until the ball hits the paddle on `side`. Returns the ball's speed after each boost on the way.
fn boosted_speeds(game: &mut Game, side: Side) -> Vec<f32> {
    let mut speeds = Vec::new();
    for _ in 0..10_000 {
        game.clear_event_log();
        game.frame_with_ticks(1);
        for event in game.events() {
            if event.happened == Happened::Hit(side) {
                return speeds;
            }
            if event.happened == Happened::Boost {
                speeds.push(event.velocity.length().round());
            }
        }
    }
    panic!("the ball never reached the paddle");
}

#[test]
fn a_shot_gets_one_boost_from_overlapping_boosters_a_row_or_twins_and_the_next_shot_gets_another() {
    let layouts: [&[i32]; 4] = [&[0, 0, 0, 0], &[-1, -2], &[-400, -200, 0], &[-300]];
    for positions in layouts {
        for style in [Style::Modern, Style::Classic, Style::Arcade] {
            for rate in [10, 120] {
                let mut game = Game::new(1, [Player::External; 2], |settings| {
                    arcade(rate, boosters_at(positions))(settings);
                    settings.style = style;
                })
                .with_event_log();
                start_rally(game.world_mut(), Vec2::X * -600.0, Vec2::X * 800.0, [Player::External; 2]);
                let case = format!("{positions:?}, {style:?}, {rate} Hz");
                assert_eq!(boosted_speeds(&mut game, Side::Right), [1160.0], "{case}");
                assert_eq!(boosted_speeds(&mut game, Side::Left).len(), 1, "{case}");
            }
        }
    }
}

#[test]
fn only_a_match_with_several_boosters_is_recorded_as_version_4() {
    let cases = [
        (court("open"), 1),
        (court("pinball"), 3),
        (boosters_at(&[0]), 3),
        (boosters_at(&[-300]), 4),
        (court("speedway"), 4),
    ];
    for (layout, version) in cases {
        let mut game = Game::new(1, [Player::Easy; 2], |settings| {
            at_rate(30)(settings);
            settings.style = Style::Modern;
            settings.court = layout;
        });
        let file = tempfile::NamedTempFile::new().unwrap();
        record(game.world_mut(), &file).unwrap();
        play_points(&mut game, 1);
        finish_recording(game.world_mut()).unwrap();
        let end = Snapshot::take(game.world());
        assert_eq!(file_version(file.path()), version);
        assert_eq!(verify(game.world_mut(), &Replay::open(&file).unwrap()), Ok(end));
    }
}

/// Runs `ticks` ticks, and returns the largest number of boosts in any one tick.
fn max_boosts_per_tick(game: &mut Game, ticks: u64) -> usize {
    let mut most = 0;
    for _ in 0..ticks {
        game.clear_event_log();
        game.frame_with_ticks(1);
        most = most.max(game.events().iter().filter(|event| event.happened == Happened::Boost).count());
    }
    most
}

/// Both replays are on one court, where four boosters overlap.
#[test]
fn boosts_stack_in_a_version_3_replay_and_not_in_a_version_4_replay() {
    for (name, version, boosts) in [("replay-v3-boosters.pongreplay", 3, 4), ("replay-v4.pongreplay", 4, 1)] {
        assert_eq!(file_version(&fixture(name)), version);
        let replay = Replay::open(fixture(name)).unwrap();
        let ticks = replay.ticks();
        let mut game = Game::new(0, [Player::External; 2], |_| {}).with_event_log();
        watch(game.world_mut(), replay);
        assert_eq!(max_boosts_per_tick(&mut game, ticks), boosts, "{name}");
    }
}

/// Each fixture was saved just before the ball reached four overlapping boosters. The fixture and its
/// checksums come from the build that introduced that format version.
#[test]
fn snapshots_of_versions_3_and_4_load_are_stored_the_same_and_play_on_identically() {
    let cases = [
        ("snapshot-v3", 4, ["53b5b70edc53664d", "fa79d67ad4c744f6"]),
        ("snapshot-v4", 1, ["edcd348850d52847", "62f612fdfaaf644d"]),
    ];
    for (name, boosts, [checksum, later_checksum]) in cases {
        let json = std::fs::read_to_string(fixture(name).with_extension("json")).unwrap();
        let bytes = std::fs::read(fixture(name).with_extension("postcard")).unwrap();
        let loaded: Snapshot = postcard::from_bytes(&bytes).unwrap();
        assert_eq!(serde_json::to_string(&loaded).unwrap(), json.trim_end());
        assert_eq!(postcard::to_stdvec(&loaded).unwrap(), bytes);
        assert_eq!(format!("{:016x}", loaded.checksum()), checksum);

        let mut game = Game::new(0, [Player::External; 2], |_| {}).with_event_log();
        loaded.restore(game.world_mut());
        assert_eq!(max_boosts_per_tick(&mut game, 600), boosts, "{name}");
        assert_eq!(format!("{:016x}", game.checksum()), later_checksum);

        // Without its `float_roundtrip` feature, serde_json can misread the last bit of the `f64` clock.
        let rules = game.rules();
        serde_json::from_str::<Snapshot>(&json).unwrap().restore(game.world_mut());
        assert_eq!(game.rules(), rules);
        assert_eq!(max_boosts_per_tick(&mut game, 1), boosts, "{name}");
    }
}

#[test]
fn a_stored_booster_with_an_impossible_angle_is_refused() {
    let game = Game::new(0, [Player::External; 2], arcade(60, boosters_at(&[0])));
    let mut stored = serde_json::to_value(game.rules()).unwrap();
    *stored.pointer_mut("/style/Guarded/court/pieces/0/angle").unwrap() = i16::MAX.into();
    let error = serde_json::from_value::<Rules>(stored).unwrap_err();
    assert!(error.to_string().contains("past the limits"), "{error}");
}

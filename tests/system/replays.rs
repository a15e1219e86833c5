//! Recording, watching, seeking and verifying replays, and the handling of invalid files.

use bevy::prelude::*;
use pong::pacing::TickRate;
use pong::replay::{Replay, ReplayError, record, seek, watch};
use pong::{GameSpeed, Player, Points, Snapshot};
use proptest::prelude::*;

use crate::harness::{Game, arcade, at_rate, court, seeded_cases};
use crate::program::{Finished, Home, eventually};

const FIXTURE: &[u8] = include_bytes!("../fixtures/replay-v1.pongreplay");

/// The payload of each chunk, as `docs/replays.md` describes them.
fn chunks(file: &[u8]) -> Vec<Vec<u8>> {
    let mut rest = &file[10..];
    let next = || {
        let length = u32::from_le_bytes(*rest.first_chunk()?) as usize;
        Some(rest.split_off(..12 + length)?[12..].to_vec())
    };
    std::iter::from_fn(next).collect()
}

/// Builds a replay file with correct lengths and checksums around any payloads.
fn with_valid_checksums(chunks: &[Vec<u8>]) -> Vec<u8> {
    let (mut file, mut check) = (FIXTURE[..10].to_vec(), crc32fast::Hasher::new());
    for chunk in chunks {
        check.update(chunk);
        let length = chunk.len() as u32;
        file.extend([length, !length, check.clone().finalize()].map(u32::to_le_bytes).concat());
        file.extend(chunk);
    }
    file
}

fn watching(replay: Replay) -> Game {
    let mut game = Game::new(0, [Player::Expert; 2], |_| {});
    watch(game.world_mut(), replay);
    game
}

/// Each fixture was recorded by the first build to write its format version. The JSON file beside it is the
/// result that the same build printed.
#[test]
fn every_stored_file_verifies_to_its_result() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let replays: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|extension| extension == "pongreplay")).collect();
    assert!(replays.len() >= 9);
    for path in replays {
        let verified = Finished::from(Home::new().command("replay --verify").arg(&path).output().unwrap());
        assert_eq!(verified.out, std::fs::read_to_string(path.with_extension("json")).unwrap(), "{path:?}");
    }
}

/// The first release stored its public `Snapshot` type directly in each rally's chunk, so a version 1 replay
/// also serves as a fixture for that type's serde form.
#[test]
fn snapshots_that_a_program_stored_under_the_first_release_still_load() {
    type Runs = Vec<(u16, i8)>;
    let rallies = chunks(FIXTURE).into_iter().filter(|chunk| chunk[0] == 1);
    let last = rallies.map(|chunk| {
        let rally: (u8, Runs, Runs, Snapshot) = postcard::from_bytes(&chunk).unwrap();
        assert_eq!(postcard::to_stdvec(&rally).unwrap(), chunk);
        rally.3
    });
    let last = last.reduce(|_, later| later).unwrap();
    assert!(include_str!("../fixtures/replay-v1.json").contains(&format!("{:016x}", last.checksum())));

    let json = include_str!("../fixtures/snapshot-v1.json").trim_end();
    assert_eq!(serde_json::from_str::<Snapshot>(json).unwrap(), last);
    assert_eq!(serde_json::to_string(&last).unwrap(), json);
}

/// The first release with arcade rules wrote both fixtures, in the middle of a curved smash.
#[test]
fn an_arcade_snapshot_that_a_program_stored_still_loads_and_is_stored_the_same() {
    let (json, bytes) = (
        include_str!("../fixtures/snapshot-v2.json").trim_end(),
        include_bytes!("../fixtures/snapshot-v2.postcard"),
    );
    let loaded: Snapshot = serde_json::from_str(json).unwrap();
    assert_eq!(postcard::from_bytes(bytes), Ok(loaded));
    assert_eq!(format!("{:016x}", loaded.checksum()), "6a03f58e8094aef2");
    assert_eq!(
        (serde_json::to_string(&loaded).unwrap(), postcard::to_stdvec(&loaded).unwrap()),
        (json.into(), bytes.into())
    );
}

#[test]
fn a_stored_snapshot_that_no_match_could_hold_is_refused() {
    let stored: serde_json::Value =
        serde_json::from_str(include_str!("../fixtures/snapshot-v2.json")).unwrap();
    for (pointer, value, message) in [
        ("/game/seconds", -1.0, "the match"),
        ("/game/phase/Extended/play/clock", -1.0, "the match"),
        ("/rules/tuning/paddle_length", 5000.0, "the rules"),
        ("/ball/0", 1e300, "not finite"),
    ] {
        let mut changed = stored.clone();
        *changed.pointer_mut(pointer).unwrap() = value.into();
        assert!(
            serde_json::from_value::<Snapshot>(changed).unwrap_err().to_string().contains(message),
            "{pointer}"
        );
    }
}

#[test]
fn a_stored_arcade_snapshot_keeps_its_court_and_its_shots() {
    let mut game = Game::new(3, [Player::Vex; 2], arcade(30, court("windmills")));
    for _ in 0..100 {
        game.frame(0.1);
        let now = Snapshot::take(game.world());
        assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&now).unwrap()), Ok(now));
        assert_eq!(serde_json::from_value::<Snapshot>(serde_json::to_value(now).unwrap()).unwrap(), now);
    }
}

#[test]
fn a_recorded_match_is_small_and_verifies_to_the_same_line() {
    let home = Home::new();
    let played = home.run("simulate --seed 5 --left expert --right expert --record match").result();
    assert_eq!(home.run("replay match --verify").result(), played);
    assert!(home.path("match").metadata().unwrap().len() < 20_000);

    let played = home.run("simulate --rules classic --ticks 900 --matches 2 --record m.rec").results();
    assert_eq!(
        ["m.rec", "m-2.rec"].map(|file| home.run(&format!("replay {file} --verify")).result()),
        *played
    );
}

#[test]
fn watching_and_seeking_give_the_recorded_bits_through_a_change_of_settings() {
    let home = Home::new();
    let mut game = Game::new(8, [Player::Hard, Player::Easy], |settings| {
        at_rate(30)(settings);
        settings.points = Points::clamped(3);
    });
    record(game.world_mut(), home.path("match")).unwrap();
    let mut checksums = vec![game.checksum()];
    while game.state().winner().is_none() {
        game.frame_with_ticks(1);
        checksums.push(game.checksum());
        match game.state().tick() {
            100 => game.settings().tick_rate = TickRate::clamped(45),
            150 => game.settings().game_speed = GameSpeed::clamped(140),
            _ => {}
        }
    }
    drop(game);

    let replay = Replay::open(home.path("match")).unwrap();
    assert!(replay.is_complete() && replay.ticks() as usize == checksums.len() - 1);
    let mut game = watching(replay);
    for (tick, &checksum) in checksums.iter().enumerate() {
        assert_eq!(game.checksum(), checksum, "watching tick {tick}");
        game.frame_with_ticks(1);
    }
    for tick in (0..checksums.len() - 1).rev().step_by(7).chain([0, 100, 101, 150]) {
        seek(game.world_mut(), tick as u64);
        assert_eq!(game.checksum(), checksums[tick], "seeking tick {tick}");
        game.frame_with_ticks(1);
        assert_eq!(game.checksum(), checksums[tick + 1], "going on from tick {tick}");
    }
}

#[test]
fn a_seek_is_not_interpolated_and_slow_motion_is_smooth() {
    let mut game = watching(Replay::decode(FIXTURE).unwrap());
    game.frame(0.004);
    seek(game.world_mut(), 290);
    let there = game.ball();
    game.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(0.1);
    let balls = [(); 60].map(|()| {
        game.frame(1.0 / 60.0);
        game.ball()
    });
    let step = game.velocity() / 600.0;
    assert!(balls[0] == there && step != Vec2::ZERO);
    assert!(balls[6..].windows(2).all(|pair| (pair[1] - pair[0]).distance(step) < 0.001));
}

#[test]
fn verify_names_the_first_point_that_differs_and_watching_recovers_after_it() {
    let (home, mut parts) = (Home::new(), chunks(FIXTURE));
    let ((tag, mut left), rest) = postcard::take_from_bytes::<(u8, Vec<(u16, i8)>)>(&parts[3]).unwrap();
    left.iter_mut().for_each(|(_, command)| *command = 100);
    parts[3] = [&postcard::to_stdvec(&(tag, left)).unwrap(), rest].concat();
    home.write("changed", with_valid_checksums(&parts));
    home.run("replay changed --verify").assert_refused(1, "point 3 differs");

    let ends = [FIXTURE, &with_valid_checksums(&parts)].map(|file| {
        let mut game = watching(Replay::decode(file).unwrap());
        while game.state().winner().is_none() {
            game.frame_with_ticks(12);
        }
        game.checksum()
    });
    assert_eq!(ends[0], ends[1]);
}

#[test]
fn each_kind_of_bad_file_gets_its_own_error() {
    let home = Home::new();
    let changed = |at: usize| {
        let mut file = FIXTURE.to_vec();
        file[at] ^= 2;
        file
    };
    for (file, message) in [
        (Vec::new(), "empty"),
        (b"[timing]\ntick_rate = 60".to_vec(), "not a Pong replay"),
        ([b"PONGRPLY", &[99, 0][..], &FIXTURE[10..]].concat(), "version 99, from a newer Pong"),
        (changed(500), "damaged"),
        (FIXTURE[..FIXTURE.len() - 20].to_vec(), "cut short"),
        ([FIXTURE, &vec![0; 16_000_000]].concat(), "16 MB"),
    ] {
        home.write("bad", file);
        home.run("replay bad --verify").assert_refused(1, message);
    }
}

#[test]
fn a_flipped_bit_is_detected_and_a_truncated_file_plays_as_far_as_it_goes() {
    let mut ticks = 0;
    for at in 0..FIXTURE.len() {
        let mut file = FIXTURE.to_vec();
        file[at] ^= 1 << (at % 8);
        assert!(Replay::decode(&file).is_err(), "byte {at}");
        match Replay::decode(&FIXTURE[..at]) {
            Ok(cut) => assert!(!cut.is_complete() && std::mem::replace(&mut ticks, cut.ticks()) <= ticks),
            Err(error) => assert!(ticks == 0 && matches!(error, ReplayError::Empty | ReplayError::CutShort)),
        }
    }
    assert_eq!(ticks, Replay::decode(FIXTURE).unwrap().ticks());
}

#[test]
fn after_a_kill_every_finished_point_still_plays() {
    let home = Home::new();
    let running = home.start("simulate --seed 1 --points 99 --tick-rate 1000 --record match");
    eventually("a point", || Replay::open(home.path("match")).ok().filter(|replay| replay.ticks() > 0));
    drop(running);
    home.run("replay match --verify").assert_refused(1, "points that it holds are intact");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported() {
    Home::new().run("simulate --ticks 10 --record /dev/full").assert_refused(1, "No space left");
}

/// A file size limit stands in for a full disk. Exceeding it kills the process, unless SIGXFSZ is ignored.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_or_a_kill_in_the_first_write_leaves_no_empty_recording() {
    let home = Home::new();
    let names = || Vec::from_iter(home.path("").read_dir().unwrap().map(|entry| entry.unwrap().file_name()));
    let record = |setup: &str| {
        let shell_script =
            format!("{setup}; ulimit -c 0; ulimit -f 0; exec \"$0\" simulate --ticks 10 --record match");
        let output = home.program("sh").args(["-c", &shell_script, env!("CARGO_BIN_EXE_pong")]).output();
        crate::program::Finished::from(output.unwrap())
    };
    record("trap '' XFSZ").assert_refused(1, "cannot record to match");
    assert_eq!(names(), [""; 0]);

    home.write("match", "an older recording");
    record("trap '' XFSZ").assert_refused(1, "cannot record to match");
    assert_eq!(home.text("match"), "an older recording");
    std::fs::remove_file(home.path("match")).unwrap();

    assert_eq!(record("true").code, None, "it is killed");
    assert!(!home.path("match").exists());
    home.run("simulate --ticks 10 --record match").result();
    assert_eq!(names(), ["match"]);
}

proptest! {
    #![proptest_config(seeded_cases(400))]

    #[test]
    fn a_file_with_valid_checksums_and_any_contents_is_refused_or_plays_safely(
        changes in proptest::collection::vec((0..3_usize, any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let mut parts = chunks(FIXTURE);
        for (part, at, byte) in changes {
            *at.get_mut(&mut parts[part]) = byte;
        }
        if let Ok(replay) = Replay::decode(&with_valid_checksums(&parts[..3])) {
            let mut game = watching(replay.clone());
            for tick in [replay.ticks() / 3, replay.ticks() - 1] {
                seek(game.world_mut(), tick);
                prop_assert!(game.ball().is_finite() && game.velocity().is_finite());
            }
        }
    }
}

#[test]
fn a_numbered_recording_replaces_nothing_and_says_where_it_went() {
    let home = Home::new();
    home.write("m-2.rec", "mine");
    let run = home.run("simulate --ticks 5 --matches 2 --record m.rec");
    assert!(
        run.err.contains("m-2.rec exists, so this match goes to m-3.rec") && home.text("m-2.rec") == "mine"
    );
    assert_eq!(home.run("replay m-3.rec --verify").result(), run.results()[1]);
}

//! Tests of boosters, portals, bricks and wells.

use bevy::prelude::*;
use pong::replay::{Replay, finish_recording, record, seek, watch};
use pong::{Court, GameEvent, Happened, PieceKind, Player, Side, Snapshot, Style, start_rally};

use crate::harness::{Game, arcade, court, court_from, piece, play_points};

/// The built-in courts that have boosters, portals, bricks or wells.
const SPECIAL_COURTS: [&str; 6] = ["speedway", "wormhole", "breakout", "whirlpool", "glacier", "volcano"];

/// Starts a rally with the ball at `from`, and with both paddles standing still.
fn start_shot(court: Court, style: Style, rate: u16, from: Vec2, velocity: Vec2) -> Game {
    let mut game = Game::new(1, [Player::External; 2], |settings| {
        arcade(rate, court)(settings);
        settings.style = style;
    });
    start_rally(game.world_mut(), from, velocity, [Player::External; 2]);
    game.with_event_log()
}

/// Runs ticks until an event matches `wanted`, and returns that event.
fn play_until(game: &mut Game, wanted: impl Fn(Happened) -> bool) -> GameEvent {
    game.clear_event_log();
    let found = (0..20_000).find_map(|_| {
        game.frame_with_ticks(1);
        game.events().iter().find(|event| wanted(event.happened)).copied()
    });
    found.expect("the expected event never happened")
}

fn ends_a_shot(happened: Happened) -> bool {
    matches!(happened, Happened::Hit(_) | Happened::Point(_))
}

#[test]
fn a_booster_speeds_the_ball_up_for_one_shot_and_turns_it_along_itself() {
    let court = court_from(&piece("booster", "[0, 0]", "[200, 300]", ""));
    let mut game =
        start_shot(court, Style::Modern, 120, Vec2::new(-200.0, -100.0), Vec2::from_angle(0.4) * 800.0);
    let boost = play_until(&mut game, |happened| happened == Happened::Boost);
    assert!((boost.at.x + 100.0).abs() < 0.01 && (boost.velocity.to_angle() - 0.2).abs() < 1e-3);
    assert!((boost.velocity.length() - 1160.0).abs() < 0.1);

    game.place_paddle(Side::Right, 100.0);
    let hit = play_until(&mut game, |happened| happened == Happened::Boost || ends_a_shot(happened));
    assert_eq!((hit.happened, hit.velocity.length().round()), (Happened::Hit(Side::Right), 848.0));
}

#[test]
fn a_portal_leads_to_its_twin_once_in_a_shot_and_the_drawn_ball_is_never_between() {
    let court = court_from(&piece("portal", "[-300, 0]", "100", ""));
    for (rate, frames) in [(10, 240.0), (120, 30.0), (120, 144.0), (1000, 60.0)] {
        // A ball that starts between the portals is teleported from the right portal to the left one. It
        // keeps moving right, and crosses the right portal again with no effect.
        for (from, [entry, exit]) in [(-500.0, [-350.0, 250.0]), (200.0, [250.0, -350.0])] {
            let mut game = start_shot(court, Style::Arcade, rate, Vec2::X * from, Vec2::X * 900.0);
            let mut drawn = vec![from];
            while !game.events().iter().any(|event| ends_a_shot(event.happened)) {
                game.frame(1.0 / frames);
                drawn.push(game.ball().x);
            }
            let events =
                Vec::from_iter(game.events().iter().map(|event| (event.happened, event.at.x.round())));
            let hit = (Happened::Hit(Side::Right), 707.0);
            assert_eq!(events, [(Happened::PortalIn, entry), (Happened::PortalOut, exit), hit]);
            let is_a_leap = |pair: &&[f32]| (pair[1] - pair[0]).abs() > 901.0 / frames as f32;
            let leaps = Vec::from_iter(drawn.windows(2).filter(is_a_leap));
            assert!(
                matches!(leaps[..], [&[a, b]] if a <= entry + 0.01 && b >= exit - 0.01),
                "{rate} Hz: {leaps:?}"
            );
        }
    }
}

#[test]
fn a_brick_breaks_lets_the_next_shot_through_and_is_back_for_the_next_point() {
    let court = court_from(&piece("bricks", "[0, 0]", "[225, 40]", "angle = 90"));
    let standing = |game: &Game| {
        let (rules, state) = (game.rules(), game.state());
        Vec::from_iter(
            rules
                .pieces(&state)
                .filter(|piece| piece.kind == PieceKind::Brick)
                .map(|piece| piece.at.y.round()),
        )
    };
    let mut game = start_shot(court, Style::Arcade, 60, Vec2::new(-300.0, 75.0), Vec2::X * 900.0);
    let broken = play_until(&mut game, |happened| matches!(happened, Happened::Break(_)));
    assert!(broken.velocity.x < -899.0 && standing(&game) == [-75.0, 0.0]);

    game.shoot(Vec2::new(-300.0, 90.0), Vec2::X * 900.0);
    assert_eq!(play_until(&mut game, |_| true).happened, Happened::Point(Side::Left));
    assert_eq!(standing(&game), [-75.0, 0.0, 75.0]);
}

#[test]
fn a_well_bends_the_ball_toward_itself_by_the_same_at_any_tick_rate() {
    let court = court_from(&piece("well", "[0, 0]", "400", ""));
    let angles = [10, 120, 1000].map(|rate| {
        let mut game = start_shot(court, Style::Modern, rate, Vec2::new(-400.0, 80.0), Vec2::X * 900.0);
        assert_eq!(play_until(&mut game, |_| true).happened, Happened::Well);
        while game.simulated_ball().x < 250.0 {
            game.frame_with_ticks(1);
        }
        assert!((game.velocity().length() - 900.0).abs() < 0.1);
        game.velocity().to_angle().to_degrees()
    });
    assert!(angles.iter().all(|angle| *angle < -20.0 && (angle - angles[1]).abs() < 1.5), "{angles:?}");
}

#[test]
fn seeking_and_frame_rate_do_not_change_a_match_on_courts_with_special_pieces() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut event_kinds = Vec::new();
    for name in SPECIAL_COURTS {
        let playing = || Game::new(3, [Player::Hard; 2], arcade(30, court(name)));
        let (mut game, mut states) = (playing().with_event_log(), Vec::new());
        record(game.world_mut(), &file).unwrap();
        for _ in 0..1200 {
            states.push(Snapshot::take(game.world()));
            game.frame_with_ticks(1);
        }
        finish_recording(game.world_mut()).unwrap();
        event_kinds
            .extend(game.events().iter().map(|event| format!("{:.4}", format!("{:?}", event.happened))));

        let mut other = playing();
        while other.state().tick() < 600 {
            other.frame(0.013);
        }
        assert_eq!(Snapshot::take(other.world()), states[600], "{name}");
        watch(other.world_mut(), Replay::open(&file).unwrap());
        for tick in (0..1200).step_by(67).rev() {
            seek(other.world_mut(), tick as u64);
            assert_eq!(Snapshot::take(other.world()), states[tick], "{name}");
            let stored = postcard::to_stdvec(&states[tick]).unwrap();
            assert_eq!(postcard::from_bytes::<Snapshot>(&stored).unwrap(), states[tick]);
        }
    }
    assert!(["Boos", "Port", "Brea", "Well"].iter().all(|kind| event_kinds.iter().any(|seen| seen == kind)));
}

#[test]
fn a_courts_look_changes_no_checksum() {
    for pieces in [String::new(), piece("well", "[0, 0]", "400", ""), piece("box", "[0, 300]", "80", "")] {
        let [plain, themed] = ["", "palette = 'lava'\nfloor = 'stars'\nfinish = 'stone'\n"].map(|look| {
            let mut game =
                Game::new(1, [Player::Normal; 2], arcade(20, court_from(&format!("{look}{pieces}"))));
            play_points(&mut game, 1);
            (game.rules(), game.checksum())
        });
        assert!(plain.0 != themed.0 && plain.1 == themed.1);
    }
}

#[test]
fn a_portal_may_not_slide_into_its_twin() {
    let sliding = |by: u32| {
        crate::harness::try_court(&piece("portal", "[-200, 0]", "100", &format!("slide = [{by}, 0]")))
    };
    assert!(sliding(150).is_ok() && sliding(250).unwrap_err().to_string().contains("clear of its twin"));
}

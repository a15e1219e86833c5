//! The arcade rules: the curve, the smash, and the pace of a match.

use bevy::prelude::*;
use pong::replay::{Replay, finish_recording, record, seek, watch};
use pong::{Court, PaddleCommand, Player, Side, Snapshot, run_tick, start_rally};
use rand::prelude::*;

use crate::harness::{Game, arcade, court, play_points};
use crate::program::Home;

/// A game whose ball will hit the middle of the right paddle after `seconds`, provided that the paddle is
/// given the command `push` in every tick.
fn incoming(rate: u16, seconds: f32, push: f32) -> Game {
    let mut game = Game::new(1, [Player::External; 2], arcade(rate, Court::default()));
    let at = Vec2::new(game.paddle_contact_x() - 900.0 * seconds, 0.0);
    start_rally(game.world_mut(), at, Vec2::X * 900.0, [Player::External; 2]);
    game.place_paddle(Side::Right, -push * game.rules().paddle_step() * f32::from(rate) * seconds);
    game
}

/// Runs one tick in which `side` presses smash.
fn swing(game: &mut Game, side: Side) {
    let mut commands = [PaddleCommand::default(); 2];
    commands[side] = commands[side].with_smash();
    run_tick(game.world_mut(), commands);
}

#[test]
fn a_moving_paddle_curves_the_ball_in_its_direction_equally_at_any_tick_rate() {
    for push in [-1.0, 0.0, 1.0] {
        let heights = [10, 120, 1000].map(|rate| {
            let mut game = incoming(rate, 0.05, push);
            (0..rate / 10).for_each(|_| game.tick([0.0, push]));
            let speed = game.velocity().length();
            (0..rate).for_each(|_| game.tick([0.0; 2]));
            assert!((game.velocity().length() - speed).abs() < 0.5, "a curve keeps the speed");
            game.ball().y
        });
        assert!(heights.iter().all(|height| (height - heights[2]).abs() < 4.0), "{heights:?}");
        assert!((heights[2] - push * 210.0).abs() < 25.0 * push.abs() + 1.0, "{heights:?} for {push}");
    }
}

#[test]
fn a_timed_swing_smashes_an_early_one_fumbles_and_a_stale_one_is_forgotten() {
    for rate in [10, 120, 1000] {
        let [normal, smash, fumble, stale] = [None, Some(0.12), Some(0.3), Some(0.7)].map(|early| {
            let mut game = incoming(rate, early.unwrap_or(0.1), 0.0);
            early.inspect(|_| swing(&mut game, Side::Right));
            while game.velocity().x > 0.0 {
                game.tick([0.0; 2]);
            }
            game.velocity().length()
        });
        assert!(
            smash > 1.5 * normal && fumble < 0.7 * normal && stale == normal,
            "{smash} {fumble} {stale} {normal}"
        );
    }
}

#[test]
fn a_swing_at_nothing_slows_the_paddle_and_modern_rules_ignore_it() {
    let climbs = [pong::Style::Arcade, pong::Style::Modern].map(|style| {
        let mut game = Game::served(|settings| settings.style = style);
        swing(&mut game, Side::Left);
        (0..24).for_each(|_| game.tick([0.0; 2]));
        game.tick([1.0, 0.0]);
        game.paddle(Side::Left).y / game.rules().paddle_step()
    });
    assert!(climbs[0] < 0.6 && climbs[1] == 1.0, "{climbs:?}");
}

#[test]
fn a_returned_smash_goes_back_at_normal_rally_speed() {
    let mut game = incoming(120, 0.05, 0.0);
    swing(&mut game, Side::Right);
    (0..20).for_each(|_| game.tick([0.0; 2]));
    let smashed = game.velocity().length();
    (0..130).for_each(|_| game.tick([0.0; 2]));
    assert!(game.state().rally() == 2 && game.velocity().x > 0.0 && game.velocity().length() < 0.7 * smashed);
}

#[test]
fn a_smash_drains_the_meter_which_refills_on_returns_and_blocks_and_carries_over_points() {
    let mut game = incoming(120, 0.05, 0.0);
    // Sends the ball at the paddle of `side`. Returns whether the right side can smash afterward.
    let hit = |game: &mut Game, side: Side, swings: bool| {
        game.place_paddle(side, 0.0);
        let toward = game.paddle(side).x.signum();
        game.shoot(Vec2::X * toward * (game.paddle_contact_x() - 20.0), Vec2::X * toward * 900.0);
        swings.then(|| swing(game, side));
        // Wait long enough for the right side's swing to end, but not for a smash from the left to arrive.
        (0..if side == Side::Right { 70 } else { 10 }).for_each(|_| game.tick([0.0; 2]));
        game.state().can_smash(&game.rules(), Side::Right)
    };
    assert_eq!([true; 2].map(|swings| hit(&mut game, Side::Right, swings)), [true, false]);
    let smashed = game.velocity().length();
    assert!(!hit(&mut game, Side::Right, true) && game.velocity().length() < smashed / 2.0, "a fumble");
    game.score_for(Side::Left);
    game.serve();
    assert_eq!([false; 4].map(|swings| hit(&mut game, Side::Right, swings)), [false, false, false, true]);
    assert!(!hit(&mut game, Side::Right, true) && !hit(&mut game, Side::Left, true));
    assert!(hit(&mut game, Side::Right, false), "one block pays for a smash");
}

#[test]
fn even_a_horizontal_ball_between_still_paddles_ends_in_a_point() {
    let mut game = incoming(30, 0.5, 0.0);
    (0..30 * 40).for_each(|_| game.tick([0.0; 2]));
    assert_ne!(game.state().score(), [0, 0]);
}

#[test]
fn between_two_hard_players_a_point_averages_13_seconds_at_most_on_every_court() {
    for court in Court::built_in() {
        let mut game = Game::new(1, [Player::Hard; 2], arcade(20, court));
        play_points(&mut game, 90);
        let seconds = game.state().seconds() / 90.0;
        assert!((6.0..13.0).contains(&seconds), "{seconds} s on {}", court.name());
    }
}

#[test]
fn an_arcade_match_is_the_same_at_any_frame_timing_and_records_and_seeks() {
    let (home, mut random) = (Home::new(), SmallRng::seed_from_u64(3));
    let start = || Game::new(5, [Player::Zenith, Player::Vex], arcade(60, court("pinball")));
    let (mut even, mut uneven) = (start(), start());
    record(even.world_mut(), home.path("match")).unwrap();
    let mut states = vec![Snapshot::take(even.world())];
    for _ in 0..3000 {
        even.frame_with_ticks(1);
        states.push(Snapshot::take(even.world()));
    }
    while uneven.state().tick() < 2990 {
        uneven.frame(random.random_range(0.0..0.1));
        assert_eq!(Snapshot::take(uneven.world()), states[uneven.state().tick() as usize]);
    }

    finish_recording(even.world_mut()).unwrap();
    let mut viewer = Game::new(0, [Player::Easy; 2], |_| {});
    watch(viewer.world_mut(), Replay::open(home.path("match")).unwrap());
    for tick in (0..2999).rev().step_by(131) {
        seek(viewer.world_mut(), tick as u64);
        viewer.frame_with_ticks(1);
        assert_eq!(Snapshot::take(viewer.world()), states[tick + 1], "tick {tick}");
    }
}

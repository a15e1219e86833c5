//! The rules of a match, modern and classic.

use bevy::prelude::*;
use pong::{GameSpeed, PaddleSize, Paused, Player, Points, Side, Style};

use crate::harness::{Game, SIDES, at_rate};

fn classic() -> Game {
    Game::served(|settings| settings.style = Style::Classic)
}

/// The velocity of a ball that flies horizontally to the right.
const HORIZONTAL: Vec2 = Vec2::new(720.0, 0.0);

#[test]
fn the_ball_waits_for_a_countdown_at_any_tick_rate() {
    for rate in [10, 120, 1000] {
        let seconds = Game::served(at_rate(rate)).state().tick() as f32 / f32::from(rate);
        assert!((2.0..2.25).contains(&seconds), "{seconds} s at {rate} Hz");
    }
}

#[test]
fn the_serve_goes_to_whoever_lost_the_point() {
    let mut game = Game::served(|_| {});
    for scorer in [Side::Left, Side::Left, Side::Right] {
        game.score_for(scorer);
        assert_eq!((game.ball(), game.velocity()), (Vec2::ZERO, Vec2::ZERO));
        game.serve();
        assert!(game.velocity().x * game.paddle(scorer.opposite()).x > 0.0);
    }
    assert_eq!(game.state().score(), [2, 1]);
}

#[test]
fn the_contact_point_aims_the_ball_and_paddle_motion_slices_it() {
    let mut game = Game::served(|_| {});
    let mut slope = |above, push| {
        let velocity = game.returned(above, HORIZONTAL, push);
        velocity.y / -velocity.x
    };
    let slopes = [-70.0, -30.0, 0.0, 30.0, 70.0].map(|above| slope(above, 0.0));
    assert!(slopes.is_sorted_by(|low, high| low + 0.2 < *high) && slopes[2] == 0.0, "{slopes:?}");
    assert!((0.05..0.3).contains(&slope(0.0, 1.0)) && (-0.3..-0.05).contains(&slope(0.0, -1.0)));
}

#[test]
fn a_rally_speeds_up_to_a_cap() {
    let mut game = Game::served(|_| {});
    let mut speeds = vec![game.velocity().length()];
    for hit in 0..30 {
        speeds.push(game.returned(0.0, Vec2::X * speeds[hit], 0.0).length());
    }
    assert!(speeds[1] > speeds[0] && speeds.is_sorted());
    assert_eq!(speeds[25..], [game.rules().top_speed(); 6]);
}

#[test]
fn a_modern_match_is_won_by_two_and_a_classic_one_by_one() {
    for (mut game, winner) in [(Game::served(|_| {}), None), (classic(), Some(Side::Right))] {
        (0..20).for_each(|point| game.score_for(SIDES[point % 2]));
        game.score_for(Side::Right);
        assert_eq!((game.state().score(), game.state().winner()), ([10, 11], winner));
        if winner.is_none() {
            game.score_for(Side::Right);
            assert_eq!(game.state().winner(), Some(Side::Right));
        }
    }
}

#[test]
fn nothing_moves_after_a_win_or_in_a_pause() {
    let mut won = Game::served(|settings| settings.points = Points::clamped(2));
    (0..2).for_each(|_| won.score_for(Side::Left));
    let mut paused = Game::new(1, [Player::Hard; 2], |_| {});
    (0..300).for_each(|_| paused.frame_with_ticks(1));
    paused.insert_resource(Paused(true));
    for mut game in [won, paused] {
        let before = game.checksum();
        (0..100).for_each(|_| game.frame_with_ticks(4));
        assert_eq!(game.checksum(), before);
    }
}

#[test]
fn a_paddle_starts_and_stops_at_once_and_never_exceeds_its_top_speed() {
    let mut game = Game::served(|_| {});
    let step = game.rules().paddle_step();
    game.tick([1.0, -50.0]);
    game.tick([0.0, f32::NAN]);
    assert_eq!(SIDES.map(|side| game.paddle(side).y), [step, -step]);
}

#[test]
fn classic_has_eight_segments_whatever_the_incoming_angle() {
    let length = classic().rules().paddle_size(Side::Right).y;
    let returns: Vec<_> = (0..8_u8)
        .map(|segment| {
            let [low, high] = [(0.1, 300.0), (0.9, -300.0)].map(|(within, climb)| {
                let above = ((f32::from(segment) + within) / 8.0 - 0.5) * length;
                classic().returned(above, Vec2::new(620.0, climb), 0.0)
            });
            assert_eq!(low, high);
            low.y
        })
        .collect();
    assert_eq!(returns, [-690.0, -460.0, -230.0, 0.0, 0.0, 230.0, 460.0, 690.0]);
}

#[test]
fn classic_is_faster_after_the_fourth_and_the_twelfth_hit() {
    let mut game = classic();
    let speeds: Vec<_> = (0..15).map(|_| -game.returned(0.0, HORIZONTAL, 0.0).x).collect();
    let faster: Vec<_> = (1..15).filter(|&hit| speeds[hit] > speeds[hit - 1]).map(|hit| hit + 1).collect();
    assert_eq!(faster, [4, 12]);
}

#[test]
fn classic_has_a_gap_at_the_top_that_no_paddle_reaches() {
    for (mut game, score) in [(classic(), [1, 0]), (Game::served(|_| {}), [0, 0])] {
        game.shoot(Vec2::new(100.0, game.max_ball_y() - 1.0), HORIZONTAL);
        (0..130).for_each(|_| game.tick([1.0; 2]));
        assert_eq!(game.state().score(), score);
    }
}

#[test]
fn game_speed_and_paddle_size_apply_in_the_middle_of_a_match() {
    let mut game = Game::served(|_| {});
    let usual = game.rules();
    game.settings().game_speed = GameSpeed::clamped(50);
    game.settings().paddle_size[Side::Right] = PaddleSize::clamped(200);
    game.frame_with_ticks(0);

    game.shoot(Vec2::ZERO, HORIZONTAL);
    game.tick([1.0, 0.0]);
    assert!((game.ball().x - 3.0).abs() < 1e-4);
    assert_eq!(game.paddle(Side::Left).y, usual.paddle_step() / 2.0);
    assert!(game.returned(usual.paddle_size(Side::Right).y * 0.9, HORIZONTAL, 0.0).y > 0.0);
    assert_eq!(game.rules().paddle_size(Side::Left), usual.paddle_size(Side::Left));
}

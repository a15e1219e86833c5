//! The computer player's difficulty levels.

use bevy::prelude::*;
use pong::{Ball, Paddle, PaddleCommand, PaddleCommands, Player, Rules, Side, Style};

use crate::harness::{Game, SIDES, at_rate};

const LEVELS: [Player; 4] = [Player::Easy, Player::Normal, Player::Hard, Player::Expert];

/// Plays the match to its end, and returns the winner. Panics if the match lasts an hour.
fn winner(game: &mut Game, rate: u16) -> Side {
    (0..36_000)
        .find_map(|_| {
            game.frame_with_ticks((rate / 10).into());
            game.state().winner()
        })
        .expect("the match ends")
}

#[test]
fn each_level_wins_three_matches_in_four_against_the_one_below() {
    for rate in [10, 60] {
        for pair in LEVELS.windows(2) {
            let wins = (0..8).filter(|&seed| {
                let (stronger, mut players) = (SIDES[seed as usize % 2], [pair[0]; 2]);
                players[stronger] = pair[1];
                winner(&mut Game::new(seed, players, at_rate(rate)), rate) == stronger
            });
            assert!(wins.count() >= 6, "{pair:?} at {rate} Hz");
        }
    }
}

#[test]
fn a_match_between_equals_ends() {
    for (level, style) in
        LEVELS.into_iter().flat_map(|level| [(level, Style::Modern), (level, Style::Classic)])
    {
        let mut game = Game::new(3, [level; 2], |settings| {
            at_rate(20)(settings);
            settings.style = style;
        });
        let winner = winner(&mut game, 20);
        assert!(game.state().score()[winner] >= 11);
    }
}

#[test]
fn the_computer_does_not_jitter() {
    for level in LEVELS {
        let mut game = Game::new(9, [level; 2], |_| {});
        let (mut direction, mut turns) = (0.0, 0);
        for _ in 0..3000 {
            let (from, heading) = (game.paddle(Side::Left).y, game.velocity().x);
            game.frame_with_ticks(1);
            let moved = game.paddle(Side::Left).y - from;
            turns = if heading == game.velocity().x { turns + u32::from(moved * direction < 0.0) } else { 0 };
            assert!(turns <= 1, "{level:?} turned twice in one flight");
            direction = if moved == 0.0 { direction } else { moved };
        }
    }
}

/// A system that plays the left paddle like a beginner: it holds a key toward where the ball was 12 ticks ago
/// (0.2 s at 60 Hz), and never predicts.
pub fn beginner_bot(
    ball: Single<&Transform, With<Ball>>,
    paddles: Query<(&Paddle, &Transform)>,
    rules: Res<Rules>,
    mut commands: ResMut<PaddleCommands>,
    mut ball_heights: Local<[f32; 12]>,
) {
    ball_heights.rotate_left(1);
    ball_heights[11] = ball.translation.y;
    let paddle_pose = paddles.iter().find(|(paddle, _)| paddle.side() == Side::Left).unwrap().1;
    let offset = ball_heights[0] - paddle_pose.translation.y;
    let far = offset.abs() > rules.paddle_size(Side::Left).y / 5.0;
    commands.set(Side::Left, PaddleCommand::new(if far { offset.signum() } else { 0.0 }));
}

#[test]
fn a_modelled_beginner_beats_easy_but_not_hard() {
    let wins = [Player::Easy, Player::Hard].map(|level| {
        let won = |&seed: &u64| {
            let mut game = Game::new(seed, [Player::External, level], at_rate(60));
            game.add_systems(FixedPreUpdate, beginner_bot);
            winner(&mut game, 60) == Side::Left
        };
        (0..8).filter(won).count()
    });
    assert!(wins[0] >= 4 && wins[1] == 0, "{wins:?}");
}

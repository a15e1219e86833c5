//! The plain values that make up a game's state.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::piece_state::PieceState;
use super::random::Random;
use super::rules::{COURT, MAX_COUNTDOWN, MAX_SPEED, Rules};
use super::shots::Stroke;
use super::side::Side;

/// What a paddle does for one tick. People, the computer, replays and peers all send these.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct PaddleCommand(pub(crate) i8);

impl PaddleCommand {
    /// Moves at `share` of the paddle's top speed, from -1 (down) to 1 (up). Larger values are clamped.
    pub fn new(share: f32) -> Self {
        Self((share.clamp(-1.0, 1.0) * 100.0).round() as i8)
    }

    /// Also starts a swing, as the smash button does under arcade rules. Send this for one tick only.
    /// The speed is rounded towards zero, to a multiple of 4% of the top speed.
    #[must_use]
    pub fn with_smash(self) -> Self {
        // Magnitudes above 100 are otherwise unused, and can encode the speed in steps of 4%.
        let percent = self.percent();
        Self((101 + percent.abs() / 4) * if percent < 0 { -1 } else { 1 })
    }

    pub(crate) fn smashes(self) -> bool {
        self.0.unsigned_abs() > 100
    }

    /// The speed as a percentage of the top speed, positive up. Every byte is valid, since a file or a peer
    /// can send any.
    pub(crate) fn percent(self) -> i8 {
        match self.smashes() {
            true => (self.0.unsigned_abs() - 101).min(25) as i8 * 4 * self.0.signum(),
            false => self.0,
        }
    }

    /// The speed as a fraction of the top speed, from -1 to 1.
    pub(crate) fn share(self) -> f32 {
        f32::from(self.percent()) / 100.0
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    Countdown { seconds_left: f32, toward: Side },
    Rally,
    Over { winner: Side },
}

/// The match state that arcade rules and court pieces add. A match with neither keeps the default values.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(crate) struct PlayState {
    /// The simulated seconds so far, scaled by the game speed. Piece poses are a function of this.
    pub(crate) clock: f64,
    /// How hard the ball is bending upward, from -1 to 1.
    pub(crate) spin: f32,
    /// The kind of the latest paddle hit.
    pub(crate) stroke: Stroke,
    /// The seconds left in each paddle's smash swing at the start of the tick.
    pub(crate) swings: [f32; 2],
    /// The seconds since the serve or the last paddle hit.
    pub(crate) untouched: f32,
    /// Whether the ball passes through all pieces, because it was trapped. The next paddle hit ends this,
    /// unless the ball has been trapped too often in this point.
    pub(crate) released: bool,
    pub(crate) piece_state: PieceState,
    /// The number of empty cells in each side's smash meter.
    pub(crate) spent: [u8; 2],
}

impl PlayState {
    /// A fresh state that keeps only the clock and the meters, which carry over between shots and points.
    pub(super) fn carried_over(&self) -> Self {
        Self { clock: self.clock, spent: self.spent, ..default() }
    }

    pub(crate) fn is_playable(&self) -> bool {
        (0.0..f64::from(u32::MAX)).contains(&self.clock)
            && self.spin.abs() <= 1.0
            && self.swings.iter().all(|left| (0.0..=1.0).contains(left))
            && (0.0..60.0).contains(&self.untouched)
            && self.piece_state.is_playable()
    }
}

/// The progress of the match.
#[derive(Resource, Debug, Clone, Copy, PartialEq)]
pub struct Match {
    pub(crate) seed: u64,
    pub(crate) tick: u64,
    pub(crate) phase: Phase,
    pub(crate) score: [u32; 2],
    /// Paddle hits since the serve.
    pub(crate) rally: u32,
    pub(crate) longest_rally: u32,
    pub(crate) hits: u32,
    pub(crate) fastest_ball: f32,
    pub(crate) seconds: f64,
    pub(crate) random: Random,
    pub(crate) play: PlayState,
}

impl Match {
    /// The ticks run so far. The count stops when the match is won.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The total duration of the ticks run so far, in seconds. A pose computed from this value stays correct
    /// after a seek or a rollback.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The points of the left and the right side.
    pub fn score(&self) -> [u32; 2] {
        self.score
    }

    /// The paddle hits since the serve.
    pub fn rally(&self) -> u32 {
        self.rally
    }

    /// How hard the ball is bending upward, from -1 to 1. Always 0 except under arcade rules.
    pub fn spin(&self) -> f32 {
        self.play.spin
    }

    /// The winner, or `None` while the match is in progress.
    pub fn winner(&self) -> Option<Side> {
        match self.phase {
            Phase::Over { winner } => Some(winner),
            _ => None,
        }
    }

    /// Whether play can continue from this state without an overflow or a panic.
    pub(crate) fn is_playable(&self) -> bool {
        let counts = [self.score[0], self.score[1], self.rally, self.longest_rally, self.hits];
        let countdown = match self.phase {
            Phase::Countdown { seconds_left, .. } => seconds_left,
            _ => 0.0,
        };
        (0.0..=MAX_COUNTDOWN).contains(&countdown)
            && counts.iter().all(|&count| count < u32::MAX / 4)
            && self.tick < u64::MAX / 4
            && self.play.is_playable()
            && self.fastest_ball.is_finite()
            && (0.0..f64::from(u32::MAX)).contains(&self.seconds)
    }

    /// The stroke that results if `side` hits the ball `seconds` into this tick.
    pub(crate) fn stroke(&self, rules: &Rules, side: Side, seconds: f32) -> Stroke {
        match rules.shots.map_or(Stroke::Plain, |shots| shots.stroke(self.play.swings[side] - seconds)) {
            Stroke::Smash if !self.can_smash(rules, side) => Stroke::Fumble,
            stroke => stroke,
        }
    }

    /// Whether the rules allow smashes and this side's meter has enough charge. Without the charge, a swing
    /// fumbles.
    pub fn can_smash(&self, rules: &Rules, side: Side) -> bool {
        rules.shots.is_some()
            && rules.meter.is_none_or(|meter| meter.charge(self.play.spent[side]) >= meter.price)
    }

    pub(crate) fn points_played(&self) -> u32 {
        self.score[0] + self.score[1]
    }

    /// Whether `side` would win with `more` additional points.
    pub(crate) fn wins_with(&self, more: u32, side: Side, rules: &Rules) -> bool {
        rules.wall.is_none() && self.score[side] + more >= rules.winning_score(self.score[side.opposite()])
    }
}

/// A copy of the whole game. Running on from a snapshot with the same commands gives bit-identical results.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Snapshot {
    pub(crate) rules: Rules,
    pub(crate) game: Match,
    pub(crate) ball: Vec2,
    pub(crate) ball_velocity: Vec2,
    pub(crate) paddle_y: [f32; 2],
}

impl Snapshot {
    /// The game before its first tick.
    pub(crate) fn opening(rules: Rules, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let toward = rules.wall.map_or(Side::toward(random.signed()), Side::opposite);
        let game = Match {
            seed,
            tick: 0,
            phase: Phase::Countdown { seconds_left: rules.tuning.first_countdown, toward },
            score: [0; 2],
            rally: 0,
            longest_rally: 0,
            hits: 0,
            fastest_ball: 0.0,
            seconds: 0.0,
            random,
            play: PlayState::default(),
        };
        Self { rules, game, ball: Vec2::ZERO, ball_velocity: Vec2::ZERO, paddle_y: [0.0; 2] }
    }

    /// Shortens the current countdown to at most the length used between points.
    pub(crate) fn shorten_countdown(&mut self) {
        if let Phase::Countdown { seconds_left, .. } = &mut self.game.phase {
            *seconds_left = seconds_left.min(self.rules.tuning.countdown);
        }
    }

    /// Whether a snapshot from a file is safe to restore.
    pub(crate) fn is_playable(&self) -> bool {
        self.rules.is_playable()
            && self.game.is_playable()
            && self.ball.abs().cmple(COURT / 2.0).all()
            && self.ball_velocity.length() <= MAX_SPEED
            && self.paddle_y.iter().all(|y| y.abs() <= COURT.y / 2.0)
    }
}

//! The arcade's two shots: the curve and the smash.

use bevy::prelude::*;

use super::marks::Marks;
use super::rules::{Rules, Shots};
use super::side::Side;

/// What arcade rules and a court's pieces add to the state of a match. In any other it stays as it is.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(crate) struct Play {
    /// The seconds of motion so far, which the game speed stretches.
    pub(crate) clock: f64,
    /// How hard the ball is bending upward, from -1 to 1.
    pub(crate) spin: f32,
    pub(crate) stroke: Stroke,
    /// The seconds left of each paddle's swing, as the tick begins.
    pub(crate) swings: [f32; 2],
    /// The seconds since the serve, or the last hit.
    pub(crate) untouched: f32,
    /// The ball was trapped, so it passes through the pieces until it is next hit.
    pub(crate) released: bool,
    pub(crate) marks: Marks,
    /// The empty cells of each side's meter.
    pub(crate) spent: [u8; 2],
}

/// How the ball was last struck.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stroke {
    #[default]
    Plain,
    Smash,
    Fumble,
}

/// Degrees from level. No shot is steeper, and a ball that a piece has made steeper levels out.
pub(crate) const STEEPEST: f32 = 58.0;

/// Degrees that such a ball turns by in a court unit.
const LEVELLING: f32 = 0.12;

/// A paddle slower than this share of its top speed puts no spin on the ball.
pub(crate) const LEAST_SPIN: f32 = 0.3;

/// The share of its spin that a ball keeps at a wall.
pub(crate) const SPIN_KEPT: f32 = 0.5;

impl Shots {
    /// What a swing with this many seconds left would make of the ball.
    pub(crate) fn stroke(&self, left: f32) -> Stroke {
        match left {
            ..=0.0 => Stroke::Plain,
            _ if self.swing - left <= self.window => Stroke::Smash,
            _ => Stroke::Fumble,
        }
    }

    pub(crate) fn is_playable(&self) -> bool {
        let shares = [self.window, self.swing, self.fumble_speed, self.recovering_speed];
        shares.iter().all(|share| (0.05..=1.0).contains(share))
            && (0.0..=0.1).contains(&self.curve)
            && (1.0..=3.0).contains(&self.smash_speed)
            && (0.0..=10.0).contains(&self.scatter)
    }
}

impl Play {
    /// What lasts from one serve to the next.
    pub(super) fn lasting(&self) -> Self {
        Self { clock: self.clock, spent: self.spent, ..default() }
    }

    pub(crate) fn is_playable(&self) -> bool {
        (0.0..f64::from(u32::MAX)).contains(&self.clock)
            && self.spin.abs() <= 1.0
            && self.swings.iter().all(|left| (0.0..=1.0).contains(left))
            && (0.0..60.0).contains(&self.untouched)
            && self.marks.is_playable()
    }
}

pub(crate) fn heading(toward: Side, degrees: f32) -> Vec2 {
    let (sin, cos) = ops::sin_cos(degrees.to_radians());
    Vec2::new(toward.sign() * cos, sin)
}

/// Degrees above level.
pub(crate) fn climb(velocity: Vec2) -> f32 {
    ops::atan2(velocity.y, velocity.x.abs()).to_degrees()
}

/// The ball's velocity after flying for `seconds` with `spin` and any wells' `pull`, or `None` if it flies straight.
pub(crate) fn bent(
    rules: &Rules,
    spin: f32,
    pull: Option<f32>,
    velocity: Vec2,
    seconds: f32,
) -> Option<Vec2> {
    // The margin is for rounding, so that a ball at the limit counts as straight.
    let is_steep = || velocity.y.abs() > velocity.x.abs() * ops::tan((STEEPEST + 0.1).to_radians());
    if spin == 0.0 && pull.is_none() && !is_steep() || rules.is_plain() {
        return None;
    }
    let (speed, climb) = (velocity.length(), climb(velocity));
    let wanted = climb + spin * rules.shots.map_or(0.0, |shots| shots.curve) * speed * seconds;
    let wanted = pull.map_or(wanted, |pull| wanted + pull * speed * seconds);
    let steepest = (climb.abs() - LEVELLING * speed * seconds).max(STEEPEST);
    Some(heading(Side::toward(velocity.x), wanted.clamp(-steepest, steepest)) * speed)
}

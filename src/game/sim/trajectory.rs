//! The ball's angle of flight, and how spin and wells bend it.

use bevy::prelude::*;

use super::rules::Rules;
use super::side::Side;

/// Degrees from level. No shot is steeper, and a ball that a piece has made steeper levels out.
pub(crate) const STEEPEST: f32 = 58.0;

/// Degrees that such a ball turns by in a court unit.
const LEVELLING: f32 = 0.12;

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

//! The ball's angle of flight, and how spin and wells bend it.

use bevy::prelude::*;

use super::rules::Rules;
use super::side::Side;

/// The steepest shot, in degrees from horizontal. A ball that a piece has made steeper gradually levels out.
pub(crate) const MAX_SHOT_ANGLE: f32 = 58.0;

/// How quickly a ball steeper than [`MAX_SHOT_ANGLE`] levels out, in degrees per court unit travelled.
const LEVELLING_RATE: f32 = 0.12;

/// The unit vector that points `toward` a side, at `degrees` above horizontal.
pub(crate) fn heading(toward: Side, degrees: f32) -> Vec2 {
    let (sin, cos) = ops::sin_cos(degrees.to_radians());
    Vec2::new(toward.sign() * cos, sin)
}

/// The angle of `velocity` above horizontal, in degrees.
pub(crate) fn climb(velocity: Vec2) -> f32 {
    ops::atan2(velocity.y, velocity.x.abs()).to_degrees()
}

/// The ball's velocity after flying for `seconds` with `spin` and the `pull` of any wells (in degrees per
/// court unit). A ball that is too steep also levels out. Returns `None` if the ball flies straight.
pub(crate) fn curved_velocity(
    rules: &Rules,
    spin: f32,
    pull: Option<f32>,
    velocity: Vec2,
    seconds: f32,
) -> Option<Vec2> {
    // The margin is for rounding, so that a ball at the limit counts as straight.
    let is_steep = || velocity.y.abs() > velocity.x.abs() * ops::tan((MAX_SHOT_ANGLE + 0.1).to_radians());
    if spin == 0.0 && pull.is_none() && !is_steep() || rules.is_plain() {
        return None;
    }
    let (speed, climb) = (velocity.length(), climb(velocity));
    let wanted = climb + spin * rules.shots.map_or(0.0, |shots| shots.curve) * speed * seconds;
    let wanted = pull.map_or(wanted, |pull| wanted + pull * speed * seconds);
    let steepest = (climb.abs() - LEVELLING_RATE * speed * seconds).max(MAX_SHOT_ANGLE);
    Some(heading(Side::toward(velocity.x), wanted.clamp(-steepest, steepest)) * speed)
}

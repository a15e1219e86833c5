//! A shot that the computer is told to play, instead of choosing its own.

use bevy::prelude::*;

use super::forecast::{Forecast, contact_x};
use crate::game::{Contact, Side, Snapshot, Stroke};

/// How many contact points to try on each side of the paddle's centre.
const CONTACT_POINTS: i8 = 12;
/// How far out the contact points go, as a fraction of half the paddle's height.
const MAX_OFFSET: f32 = 0.8;

#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct ShotRequest {
    /// The height at which the ball should reach the far side, preferably without a wall bounce. With
    /// `None`, the ball is met with the middle of the paddle.
    pub(crate) height: Option<f32>,
    pub(crate) curve: bool,
    pub(crate) smash: bool,
}

impl ShotRequest {
    /// How far above the paddle's centre to meet a ball that comes in at height `arrival` and leaves with
    /// `spin`.
    pub(super) fn aim(&self, now: &Snapshot, arrival: f32, spin: f32) -> f32 {
        let Some(height) = self.height else { return 0.0 };
        let (side, paddle_speed) = (Side::toward(now.ball_velocity.x), spin * now.rules.tuning.paddle_speed);
        let spacing = MAX_OFFSET * now.rules.paddle_size(side).y / 2.0 / f32::from(CONTACT_POINTS);
        let cost = |above: &f32| {
            let contact = Contact { side, above: *above, paddle_speed, stroke: Stroke::Plain };
            let flight = Forecast::new(&now.returned(Vec2::new(contact_x(now), arrival), contact), 1.0);
            ((flight.arrival - height).abs() + if flight.banked { 150.0 } else { 0.0 }) as u32
        };
        (-CONTACT_POINTS..=CONTACT_POINTS)
            .map(|index| f32::from(index) * spacing)
            .min_by_key(cost)
            .unwrap_or_default()
    }
}

//! A shot that the computer is told to play, in place of one of its own choice.

use bevy::prelude::*;

use super::forecast::{Forecast, face};
use crate::game::{Contact, Side, Snapshot, Stroke};

/// The places on its paddle that it tries, either side of the middle, and how far toward the ends they go.
const PLACES: i8 = 12;
const REACH: f32 = 0.8;

#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Order {
    /// Where the ball is to arrive, without a wall if it can. With none, it is met with the middle of the paddle.
    pub(crate) height: Option<f32>,
    pub(crate) curve: bool,
    pub(crate) smash: bool,
}

impl Order {
    /// From the paddle's centre up to where to meet a ball that comes at `arrival`, and leaves with `spin`.
    pub(super) fn aim(&self, now: &Snapshot, arrival: f32, spin: f32) -> f32 {
        let Some(height) = self.height else { return 0.0 };
        let (side, paddle_speed) = (Side::toward(now.ball_velocity.x), spin * now.rules.tuning.paddle_speed);
        let pitch = REACH * now.rules.paddle_size(side).y / 2.0 / f32::from(PLACES);
        let miss = |above: &f32| {
            let contact = Contact { side, above: *above, paddle_speed, stroke: Stroke::Plain };
            let flight = Forecast::new(&now.returned(Vec2::new(face(now), arrival), contact), 1.0);
            ((flight.arrival - height).abs() + if flight.banked { 150.0 } else { 0.0 }) as u32
        };
        (-PLACES..=PLACES).map(|place| f32::from(place) * pitch).min_by_key(miss).unwrap_or_default()
    }
}

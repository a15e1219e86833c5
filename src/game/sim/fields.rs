//! Fields, the pieces that the ball passes over without bouncing: boosters, portals and wells.

use bevy::math::bounding::{Aabb2d, BoundingCircle, RayCast2d};
use bevy::prelude::*;

use super::casts::Flight;
use super::events::Happened;
use super::piece::{Piece, Placement};
use super::piece_state::PieceState;
use super::rules::{BALL_RADIUS, COURT, Rules};
use super::shape::Shape;
use super::side::Side;
use super::trajectory::{MAX_SHOT_ANGLE, climb, heading};

/// The factor by which a booster multiplies the ball's speed.
const BOOST_FACTOR: f32 = 1.45;
/// How far a booster turns the ball toward the booster's own axis, from 0 to 1.
const BOOST_STEERING: f32 = 0.5;

/// The strength of a well's pull at its centre, in radians of turn per well radius travelled. The pull falls
/// linearly to zero at the well's edge.
const WELL_STRENGTH: f32 = 1.7;

/// The limit on the combined pull of all wells, in degrees per court unit travelled.
const MAX_PULL: f32 = 1.0;

struct Field {
    slot: usize,
    piece: Piece,
    /// The field's pose at the end of the tick.
    placement: Placement,
}

/// The fields of a court, in the order of their slots.
pub(crate) struct Fields(Vec<Field>);

impl Field {
    /// The field's centre at the start of `flight`, which is `flight.seconds` before the end of the tick.
    fn centre(&self, flight: Flight) -> Vec2 {
        self.placement.at - self.placement.velocity * flight.seconds
    }

    fn radius(&self) -> f32 {
        self.piece.size().x / 2.0
    }

    /// The seconds until the ball's centre enters the field, or zero if it is already inside. `None` if it
    /// does not enter during `flight`.
    fn entry(&self, flight: Flight) -> Option<f32> {
        let back = Vec2::from_angle(-self.placement.angle);
        let from = back.rotate(flight.position - self.centre(flight));
        let velocity = back.rotate(flight.velocity - self.placement.velocity);
        let (direction, speed) = Dir2::new_and_length(velocity).ok()?;
        let ray = RayCast2d::new(from, direction, speed * flight.seconds);
        let distance = if self.piece.shape.is_round() {
            ray.circle_intersection_at(&BoundingCircle::new(Vec2::ZERO, self.radius()))
        } else {
            ray.aabb_intersection_at(&Aabb2d::new(Vec2::ZERO, self.piece.size() / 2.0))
        };
        Some((distance? / speed).min(flight.seconds))
    }
}

impl Fields {
    /// Collects the fields among `pieces`, posed at the end of a tick that lasts `step` seconds. `clock` is
    /// the court's clock at the end of that tick, in seconds.
    pub(crate) fn new(pieces: impl Iterator<Item = (usize, Piece)>, clock: f64, step: f32) -> Self {
        let fields = pieces.filter(|(_, piece)| !piece.shape.is_solid());
        Self(
            fields
                .map(|(slot, piece)| Field { slot, piece, placement: piece.placement(clock, step) })
                .collect(),
        )
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How much wells bend `flight` upward, in degrees per court unit, or `None` if no well is in reach.
    pub(crate) fn pull(&self, flight: Flight) -> Option<f32> {
        let (direction, speed) = flight.velocity.normalize_and_length();
        let wells = self.0.iter().filter(|field| field.piece.shape == Shape::Well);
        let turns = wells.filter_map(|well| {
            let (inward, distance) = (well.centre(flight) - flight.position).normalize_and_length();
            let steepness = (1.0 - distance / well.radius()).max(0.0);
            (distance < well.radius() + (speed + well.placement.velocity.length()) * flight.seconds)
                .then(|| direction.perp_dot(inward) * steepness * WELL_STRENGTH / well.radius())
        });
        let anticlockwise = turns.reduce(|sum, turn| sum + turn)?.to_degrees();
        Some(anticlockwise.clamp(-MAX_PULL, MAX_PULL) * Side::toward(flight.velocity.x).sign())
    }

    /// The seconds until `flight` enters a field that this shot has not used yet, and that field's index.
    pub(crate) fn first_entry(&self, flight: Flight, piece_state: &PieceState) -> Option<(f32, usize)> {
        let fresh = self.0.iter().enumerate().filter(|(_, field)| !piece_state.has_entered(field.slot));
        fresh
            .filter_map(|(index, field)| Some((field.entry(flight)?, index)))
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Applies a field's effect to the ball. `index` comes from [`Self::first_entry`].
    pub(crate) fn enter(
        &self,
        index: usize,
        flight: &mut Flight,
        piece_state: &mut PieceState,
        rules: &Rules,
    ) -> Happened {
        let field = &self.0[index];
        piece_state.entered |= 1 << field.slot;
        match field.piece.shape {
            Shape::Booster => {
                let (speed, own) = (flight.velocity.length(), climb(flight.velocity));
                let toward = Side::toward(flight.velocity.x);
                let along = Vec2::from_angle(field.placement.angle);
                let along = along * Side::toward(along.dot(flight.velocity)).sign();
                let guided =
                    own.lerp(ops::atan2(along.y, along.x * toward.sign()).to_degrees(), BOOST_STEERING);
                let top_speed = rules.top_speed();
                let faster = (speed * BOOST_FACTOR).min(top_speed).max(speed);
                flight.velocity = heading(toward, guided.clamp(-MAX_SHOT_ANGLE, MAX_SHOT_ANGLE)) * faster;
                piece_state.boost = (piece_state.boost + faster - speed).min(top_speed);
                if !rules.stacked_boosts {
                    // A boost lasts until the next hit, and no other booster acts before then.
                    piece_state.entered |= rules.layout.booster_slots();
                }
                Happened::Boost
            }
            Shape::Portal => {
                // A portal always has a separate twin, and the two are adjacent in the list.
                let exit = &self.0[if field.slot.is_multiple_of(2) { index + 1 } else { index - 1 }];
                let inside = COURT / 2.0 - BALL_RADIUS;
                let at = flight.position + exit.centre(*flight) - field.centre(*flight);
                flight.position = at.clamp(-inside, inside);
                piece_state.entered |= 1 << exit.slot;
                piece_state.slipping = true;
                Happened::PortalOut
            }
            // A well acts all the time, through `Self::pull`.
            Shape::Well => Happened::Well,
            Shape::Circle | Shape::Bar | Shape::Box | Shape::Bricks => {
                unreachable!("a solid piece is not a field")
            }
        }
    }
}

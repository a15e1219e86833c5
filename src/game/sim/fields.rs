//! The pieces that the ball flies over: boosters, portals and wells. None of them turns it back.

use bevy::math::bounding::{Aabb2d, BoundingCircle, RayCast2d};
use bevy::prelude::*;

use super::casts::Flight;
use super::events::Happened;
use super::marks::Marks;
use super::piece::{Piece, Placing};
use super::rules::{BALL_RADIUS, COURT, Rules};
use super::shape::Shape;
use super::side::Side;
use super::trajectory::{STEEPEST, climb, heading};

/// What a booster multiplies the speed by, and the share of the way that it turns the ball along itself.
const BOOST: f32 = 1.45;
const GUIDE: f32 = 0.5;

/// The radians that a ball would turn by in a well's radius, if it were all as steep as its middle.
const DEPTH: f32 = 1.7;

/// The degrees in a court unit that any number of wells can turn it by.
const MOST_PULL: f32 = 1.0;

struct Field {
    slot: usize,
    piece: Piece,
    /// Where it is when no seconds of the flight are left.
    placing: Placing,
}

/// The fields of a court, in the order of their slots.
pub(crate) struct Fields(Vec<Field>);

impl Field {
    fn centre(&self, flight: Flight) -> Vec2 {
        self.placing.at - self.placing.velocity * flight.seconds
    }

    fn radius(&self) -> f32 {
        self.piece.size().x / 2.0
    }

    /// The seconds until the ball's centre is inside, which are none if it is already.
    fn entry(&self, flight: Flight) -> Option<f32> {
        let back = Vec2::from_angle(-self.placing.angle);
        let from = back.rotate(flight.position - self.centre(flight));
        let velocity = back.rotate(flight.velocity - self.placing.velocity);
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
    /// Those among `pieces`, as the `step` seconds up to `clock` leave them.
    pub(crate) fn new(pieces: impl Iterator<Item = (usize, Piece)>, clock: f64, step: f32) -> Self {
        let fields = pieces.filter(|(_, piece)| !piece.shape.is_solid());
        Self(fields.map(|(slot, piece)| Field { slot, piece, placing: piece.placing(clock, step) }).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The degrees in a court unit by which wells bend `flight` upward, or `None` if it comes near none.
    pub(crate) fn pull(&self, flight: Flight) -> Option<f32> {
        let (direction, speed) = flight.velocity.normalize_and_length();
        let wells = self.0.iter().filter(|field| field.piece.shape == Shape::Well);
        let turns = wells.filter_map(|well| {
            let (inward, distance) = (well.centre(flight) - flight.position).normalize_and_length();
            let steepness = (1.0 - distance / well.radius()).max(0.0);
            (distance < well.radius() + (speed + well.placing.velocity.length()) * flight.seconds)
                .then(|| direction.perp_dot(inward) * steepness * DEPTH / well.radius())
        });
        let anticlockwise = turns.reduce(|sum, turn| sum + turn)?.to_degrees();
        Some(anticlockwise.clamp(-MOST_PULL, MOST_PULL) * Side::toward(flight.velocity.x).sign())
    }

    /// The seconds until `flight` is in a field that this shot has not entered yet, and which that is.
    pub(crate) fn first_entry(&self, flight: Flight, marks: &Marks) -> Option<(f32, usize)> {
        let fresh = self.0.iter().enumerate().filter(|(_, field)| !marks.has_entered(field.slot));
        fresh
            .filter_map(|(index, field)| Some((field.entry(flight)?, index)))
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Does to the ball what the field that [`Self::first_entry`] found does.
    pub(crate) fn enter(
        &self,
        index: usize,
        flight: &mut Flight,
        marks: &mut Marks,
        rules: &Rules,
    ) -> Happened {
        let field = &self.0[index];
        marks.entered |= 1 << field.slot;
        match field.piece.shape {
            Shape::Booster => {
                let (speed, own) = (flight.velocity.length(), climb(flight.velocity));
                let toward = Side::toward(flight.velocity.x);
                let along = Vec2::from_angle(field.placing.angle);
                let along = along * Side::toward(along.dot(flight.velocity)).sign();
                let guided = own.lerp(ops::atan2(along.y, along.x * toward.sign()).to_degrees(), GUIDE);
                let top_speed = rules.top_speed();
                let faster = (speed * BOOST).min(top_speed).max(speed);
                flight.velocity = heading(toward, guided.clamp(-STEEPEST, STEEPEST)) * faster;
                marks.boost = (marks.boost + faster - speed).min(top_speed);
                if !rules.stacked_boosts {
                    // A boost lasts until the next hit, and no other booster acts before then.
                    marks.entered |= rules.layout.booster_slots();
                }
                Happened::Boost
            }
            Shape::Portal => {
                // A portal is never its own twin, and the two are side by side in the list.
                let exit = &self.0[if field.slot.is_multiple_of(2) { index + 1 } else { index - 1 }];
                let inside = COURT / 2.0 - BALL_RADIUS;
                let at = flight.position + exit.centre(*flight) - field.centre(*flight);
                flight.position = at.clamp(-inside, inside);
                marks.entered |= 1 << exit.slot;
                marks.slipping = true;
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

//! Casts the ball against the walls, the paddles, the solid pieces and the colliders that mods spawn.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_rapier2d::parry::bounding_volume::BoundingVolume;
use bevy_rapier2d::parry::query::{PointProjection, ShapeCastHit, ShapeCastOptions, cast_shapes};
use bevy_rapier2d::parry::shape::{Ball as Circle, Cuboid, HalfSpace, Shape};
use bevy_rapier2d::prelude::{
    Collider as PieceCollider, DefaultRapierContext, RapierContextColliders, RapierRigidBodySet,
};
use bevy_rapier2d::rapier::geometry::Collider;
use bevy_rapier2d::rapier::math::{Pose, Rotation};

use super::pieces::PlacedPiece;
use super::state::PlayState;
use crate::game::{BALL_RADIUS, Ball, COURT, CourtEntities};

/// Shape casts ignore rotation, so a cast against a rotating obstacle is split into time slices. No point of
/// the obstacle rotates further than this in one slice, in court units, unless [`MAX_SLICES`] is reached.
const SLICE_DISTANCE: f32 = 2.0;
const MAX_SLICES: f32 = 256.0;

/// The ball touches an obstacle when its centre is within this distance. The margin is needed because a cast
/// can stop the ball short of a rotating obstacle.
const TOUCH_DISTANCE: f32 = BALL_RADIUS + SLICE_DISTANCE + 1.0;

/// The ball's motion over the rest of a tick.
#[derive(Clone, Copy)]
pub(crate) struct Flight {
    pub(crate) position: Vec2,
    pub(crate) velocity: Vec2,
    /// The time left in the tick.
    pub(crate) seconds: f32,
}

impl Flight {
    pub(crate) fn after(self, seconds: f32) -> Self {
        Self { position: self.position + self.velocity * seconds, seconds: self.seconds - seconds, ..self }
    }

    fn cast(
        self,
        shape: &dyn Shape,
        pose: Pose,
        velocity: Vec2,
        options: ShapeCastOptions,
    ) -> Option<ShapeCastHit> {
        let (ball, from) = (Circle::new(BALL_RADIUS), Pose::from_translation(self.position));
        let reach = (self.velocity - velocity).length() * options.max_time_of_impact;
        if !ball.compute_aabb(&from).loosened(reach).intersects(&shape.compute_aabb(&pose)) {
            return None;
        }
        cast_shapes(&from, self.velocity, &ball, &pose, velocity, shape, options).ok()?
    }

    /// The seconds until the ball touches a shape that ends the tick at `end`. Stored replays depend on every
    /// bit of the result, so this uses nothing that Rapier's step has computed.
    fn first_touch(self, shape: &dyn Shape, end: Vec2, velocity: Vec2) -> Option<f32> {
        let pose = Pose::from_translation(end - velocity * self.seconds);
        let hit =
            self.cast(shape, pose, velocity, ShapeCastOptions::with_max_time_of_impact(self.seconds))?;
        Some(hit.time_of_impact.clamp(0.0, self.seconds))
    }

    /// The seconds until the ball meets the wall that it is heading for. The wall is a half-space here,
    /// because a cast against a cuboid bends the path slightly.
    pub(crate) fn to_wall(self) -> Option<f32> {
        let (inward, y) = if self.velocity.y > 0.0 { (Vec2::NEG_Y, COURT.y) } else { (Vec2::Y, -COURT.y) };
        let touch = self.first_touch(&HalfSpace::new(inward), Vec2::new(0.0, y / 2.0), Vec2::ZERO);
        touch.filter(|_| self.velocity.y != 0.0)
    }

    /// The seconds until the ball meets a paddle that ends the tick at `end`. The paddle's motion is part of
    /// the cast, so a paddle that moves onto the ball also counts as a contact.
    pub(crate) fn to_paddle(self, size: Vec2, end: Vec2, speed: f32) -> Option<f32> {
        self.first_touch(&Cuboid::new(size / 2.0), end, Vec2::Y * speed)
    }
}

/// Where a flight meets an obstacle.
#[derive(Clone, Copy)]
pub(crate) struct Impact {
    pub(crate) entity: Entity,
    pub(crate) kind: ObstacleKind,
    /// The time from the start of the flight until the contact.
    pub(crate) seconds: f32,
    /// Points out of the obstacle.
    pub(crate) normal: Vec2,
    pub(crate) surface_velocity: Vec2,
}

/// The kind of obstacle that the ball hit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ObstacleKind {
    /// A brick: the slot of its row, and its index in the row.
    Brick(usize, u8),
    Piece,
    /// A collider that a mod spawned.
    FromMod,
}

/// A shape, its pose at the end of the tick, and its motion during the tick.
#[derive(Clone, Copy)]
struct Obstacle<'a> {
    entity: Entity,
    kind: ObstacleKind,
    shape: &'a dyn Shape,
    end: Pose,
    pivot: Vec2,
    velocity: Vec2,
    /// The angular velocity, in radians per second.
    spin: f32,
}

/// Builds a rotation deterministically. Rapier uses the platform's sine, which differs between machines.
fn rotation(angle: f32) -> Rotation {
    let (sin, cos) = ops::sin_cos(angle);
    Rotation::from_cos_sin_unchecked(cos, sin)
}

impl Obstacle<'_> {
    /// The obstacle's pose when `seconds` of the tick are left.
    fn pose(&self, seconds: f32) -> Pose {
        let (end, back) = (self.end, rotation(-self.spin * seconds));
        let from_pivot = back * (end.translation - self.pivot);
        Pose::from_parts(self.pivot - self.velocity * seconds + from_pivot, back * end.rotation)
    }

    fn velocity_at(&self, point: Vec2, seconds: f32) -> Vec2 {
        self.velocity + self.spin * (point - self.pivot + self.velocity * seconds).perp()
    }

    fn nearest(&self, flight: Flight) -> PointProjection {
        self.shape.project_point(&self.pose(flight.seconds), flight.position, true)
    }

    /// The vector from the obstacle's nearest point to the ball's centre. About zero if the centre is inside.
    fn offset_to_ball(&self, flight: Flight) -> Vec2 {
        flight.position - self.nearest(flight).point
    }

    fn touches(&self, flight: Flight) -> bool {
        self.offset_to_ball(flight).length() <= TOUCH_DISTANCE
    }

    /// The ball's first contact with this obstacle within `limit` seconds.
    fn impact(&self, flight: Flight, limit: f32) -> Option<Impact> {
        let sphere = self.shape.compute_local_bounding_sphere();
        let radius = sphere.radius + sphere.center.length() + self.pivot.distance(self.end.translation);
        let travel = (flight.velocity.length() + self.velocity.length()) * flight.seconds;
        if flight.position.distance(self.pivot) > radius + BALL_RADIUS + travel {
            return None;
        }
        // Skip the cast if the ball cannot reach the obstacle in time.
        let closing = flight.velocity.length() + self.velocity.length() + self.spin.abs() * radius;
        if self.offset_to_ball(flight).length() > TOUCH_DISTANCE + closing * limit {
            return None;
        }
        let slices = (self.spin.abs() * limit * radius.min(COURT.x) / SLICE_DISTANCE).ceil();
        let slices = slices.clamp(1.0, MAX_SLICES);
        let slice = limit / slices;
        // Do not stop a ball that is moving away from an obstacle that it touches.
        let options = ShapeCastOptions {
            stop_at_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(slice)
        };
        (0..slices as u16).map(|index| f32::from(index) * slice).find_map(|start| {
            let from = flight.after(start);
            let velocity = self.velocity_at(from.position, from.seconds);
            let hit = from.cast(self.shape, self.pose(from.seconds), velocity, options)?;
            let seconds = (start + hit.time_of_impact).clamp(0.0, limit);
            let at = flight.after(seconds);
            let nearest = self.offset_to_ball(at).try_normalize()?;
            // The normal from the nearest point is more accurate, but in a concave corner it may belong to
            // another face.
            let normal = if nearest.dot(-hit.normal1) > 0.99 { nearest } else { -hit.normal1 };
            let surface_velocity = self.velocity_at(at.position, at.seconds);
            let closing = (at.velocity - surface_velocity).dot(normal) < 0.0;
            closing.then_some(Impact {
                entity: self.entity,
                kind: self.kind,
                seconds,
                normal,
                surface_velocity,
            })
        })
    }
}

/// Everything that the ball can hit besides walls and paddles: solid pieces, and the colliders of mods.
#[derive(SystemParam)]
pub(crate) struct Obstacles<'w, 's> {
    court: Res<'w, CourtEntities>,
    context: Single<
        'w,
        's,
        (&'static RapierContextColliders, &'static RapierRigidBodySet),
        With<DefaultRapierContext>,
    >,
    balls: Query<'w, 's, (), With<Ball>>,
    pieces: Query<'w, 's, (Entity, &'static PlacedPiece, &'static PieceCollider)>,
}

impl Obstacles<'_, '_> {
    /// The colliders that mods have spawned: the sensors if `sensors` is true, and otherwise the solid ones.
    /// Rapier's broad phase knows only end-of-tick poses, so it cannot be used to filter them.
    fn spawned_by_mods(&self, sensors: bool) -> impl Iterator<Item = Obstacle<'_>> {
        let (colliders, bodies) = *self.context;
        let CourtEntities { ball, paddles, walls } = *self.court;
        colliders.colliders.iter_enabled().filter_map(move |(_, collider)| {
            let entity = RapierContextColliders::entity_from_collider(collider);
            let own = paddles.contains(&entity) || walls.contains(&entity) || self.balls.contains(entity);
            if own || collider.is_sensor() != sensors || self.pieces.contains(entity) {
                return None;
            }
            let ball = colliders.entity2collider().get(&ball).and_then(|&ball| colliders.colliders.get(ball));
            ball.map(Collider::collision_groups).unwrap_or_default().test(collider.collision_groups()).then(
                || {
                    let (pivot, velocity, spin) =
                        match collider.parent().and_then(|body| bodies.bodies.get(body)) {
                            Some(body) => (body.center_of_mass(), body.linvel(), body.angvel()),
                            None => (collider.translation(), Vec2::ZERO, 0.0),
                        };
                    let (shape, end) = (collider.shape(), *collider.position());
                    Obstacle { entity, kind: ObstacleKind::FromMod, shape, end, pivot, velocity, spin }
                },
            )
        })
    }

    /// The court's solid pieces, with each unbroken brick as its own obstacle.
    fn pieces(&self, play: &PlayState) -> impl Iterator<Item = Obstacle<'_>> {
        let broken = play.piece_state.broken;
        self.pieces.iter().flat_map(move |(entity, placed, collider)| {
            let PlacedPiece { slot, piece, placement, brick, .. } = placed;
            let (pivot, velocity, spin, turn) =
                (placement.at, placement.velocity, placement.spin, rotation(placement.angle));
            piece.parts(broken[*slot]).map(move |(number, along)| {
                let (kind, shape, at): (_, &dyn Shape, _) = match brick {
                    Some(brick) => {
                        (ObstacleKind::Brick(*slot, number), brick, pivot + turn * (Vec2::X * along))
                    }
                    None => (ObstacleKind::Piece, &*collider.raw, pivot),
                };
                Obstacle { entity, kind, shape, end: Pose::from_parts(at, turn), pivot, velocity, spin }
            })
        })
    }

    pub(crate) fn touches_a_piece(&self, flight: Flight, play: &PlayState) -> bool {
        self.pieces(play).any(|piece| piece.touches(flight))
    }

    /// The first solid obstacle that `flight` meets within `limit` seconds. Ties are broken by the normal,
    /// because the order of the colliders can differ between machines. If `through_pieces` is true, only the
    /// colliders of mods count.
    pub(crate) fn first_impact(
        &self,
        flight: Flight,
        limit: f32,
        play: &PlayState,
        through_pieces: bool,
    ) -> Option<Impact> {
        let pieces = (!through_pieces).then(|| self.pieces(play)).into_iter().flatten();
        let pieces = pieces.filter(|piece| !(play.piece_state.slipping && piece.touches(flight)));
        // Ignore an obstacle that the ball is inside, such as one that spawned on it, so the ball flies out.
        let spawned_by_mods =
            self.spawned_by_mods(false).filter(|obstacle| !obstacle.nearest(flight).is_inside);
        pieces.chain(spawned_by_mods).filter_map(|obstacle| obstacle.impact(flight, limit)).min_by(|a, b| {
            let by_normal = || a.normal.x.total_cmp(&b.normal.x).then(a.normal.y.total_cmp(&b.normal.y));
            a.seconds.total_cmp(&b.seconds).then_with(by_normal).then(a.kind.cmp(&b.kind))
        })
    }

    /// Each sensor that `flight` enters in its first `seconds`, and when, in order.
    pub(crate) fn sensors_entered(&self, flight: Flight, seconds: f32) -> Vec<(f32, Entity)> {
        // A touch at the very end is left to the next flight, or rounding could count it twice.
        let cutoff = seconds - 0.01 / flight.velocity.length().max(1.0);
        let entries = self.spawned_by_mods(true).filter_map(|sensor| {
            let inside = |flight: Flight| sensor.offset_to_ball(flight).length() <= BALL_RADIUS;
            let touch = sensor.impact(flight, seconds).map_or(seconds, |impact| impact.seconds.min(seconds));
            (!inside(flight) && (touch < cutoff || inside(flight.after(seconds))))
                .then_some((touch, sensor.entity))
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        entries
    }
}

//! All use of Rapier: the bodies, the part of its step that casts need, and the casts.
//!
//! Every body is kinematic or fixed, so the solver has nothing to do, and with five colliders the
//! broad phase saves nothing. What remains of the step is carrying poses from bodies to colliders.

use std::sync::Arc;

use bevy::ecs::system::{RunSystemOnce, SystemParam};
use bevy::prelude::*;
use bevy_rapier2d::parry::bounding_volume::BoundingVolume;
use bevy_rapier2d::parry::query::{ShapeCastOptions, cast_shapes};
use bevy_rapier2d::plugin::systems::{init_colliders, init_rigid_bodies};
use bevy_rapier2d::prelude::*;
use bevy_rapier2d::rapier;

use super::{BALL_RADIUS, Court, Rules, Side, TickSystems};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(
        RapierPhysicsPlugin::<NoUserData>::default()
            .in_fixed_schedule()
            .with_default_system_setup(false)
            .with_custom_initialization(RapierContextInitialization::NoAutomaticRapierContext),
    )
    .add_systems(FixedUpdate, step_rapier.in_set(TickSystems::Rapier));

    // Now, not at startup, so that a tick can run before the first frame.
    let world = app.world_mut();
    world.spawn((RapierContextSimulation::default(), RapierConfiguration::new(1.0), DefaultRapierContext));
    world.run_system_once(init_rigid_bodies).expect("the context exists");
    world.run_system_once(init_colliders).expect("the context exists");
}

pub(super) fn add_bodies(world: &mut World, court: &Court) {
    for entity in court.moving() {
        world.entity_mut(entity).insert(RigidBody::KinematicPositionBased);
    }
    world.entity_mut(court.ball).insert(Collider::ball(BALL_RADIUS));
    // A cast against a half-space is exact. Against a cuboid it would bend the path.
    for (wall, inward) in court.walls.into_iter().zip([Vec2::Y, Vec2::NEG_Y]) {
        let collider = Collider::halfspace(inward).expect("the normal is not zero");
        world.entity_mut(wall).insert((RigidBody::Fixed, collider));
    }
}

/// Gives the paddles the size that the rules ask for.
pub(super) fn shape_colliders(world: &mut World) {
    let (court, rules) = (*world.resource::<Court>(), *world.resource::<Rules>());
    for side in Side::ALL {
        let half = rules.paddle_size(side) / 2.0;
        world.entity_mut(court.paddles[side]).insert(Collider::cuboid(half.x, half.y));
    }
}

fn step_rapier(
    context: Single<(&mut RapierRigidBodySet, &mut RapierContextColliders)>,
    entities: Query<(&Transform, &Collider, &RapierRigidBodyHandle, &RapierColliderHandle)>,
) {
    let (mut bodies, mut colliders) = context.into_inner();
    for (transform, shape, body, collider) in &entities {
        bodies.bodies[body.0].set_translation(transform.translation.truncate(), false);
        if !Arc::ptr_eq(&colliders.colliders[collider.0].shared_shape().0, &shape.raw.0) {
            colliders.colliders[collider.0].set_shape(shape.raw.clone());
        }
    }
    bodies.propagate_modified_body_positions_to_colliders(&mut colliders);
}

/// A body's motion over the rest of a tick.
#[derive(Clone, Copy)]
pub(super) struct Flight {
    pub(super) position: Vec2,
    pub(super) velocity: Vec2,
    pub(super) seconds: f32,
}

/// Casts one of Rapier's colliders against another.
#[derive(SystemParam)]
pub(super) struct Casts<'w, 's> {
    context: Single<'w, 's, &'static RapierContextColliders>,
    handles: Query<'w, 's, &'static RapierColliderHandle>,
}

impl Casts<'_, '_> {
    fn collider(&self, entity: Entity) -> Option<&rapier::geometry::Collider> {
        self.context.colliders.get(self.handles.get(entity).ok()?.0)
    }

    /// The seconds into its flight at which `ball` first touches `target`, if it does.
    ///
    /// Rapier has the target where it ends the tick. It is cast from where its velocity says it
    /// was, so a paddle that moves onto the ball is a contact like any other.
    pub(super) fn time_of_impact(
        &self,
        (ball, flight): (Entity, Flight),
        (target, target_velocity): (Entity, Vec2),
    ) -> Option<f32> {
        let (ball, target) = (self.collider(ball)?, self.collider(target)?);
        let ball_pose = rapier::math::Pose::from_translation(flight.position);
        let target_pose =
            rapier::math::Pose::from_translation(target.translation() - target_velocity * flight.seconds);

        let reach = (flight.velocity - target_velocity).length() * flight.seconds;
        let swept = ball.shape().compute_aabb(&ball_pose).loosened(reach);
        if !swept.intersects(&target.shape().compute_aabb(&target_pose)) {
            return None;
        }
        let options = ShapeCastOptions::with_max_time_of_impact(flight.seconds);
        let hit = cast_shapes(
            &ball_pose,
            flight.velocity,
            ball.shape(),
            &target_pose,
            target_velocity,
            target.shape(),
            options,
        );
        Some(hit.ok()??.time_of_impact.clamp(0.0, flight.seconds))
    }
}

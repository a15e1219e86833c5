//! Sets up Rapier, which steps inside the tick and holds colliders for the walls, paddles and ball.

use bevy::prelude::*;
use bevy::transform::systems::{StaticTransformOptimizations, mark_dirty_trees};
use bevy_rapier2d::prelude::*;
use bevy_rapier2d::rapier::dynamics::IntegrationParameters;

use super::score::keep_score;
use crate::game::{BALL_RADIUS, COURT, CourtEntities, Rules, Side, TickSystems};

pub(super) fn plugin(app: &mut App) {
    let rapier = RapierPhysicsPlugin::<NoUserData>::default()
        .in_fixed_schedule()
        .with_custom_initialization(RapierContextInitialization::NoAutomaticRapierContext);
    // Rapier's plugin creates these message queues without registering them, so they would never be cleared.
    app.add_message::<CollisionEvent>()
        .add_message::<ContactForceEvent>()
        .add_message::<MassModifiedEvent>()
        .insert_resource(timestep_mode(&Rules::default()))
        .add_plugins(rapier)
        .configure_sets(
            FixedUpdate,
            (PhysicsSet::SyncBackend, PhysicsSet::StepSimulation, PhysicsSet::Writeback)
                .in_set(TickSystems::Rapier),
        )
        // Without `mark_dirty_trees`, Rapier's own transform propagation can skip a collider that has
        // children.
        .init_resource::<StaticTransformOptimizations>()
        .add_systems(
            FixedUpdate,
            mark_dirty_trees.in_set(TickSystems::Rapier).before(PhysicsSet::SyncBackend),
        )
        .add_systems(
            FixedUpdate,
            sync_with_rules
                .run_if(resource_changed::<Rules>)
                .after(TickSystems::Rules)
                .before(TickSystems::Paddles),
        )
        .add_systems(FixedUpdate, sync_ball_collider.in_set(TickSystems::Score).after(keep_score));

    // Spawn the context now and not in `Startup`, so that a tick can run before the first frame.
    let mut simulation = RapierContextSimulation::default();
    simulation.integration_parameters = IntegrationParameters { length_unit: UNITS_PER_METRE, ..default() };
    app.world_mut().spawn((simulation, RapierConfiguration::new(UNITS_PER_METRE), DefaultRapierContext));
}

/// Rapier scales its tolerances, its speed limit and its gravity by this.
const UNITS_PER_METRE: f32 = 100.0;

/// The walls are thick so that a fast dynamic body does not pass through in one tick.
pub(crate) const WALL_THICKNESS: f32 = 400.0;

fn timestep_mode(rules: &Rules) -> TimestepMode {
    TimestepMode::Fixed { dt: rules.step(), substeps: 1 }
}

pub(crate) fn add_bodies(world: &mut World, court: &CourtEntities) {
    // With all collision types active, a sensor that asks for Rapier's own events also gets them for the
    // ball.
    world.entity_mut(court.ball).insert((Collider::ball(BALL_RADIUS), ActiveCollisionTypes::all()));
    for side in Side::ALL {
        world.entity_mut(court.paddles[side]).insert(RigidBody::KinematicPositionBased);
    }
    for wall in court.walls {
        world.entity_mut(wall).insert(Collider::cuboid(COURT.x, WALL_THICKNESS / 2.0));
    }
}

/// The rules that were last applied to Rapier's world.
#[derive(Resource)]
struct AppliedRules(Rules);

/// Updates Rapier's timestep, the paddle colliders and the pieces to match the current rules.
pub(crate) fn sync_with_rules(world: &mut World) {
    let (court, rules) = (*world.resource::<CourtEntities>(), *world.resource::<Rules>());
    let old = world.get_resource::<AppliedRules>().map(|applied| applied.0);
    if old == Some(rules) {
        return;
    }
    world.insert_resource(AppliedRules(rules));
    world.insert_resource(timestep_mode(&rules));
    if old.is_some_and(|old| old.layout.without_look() != rules.layout.without_look()) {
        super::pieces::build(world);
    }
    for side in Side::ALL {
        let half = rules.paddle_size(side) / 2.0;
        world.entity_mut(court.paddles[side]).insert(Collider::cuboid(half.x, half.y));
    }
}

/// Moves the ball's collider to the ball. The ball moves after Rapier's step, so a spatial query would
/// otherwise find it one tick behind.
fn sync_ball_collider(
    court: Res<CourtEntities>,
    balls: Query<(&Transform, &RapierColliderHandle)>,
    context: Single<(&mut RapierContextSimulation, &mut RapierContextColliders), With<DefaultRapierContext>>,
) {
    let (simulation, mut colliders) = context.into_inner();
    if let Ok((pose, handle)) = balls.get(court.ball)
        && let Some(collider) = colliders.colliders.get_mut(handle.0)
    {
        collider.set_translation(pose.translation.truncate());
        let RapierContextSimulation { broad_phase, integration_parameters, .. } = simulation.into_inner();
        broad_phase.set_aabb(integration_parameters, handle.0, collider.compute_aabb());
    }
}

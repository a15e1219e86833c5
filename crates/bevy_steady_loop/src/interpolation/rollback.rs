//! Hides a rollback: keeps each entity's path, and smooths the correction.

use bevy::prelude::*;

use super::writes::RepeatedWrites;
use super::{BlendState, Interpolated, restore};

/// Each entity's path and true position from before the rollback. This exists only during a rollback.
#[derive(Resource)]
struct BeforeRollback(Vec<(Entity, Interpolated, Vec3)>);

/// Starts a rollback. Call this function, or run it as a system, before you load an earlier state.
///
/// It restores every true pose, and remembers where each entity is being drawn. Then load the state, rerun
/// the ticks in any schedule, and call [`end_rollback`]. A second call before then does nothing.
///
/// ```
/// # use bevy::app::FixedMain;
/// # use bevy::prelude::*;
/// use bevy_steady_loop::{Interpolated, PacingPlugin, begin_rollback, end_rollback};
///
/// fn roll_back(world: &mut World, player: Entity, saved: Transform, ticks: u32) {
///     begin_rollback(world);
///     world.entity_mut(player).insert(saved);
///     for _ in 0..ticks {
///         world.run_schedule(FixedMain);
///     }
///     end_rollback(world);
/// }
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, PacingPlugin));
/// # let player = app.world_mut().spawn(Interpolated::default()).id();
/// # roll_back(app.world_mut(), player, Transform::from_xyz(1.0, 0.0, 0.0), 3);
/// # app.update();
/// # assert!(app.world().get::<Transform>(player).unwrap().translation.x < 0.1);
/// ```
pub fn begin_rollback(world: &mut World) {
    fn save(mut paths: Query<(Entity, &mut Interpolated, &Transform)>) -> BeforeRollback {
        let saved = paths.iter_mut().map(|(entity, mut path, pose)| {
            (entity, path.bypass_change_detection().save_for_rollback(), pose.translation)
        });
        BeforeRollback(saved.collect())
    }
    if !world.contains_resource::<BeforeRollback>() {
        world.resource_mut::<BlendState>().before_propagation = None;
        restore(world, RepeatedWrites::Offset);
        let before = world.run_system_cached(save).expect(super::QUERIES_ARE_VALID);
        world.insert_resource(before);
    }
}

/// Ends the rollback that [`begin_rollback`] started, if there is one. Call this function, or run it as a
/// system, after the last rerun and before the next new tick.
///
/// An entity whose position has not changed is drawn as if nothing had happened. An entity whose position was
/// corrected glides to the new position, as with [`Interpolated::smooth_correction`]. To make an entity jump
/// there instead, call [`Interpolated::teleport`] on it at any time during the rollback.
pub fn end_rollback(world: &mut World) {
    let Some(BeforeRollback(saved)) = world.remove_resource() else { return };
    for (entity, before, position) in saved {
        if let Ok(mut entity) = world.get_entity_mut(entity)
            && let Ok((mut path, pose)) = entity.get_components_mut::<(&mut Interpolated, &Transform)>()
        {
            path.bypass_change_detection().resume_after_rollback(before, pose.translation - position);
        }
    }
}

//! The plugin that interpolates every entity.

use bevy::prelude::*;

use super::Interpolated;

/// Gives [`Interpolated`] to every entity that gets a `Transform`. Add it beside
/// [`PacingPlugin`](crate::PacingPlugin).
///
/// An entity that is spawned with its own `Interpolated` keeps that one. To exempt an entity, remove the
/// component. An entity that ticks do not move is left unchanged, and costs little.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_steady_loop::{InterpolateAllPlugin, Interpolated, PacingPlugin};
///
/// let mut app = App::new();
/// app.add_plugins((MinimalPlugins, PacingPlugin, InterpolateAllPlugin));
/// let entity = app.world_mut().spawn(Transform::default()).id();
/// assert!(app.world().entity(entity).contains::<Interpolated>());
/// ```
#[derive(Debug, Default)]
pub struct InterpolateAllPlugin;

impl Plugin for InterpolateAllPlugin {
    fn build(&self, app: &mut App) {
        let world = app.world_mut();
        let existing = Vec::from_iter(world.query_filtered::<Entity, With<Transform>>().iter(world));
        world.insert_batch_if_new(existing.into_iter().map(|entity| (entity, Interpolated::default())));
        world.add_observer(|added: On<Add, Transform>, mut commands: Commands| {
            commands.entity(added.entity).try_insert_if_new(Interpolated::default());
        });
    }
}

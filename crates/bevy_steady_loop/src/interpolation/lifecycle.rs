//! Keeps an entity's path valid when the entity is cloned or disabled, or loses [`Interpolated`].

use bevy::ecs::entity_disabling::DefaultQueryFilters;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use super::writes::RepeatedWrites;
use super::{BlendState, Interpolated};

pub(super) fn plugin(app: &mut App) {
    // By this time, every plugin has registered its disabling components.
    app.add_systems(PreStartup, observe_disabling.ambiguous_with_all());
}

fn observe_disabling(filters: Res<DefaultQueryFilters>, mut commands: Commands) {
    commands.spawn_batch(Vec::from_iter(
        filters.disabling_ids().map(|id| Observer::new(stop_when_disabled).with_component(id)),
    ));
}

/// Queries skip a disabled entity, so it must hold its true pose, and must not resume its old path later.
fn stop_when_disabled(disabled: On<Add>, mut world: DeferredWorld) {
    restore_true_pose(&mut world, disabled.entity);
    if let Some(mut path) = world.get_mut::<Interpolated>(disabled.entity) {
        path.bypass_change_detection().teleport();
    }
}

pub(super) fn on_insert(mut world: DeferredWorld, context: HookContext) {
    let is_blended = world.get_resource::<BlendState>().is_some_and(|state| state.is_blended);
    if let Some(mut path) = world.get_mut::<Interpolated>(context.entity) {
        path.detach_from_original(is_blended);
    }
}

pub(super) fn on_discard(mut world: DeferredWorld, context: HookContext) {
    restore_true_pose(&mut world, context.entity);
}

fn restore_true_pose(world: &mut DeferredWorld, entity: Entity) {
    let mut entity = world.entity_mut(entity);
    if let Ok((mut path, mut pose)) = entity.get_components_mut::<(&mut Interpolated, &mut Transform)>() {
        path.bypass_change_detection().restore(&mut pose, RepeatedWrites::Offset);
    }
}

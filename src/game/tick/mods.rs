//! Resources that mods add to the match state, so that seeking and rollback restore them.

use std::sync::Arc;

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Registry>();
}

/// Adds [`match_resource`](Self::match_resource) to Bevy's `App`.
pub trait MatchResources {
    /// Inserts a resource that is part of the match. Each match begins with a clone of `opening`, and a seek
    /// or a rollback restores the value that the resource had at that tick.
    ///
    /// Change the resource only inside a tick, including reruns. Update any collider that depends on it in
    /// [`TickSystems::Obstacles`](crate::TickSystems::Obstacles).
    fn match_resource<R: Resource + Clone>(&mut self, opening: R) -> &mut Self;
}

impl MatchResources for App {
    fn match_resource<R: Resource + Clone>(&mut self, opening: R) -> &mut Self {
        let world = self.insert_resource(opening).world_mut();
        let opening = save::<R>(world);
        world.get_resource_or_init::<Registry>().0.push((save::<R>, opening));
        self
    }
}

/// A saved resource, as a closure that writes the saved value back into the world.
type SavedResource = Arc<dyn Fn(&mut World) + Send + Sync>;

fn save<R: Resource + Clone>(world: &World) -> SavedResource {
    let value = world.get_resource::<R>().cloned();
    Arc::new(move |world| match value.clone() {
        Some(value) => world.insert_resource(value),
        None => _ = world.remove_resource::<R>(),
    })
}

/// For each registered resource: the function that saves it, and its value at the start of a match.
#[derive(Resource, Default)]
struct Registry(Vec<(fn(&World) -> SavedResource, SavedResource)>);

/// A saved copy of every registered resource. It is separate from [`Snapshot`](crate::Snapshot), which has a
/// fixed size.
#[derive(Clone, Default)]
pub(crate) struct ModState(Vec<SavedResource>);

impl ModState {
    /// The values that every match starts with.
    pub(crate) fn opening(world: &World) -> Self {
        Self(world.resource::<Registry>().0.iter().map(|(_, opening)| opening.clone()).collect())
    }

    /// Copies the current values, and leaves the world unchanged.
    pub(crate) fn take(world: &World) -> Self {
        Self(world.resource::<Registry>().0.iter().map(|(save, _)| save(world)).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn restore(&self, world: &mut World) {
        self.0.iter().for_each(|restore| restore(world));
    }
}

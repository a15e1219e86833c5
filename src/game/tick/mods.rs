//! The resources of mods that belong to the match, and so go back with it.

use std::sync::Arc;

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Registry>();
}

/// Adds [`match_resource`](Self::match_resource) to Bevy's `App`.
pub trait MatchResources {
    /// Inserts a resource that is part of the match. Each match begins with a clone of `opening`, and a
    /// seek or a rollback puts back what it was at that tick.
    ///
    /// Change it only inside a tick, in reruns too, and keep anything that the ball can meet in step
    /// with it from [`TickSystems::Obstacles`](crate::TickSystems::Obstacles).
    fn match_resource<R: Resource + Clone>(&mut self, opening: R) -> &mut Self;
}

impl MatchResources for App {
    fn match_resource<R: Resource + Clone>(&mut self, opening: R) -> &mut Self {
        let world = self.insert_resource(opening).world_mut();
        let opening = copy::<R>(world);
        world.get_resource_or_init::<Registry>().0.push((copy::<R>, opening));
        self
    }
}

/// Puts one resource back as it was.
type Copied = Arc<dyn Fn(&mut World) + Send + Sync>;

fn copy<R: Resource + Clone>(world: &World) -> Copied {
    let value = world.get_resource::<R>().cloned();
    Arc::new(move |world| match value.clone() {
        Some(value) => world.insert_resource(value),
        None => _ = world.remove_resource::<R>(),
    })
}

/// For each resource: how to copy it, and its copy from before any match.
#[derive(Resource, Default)]
struct Registry(Vec<(fn(&World) -> Copied, Copied)>);

/// A copy of all of them, which a [`Snapshot`](crate::Snapshot) has no room for.
#[derive(Clone, Default)]
pub(crate) struct ModState(Vec<Copied>);

impl ModState {
    pub(crate) fn opening(world: &World) -> Self {
        Self(world.resource::<Registry>().0.iter().map(|(_, opening)| opening.clone()).collect())
    }

    pub(crate) fn take(world: &World) -> Self {
        Self(world.resource::<Registry>().0.iter().map(|(copy, _)| copy(world)).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn restore(&self, world: &mut World) {
        self.0.iter().for_each(|put_back| put_back(world));
    }
}

//! Interpolation in entity hierarchies: updates `GlobalTransform` after `Transform` switches between the true
//! pose and the drawn pose, and prevents a jump when an entity's parent changes.

use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::Interpolated;

pub(super) fn plugin(app: &mut App) {
    app.add_observer(|leaving: On<Discard, ChildOf>, mut family: Reparenting| {
        family.change_space(leaving.entity, |to| to)
    })
    .add_observer(|joining: On<Insert, ChildOf>, mut family: Reparenting| {
        family.change_space(joining.entity, |to| to.inverse())
    });
}

/// The queries needed to update `GlobalTransform` for part of a hierarchy.
#[derive(SystemParam)]
pub(super) struct GlobalPropagation<'w, 's> {
    locals: Query<'w, 's, (&'static Transform, Option<&'static Children>)>,
    parents: Query<'w, 's, &'static ChildOf>,
    globals: Query<'w, 's, &'static mut GlobalTransform>,
}

impl GlobalPropagation<'_, '_> {
    /// Recomputes `GlobalTransform` for each entity in `moved` and all its descendants.
    pub(super) fn propagate(&mut self, moved: &[Entity]) {
        // Bevy does not propagate through an ancestor that is disabled or has no `Transform`.
        let roots = moved
            .iter()
            .filter(|&&entity| self.parents.iter_ancestors(entity).all(|it| self.locals.contains(it)));
        let mut pending = Vec::from_iter(roots.map(|&entity| (entity, self.parent_global(entity))));
        while let Some((entity, above)) = pending.pop() {
            if let (Ok((local, children)), Ok(mut global)) =
                (self.locals.get(entity), self.globals.get_mut(entity))
            {
                let own = above.map_or_else(|| (*local).into(), |above| above * *local);
                global.set_if_neq(own);
                pending.extend(children.into_iter().flatten().map(|&child| (child, Some(own))));
            }
        }
    }

    /// The global transform of the entity's parent, multiplied in the same order as in Bevy so that the
    /// result is bit-identical.
    fn parent_global(&self, entity: Entity) -> Option<GlobalTransform> {
        let parent = self.parents.get(entity).ok()?.parent();
        let local = *self.locals.get(parent).ok()?.0;
        Some(self.parent_global(parent).map_or_else(|| local.into(), |above| above * local))
    }
}

/// The queries needed to convert an interpolation path when its entity gains or loses a parent.
#[derive(SystemParam)]
struct Reparenting<'w, 's> {
    paths: Query<'w, 's, &'static mut Interpolated>,
    poses: Query<'w, 's, &'static Transform>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl Reparenting<'_, '_> {
    /// Transforms `child`'s path by `change(parent)`, where `parent` is the parent's global transform at the
    /// start of the latest tick.
    fn change_space(&mut self, child: Entity, change: fn(Affine3A) -> Affine3A) {
        if !self.paths.contains(child) {
            return;
        }
        let start = |entity| {
            let pose = self.poses.get(entity).ok()?;
            Some(self.paths.get(entity).map_or(*pose, |path| path.start_pose(pose)).compute_affine())
        };
        let ancestors = self.parents.iter_ancestors(child).take_while(|&ancestor| ancestor != child);
        let parent = ancestors.map_while(start).fold(Affine3A::IDENTITY, |below, above| above * below);
        if let Ok(mut path) = self.paths.get_mut(child) {
            path.bypass_change_detection().change_space(change(parent));
        }
    }
}

//! Keeps `GlobalTransform` in step with the swapped poses, and a path in place when its parent changes.

use bevy::ecs::system::SystemParam;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::Interpolated;

pub(super) fn plugin(app: &mut App) {
    app.add_observer(|leaving: On<Discard, ChildOf>, mut family: Family| {
        family.carry(leaving.entity, |to| to)
    })
    .add_observer(|joining: On<Insert, ChildOf>, mut family: Family| {
        family.carry(joining.entity, |to| to.inverse())
    });
}

#[derive(SystemParam)]
pub(super) struct Globals<'w, 's> {
    locals: Query<'w, 's, (&'static Transform, Option<&'static Children>)>,
    parents: Query<'w, 's, &'static ChildOf>,
    globals: Query<'w, 's, &'static mut GlobalTransform>,
}

impl Globals<'_, '_> {
    /// Works out `GlobalTransform` for each of `moved`, and all under it.
    pub(super) fn propagate(&mut self, moved: &[Entity]) {
        let mut pending = Vec::from_iter(moved.iter().map(|&entity| (entity, self.above(entity))));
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

    /// That of the entity's parent, multiplied in Bevy's own order so that it has the same bits.
    fn above(&self, entity: Entity) -> Option<GlobalTransform> {
        let parent = self.parents.get(entity).ok()?.parent();
        let local = *self.locals.get(parent).ok()?.0;
        Some(self.above(parent).map_or_else(|| local.into(), |above| above * local))
    }
}

#[derive(SystemParam)]
struct Family<'w, 's> {
    paths: Query<'w, 's, &'static mut Interpolated>,
    poses: Query<'w, 's, &'static Transform>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl Family<'_, '_> {
    /// Moves `child`'s path by what `change` makes of its parent's place when the latest tick began.
    fn carry(&mut self, child: Entity, change: fn(Affine3A) -> Affine3A) {
        if !self.paths.contains(child) {
            return;
        }
        let start = |entity| {
            let pose = self.poses.get(entity).ok()?;
            Some(self.paths.get(entity).map_or(*pose, |path| path.first_pose(pose)).compute_affine())
        };
        let ancestors = self.parents.iter_ancestors(child).take_while(|&ancestor| ancestor != child);
        let parent = ancestors.map_while(start).fold(Affine3A::IDENTITY, |below, above| above * below);
        if let Ok(mut path) = self.paths.get_mut(child) {
            path.bypass_change_detection().carry(change(parent));
        }
    }
}

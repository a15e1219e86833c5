//! The passes over all interpolated entities that swap `Transform` and `GlobalTransform`.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::system::SystemChangeTick;
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::Interpolated;
use super::hierarchy::GlobalPropagation;
use super::path::{Progress, Written};
use super::writes::RepeatedWrites;

/// Interpolated entities with no parent or children, whose `GlobalTransform` can be written directly.
type Standalone<'w, 's> = Query<
    'w,
    's,
    (&'static mut Interpolated, &'static mut Transform, &'static mut GlobalTransform),
    (Without<ChildOf>, Without<Children>),
>;

/// All other interpolated entities. Their `GlobalTransform`, if any, needs propagation.
type InHierarchy<'w, 's> = Query<
    'w,
    's,
    (Entity, &'static mut Interpolated, &'static mut Transform),
    Or<(With<ChildOf>, With<Children>, Without<GlobalTransform>)>,
>;

/// A change tick from just before the previous frame's transform propagation, in a frame that runs no tick.
///
/// Such a frame only slides entities along their paths, and writes their `GlobalTransform` itself. Marking
/// `Transform` with this older tick shows the change to `Update`, which has not run since, but spares
/// propagation from computing the same `GlobalTransform` again.
pub(super) type BeforePropagation = Option<Tick>;

pub(super) fn restore(
    (In(repeated_writes), In(mark)): (In<RepeatedWrites>, In<BeforePropagation>),
    mut queries: ParamSet<(Standalone, InHierarchy, GlobalPropagation)>,
    ticks: SystemChangeTick,
) {
    swap_poses(&mut queries, mark, ticks.this_run(), |path, pose| path.restore(pose, repeated_writes));
}

pub(super) fn begin_tick(mut moving: Query<(&mut Interpolated, &Transform)>) {
    moving.iter_mut().for_each(|(mut path, transform)| path.bypass_change_detection().begin_tick(transform));
}

pub(super) fn blend(
    (In(progress), In(mark)): (In<Progress>, In<BeforePropagation>),
    mut queries: ParamSet<(Standalone, InHierarchy, GlobalPropagation)>,
    ticks: SystemChangeTick,
) {
    swap_poses(&mut queries, mark, ticks.this_run(), |path, pose| path.blend(pose, progress));
}

/// Calls `swap` to rewrite each interpolated entity's `Transform`, and updates `GlobalTransform` to match.
fn swap_poses(
    queries: &mut ParamSet<(Standalone, InHierarchy, GlobalPropagation)>,
    mark: BeforePropagation,
    now: Tick,
    swap: impl Fn(&mut Interpolated, &mut Mut<Transform>) -> Written,
) {
    // `Interpolated` is bookkeeping, so it is never marked as changed.
    queries.p0().iter_mut().for_each(|(mut path, mut transform, mut global)| {
        let changed = transform.last_changed();
        match swap(path.bypass_change_detection(), &mut transform) {
            Written::Nothing => {}
            Written::Translation(translation) => {
                *global = Affine3A { translation: translation.into(), ..global.affine() }.into();
                if let Some(mark) = mark {
                    transform.set_last_changed(if changed.is_newer_than(mark, now) { changed } else { mark });
                }
            }
            Written::Whole => *global = (*transform).into(),
        }
    });
    let mut related = Vec::new();
    for (entity, mut path, mut transform) in &mut queries.p1() {
        if swap(path.bypass_change_detection(), &mut transform) != Written::Nothing {
            related.push(entity);
        }
    }
    if !related.is_empty() {
        queries.p2().propagate(&related);
    }
}

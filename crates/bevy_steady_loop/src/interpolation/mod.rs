//! Draws an entity between its last two fixed-step poses.

mod hierarchy;
mod path;

use std::time::Duration;

use bevy::math::Affine3A;
use bevy::prelude::*;

use super::PacingSystems;
use hierarchy::Globals;
use path::Swap;
pub use path::{Interpolated, Part};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(hierarchy::plugin)
        .init_resource::<Progress>()
        .add_systems(FixedFirst, begin_tick.in_set(PacingSystems::BeginTick))
        .add_systems(
            RunFixedMainLoop,
            (restore_true_poses.in_set(PacingSystems::Restore), blend_poses.in_set(PacingSystems::Blend)),
        );
}

/// A correction shrinks by a factor of e in this many seconds.
const EASE_SECONDS: f32 = 0.07;

/// The frames in a row in which a write undoes a tick's motion before it is taken for a mistake.
const CONTESTED_FRAMES: u8 = 30;

type Lone<'w, 's> = Query<
    'w,
    's,
    (Entity, &'static mut Interpolated, &'static mut Transform, &'static mut GlobalTransform),
    (Without<ChildOf>, Without<Children>),
>;

type Related<'w, 's> = Query<
    'w,
    's,
    (Entity, &'static mut Interpolated, &'static mut Transform),
    Or<(With<ChildOf>, With<Children>, Without<GlobalTransform>)>,
>;

impl Interpolated {
    /// Puts every entity at its true pose, so that a tick can be run by hand at any point in the frame.
    /// Call it before each such tick, as in a rollback.
    pub fn begin_extra_tick(world: &mut World) {
        fn ready(mut moving: Query<(&mut Interpolated, &mut Transform)>) {
            for (mut path, mut transform) in &mut moving {
                let path = path.bypass_change_detection();
                path.restore(&mut transform);
                path.begin_at(&transform);
            }
        }
        world.run_system_cached(ready).expect("a query is always valid");
    }
}

/// Gives each entity the pose that `swap` writes, in `GlobalTransform` too.
fn swap_poses(
    queries: &mut ParamSet<(Lone, Related, Globals)>,
    mut swap: impl FnMut(Entity, &mut Interpolated, &mut Mut<Transform>) -> Swap,
) {
    // `Interpolated` is bookkeeping, so it is never marked as changed.
    for (entity, mut path, mut transform, mut global) in &mut queries.p0() {
        match swap(entity, path.bypass_change_detection(), &mut transform) {
            Swap::Nothing => {}
            Swap::Translation => {
                *global = Affine3A { translation: transform.translation.into(), ..global.affine() }.into();
            }
            Swap::Whole => *global = (*transform).into(),
        }
    }
    let mut related = Vec::new();
    for (entity, mut path, mut transform) in &mut queries.p1() {
        if swap(entity, path.bypass_change_detection(), &mut transform) != Swap::Nothing {
            related.push(entity);
        }
    }
    if !related.is_empty() {
        queries.p2().propagate(&related);
    }
}

fn restore_true_poses(mut queries: ParamSet<(Lone, Related, Globals)>, mut has_warned: Local<bool>) {
    let mut contested = None;
    swap_poses(&mut queries, |entity, path, transform| {
        let wrote = path.restore(transform);
        if path.contested() == CONTESTED_FRAMES {
            contested = Some(entity);
        }
        wrote
    });
    if let Some(entity) = contested.filter(|_| !std::mem::replace(&mut *has_warned, true)) {
        warn!(
            "Ticks and frames both keep moving {entity} along one axis, so each frame's write undoes some \
             of the ticks' motion. Move it in `FixedUpdate` alone, or with `Interpolated::nudge`."
        );
    }
}

fn begin_tick(mut moving: Query<(&mut Interpolated, &Transform)>, mut progress: ResMut<Progress>) {
    progress.0 = None;
    moving.iter_mut().for_each(|(mut path, transform)| path.bypass_change_detection().begin_at(transform));
}

/// The share of the latest tick that has been drawn, and `Time<Fixed>`'s overstep then.
#[derive(Resource, Default)]
struct Progress(Option<(f64, Duration)>);

impl Progress {
    /// The rest of the way is spread over the rest of the wait for the next tick. With a steady timestep
    /// that is the overstep's own fraction, and when the timestep changes it still never goes back.
    fn advance(&mut self, fixed: &Time<Fixed>) -> f32 {
        let (fraction, before) = self.0.unwrap_or_default();
        let share =
            fixed.overstep().saturating_sub(before).div_duration_f64(fixed.timestep().saturating_sub(before));
        let fraction = fraction + (1.0 - fraction) * share.min(1.0);
        self.0 = Some((fraction, fixed.overstep()));
        fraction as f32
    }
}

fn blend_poses(
    time: Res<Time<Virtual>>,
    fixed: Res<Time<Fixed>>,
    mut queries: ParamSet<(Lone, Related, Globals)>,
    mut progress: ResMut<Progress>,
) {
    let (fraction, easing) = (progress.advance(&fixed), ops::exp(-time.delta_secs() / EASE_SECONDS));
    swap_poses(&mut queries, |_, path, transform| path.blend(transform, fraction, easing));
}

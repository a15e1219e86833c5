//! Draws an entity between its last two fixed-step poses.

mod hierarchy;
mod path;

use std::time::Duration;

use bevy::math::Affine3A;
use bevy::prelude::*;

use super::PacingSystems;
use hierarchy::GlobalPropagation;
use path::Swap;
pub use path::{Interpolated, Part};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(hierarchy::plugin)
        .init_resource::<TickProgress>()
        .add_systems(FixedFirst, begin_tick.in_set(PacingSystems::BeginTick))
        .add_systems(
            RunFixedMainLoop,
            (restore_true_poses.in_set(PacingSystems::Restore), blend_poses.in_set(PacingSystems::Blend)),
        );
}

/// The time constant of [`Interpolated::smooth_correction`]: its offset shrinks by a factor of e in this
/// many seconds.
const CORRECTION_DECAY_SECONDS: f32 = 0.07;

/// Warn after this many consecutive frames in which a write to `Transform` undid some of a tick's motion.
const CONFLICT_WARNING_FRAMES: u8 = 30;

/// Interpolated entities with no parent or children, whose `GlobalTransform` can be written directly.
type Standalone<'w, 's> = Query<
    'w,
    's,
    (Entity, &'static mut Interpolated, &'static mut Transform, &'static mut GlobalTransform),
    (Without<ChildOf>, Without<Children>),
>;

/// All other interpolated entities. Their `GlobalTransform`, if any, needs propagation.
type InHierarchy<'w, 's> = Query<
    'w,
    's,
    (Entity, &'static mut Interpolated, &'static mut Transform),
    Or<(With<ChildOf>, With<Children>, Without<GlobalTransform>)>,
>;

impl Interpolated {
    /// Restores every entity's true pose and starts a new interpolation step, so that a tick can be run
    /// manually at any point in the frame. Call this before each such tick, for example during a rollback.
    pub fn begin_extra_tick(world: &mut World) {
        fn restore_and_begin(mut moving: Query<(&mut Interpolated, &mut Transform)>) {
            for (mut path, mut transform) in &mut moving {
                let path = path.bypass_change_detection();
                path.restore(&mut transform);
                path.begin_tick(&transform);
            }
        }
        world.run_system_cached(restore_and_begin).expect("a query is always valid");
    }
}

/// Calls `swap` to rewrite each interpolated entity's `Transform`, and updates `GlobalTransform` to match.
fn swap_poses(
    queries: &mut ParamSet<(Standalone, InHierarchy, GlobalPropagation)>,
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

fn restore_true_poses(
    mut queries: ParamSet<(Standalone, InHierarchy, GlobalPropagation)>,
    mut has_warned: Local<bool>,
) {
    let mut conflicted = None;
    swap_poses(&mut queries, |entity, path, transform| {
        let wrote = path.restore(transform);
        if path.conflicting_frames() == CONFLICT_WARNING_FRAMES {
            conflicted = Some(entity);
        }
        wrote
    });
    if let Some(entity) = conflicted.filter(|_| !std::mem::replace(&mut *has_warned, true)) {
        warn!(
            "Ticks and frames both keep moving {entity} along one axis, so each frame's write undoes some \
             of the ticks' motion. Move it in `FixedUpdate` alone, or with `Interpolated::nudge`."
        );
    }
}

fn begin_tick(mut moving: Query<(&mut Interpolated, &Transform)>, mut progress: ResMut<TickProgress>) {
    progress.0 = None;
    moving.iter_mut().for_each(|(mut path, transform)| path.bypass_change_detection().begin_tick(transform));
}

/// The blend fraction that was last drawn, and `Time<Fixed>`'s overstep at that time. `None` when a tick has
/// just begun.
#[derive(Resource, Default)]
struct TickProgress(Option<(f64, Duration)>);

impl TickProgress {
    /// Returns this frame's blend fraction. The remaining fraction is spread over the time left until the
    /// next tick. With a constant timestep this equals `overstep_fraction`, and if the timestep changes, the
    /// fraction still never decreases.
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
    mut queries: ParamSet<(Standalone, InHierarchy, GlobalPropagation)>,
    mut progress: ResMut<TickProgress>,
) {
    let (fraction, decay) =
        (progress.advance(&fixed), ops::exp(-time.delta_secs() / CORRECTION_DECAY_SECONDS));
    swap_poses(&mut queries, |_, path, transform| path.blend(transform, fraction, decay));
}

//! Draws an entity between its last two fixed-step poses.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use super::PacingSystems;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedFirst, begin_tick.in_set(PacingSystems::BeginTick)).add_systems(
        RunFixedMainLoop,
        (restore_true_poses.in_set(PacingSystems::Restore), blend_poses.in_set(PacingSystems::Blend)),
    );
}

/// A correction shrinks by a factor of e in this many seconds.
const EASE_SECONDS: f32 = 0.07;

/// A correction that has shrunk to this distance is over.
const EASED: f32 = 1e-3;

/// Makes an entity that moves in `FixedUpdate` look smooth at any frame rate.
///
/// During ticks, `Transform` holds the true pose. From then until the next frame's ticks, it holds
/// the pose to draw, and [`true_pose`](Self::true_pose) has the other.
///
/// Writing a part of `Transform` outside a tick sets that part at once, and the others go on as
/// they were. The parts are the rotation, and each axis of translation and of scale. Removing this
/// component leaves the true pose.
#[derive(Component, Reflect, Debug, Default, Clone)]
#[reflect(Component, Default, Debug, Clone)]
#[component(on_discard = leave_true_pose)]
#[require(Transform)]
pub struct Interpolated {
    /// The true pose when the latest tick began, or `None` to draw the newest one.
    start: Option<Transform>,
    /// Corners of the path inside the latest tick, each with the fraction of the tick it came at.
    corners: Vec<(f32, Vec3)>,
    /// What is left of a correction.
    offset: Vec3,
    /// The true pose and the drawn one, for as long as `Transform` holds the drawn one.
    swapped: Option<(Transform, Transform)>,
}

/// `pose`, with each part in which `now` differs from `drawn` taken from `now`.
fn with_writes(pose: Transform, drawn: &Transform, now: &Transform) -> Transform {
    Transform {
        translation: Vec3::select(
            now.translation.cmpeq(drawn.translation),
            pose.translation,
            now.translation,
        ),
        rotation: if now.rotation == drawn.rotation { pose.rotation } else { now.rotation },
        scale: Vec3::select(now.scale.cmpeq(drawn.scale), pose.scale, now.scale),
    }
}

impl Interpolated {
    /// Says that the entity jumped in this tick, so that no frame draws it on the way.
    pub fn teleport(&mut self) {
        self.start = None;
        self.corners.clear();
        self.offset = Vec3::ZERO;
    }

    /// Says that the entity was at `point` when `fraction` of this tick had passed, so that it is
    /// drawn through a bounce instead of across it. Give the points in order.
    pub fn pass_through(&mut self, fraction: f32, point: Vec3) {
        self.corners.push((fraction, point));
    }

    /// The pose that the next tick starts from, given the entity's `Transform` at any point in the
    /// frame.
    pub fn true_pose(&self, transform: &Transform) -> Transform {
        self.swapped.map_or(*transform, |(truth, drawn)| with_writes(truth, &drawn, transform))
    }

    /// Draws the entity `offset` from its true path at first, and glides it back.
    #[cfg(feature = "game")]
    pub(crate) fn glide(&mut self, offset: Vec3) {
        self.offset += offset;
    }

    /// Readies every entity for a tick that is run by hand, at any point in the frame.
    #[cfg(feature = "game")]
    pub(crate) fn begin_extra_tick(world: &mut World) {
        fn ready(mut moving: Query<(&mut Interpolated, &mut Transform)>) {
            restore_true_poses(moving.reborrow());
            begin_tick(moving);
        }
        world.run_system_cached(ready).expect("a query is always valid");
    }

    /// Puts the true pose back into `transform`, so that a tick can run.
    fn restore(&mut self, transform: &mut Mut<Transform>) {
        let Some((truth, drawn)) = self.swapped.take() else { return };
        let now = **transform;
        if now != drawn {
            let kept = now.translation.cmpeq(drawn.translation);
            self.start = self.start.map(|start| with_writes(start, &drawn, &now));
            self.offset = Vec3::select(kept, self.offset, Vec3::ZERO);
            for (_, corner) in &mut self.corners {
                *corner = Vec3::select(kept, *corner, now.translation);
            }
        }
        transform.set_if_neq(with_writes(truth, &drawn, &now));
    }

    fn begin_at(&mut self, pose: Transform) {
        self.start = Some(pose);
        self.corners.clear();
    }

    fn pose_at(&self, fraction: f32, end: Transform) -> Transform {
        let Some(start) = self.start.filter(|&start| start != end || !self.corners.is_empty()) else {
            return end;
        };
        let passed = self.corners.partition_point(|&(at, _)| at <= fraction);
        let (from_at, from) = *self.corners[..passed].last().unwrap_or(&(0.0, start.translation));
        let (to_at, to) = *self.corners.get(passed).unwrap_or(&(1.0, end.translation));
        let along = (fraction - from_at) / (to_at - from_at).max(f32::EPSILON);
        Transform {
            translation: from + (to - from) * along,
            rotation: match start.rotation == end.rotation {
                true => end.rotation,
                false => start.rotation.slerp(end.rotation, fraction),
            },
            scale: start.scale + (end.scale - start.scale) * fraction,
        }
    }
}

fn leave_true_pose(mut world: DeferredWorld, context: HookContext) {
    let mut entity = world.entity_mut(context.entity);
    if let Ok((mut path, mut pose)) = entity.get_components_mut::<(&mut Interpolated, &mut Transform)>() {
        path.restore(&mut pose);
    }
}

// `Interpolated` is bookkeeping, so these systems never mark it as changed.

fn restore_true_poses(mut moving: Query<(&mut Interpolated, &mut Transform)>) {
    for (mut interpolated, mut transform) in &mut moving {
        interpolated.bypass_change_detection().restore(&mut transform);
    }
}

fn begin_tick(mut moving: Query<(&mut Interpolated, &mut Transform)>) {
    for (mut interpolated, transform) in &mut moving {
        interpolated.bypass_change_detection().begin_at(*transform);
    }
}

fn blend_poses(
    time: Res<Time<Virtual>>,
    fixed: Res<Time<Fixed>>,
    mut moving: Query<(&mut Interpolated, &mut Transform)>,
) {
    let fraction = (fixed.overstep_fraction_f64() as f32).min(1.0);
    let easing = ops::exp(-time.delta_secs() / EASE_SECONDS);
    for (mut interpolated, mut transform) in &mut moving {
        let (path, truth) = (interpolated.bypass_change_detection(), *transform);
        path.offset *= if path.offset.abs().max_element() < EASED { 0.0 } else { easing };
        let mut drawn = path.pose_at(fraction, truth);
        drawn.translation += path.offset;
        transform.set_if_neq(drawn);
        path.swapped = Some((truth, drawn));
    }
}

//! Draws an entity between its last two fixed-step poses.

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedFirst, begin_tick).add_systems(
        RunFixedMainLoop,
        (
            restore_true_poses.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
            blend_poses.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        ),
    );
}

/// A correction shrinks by a factor of e in this many seconds.
const EASE_SECONDS: f32 = 0.07;

/// Makes an entity that moves in `FixedUpdate` look smooth at any frame rate.
///
/// During ticks, `Transform` holds the true pose. From then until the next frame's ticks, it holds
/// the pose to draw. Writing it outside a tick teleports the entity.
#[derive(Component, Debug, Default, Clone)]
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

    /// Says that the entity, believed to be at `believed`, is at `actual` as this tick begins. The
    /// drawn entity glides over the difference.
    pub(crate) fn correct(&mut self, believed: Vec3, actual: Transform) {
        self.offset += believed - actual.translation;
        self.begin_at(actual);
    }

    /// The true pose, given the entity's `Transform` at any point in the frame.
    pub(crate) fn true_pose(&self, transform: &Transform) -> Transform {
        match self.swapped {
            Some((truth, drawn)) if drawn == *transform => truth,
            _ => *transform,
        }
    }

    /// Readies an entity for a tick that is run by hand, at any point in the frame.
    pub(crate) fn begin_extra_tick(entity: &mut EntityWorldMut) {
        if let Ok((mut path, mut pose)) = entity.get_components_mut::<(&mut Self, &mut Transform)>() {
            path.restore(&mut pose);
            path.begin_at(*pose);
        }
    }

    /// Puts the true pose back into `transform`, so that a tick can run.
    fn restore(&mut self, transform: &mut Transform) {
        match self.swapped.take() {
            Some((truth, drawn)) if drawn == *transform => *transform = truth,
            Some(_) => self.teleport(),
            None => {}
        }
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
            rotation: start.rotation.slerp(end.rotation, fraction),
            scale: start.scale + (end.scale - start.scale) * fraction,
        }
    }
}

fn restore_true_poses(mut moving: Query<(&mut Interpolated, &mut Transform)>) {
    for (mut interpolated, mut transform) in &mut moving {
        interpolated.restore(&mut transform);
    }
}

fn begin_tick(mut moving: Query<(&mut Interpolated, &Transform)>) {
    for (mut interpolated, transform) in &mut moving {
        interpolated.begin_at(*transform);
    }
}

fn blend_poses(
    (time, fixed): (Res<Time<Virtual>>, Res<Time<Fixed>>),
    mut moving: Query<(&mut Interpolated, &mut Transform)>,
) {
    let fraction = (fixed.overstep_fraction_f64() as f32).min(1.0);
    let easing = ops::exp(-time.delta_secs() / EASE_SECONDS);
    for (mut interpolated, mut transform) in &mut moving {
        let truth = *transform;
        interpolated.offset *= easing;
        *transform = interpolated.pose_at(fraction, truth);
        transform.translation += interpolated.offset;
        interpolated.swapped = Some((truth, *transform));
    }
}

//! The [`Interpolated`] component: one entity's path through the latest tick.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::math::Affine3A;
use bevy::prelude::*;

/// A correction offset smaller than this distance is set to zero.
const MIN_CORRECTION: f32 = 1e-3;

/// Makes an entity that moves in `FixedUpdate` look smooth at any frame rate.
///
/// During ticks, `Transform` holds the true (simulated) pose, and `GlobalTransform` holds the value that it
/// would have in stock Bevy. Between one frame's ticks and the next frame's ticks, both components hold the
/// pose to draw, and [`true_pose`](Self::true_pose) returns the true pose.
///
/// | to | use |
/// | --- | --- |
/// | jump | [`teleport`](Self::teleport), or [`snap`](Self::snap) for one [`Part`] |
/// | never blend a part | [`without`](Self::without) |
/// | spawn something that is already moving | [`starting_at`](Self::starting_at) |
/// | bounce inside a tick | [`pass_through`](Self::pass_through) |
/// | place the entity from `Update` | a write to `Transform` |
/// | add to the entity's motion from `Update` | [`nudge`](Self::nudge) |
/// | hide a correction, such as after a rollback | [`smooth_correction`](Self::smooth_correction) |
/// | run a tick manually | [`begin_extra_tick`](Self::begin_extra_tick) before the tick |
///
/// A write to `Transform` outside a tick takes effect at once, but only for the values that it changes. Each
/// axis of the translation and of the scale counts as one value, and so does the whole rotation. The other
/// values keep interpolating. A scale that changes sign flips at once, and a change of parent causes no jump.
/// Removing this component restores the true pose.
#[derive(Component, Reflect, Debug, Default, Clone)]
#[reflect(Component, Default, Debug, Clone)]
#[component(on_discard = restore_on_removal)]
#[require(Transform)]
// Keep this struct small: its size accounts for most of the per-frame cost.
pub struct Interpolated {
    /// The pose at the start of the latest tick. Valid unless `start_source` is `Unset`.
    start: Transform,
    start_source: StartSource,
    /// How much of `Transform` currently holds the drawn pose instead of the true pose.
    swapped: Swap,
    /// The true translation. Valid unless `swapped` is `Nothing`.
    true_translation: Vec3,
    /// The drawn translation. Valid unless `swapped` is `Nothing`.
    drawn: Vec3,
    /// For each [`Part`], whether the part is never interpolated.
    excluded: [bool; 3],
    /// For each [`Part`], whether the part jumped in the latest tick.
    snapped: [bool; 3],
    /// The number of consecutive frames in which a write to `Transform` outside a tick undid some of a tick's
    /// motion. Used to log a warning.
    conflicting_frames: u8,
    /// Whether `extra` may hold corners or a correction offset.
    has_corners_or_offset: bool,
    #[reflect(ignore)]
    extra: Option<Box<ExtraState>>,
}

/// State that an entity which only moves in straight lines does not need. Boxed to keep `Interpolated` small.
#[derive(Debug, Default, Clone)]
struct ExtraState {
    /// The true pose and the drawn one. Valid while `swapped` is [`Swap::Whole`].
    poses: [Transform; 2],
    /// Corners of the path inside the latest tick, each with the fraction of the tick when it was reached.
    corners: Vec<(f32, Vec3)>,
    /// The remaining offset from [`Interpolated::smooth_correction`].
    offset: Vec3,
}

/// How much of the drawn pose differs from the true one.
#[derive(Reflect, Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum Swap {
    #[default]
    Nothing,
    /// Only the translation differs. The rotation and scale equal those of `Interpolated::start`.
    Translation,
    Whole,
}

/// One part of a `Transform`.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    /// The position.
    Translation,
    /// The orientation.
    Rotation,
    /// The size.
    Scale,
}

/// Where a path's start came from.
#[derive(Reflect, Debug, Default, Clone, Copy, PartialEq, Eq)]
enum StartSource {
    /// There is no start pose: the entity is new, has teleported, or is not moving.
    #[default]
    Unset,
    /// The true pose when the latest tick began.
    Tick,
    /// Set by [`Interpolated::starting_at`]. The pose is already relative to any parent that the entity is
    /// about to get.
    Given,
}

/// Whether both transforms have the same rotation and scale. Branch-free, unlike `==`.
#[inline]
fn same_rotation_and_scale(a: &Transform, b: &Transform) -> bool {
    (Vec4::from(a.rotation).cmpeq(b.rotation.into()) & a.scale.extend(0.0).cmpeq(b.scale.extend(0.0))).all()
}

/// Returns `pose` with the user's writes applied: wherever `now` differs from `drawn`, `now`'s value is used.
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
    /// For an entity spawned during a tick: interpolates from `pose` to the entity's `Transform`, as if it
    /// had begun the tick at `pose`. For a bullet, pass the muzzle's pose from before the tick moved the gun.
    pub fn starting_at(pose: Transform) -> Self {
        Self { start_source: StartSource::Given, start: pose, ..default() }
    }

    /// Never interpolates `part`, so that it is always drawn as the latest tick left it.
    #[must_use]
    pub fn without(mut self, part: Part) -> Self {
        self.excluded[part as usize] = true;
        self
    }

    /// Skips interpolation of `part` for this tick, so that it jumps. The other parts still interpolate.
    pub fn snap(&mut self, part: Part) {
        self.snapped[part as usize] = true;
        if let Some(extra) = self.extra.as_mut().filter(|_| part == Part::Translation) {
            extra.corners.clear();
            extra.offset = Vec3::ZERO;
        }
    }

    /// Skips all interpolation for this tick, so that the entity jumps to its new pose.
    pub fn teleport(&mut self) {
        self.start_source = StartSource::Unset;
        self.snap(Part::Translation);
    }

    /// Records that the entity was at `point` when `fraction` of this tick had passed, so that a bounce is
    /// drawn without cutting the corner. Add points in time order. An entity spawned in this tick is drawn at
    /// the first point until that point's time.
    pub fn pass_through(&mut self, fraction: f32, point: Vec3) {
        self.corners_and_offset_mut().corners.push((fraction, point));
    }

    /// Moves the entity at once by the vector `by`, in addition to the ticks' motion. Outside a tick, adding
    /// to `transform` directly would add to the drawn pose, and lose the rest of the tick's motion.
    pub fn nudge(&mut self, transform: &mut Transform, by: Vec3) {
        let corners = self.extra.iter_mut().flat_map(|extra| &mut extra.corners).map(|(_, corner)| corner);
        let points = [
            &mut transform.translation,
            &mut self.start.translation,
            &mut self.true_translation,
            &mut self.drawn,
        ];
        points.into_iter().chain(corners).for_each(|point| *point += by);
    }

    /// The pose that the next tick starts from, given the entity's `Transform` at any point in the
    /// frame.
    pub fn true_pose(&self, transform: &Transform) -> Transform {
        self.poses().map_or(*transform, |[true_pose, drawn]| with_writes(true_pose, &drawn, transform))
    }

    /// Draws the entity `offset` away from its true position, and eases it back. The offset decays
    /// exponentially, to about 5% after 0.2 seconds. This hides a correction, such as one from a rollback.
    pub fn smooth_correction(&mut self, offset: Vec3) {
        self.corners_and_offset_mut().offset += offset;
    }

    pub(super) fn conflicting_frames(&self) -> u8 {
        self.conflicting_frames
    }

    /// The pose at the start of the latest tick.
    pub(super) fn start_pose(&self, transform: &Transform) -> Transform {
        if self.start_source == StartSource::Unset { self.true_pose(transform) } else { self.start }
    }

    fn corners_and_offset_mut(&mut self) -> &mut ExtraState {
        self.has_corners_or_offset = true;
        self.extra.get_or_insert_default()
    }

    /// The true pose and the drawn one, while `Transform` holds the drawn one.
    fn poses(&self) -> Option<[Transform; 2]> {
        let [true_pose, drawn] = match self.swapped {
            Swap::Nothing => return None,
            Swap::Translation => [self.start; 2],
            Swap::Whole => self.extra.as_ref()?.poses,
        };
        Some([true_pose.with_translation(self.true_translation), drawn.with_translation(self.drawn)])
    }

    fn store_poses(&mut self, poses: [Transform; 2]) {
        (self.swapped, self.true_translation, self.drawn) =
            (Swap::Whole, poses[0].translation, poses[1].translation);
        self.extra.get_or_insert_default().poses = poses;
    }

    /// Converts the path to another parent's coordinate space.
    pub(super) fn change_space(&mut self, change: Affine3A) {
        if self.start_source != StartSource::Tick {
            return;
        }
        if let Some(poses) = self.poses() {
            self.store_poses(poses);
        }
        self.start = GlobalTransform::from(change * self.start.compute_affine()).compute_transform();
        if let Some(extra) = &mut self.extra {
            extra.corners.iter_mut().for_each(|(_, corner)| *corner = change.transform_point3(*corner));
            extra.offset = change.transform_vector3(extra.offset);
        }
        // A parent with zero scale has no inverse transform.
        if !self.start.is_finite() {
            self.teleport();
        }
    }

    /// Puts the true pose back into `transform`, so that a tick can run. Returns how much of the pose was
    /// swapped back.
    #[inline(always)]
    pub(super) fn restore(&mut self, transform: &mut Mut<Transform>) -> Swap {
        match self.swapped {
            Swap::Nothing => {}
            Swap::Translation
                if transform.translation == self.drawn && same_rotation_and_scale(transform, &self.start) =>
            {
                (transform.translation, self.conflicting_frames) = (self.true_translation, 0);
            }
            _ => self.restore_with_writes(transform),
        }
        std::mem::take(&mut self.swapped)
    }

    /// The slow path of `restore`, which keeps anything written to `transform` since it was blended.
    #[inline(never)]
    fn restore_with_writes(&mut self, transform: &mut Transform) {
        let (Some([true_pose, drawn]), now) = (self.poses(), *transform) else { return };
        *transform = true_pose;
        if now == drawn {
            self.conflicting_frames = 0;
            return;
        }
        *transform = with_writes(true_pose, &drawn, &now);
        // Count a conflict if the user wrote a value that was being interpolated. Only then does it matter
        // whether the user's writes or the true pose is applied last.
        self.conflicting_frames = self
            .conflicting_frames
            .saturating_add((*transform != with_writes(now, &drawn, &true_pose)).into());
        self.start = with_writes(self.start, &drawn, &now);
        if let Some(extra) = &mut self.extra {
            let kept = now.translation.cmpeq(drawn.translation);
            extra.offset = Vec3::select(kept, extra.offset, Vec3::ZERO);
            extra
                .corners
                .iter_mut()
                .for_each(|(_, corner)| *corner = Vec3::select(kept, *corner, now.translation));
        }
    }

    #[inline(always)]
    pub(super) fn begin_tick(&mut self, pose: &Transform) {
        (self.start_source, self.start, self.snapped) = (StartSource::Tick, *pose, [false; 3]);
        if self.has_corners_or_offset {
            let extra = self.corners_and_offset_mut();
            extra.corners.clear();
            self.has_corners_or_offset = extra.offset != Vec3::ZERO;
        }
    }

    fn blends(&self, part: Part) -> bool {
        !(self.excluded[part as usize] | self.snapped[part as usize])
    }

    /// Writes the pose at `fraction` of the tick into `transform`, and multiplies any correction offset by
    /// `decay`. Returns which parts of `transform` it wrote.
    #[inline(always)]
    pub(super) fn blend(&mut self, transform: &mut Mut<Transform>, fraction: f32, decay: f32) -> Swap {
        let (from, to, has_start) =
            (self.start.translation, transform.translation, self.start_source != StartSource::Unset);
        if self.has_corners_or_offset || has_start && !same_rotation_and_scale(transform, &self.start) {
            self.blend_whole(transform, fraction, decay);
        } else if has_start && from != to && self.blends(Part::Translation) {
            let drawn = from + (to - from) * fraction;
            (self.start_source, self.swapped, self.true_translation, self.drawn) =
                (StartSource::Tick, Swap::Translation, to, drawn);
            transform.translation = drawn;
        } else {
            // Forget the start pose, so that a write before the next tick is not interpolated as motion.
            self.start_source = StartSource::Unset;
        }
        self.swapped
    }

    /// The slow path of `blend`, which handles rotation, scale, corners and the correction offset.
    #[inline(never)]
    fn blend_whole(&mut self, transform: &mut Transform, fraction: f32, decay: f32) {
        let (end, blends) =
            (*transform, [Part::Translation, Part::Rotation, Part::Scale].map(|it| self.blends(it)));
        let extra = self.extra.get_or_insert_default();
        if std::mem::replace(&mut self.start_source, StartSource::Tick) == StartSource::Unset {
            self.start =
                end.with_translation(extra.corners.first().map_or(end.translation, |&(_, corner)| corner));
        }
        let start = self.start;
        if blends[Part::Translation as usize] {
            extra.offset *= if extra.offset.abs().max_element() < MIN_CORRECTION { 0.0 } else { decay };
            let passed = extra.corners.partition_point(|&(at, _)| at <= fraction);
            let (from_at, from) = *extra.corners[..passed].last().unwrap_or(&(0.0, start.translation));
            let (to_at, to) = *extra.corners.get(passed).unwrap_or(&(1.0, end.translation));
            let along = (fraction - from_at) / (to_at - from_at).max(f32::EPSILON);
            transform.translation = from + (to - from) * along + extra.offset;
        }
        if blends[Part::Rotation as usize] && start.rotation != end.rotation {
            transform.rotation = start.rotation.slerp(end.rotation, fraction);
        }
        if blends[Part::Scale as usize] {
            let flips = (start.scale * end.scale).cmplt(Vec3::ZERO);
            transform.scale =
                Vec3::select(flips, end.scale, start.scale + (end.scale - start.scale) * fraction);
        }
        self.store_poses([end, *transform]);
    }
}

fn restore_on_removal(mut world: DeferredWorld, context: HookContext) {
    let mut entity = world.entity_mut(context.entity);
    if let Ok((mut path, mut pose)) = entity.get_components_mut::<(&mut Interpolated, &mut Transform)>() {
        path.restore(&mut pose);
    }
}

//! Swaps one entity's `Transform` between its true pose and the pose to draw.
//!
//! Most entities only translate, so each step has a fast path that touches nothing else.

use bevy::prelude::*;

use super::{Interpolated, Part, StartSource};
use crate::interpolation::writes::{RepeatedWrites, Values, Writes};

/// A correction offset smaller than this distance is set to zero.
const MIN_CORRECTION: f32 = 1e-3;

/// A rotation that is written again within this many seconds counts as written in consecutive frames, because
/// a mouse does not report motion in every frame.
const ROTATION_GAP_SECONDS: f32 = 0.25;

/// How much of the drawn pose differs from the true one.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum Swap {
    #[default]
    Nothing,
    /// Only the translation differs. The rotation and scale equal those of `Interpolated::start`.
    Translation,
    Whole,
}

/// What a swap wrote to `Transform`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Written {
    Nothing,
    /// Only this translation. Reading it back from `Transform` straight away would stall the CPU.
    Translation(Vec3),
    Whole,
}

/// How far this frame has advanced.
#[derive(Clone, Copy)]
pub(crate) struct Progress {
    /// The time since the latest tick, as a fraction of the timestep.
    pub(crate) fraction: f32,
    /// The time since the previous blend, in seconds.
    pub(crate) seconds: f32,
    /// The factor by which correction offsets shrink in this frame.
    pub(crate) correction_decay: f32,
}

/// Whether both transforms have the same rotation and scale. Branch-free, unlike `==`.
#[inline]
fn same_rotation_and_scale(a: &Transform, b: &Transform) -> bool {
    (Vec4::from(a.rotation).cmpeq(b.rotation.into()) & a.scale.extend(0.0).cmpeq(b.scale.extend(0.0))).all()
}

impl Interpolated {
    /// The true pose from before the blend, and the app's writes since. `None` if `transform` is true.
    pub(super) fn pending_writes(&self, transform: &Transform) -> Option<(Transform, Writes)> {
        let ([true_pose, drawn], offsets) = match self.swapped {
            Swap::Nothing => return None,
            Swap::Translation => ([self.start; 2], Values::default()),
            Swap::Whole => self.extra.as_ref().map(|extra| (extra.poses, extra.written))?,
        };
        let writes = Writes { drawn: drawn.with_translation(self.drawn), now: *transform, offsets };
        Some((true_pose.with_translation(self.true_translation), writes))
    }

    /// Puts the true pose back into `transform`, so that a tick can run.
    #[inline(always)]
    pub(crate) fn restore(&mut self, transform: &mut Mut<Transform>, repeated: RepeatedWrites) -> Written {
        match self.swapped {
            Swap::Nothing => Written::Nothing,
            Swap::Translation
                if transform.translation == self.drawn && same_rotation_and_scale(transform, &self.start) =>
            {
                let translation = self.true_translation;
                transform.translation = translation;
                self.swapped = Swap::Nothing;
                Written::Translation(translation)
            }
            _ => {
                self.restore_with_writes(transform, repeated);
                Written::Whole
            }
        }
    }

    /// The slow path of `restore`, which keeps anything written to `transform` since it was blended.
    #[inline(never)]
    fn restore_with_writes(&mut self, transform: &mut Transform, repeated: RepeatedWrites) {
        let Some((true_pose, mut writes)) = self.pending_writes(transform) else { return };
        self.swapped = Swap::Nothing;
        if repeated == RepeatedWrites::Place {
            writes.offsets = Values::default();
        }
        let extra = self.extra.get_or_insert_default();
        if writes.now == writes.drawn {
            *transform = true_pose;
            extra.written = Values::default();
            extra.written.rotation = extra.rotation_gap_left > 0.0;
            return;
        }
        *transform = writes.apply(true_pose);
        self.start = writes.apply(self.start);
        extra.corners.iter_mut().for_each(|(_, corner)| *corner = writes.apply_to_point(*corner));
        extra.offset = Vec3::select(writes.placed_axes(), Vec3::ZERO, extra.offset);
        if repeated == RepeatedWrites::Offset {
            extra.written = writes.written();
            if extra.written.rotation {
                extra.rotation_gap_left = ROTATION_GAP_SECONDS;
            }
            extra.written.rotation = extra.rotation_gap_left > 0.0;
            self.uses_extra = true;
        }
    }

    #[inline(always)]
    pub(crate) fn begin_tick(&mut self, pose: &Transform) {
        self.start_source = StartSource::Tick;
        self.start = *pose;
        self.snapped = [false; 3];
        if self.uses_extra {
            self.extra_mut().corners.clear();
        }
    }

    fn blends(&self, part: Part) -> bool {
        !(self.excluded[part as usize] | self.snapped[part as usize])
    }

    /// Where to draw the entity along its path, on which the latest tick runs from 0 to 1.
    fn position_on_path(&self, fraction: f32) -> f32 {
        let easing = self.extra.as_ref().and_then(|extra| extra.easing.as_ref());
        easing.map_or(fraction, |easing| easing.0(fraction)) + f32::from(self.extrapolates)
    }

    /// The fraction by which to blend the entity's other components, or `None` to leave them true.
    pub(crate) fn field_fraction(&self, fraction: f32) -> Option<f32> {
        (!self.extrapolates && self.snapped != [true; 3]).then(|| self.position_on_path(fraction))
    }

    /// Writes the pose to draw into `transform`.
    #[inline(always)]
    pub(crate) fn blend(&mut self, transform: &mut Mut<Transform>, progress: Progress) -> Written {
        let (from, to) = (self.start.translation, transform.translation);
        let has_start = self.start_source != StartSource::Unset;
        if self.uses_extra || has_start && !same_rotation_and_scale(transform, &self.start) {
            let Some(drawn) = self.blend_whole(**transform, progress) else { return self.written_at_rest() };
            **transform = drawn;
            Written::Whole
        } else if has_start && from != to && self.blends(Part::Translation) {
            let is_new = std::mem::replace(&mut self.start_source, StartSource::Tick) == StartSource::Given;
            self.swapped = Swap::Translation;
            self.true_translation = to;
            let drawn = from + (to - from) * (progress.fraction + f32::from(self.extrapolates));
            self.drawn = drawn;
            transform.translation = drawn;
            // A new entity's `GlobalTransform` does not have its rotation and scale yet.
            if is_new { Written::Whole } else { Written::Translation(drawn) }
        } else {
            // Forget the start pose, so that a write before the next tick is not interpolated as motion.
            self.start_source = StartSource::Unset;
            self.written_at_rest()
        }
    }

    /// An entity that has jumped is drawn at its true pose, but its `GlobalTransform` must follow it.
    fn written_at_rest(&self) -> Written {
        if self.snapped == [false; 3] { Written::Nothing } else { Written::Whole }
    }

    /// The slow path of `blend`, which handles rotation, scale, corners, easing and the correction offset.
    /// Returns the pose to draw, or `None` if the entity is at rest.
    #[inline(never)]
    fn blend_whole(&mut self, end: Transform, progress: Progress) -> Option<Transform> {
        let along = self.position_on_path(progress.fraction);
        let blends = [Part::Translation, Part::Rotation, Part::Scale].map(|part| self.blends(part));
        let extra = self.extra.get_or_insert_default();
        if self.start_source == StartSource::Unset {
            self.start =
                end.with_translation(extra.corners.first().map_or(end.translation, |&(_, corner)| corner));
        }
        extra.rotation_gap_left = (extra.rotation_gap_left - progress.seconds).max(0.0);
        let is_settled = extra.offset.abs().max_element() < MIN_CORRECTION;
        extra.offset *= if is_settled { 0.0 } else { progress.correction_decay };
        // An entity that the app keeps writing stays swapped, so that the next frame's write is noticed.
        let is_active = !is_settled || !extra.corners.is_empty() || extra.written != Values::default();
        self.uses_extra = is_active || extra.easing.is_some();
        if !is_active && self.start == end {
            self.start_source = StartSource::Unset;
            return None;
        }

        let (start, mut drawn) = (self.start, end);
        if blends[Part::Translation as usize] {
            let passed = extra.corners.partition_point(|&(at, _)| at <= along);
            let (from_at, from) = *extra.corners[..passed].last().unwrap_or(&(0.0, start.translation));
            let (to_at, to) = *extra.corners.get(passed).unwrap_or(&(1.0, end.translation));
            let share = (along - from_at) / (to_at - from_at).max(f32::EPSILON);
            drawn.translation = from + (to - from) * share + extra.offset;
        }
        if blends[Part::Rotation as usize] && start.rotation != end.rotation {
            drawn.rotation = start.rotation.slerp(end.rotation, along);
        }
        if blends[Part::Scale as usize] {
            let scale = start.scale + (end.scale - start.scale) * along;
            let flips = (start.scale * end.scale).cmplt(Vec3::ZERO)
                | (scale * (start.scale + end.scale)).cmplt(Vec3::ZERO);
            drawn.scale = Vec3::select(flips, end.scale, scale);
        }
        extra.poses = [end, drawn];
        self.start_source = StartSource::Tick;
        self.swapped = Swap::Whole;
        self.true_translation = end.translation;
        self.drawn = drawn.translation;
        Some(drawn)
    }
}

//! One entity's way through the latest tick.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::math::Affine3A;
use bevy::prelude::*;

/// A correction that has shrunk to this distance is over.
const EASED: f32 = 1e-3;

/// Makes an entity that moves in `FixedUpdate` look smooth at any frame rate.
///
/// During ticks, `Transform` holds the true pose, and `GlobalTransform` holds what it would in stock
/// Bevy. From then until the next frame's ticks both hold the pose to draw, and
/// [`true_pose`](Self::true_pose) has the other.
///
/// | to | use |
/// | --- | --- |
/// | jump | [`teleport`](Self::teleport), or [`snap`](Self::snap) for one [`Part`] |
/// | never blend a part | [`without`](Self::without) |
/// | spawn something that is already under way | [`starting_at`](Self::starting_at) |
/// | bounce inside a tick | [`pass_through`](Self::pass_through) |
/// | place it from `Update` | a write to `Transform` |
/// | add to its motion from `Update` | [`nudge`](Self::nudge) |
///
/// A write outside a tick sets the rotation, or one axis of translation or scale, at once, and the
/// others go on as they were. A scale that changes its sign flips, and a change of parent makes no
/// jump. Removing this component leaves the true pose.
#[derive(Component, Reflect, Debug, Default, Clone)]
#[reflect(Component, Default, Debug, Clone)]
#[component(on_discard = leave_true_pose)]
#[require(Transform)]
// What a still entity needs comes first, so that the rest stays out of the cache.
#[repr(C)]
pub struct Interpolated {
    origin: Origin,
    /// `Transform` holds `drawn`, and `truth` is put by.
    is_swapped: bool,
    /// There may be corners or an offset.
    has_detour: bool,
    /// For each [`Part`]: it is never blended, and it is not in the latest tick.
    left_out: [bool; 3],
    snapped: [bool; 3],
    /// The frames in a row in which a write has undone some of a tick's motion.
    contested: u8,
    start: Transform,
    truth: Transform,
    drawn: Transform,
    /// Corners of the path inside the latest tick, each with the fraction of the tick it came at.
    corners: Vec<(f32, Vec3)>,
    /// What is left of a correction.
    offset: Vec3,
}

/// One part of a `Transform`.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    /// Where it is.
    Translation,
    /// Which way it faces.
    Rotation,
    /// How large it is.
    Scale,
}

/// Where a path's start came from.
#[derive(Reflect, Debug, Default, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
enum Origin {
    /// It has none: the entity is new, has jumped, or stands still.
    #[default]
    Nowhere,
    /// The true pose when the latest tick began.
    Tick,
    /// [`Interpolated::starting_at`], which speaks of the parent that the entity is about to get.
    Given,
}

/// `==` with no branches, which takes a third of the time.
fn same(a: &Transform, b: &Transform) -> bool {
    let wide =
        |pose: &Transform| [pose.translation.extend(0.0), pose.rotation.into(), pose.scale.extend(0.0)];
    let ([a, b, c], [x, y, z]): ([Vec4; 3], _) = (wide(a), wide(b));
    (a.cmpeq(x) & b.cmpeq(y) & c.cmpeq(z)).all()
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
    /// For an entity that is spawned in a tick: it is drawn on its way from `pose` to its `Transform`,
    /// as if it had begun the tick there. A bullet starts from where the muzzle was before the gun moved.
    pub fn starting_at(pose: Transform) -> Self {
        Self { origin: Origin::Given, start: pose, ..default() }
    }

    /// Leaves `part` out for good, so that it is always drawn as the latest tick left it.
    #[must_use]
    pub fn without(mut self, part: Part) -> Self {
        self.left_out[part as usize] = true;
        self
    }

    /// Says that `part` jumped in this tick, so that no frame draws it on the way. The others blend.
    pub fn snap(&mut self, part: Part) {
        self.snapped[part as usize] = true;
        if part == Part::Translation {
            self.corners.clear();
            self.offset = Vec3::ZERO;
        }
    }

    /// Says that the entity jumped in this tick, so that no frame draws it on the way.
    pub fn teleport(&mut self) {
        self.origin = Origin::Nowhere;
        self.snap(Part::Translation);
    }

    /// Says that the entity was at `point` when `fraction` of this tick had passed, so that it is
    /// drawn through a bounce instead of across it. Give the points in order. An entity that was
    /// spawned in this tick waits at the first until its time.
    pub fn pass_through(&mut self, fraction: f32, point: Vec3) {
        self.corners.push((fraction, point));
        self.has_detour = true;
    }

    /// Moves the entity `by` at once, on top of what ticks do. Outside a tick, adding to `transform`
    /// itself would add to the drawn pose, and lose the rest of the tick's motion.
    pub fn nudge(&mut self, transform: &mut Transform, by: Vec3) {
        for pose in [transform, &mut self.start, &mut self.truth, &mut self.drawn] {
            pose.translation += by;
        }
        self.corners.iter_mut().for_each(|(_, corner)| *corner += by);
    }

    /// The pose that the next tick starts from, given the entity's `Transform` at any point in the
    /// frame.
    pub fn true_pose(&self, transform: &Transform) -> Transform {
        if self.is_swapped { with_writes(self.truth, &self.drawn, transform) } else { *transform }
    }

    /// Draws the entity `offset` from its true path at first, and glides it back.
    #[cfg(feature = "game")]
    pub(crate) fn glide(&mut self, offset: Vec3) {
        self.offset += offset;
        self.has_detour = true;
    }

    pub(super) fn contested(&self) -> u8 {
        self.contested
    }

    /// The pose at the start of the latest tick.
    pub(super) fn first_pose(&self, transform: &Transform) -> Transform {
        if self.origin == Origin::Nowhere { self.true_pose(transform) } else { self.start }
    }

    /// Takes the path into another parent's space.
    pub(super) fn carry(&mut self, change: Affine3A) {
        if self.origin == Origin::Tick {
            self.start = GlobalTransform::from(change * self.start.compute_affine()).compute_transform();
            self.corners.iter_mut().for_each(|(_, corner)| *corner = change.transform_point3(*corner));
            self.offset = change.transform_vector3(self.offset);
            // A parent with no size has no way in or out.
            if !self.start.is_finite() {
                self.teleport();
            }
        }
    }

    /// Puts the true pose back into `transform`, so that a tick can run. Returns whether it wrote.
    #[inline]
    pub(super) fn restore(&mut self, transform: &mut Mut<Transform>) -> bool {
        if !std::mem::take(&mut self.is_swapped) {
            return false;
        }
        if same(transform, &self.drawn) {
            self.contested = 0;
        } else {
            self.take_writes(transform);
        }
        **transform = self.truth;
        true
    }

    #[cold]
    fn take_writes(&mut self, now: &Transform) {
        let undone =
            !same(&with_writes(self.truth, &self.drawn, now), &with_writes(*now, &self.drawn, &self.truth));
        self.contested = if undone { self.contested.saturating_add(1) } else { self.contested };
        self.start = with_writes(self.start, &self.drawn, now);
        self.truth = with_writes(self.truth, &self.drawn, now);
        let kept = now.translation.cmpeq(self.drawn.translation);
        self.offset = Vec3::select(kept, self.offset, Vec3::ZERO);
        for (_, corner) in &mut self.corners {
            *corner = Vec3::select(kept, *corner, now.translation);
        }
    }

    #[inline]
    pub(super) fn begin_at(&mut self, pose: &Transform) {
        (self.origin, self.start, self.snapped) = (Origin::Tick, *pose, [false; 3]);
        if self.has_detour {
            self.corners.clear();
            self.has_detour = self.offset != Vec3::ZERO;
        }
    }

    /// Puts the pose at `fraction` of the tick into `transform`, and shrinks any correction by
    /// `easing`. Returns whether it wrote.
    #[inline]
    pub(super) fn blend(&mut self, transform: &mut Mut<Transform>, fraction: f32, easing: f32) -> bool {
        if !self.has_detour && (self.origin == Origin::Nowhere || same(&self.start, transform)) {
            // With no start, a write before the next tick is not taken for motion.
            self.origin = Origin::Nowhere;
            return false;
        }
        let end = **transform;
        if self.origin == Origin::Nowhere {
            let translation = self.corners.first().map_or(end.translation, |&(_, corner)| corner);
            self.start = Transform { translation, ..end };
        }
        let (start, mut drawn) = (self.start, end);
        let blends = |part: Part| !(self.left_out[part as usize] | self.snapped[part as usize]);
        if blends(Part::Rotation) && start.rotation != end.rotation {
            drawn.rotation = start.rotation.slerp(end.rotation, fraction);
        }
        if blends(Part::Scale) && start.scale != end.scale {
            let flips = (start.scale * end.scale).cmplt(Vec3::ZERO);
            drawn.scale = Vec3::select(flips, end.scale, start.scale + (end.scale - start.scale) * fraction);
        }
        if blends(Part::Translation) {
            drawn.translation = match self.has_detour {
                true => self.detour(fraction, end.translation, easing),
                false => start.translation + (end.translation - start.translation) * fraction,
            };
        }
        (self.origin, self.is_swapped, self.truth, self.drawn) = (Origin::Tick, true, end, drawn);
        **transform = drawn;
        true
    }

    fn detour(&mut self, fraction: f32, end: Vec3, easing: f32) -> Vec3 {
        self.offset *= if self.offset.abs().max_element() < EASED { 0.0 } else { easing };
        let passed = self.corners.partition_point(|&(at, _)| at <= fraction);
        let (from_at, from) = *self.corners[..passed].last().unwrap_or(&(0.0, self.start.translation));
        let (to_at, to) = *self.corners.get(passed).unwrap_or(&(1.0, end));
        from + (to - from) * ((fraction - from_at) / (to_at - from_at).max(f32::EPSILON)) + self.offset
    }
}

fn leave_true_pose(mut world: DeferredWorld, context: HookContext) {
    let mut entity = world.entity_mut(context.entity);
    if let Ok((mut path, mut pose)) = entity.get_components_mut::<(&mut Interpolated, &mut Transform)>() {
        path.restore(&mut pose);
    }
}

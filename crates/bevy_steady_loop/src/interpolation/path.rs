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
// It is kept small, since its size is most of what a frame costs.
pub struct Interpolated {
    start: Transform,
    origin: Origin,
    /// What `Transform` holds of the drawn pose, and the true and drawn translations while it does.
    swapped: Swap,
    truth: Vec3,
    drawn: Vec3,
    /// For each [`Part`]: it is never blended, and it is not in the latest tick.
    left_out: [bool; 3],
    snapped: [bool; 3],
    /// The frames in a row in which a write has undone some of a tick's motion.
    contested: u8,
    /// There may be corners or an offset.
    has_detour: bool,
    #[reflect(ignore)]
    rare: Option<Box<Rare>>,
}

/// What an entity that only moves in straight lines has no need of.
#[derive(Debug, Default, Clone)]
struct Rare {
    /// The true pose and the drawn one, under [`Swap::Whole`].
    poses: [Transform; 2],
    /// Corners of the path inside the latest tick, each with the fraction of the tick it came at.
    corners: Vec<(f32, Vec3)>,
    /// What is left of a correction.
    offset: Vec3,
}

/// How much of the drawn pose differs from the true one.
#[derive(Reflect, Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum Swap {
    #[default]
    Nothing,
    /// The rotation and the scale are the start's.
    Translation,
    Whole,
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
enum Origin {
    /// It has none: the entity is new, has jumped, or stands still.
    #[default]
    Nowhere,
    /// The true pose when the latest tick began.
    Tick,
    /// [`Interpolated::starting_at`], which speaks of the parent that the entity is about to get.
    Given,
}

/// Whether they face the same way and are the same size. It has no branches, unlike `==`.
#[inline]
fn same_form(a: &Transform, b: &Transform) -> bool {
    (Vec4::from(a.rotation).cmpeq(b.rotation.into()) & a.scale.extend(0.0).cmpeq(b.scale.extend(0.0))).all()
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
        if let Some(rare) = self.rare.as_mut().filter(|_| part == Part::Translation) {
            rare.corners.clear();
            rare.offset = Vec3::ZERO;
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
        self.detour().corners.push((fraction, point));
    }

    /// Moves the entity `by` at once, on top of what ticks do. Outside a tick, adding to `transform`
    /// itself would add to the drawn pose, and lose the rest of the tick's motion.
    pub fn nudge(&mut self, transform: &mut Transform, by: Vec3) {
        let corners = self.rare.iter_mut().flat_map(|rare| &mut rare.corners).map(|(_, corner)| corner);
        let points =
            [&mut transform.translation, &mut self.start.translation, &mut self.truth, &mut self.drawn];
        points.into_iter().chain(corners).for_each(|point| *point += by);
    }

    /// The pose that the next tick starts from, given the entity's `Transform` at any point in the
    /// frame.
    pub fn true_pose(&self, transform: &Transform) -> Transform {
        self.poses().map_or(*transform, |[truth, drawn]| with_writes(truth, &drawn, transform))
    }

    /// Draws the entity `offset` away from its true position, and eases it back over a few frames.
    /// This hides a correction, such as one from a rollback.
    pub fn glide(&mut self, offset: Vec3) {
        self.detour().offset += offset;
    }

    pub(super) fn contested(&self) -> u8 {
        self.contested
    }

    /// The pose at the start of the latest tick.
    pub(super) fn first_pose(&self, transform: &Transform) -> Transform {
        if self.origin == Origin::Nowhere { self.true_pose(transform) } else { self.start }
    }

    fn detour(&mut self) -> &mut Rare {
        self.has_detour = true;
        self.rare.get_or_insert_default()
    }

    /// The true pose and the drawn one, while `Transform` holds the drawn one.
    fn poses(&self) -> Option<[Transform; 2]> {
        let [truth, drawn] = match self.swapped {
            Swap::Nothing => return None,
            Swap::Translation => [self.start; 2],
            Swap::Whole => self.rare.as_ref()?.poses,
        };
        Some([truth.with_translation(self.truth), drawn.with_translation(self.drawn)])
    }

    fn keep_poses(&mut self, poses: [Transform; 2]) {
        (self.swapped, self.truth, self.drawn) = (Swap::Whole, poses[0].translation, poses[1].translation);
        self.rare.get_or_insert_default().poses = poses;
    }

    /// Takes the path into another parent's space.
    pub(super) fn carry(&mut self, change: Affine3A) {
        if self.origin != Origin::Tick {
            return;
        }
        if let Some(poses) = self.poses() {
            self.keep_poses(poses);
        }
        self.start = GlobalTransform::from(change * self.start.compute_affine()).compute_transform();
        if let Some(rare) = &mut self.rare {
            rare.corners.iter_mut().for_each(|(_, corner)| *corner = change.transform_point3(*corner));
            rare.offset = change.transform_vector3(rare.offset);
        }
        // A parent with no size has no way in or out.
        if !self.start.is_finite() {
            self.teleport();
        }
    }

    /// Puts the true pose back into `transform`, so that a tick can run. Returns what it wrote.
    #[inline(always)]
    pub(super) fn restore(&mut self, transform: &mut Mut<Transform>) -> Swap {
        match self.swapped {
            Swap::Nothing => {}
            Swap::Translation if transform.translation == self.drawn && same_form(transform, &self.start) => {
                (transform.translation, self.contested) = (self.truth, 0);
            }
            _ => self.take_writes(transform),
        }
        std::mem::take(&mut self.swapped)
    }

    #[inline(never)]
    fn take_writes(&mut self, transform: &mut Transform) {
        let (Some([truth, drawn]), now) = (self.poses(), *transform) else { return };
        *transform = truth;
        if now == drawn {
            self.contested = 0;
            return;
        }
        *transform = with_writes(truth, &drawn, &now);
        // The two differ only in a part that was both written and on its way.
        self.contested =
            self.contested.saturating_add((*transform != with_writes(now, &drawn, &truth)).into());
        self.start = with_writes(self.start, &drawn, &now);
        if let Some(rare) = &mut self.rare {
            let kept = now.translation.cmpeq(drawn.translation);
            rare.offset = Vec3::select(kept, rare.offset, Vec3::ZERO);
            rare.corners
                .iter_mut()
                .for_each(|(_, corner)| *corner = Vec3::select(kept, *corner, now.translation));
        }
    }

    #[inline(always)]
    pub(super) fn begin_at(&mut self, pose: &Transform) {
        (self.origin, self.start, self.snapped) = (Origin::Tick, *pose, [false; 3]);
        if self.has_detour {
            let rare = self.detour();
            rare.corners.clear();
            self.has_detour = rare.offset != Vec3::ZERO;
        }
    }

    fn blends(&self, part: Part) -> bool {
        !(self.left_out[part as usize] | self.snapped[part as usize])
    }

    /// Puts the pose at `fraction` of the tick into `transform`, and shrinks any correction by
    /// `easing`. Returns what it wrote.
    #[inline(always)]
    pub(super) fn blend(&mut self, transform: &mut Mut<Transform>, fraction: f32, easing: f32) -> Swap {
        let (from, to, has_start) =
            (self.start.translation, transform.translation, self.origin != Origin::Nowhere);
        if self.has_detour || has_start && !same_form(transform, &self.start) {
            self.blend_whole(transform, fraction, easing);
        } else if has_start && from != to && self.blends(Part::Translation) {
            let drawn = from + (to - from) * fraction;
            (self.origin, self.swapped, self.truth, self.drawn) =
                (Origin::Tick, Swap::Translation, to, drawn);
            transform.translation = drawn;
        } else {
            // With no start, a write before the next tick is not taken for motion.
            self.origin = Origin::Nowhere;
        }
        self.swapped
    }

    #[inline(never)]
    fn blend_whole(&mut self, transform: &mut Transform, fraction: f32, easing: f32) {
        let (end, blends) =
            (*transform, [Part::Translation, Part::Rotation, Part::Scale].map(|it| self.blends(it)));
        let rare = self.rare.get_or_insert_default();
        if std::mem::replace(&mut self.origin, Origin::Tick) == Origin::Nowhere {
            self.start =
                end.with_translation(rare.corners.first().map_or(end.translation, |&(_, corner)| corner));
        }
        let start = self.start;
        if blends[Part::Translation as usize] {
            rare.offset *= if rare.offset.abs().max_element() < EASED { 0.0 } else { easing };
            let passed = rare.corners.partition_point(|&(at, _)| at <= fraction);
            let (from_at, from) = *rare.corners[..passed].last().unwrap_or(&(0.0, start.translation));
            let (to_at, to) = *rare.corners.get(passed).unwrap_or(&(1.0, end.translation));
            let along = (fraction - from_at) / (to_at - from_at).max(f32::EPSILON);
            transform.translation = from + (to - from) * along + rare.offset;
        }
        if blends[Part::Rotation as usize] && start.rotation != end.rotation {
            transform.rotation = start.rotation.slerp(end.rotation, fraction);
        }
        if blends[Part::Scale as usize] {
            let flips = (start.scale * end.scale).cmplt(Vec3::ZERO);
            transform.scale =
                Vec3::select(flips, end.scale, start.scale + (end.scale - start.scale) * fraction);
        }
        self.keep_poses([end, *transform]);
    }
}

fn leave_true_pose(mut world: DeferredWorld, context: HookContext) {
    let mut entity = world.entity_mut(context.entity);
    if let Ok((mut path, mut pose)) = entity.get_components_mut::<(&mut Interpolated, &mut Transform)>() {
        path.restore(&mut pose);
    }
}

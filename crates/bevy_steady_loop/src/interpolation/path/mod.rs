//! The [`Interpolated`] component: one entity's path through the latest tick.

mod swapping;

use std::fmt;
use std::sync::Arc;

use bevy::prelude::*;

use super::lifecycle;
use super::writes::Values;
use swapping::Swap;
pub(super) use swapping::{Progress, Written};

/// Makes an entity that moves in `FixedUpdate` look smooth at any frame rate.
///
/// During ticks, `Transform` holds the true (simulated) pose, and `GlobalTransform` holds the value that it
/// would have in stock Bevy. Between one frame's ticks and the next frame's ticks, both components hold the
/// pose to draw, and [`true_pose`](Self::true_pose) returns the true pose.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_steady_loop::Interpolated;
///
/// fn spawn_ball(mut commands: Commands) {
///     commands.spawn((Transform::from_xyz(0.0, 5.0, 0.0), Interpolated::default()));
/// }
///
/// // In `FixedUpdate`. Without `teleport`, the ball would be drawn flying back up.
/// fn respawn(mut balls: Query<(&mut Transform, &mut Interpolated)>) {
///     for (mut transform, mut interpolated) in &mut balls {
///         if transform.translation.y < -100.0 {
///             transform.translation.y = 5.0;
///             interpolated.teleport();
///         }
///     }
/// }
/// # bevy::ecs::system::assert_is_system(spawn_ball);
/// # bevy::ecs::system::assert_is_system(respawn);
/// ```
///
/// | to | use |
/// | --- | --- |
/// | jump during a tick | [`teleport`](Self::teleport), or [`snap`](Self::snap) for one [`Part`] |
/// | never blend a part | [`without`](Self::without) |
/// | draw ahead of the latest tick, not behind it | [`extrapolated`](Self::extrapolated) |
/// | blend along a curve | [`with_easing`](Self::with_easing) |
/// | spawn something that is already moving | [`starting_at`](Self::starting_at) |
/// | bounce inside a tick | [`pass_through`](Self::pass_through) |
/// | hide a correction | [`smooth_correction`](Self::smooth_correction), or [`begin_rollback`](crate::begin_rollback) |
/// | blend other components too | [`InterpolateAppExt`](crate::InterpolateAppExt) |
///
/// # Writing `Transform` outside a tick
///
/// A write takes effect at once, but only for the values that it changes. Each axis of the translation and of
/// the scale counts as one value, and so does the whole rotation. The other values keep interpolating, so
/// ticks can move a player while the mouse turns the player in every frame.
///
/// A single write places the entity. If a value is written in consecutive frames, each later write is added
/// to the ticks' motion. For the rotation, gaps of up to 0.25 s count as consecutive. [`nudge`](Self::nudge)
/// always adds.
///
/// # What needs no extra code
///
/// - An entity that is spawned, cloned, loaded from a scene or enabled again appears where it was placed.
///   Bevy itself shows an entity that was spawned disabled only once its `Visibility` is set again.
/// - A change of parent causes no jump, and a scale that changes sign flips at once.
/// - Removing this component, or disabling the entity, restores the true pose.
#[derive(Component, Reflect, Debug, Default, Clone)]
#[reflect(Component, Default, Debug, Clone)]
#[component(on_insert = lifecycle::on_insert, on_discard = lifecycle::on_discard)]
#[require(Transform)]
// Keep this struct small: its size accounts for most of the per-frame cost. Only the settings are reflected,
// so that a saved entity loads with no path.
pub struct Interpolated {
    /// For each [`Part`], whether the part is never interpolated.
    excluded: [bool; 3],
    /// Whether the entity is drawn ahead of its true pose.
    extrapolates: bool,
    /// The pose at the start of the latest tick. Valid unless `start_source` is `Unset`.
    #[reflect(ignore)]
    start: Transform,
    #[reflect(ignore)]
    start_source: StartSource,
    /// How much of `Transform` currently holds the drawn pose instead of the true pose.
    #[reflect(ignore)]
    swapped: Swap,
    /// The true translation. Valid unless `swapped` is `Nothing`.
    #[reflect(ignore)]
    true_translation: Vec3,
    /// The drawn translation. Valid unless `swapped` is `Nothing`.
    #[reflect(ignore)]
    drawn: Vec3,
    /// For each [`Part`], whether the part jumped in the latest tick.
    #[reflect(ignore)]
    snapped: [bool; 3],
    /// Whether the position has jumped since the latest rollback began.
    #[reflect(ignore)]
    has_jumped: bool,
    /// Whether `extra` may hold something that affects the blend.
    #[reflect(ignore)]
    uses_extra: bool,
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
    /// The values that the app wrote outside a tick in the previous frame.
    written: Values,
    /// For how many more seconds `written` includes the rotation.
    rotation_gap_left: f32,
    easing: Option<Easing>,
}

#[derive(Clone)]
struct Easing(Arc<dyn Fn(f32) -> f32 + Send + Sync>);

impl fmt::Debug for Easing {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Easing")
    }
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
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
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

impl Interpolated {
    /// For an entity that is spawned or reused during a tick: interpolates from `pose` to the entity's
    /// `Transform`, as if it had begun the tick at `pose`. For a bullet, pass the muzzle's pose from before
    /// the tick moved the gun, and put the bullet one tick's flight further on.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_steady_loop::Interpolated;
    /// # let (muzzle, one_tick_of_flight) = (Transform::IDENTITY, Vec3::X);
    /// let position = muzzle.translation + one_tick_of_flight;
    /// World::new().spawn((muzzle.with_translation(position), Interpolated::starting_at(muzzle)));
    /// ```
    pub fn starting_at(pose: Transform) -> Self {
        Self { start_source: StartSource::Given, start: pose, ..default() }
    }

    /// Never interpolates `part`, so that it is always drawn as the latest tick left it.
    ///
    /// ```
    /// # use bevy_steady_loop::{Interpolated, Part};
    /// let turns_at_once = Interpolated::default().without(Part::Rotation);
    /// ```
    #[must_use]
    pub fn without(mut self, part: Part) -> Self {
        self.excluded[part as usize] = true;
        self
    }

    /// Draws the entity ahead of its true pose, by continuing the latest tick's motion.
    ///
    /// Interpolation draws an entity one tick late. Extrapolation removes that lag, but when the entity stops
    /// or turns, it is first drawn up to one tick's motion too far. That suits things that change speed
    /// gradually, such as a car, and not things that stop dead at a wall.
    ///
    /// ```
    /// # use bevy_steady_loop::Interpolated;
    /// let car = Interpolated::default().extrapolated();
    /// ```
    #[must_use]
    pub fn extrapolated(mut self) -> Self {
        self.extrapolates = true;
        self
    }

    /// Blends by `easing(fraction)`, where `fraction` runs from 0 to 1 during each tick. The function should
    /// map 0 to 0 and 1 to 1. It is not saved with a scene.
    ///
    /// Any curve but a straight line makes steady motion uneven, so use this for something that moves in
    /// steps, such as a piece on a grid.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_steady_loop::Interpolated;
    /// let piece = Interpolated::default().with_easing(|t| EaseFunction::SmoothStep.sample_clamped(t));
    /// ```
    #[must_use]
    pub fn with_easing(mut self, easing: impl Fn(f32) -> f32 + Send + Sync + 'static) -> Self {
        self.extra_mut().easing = Some(Easing(Arc::new(easing)));
        self
    }

    /// Skips interpolation of `part` for this tick, so that it jumps. The other parts still interpolate.
    pub fn snap(&mut self, part: Part) {
        self.snapped[part as usize] = true;
        if part == Part::Translation {
            self.has_jumped = true;
            if let Some(extra) = &mut self.extra {
                extra.corners.clear();
                extra.offset = Vec3::ZERO;
            }
        }
    }

    /// Skips all interpolation for this tick, so that the entity jumps to its new pose. It is drawn there
    /// until the next tick moves it. To jump and keep moving, use [`nudge`](Self::nudge).
    pub fn teleport(&mut self) {
        self.start_source = StartSource::Unset;
        self.snap(Part::Translation);
        self.snapped = [true; 3];
        if let Some(extra) = &mut self.extra {
            extra.written = default();
        }
    }

    /// Records that the entity was at `point` when `fraction` of this tick had passed, so that a bounce is
    /// drawn without cutting the corner. Add points in time order. An entity spawned in this tick is drawn at
    /// the first point until that point's time.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_steady_loop::Interpolated;
    /// # let (mut transform, mut interpolated) = (Transform::from_xyz(0.0, 1.0, 0.0), Interpolated::default());
    /// // The ball falls 1 to the floor in the first quarter of the tick, and then rises 3.
    /// interpolated.pass_through(0.25, Vec3::ZERO);
    /// transform.translation.y = 3.0;
    /// ```
    pub fn pass_through(&mut self, fraction: f32, point: Vec3) {
        self.extra_mut().corners.push((fraction, point));
    }

    /// Moves the entity at once by the vector `by`, in addition to the ticks' motion. Outside a tick, a
    /// single `+=` on `transform` would place the entity, and so lose the rest of the latest tick's motion.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_steady_loop::Interpolated;
    /// # let (mut transform, mut interpolated) = (Transform::from_xyz(401.0, 0.0, 0.0), Interpolated::default());
    /// // Wrap around the screen.
    /// if transform.translation.x > 400.0 {
    ///     interpolated.nudge(&mut transform, Vec3::X * -800.0);
    /// }
    /// ```
    pub fn nudge(&mut self, transform: &mut Transform, by: Vec3) {
        transform.translation += by;
        self.shift(by);
    }

    /// The pose that the next tick starts from, given the entity's `Transform` at any point in the
    /// frame.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_steady_loop::Interpolated;
    /// fn log_position(player: Single<(&Transform, &Interpolated)>) {
    ///     let (transform, interpolated) = *player;
    ///     println!("{}", interpolated.true_pose(transform).translation);
    /// }
    /// # bevy::ecs::system::assert_is_system(log_position);
    /// ```
    pub fn true_pose(&self, transform: &Transform) -> Transform {
        self.pending_writes(transform).map_or(*transform, |(true_pose, writes)| writes.apply(true_pose))
    }

    /// Draws the entity `offset` away from its true position, and eases it back. The offset decays
    /// exponentially, to about 5% after 0.2 seconds. This hides a correction, such as one from a server.
    ///
    /// The offset is applied when poses are next blended, so call this in `PreUpdate` or in a tick.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_steady_loop::Interpolated;
    /// # let (mut transform, mut interpolated) = (Transform::IDENTITY, Interpolated::default());
    /// # let position_from_server = Vec3::X;
    /// let error = position_from_server - interpolated.true_pose(&transform).translation;
    /// interpolated.nudge(&mut transform, error);
    /// interpolated.smooth_correction(-error);
    /// ```
    pub fn smooth_correction(&mut self, offset: Vec3) {
        self.extra_mut().offset += offset;
    }

    fn extra_mut(&mut self) -> &mut ExtraState {
        self.uses_extra = true;
        self.extra.get_or_insert_default()
    }

    /// Moves every point of the path by the vector `by`.
    fn shift(&mut self, by: Vec3) {
        let corners = self.extra.iter_mut().flat_map(|extra| &mut extra.corners).map(|(_, corner)| corner);
        let points = [&mut self.start.translation, &mut self.true_translation, &mut self.drawn];
        points.into_iter().chain(corners).for_each(|point| *point += by);
    }

    /// The pose at the start of the latest tick.
    pub(super) fn start_pose(&self, transform: &Transform) -> Transform {
        if self.start_source == StartSource::Unset { self.true_pose(transform) } else { self.start }
    }

    /// Converts the path to another parent's coordinate space. Outside a tick this does nothing: the entity
    /// is drawn under its new parent at once, so a converted path would lead back to the old place.
    pub(super) fn change_space(&mut self, change: bevy::math::Affine3A) {
        self.has_jumped = true;
        if self.start_source != StartSource::Tick || self.swapped != Swap::Nothing {
            return;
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

    /// Forgets a path that was copied from another entity. A copy that is made while `Transform` holds the
    /// drawn pose keeps the path, because it needs the true pose that goes with it.
    pub(super) fn detach_from_original(&mut self, is_blended: bool) {
        if let Some(extra) = &mut self.extra {
            extra.written = default();
        }
        if self.start_source == StartSource::Tick && (self.swapped == Swap::Nothing || !is_blended) {
            self.swapped = Swap::Nothing;
            self.teleport();
        }
    }

    /// Returns a copy for [`resume_after_rollback`](Self::resume_after_rollback).
    pub(super) fn save_for_rollback(&mut self) -> Self {
        self.has_jumped = false;
        self.clone()
    }

    /// Goes back to the path from `before` a rollback that moved the true position by `correction`.
    pub(super) fn resume_after_rollback(&mut self, before: Self, correction: Vec3) {
        let has_jumped = std::mem::replace(self, before).has_jumped;
        if correction != Vec3::ZERO {
            self.shift(correction);
            let offset = &mut self.extra_mut().offset;
            *offset = if has_jumped { Vec3::ZERO } else { *offset - correction };
        }
    }
}

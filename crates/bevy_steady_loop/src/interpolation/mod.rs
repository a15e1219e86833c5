//! Draws an entity between its last two fixed-step states.
//!
//! Components hold either their true (simulated) values or the values to draw. [`restore`] and [`blend`]
//! switch between the two, and [`begin_tick`] records the values that a tick starts from.

mod all;
mod fields;
mod hierarchy;
mod lifecycle;
mod path;
mod poses;
mod rollback;
mod writes;

use std::time::Duration;

use bevy::app::FixedMain;
use bevy::prelude::*;

use crate::PacingSystems;
use crate::fixed_loop::FixedLoop;
pub use all::InterpolateAllPlugin;
use fields::Fields;
pub use fields::InterpolateAppExt;
use path::Progress;
pub use path::{Interpolated, Part};
use poses::BeforePropagation;
pub use rollback::{begin_rollback, end_rollback};
use writes::RepeatedWrites;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((hierarchy::plugin, lifecycle::plugin))
        .init_resource::<BlendState>()
        .add_systems(FixedMain, begin_tick.in_set(PacingSystems::BeginTick))
        .add_systems(
            RunFixedMainLoop,
            (
                restore_for_ticks.in_set(PacingSystems::Restore),
                blend_after_ticks.in_set(PacingSystems::Blend),
            ),
        )
        .add_systems(
            PostUpdate,
            blend_after_manual_ticks.before(TransformSystems::Propagate).ambiguous_with_all(),
        );
}

/// The time constant of [`Interpolated::smooth_correction`]: its offset shrinks by a factor of e in this
/// many seconds.
const CORRECTION_DECAY_SECONDS: f32 = 0.07;

#[derive(Resource, Default)]
struct BlendState {
    /// Whether components hold the values to draw, and not the true values.
    is_blended: bool,
    /// The blend fraction that was last drawn. A new tick resets it.
    fraction: f64,
    /// `Time<Fixed>`'s overstep when `fraction` was drawn.
    overstep: Duration,
    /// Set before transform propagation, and cleared as soon as a tick is due.
    before_propagation: BeforePropagation,
}

impl BlendState {
    /// Returns this frame's blend fraction. The remaining fraction is spread over the time left until the
    /// next tick. With a constant timestep this equals `overstep_fraction`, and if the timestep changes, the
    /// fraction still never decreases.
    fn advance(&mut self, fixed: &Time<Fixed>) -> f32 {
        let passed = fixed.overstep().saturating_sub(self.overstep);
        let share = passed.div_duration_f64(fixed.timestep().saturating_sub(self.overstep));
        self.fraction += (1.0 - self.fraction) * share.min(1.0);
        self.overstep = fixed.overstep();
        self.fraction as f32
    }
}

impl Interpolated {
    /// Restores every entity's true pose and starts a new interpolation step. Call this before each tick that
    /// you run through `FixedUpdate` or a schedule of your own. `FixedMain` does it by itself.
    pub fn begin_extra_tick(world: &mut World) {
        begin_tick(world);
    }
}

/// Puts the true values back, unless they are in place already.
fn restore(world: &mut World, repeated_writes: RepeatedWrites) {
    let mut state = world.resource_mut::<BlendState>();
    if std::mem::take(&mut state.is_blended) {
        let mark = state.before_propagation;
        world.run_system_cached_with(poses::restore, (repeated_writes, mark)).expect(QUERIES_ARE_VALID);
        Fields::for_each(world, |field, world| field.restore(world));
    }
}

const QUERIES_ARE_VALID: &str = "a system that has only queries can always run";

fn restore_for_ticks(world: &mut World) {
    let (time, fixed) = (world.resource::<Time<Virtual>>(), world.resource::<Time<Fixed>>());
    if !time.was_paused() {
        if fixed.overstep() + time.delta() >= fixed.timestep() {
            world.resource_mut::<BlendState>().before_propagation = None;
        }
        restore(world, RepeatedWrites::Offset);
    }
}

fn begin_tick(world: &mut World) {
    world.resource_mut::<BlendState>().before_propagation = None;
    // Before a tick that the app runs itself, a write loads a saved state, even if that happens every frame.
    restore(world, RepeatedWrites::Place);
    if world.resource::<FixedLoop>().is_running {
        *world.resource_mut::<BlendState>() = default();
    }
    world.run_system_cached(poses::begin_tick).expect(QUERIES_ARE_VALID);
    Fields::for_each(world, |field, world| field.begin_tick(world));
}

fn blend_after_ticks(world: &mut World) {
    blend(world, world.resource::<Time<Virtual>>().delta_secs());
}

/// Blends again if the app has restored the true values since the fixed loop, as a rollback in `Update` does.
fn blend_after_manual_ticks(world: &mut World) {
    blend(world, 0.0);
    let now = world.change_tick();
    world.resource_mut::<BlendState>().before_propagation = Some(now);
}

/// Writes the values to draw, unless they are in place already. `seconds` have passed since the last blend.
fn blend(world: &mut World, seconds: f32) {
    if world.resource::<BlendState>().is_blended {
        return;
    }
    end_rollback(world);
    let fixed = *world.resource::<Time<Fixed>>();
    let mut state = world.resource_mut::<BlendState>();
    let fraction = state.advance(&fixed);
    state.is_blended = true;
    let mark = state.before_propagation.take();
    let progress =
        Progress { fraction, seconds, correction_decay: ops::exp(-seconds / CORRECTION_DECAY_SECONDS) };
    world.run_system_cached_with(poses::blend, (progress, mark)).expect(QUERIES_ARE_VALID);
    Fields::for_each(world, |field, world| field.blend(world, fraction));
}

#![doc = include_str!("../README.md")]
//!
//! ## The order of a frame
//!
//! | schedule | [`PacingSystems`] | what happens |
//! | --- | --- | --- |
//! | `First` | `Clock` | `Time<Virtual>` advances to the refresh that this frame will be shown at. |
//! | `RunFixedMainLoop` | `Restore` | True poses go back into `Transform` and `GlobalTransform`. |
//! | `FixedFirst` | `BeginTick` | Each tick notes the poses that it starts from. |
//! | `RunFixedMainLoop` | `Blend` | Both get the pose between the last two ticks. |
//! | `PostUpdate` | `Apply` | [`Pacing`] reaches the window, and the frame cap is chosen. |
//! | after presenting | | The next image is acquired, and the next frame sleeps until it is due. |
//!
//! `Time<Real>` keeps its meaning. `Time<Virtual>`, and so `Time` and `Time<Fixed>`, are steadied.

mod bounded;
mod budget;
mod choices;
mod clock;
#[cfg_attr(not(target_os = "linux"), path = "no_compositor.rs")]
mod compositor;
mod frame_end;
mod governor;
mod grid;
mod interpolation;
mod limiter;
mod pacer;
mod pipelined;
mod renderer;
#[cfg(test)]
mod tests;
mod time;
mod timing;
mod window;

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeSystems};

pub use clock::SteadyClock;
pub use interpolation::{Interpolated, Part};
pub use limiter::{FrameLimiter, Wait};
pub use timing::FrameTiming;

pub use bounded::{Bounded, OutOfRange};
pub use choices::{FrameCap, FrameQueue, LowLag, Pacing, PacingSystems, Present, TickRate};

/// Adds frames that start just in time, the steadied clock, interpolation and a frame cap to an app.
///
/// Move things in `FixedUpdate`, give them [`Interpolated`], and write [`Pacing`] to change how
/// frames are presented.
///
/// # Panics
/// If it is added before `DefaultPlugins` or `MinimalPlugins`.
#[derive(Debug, Default)]
pub struct PacingPlugin;

impl Plugin for PacingPlugin {
    fn build(&self, app: &mut App) {
        assert!(
            app.is_plugin_added::<TimePlugin>(),
            "PacingPlugin needs Bevy's clock: add it, or the plugin that brings it, after DefaultPlugins or MinimalPlugins"
        );
        app.init_resource::<Pacing>()
            .register_type::<Pacing>()
            .register_type::<FrameTiming>()
            .register_type::<Interpolated>()
            .configure_sets(First, PacingSystems::Clock.after(TimeSystems))
            .configure_sets(
                RunFixedMainLoop,
                (
                    PacingSystems::Restore.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
                    PacingSystems::Blend.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
                ),
            )
            .add_plugins((
                time::plugin,
                interpolation::plugin,
                window::plugin,
                budget::plugin,
                governor::plugin,
                frame_end::plugin,
            ));
    }

    fn finish(&self, app: &mut App) {
        renderer::finish(app);
        pipelined::finish(app);
    }
}

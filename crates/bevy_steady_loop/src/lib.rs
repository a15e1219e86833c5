#![doc = include_str!("../README.md")]
//!
//! ## The order of a frame
//!
//! | schedule | [`PacingSystems`] | what happens |
//! | --- | --- | --- |
//! | `First` | `Clock` | `Time<Virtual>` advances to the refresh that this frame will be shown at. |
//! | `RunFixedMainLoop` | `Restore` | True poses go back into `Transform` and `GlobalTransform`. |
//! | `FixedFirst` | `BeginTick` | Each tick records the poses that it starts from. |
//! | `RunFixedMainLoop` | `Blend` | Both components get the pose between the last two ticks. |
//! | `PostUpdate` | `Apply` | [`Pacing`] is applied to the window, and the frame cap is chosen. |
//! | after presenting | | The next image is acquired, and the next frame sleeps until it is due. |
//!
//! `Time<Real>` is left unchanged. `Time<Virtual>`, which drives `Time` and `Time<Fixed>`, advances by whole
//! display refreshes while vsync paces the frames and [`Pacing::steady_clock`] is on. Otherwise it advances
//! by the measured frame time.

mod bounded;
mod clock;
#[cfg_attr(not(target_os = "linux"), path = "no_compositor.rs")]
mod compositor;
mod config;
mod cpu_budget;
mod frame_cap;
mod frame_end;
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
pub use limiter::{FrameLimiter, WaitStrategy};
pub use timing::FrameTiming;

pub use bounded::{Bounded, OutOfRange};
pub use config::{FrameCap, FrameQueue, LowLag, Pacing, PacingSystems, Present, TickRate};

/// Adds just-in-time frame starts, a clock snapped to display refreshes, transform interpolation and a frame
/// cap to an app.
///
/// Move things in `FixedUpdate`, give them [`Interpolated`], and write [`Pacing`] to change how
/// frames are presented.
///
/// # Panics
/// If the plugin is added before `DefaultPlugins` or `MinimalPlugins`.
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
                cpu_budget::plugin,
                frame_cap::plugin,
                frame_end::plugin,
            ));
    }

    fn finish(&self, app: &mut App) {
        renderer::finish(app);
        pipelined::finish(app);
    }
}

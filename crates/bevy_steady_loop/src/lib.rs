#![doc = include_str!("../README.md")]

mod bounded;
mod clock;
mod config;
mod fixed_loop;
#[cfg(all(feature = "frame_pacing", not(target_family = "wasm")))]
mod frames;
mod input;
mod interpolation;
mod refresh;
mod report;
#[doc = include_str!("../docs/schedule.md")]
pub mod schedule {}
mod time;
mod timing;

use bevy::prelude::*;
use bevy::time::TimePlugin;

pub use bounded::{Bounded, OutOfRange};
pub use clock::SteadyClock;
pub use config::{FrameCap, FrameQueue, LowLag, Pacing, PacingSystems, Present, TickRate, WaitStrategy};
#[cfg(all(feature = "frame_pacing", not(target_family = "wasm")))]
pub use frames::FrameLimiter;
pub use interpolation::{
    InterpolateAllPlugin, InterpolateAppExt, Interpolated, Part, begin_rollback, end_rollback,
};
pub use timing::FrameTiming;

/// Adds interpolation, input that works in ticks, a clock snapped to display refreshes, just-in-time frame
/// starts and a frame cap to an app.
///
/// Move things in `FixedUpdate`, give them [`Interpolated`], and write [`Pacing`] to change how
/// frames are presented.
///
/// ```
/// # use bevy::prelude::*;
/// App::new().add_plugins((MinimalPlugins, bevy_steady_loop::PacingPlugin)).update();
/// ```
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
            .add_plugins((time::plugin, fixed_loop::plugin, input::plugin, interpolation::plugin));
        #[cfg(all(feature = "frame_pacing", not(target_family = "wasm")))]
        app.add_plugins(frames::FramesPlugin);
    }
}

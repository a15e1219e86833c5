//! Decides when frames start: just-in-time frames under vsync, the frame cap and the present mode.
//!
//! This is the only part of the crate that needs a window or the renderer.

#[cfg_attr(not(target_os = "linux"), path = "no_compositor.rs")]
mod compositor;
mod cpu_budget;
mod dx12;
mod frame_cap;
mod frame_end;
mod limiter;
mod pacer;
mod pipelined;
mod renderer;
#[cfg(test)]
mod tests;
mod window;

use bevy::prelude::*;

pub use limiter::FrameLimiter;

pub(crate) struct FramesPlugin;

impl Plugin for FramesPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((window::plugin, cpu_budget::plugin, frame_cap::plugin, frame_end::plugin));
    }

    fn finish(&self, app: &mut App) {
        renderer::finish(app);
        pipelined::finish(app);
    }
}

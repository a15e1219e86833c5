//! What the end of one frame tells the clock about the next frame.
#![cfg_attr(
    not(all(feature = "frame_pacing", not(target_family = "wasm"))),
    allow(dead_code, reason = "only the `frames` module sends reports")
)]

use std::time::Duration;

/// Timing information that the end of one frame passes to the next frame.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct FrameReport {
    /// The number of the frame that ended.
    pub(crate) frame: u64,
    /// The pacer's decision for the next frame.
    pub(crate) next: Next,
    /// The renderer's CPU-side time, from extracting the frame to submitting it to the GPU.
    pub(crate) render_time: Duration,
    /// Whether the frame cap limited most of the recent frames.
    pub(crate) capped: bool,
    /// The compositor has stopped showing the window, so frames are not presented. This is detected only with
    /// [`Pacing::never_block`].
    pub(crate) window_hidden: bool,
}

/// What the end of one frame tells the next.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Next {
    /// When it starts.
    pub(crate) start: f64,
    /// How much longer it sleeps first than the last frame did, when there is no plan.
    pub(crate) delay: f64,
    /// With none, the frame is timed by the clock.
    pub(crate) plan: Option<Plan>,
    /// The refresh period, if the pacer knows it.
    pub(crate) period: Option<f64>,
    /// Refreshes that have just been found to have had no new frame.
    pub(crate) missed: u32,
    /// The time from a recent frame's start until it was shown.
    pub(crate) age: Option<f64>,
    /// The period, the misses and the age are the compositor's word.
    pub(crate) reported: bool,
    /// The swap chain, and not the CPU, has lately been what ends a frame.
    pub(crate) held_back: bool,
}

/// A frame that is aimed at a refresh.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Plan {
    /// How long before its refresh a frame starts, outside probes.
    pub(crate) lead: f64,
    /// The time from the last frame's refresh to this one's.
    pub(crate) step: f64,
}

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
    pub(crate) next: FrameSchedule,
    /// The renderer's CPU-side time, from extracting the frame to submitting it to the GPU.
    pub(crate) render_time: Duration,
    /// Whether the frame cap limited most of the recent frames.
    pub(crate) capped: bool,
    /// The compositor has stopped showing the window, so frames are not presented. This is detected only with
    /// [`Pacing::never_block`].
    pub(crate) window_hidden: bool,
}

/// The pacer's decision for the next frame. Times are in seconds.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct FrameSchedule {
    /// When the frame starts.
    pub(crate) start: f64,
    /// How much longer the frame sleeps than the previous frame did. Used only when there is no plan.
    pub(crate) delay: f64,
    /// Set if the frame is aimed at a refresh. Otherwise the clock decides how far game time advances.
    pub(crate) plan: Option<Plan>,
    /// The refresh period, if the pacer knows it.
    pub(crate) period: Option<f64>,
    /// The missed refreshes that have just been detected.
    pub(crate) missed: u32,
    /// The time from a recent frame's start until it was shown.
    pub(crate) age: Option<f64>,
    /// Whether the period, the misses and the age come from presentation feedback.
    pub(crate) reported: bool,
    /// Whether most recent frames blocked on the swap chain.
    pub(crate) held_back: bool,
}

/// The timing of a frame that is aimed at a refresh. Times are in seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Plan {
    /// How long before its refresh a frame starts, when the pacer is neither probing nor resyncing.
    pub(crate) lead: f64,
    /// How far game time advances in the frame.
    pub(crate) step: f64,
}

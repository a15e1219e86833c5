//! The public timing statistics for the latest frame.

use std::time::Duration;

use bevy::prelude::*;

/// Timing statistics for the latest frame.
#[derive(Resource, Reflect, Debug, Default)]
#[reflect(Resource, Default, Debug)]
#[non_exhaustive]
pub struct FrameTiming {
    /// The frame time that the CPU measured. This varies from frame to frame while there is a
    /// [`lead`](Self::lead).
    pub measured: Duration,
    /// The estimated time from when the previous frame reaches the screen until this frame does.
    pub shown: Duration,
    /// The display's refresh period, or `None` if unknown, as when vsync is off or the frame times match no
    /// fixed refresh rate.
    pub refresh_period: Option<Duration>,
    /// The total number of refreshes that showed no new frame. Not counted while vsync is off.
    pub missed_refreshes: u64,
    /// The frame cap in effect, in frames per second, whether the app set it or the plugin did.
    pub cap: Option<f64>,
    /// The time from a frame's start until the refresh that should show it, or `None` if frames start as soon
    /// as they can.
    pub lead: Option<Duration>,
    /// The time from a recent frame's start until the frame was shown, or `None` if unknown.
    pub age: Option<Duration>,
    /// Whether the age, the refresh period and the missed refreshes come from the compositor. If not, they
    /// are estimates, which leave out any whole refreshes for which a compositor holds a frame.
    pub reported: bool,
    /// Whether recent frames had to wait for the swap chain.
    #[reflect(ignore)]
    #[allow(dead_code, reason = "only the `frames` module reads it")]
    pub(crate) held_back: bool,
    /// The compositor has stopped showing the window, so frames are not presented.
    #[reflect(ignore)]
    pub(crate) window_hidden: bool,
}

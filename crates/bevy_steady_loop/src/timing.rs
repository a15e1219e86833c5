//! What is known of the latest frame.

use std::time::Duration;

use bevy::prelude::*;

/// What the clock made of the latest frame.
#[derive(Resource, Reflect, Debug, Default)]
#[reflect(Resource, Default, Debug)]
#[non_exhaustive]
pub struct FrameTiming {
    /// The frame's time as the CPU measured it. It is uneven while there is a [`lead`](Self::lead).
    pub measured: Duration,
    /// The best estimate of the time between the frame before reaching the screen and this one.
    pub shown: Duration,
    /// The display's refresh period, as found in the frame times, or `None` with no grid.
    pub refresh_period: Option<Duration>,
    /// Refreshes that have passed with no new frame.
    pub missed_refreshes: u64,
    /// The frames a second that the cap allows now, whether it was asked for or imposed.
    pub cap: Option<f64>,
    /// How long before its refresh a frame starts, or `None` if frames start as soon as they can.
    pub lead: Option<Duration>,
    /// The time from a recent frame's start until it was shown, or `None` if there is no telling.
    pub age: Option<Duration>,
    /// Whether the age, the period and the misses are the compositor's own word. If not, they are
    /// estimates, which leave out any whole refreshes for which a compositor holds a frame.
    pub reported: bool,
    /// The swap chain has lately been making frames wait.
    #[reflect(ignore)]
    pub(crate) held_back: bool,
    /// The compositor has stopped showing the window, so frames are not presented.
    #[reflect(ignore)]
    pub(crate) out_of_sight: bool,
}

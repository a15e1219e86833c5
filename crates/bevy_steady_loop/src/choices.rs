//! What an app can ask of the loop, and order its systems against.

use bevy::prelude::*;

use crate::{Bounded, FrameTiming, Wait};

/// The steps of a frame, to order your own systems against.
#[derive(SystemSet, Reflect, Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PacingSystems {
    /// In `First`. After it, `Time` and [`FrameTiming`] are this frame's.
    Clock,
    /// In `RunFixedMainLoop`, before the ticks. After it, each `Transform` is the true pose.
    Restore,
    /// In `FixedFirst`. A move after it is part of the tick, and is blended.
    BeginTick,
    /// In `RunFixedMainLoop`, after the ticks. After it, each `Transform` is the pose to draw.
    Blend,
    /// In `PostUpdate`. A write to [`Pacing`] before it counts in that frame.
    Apply,
}

/// Ticks a second.
pub type TickRate = Bounded<10, 1000>;

/// Frames a second, at most.
pub type FrameCap = Bounded<15, 1000>;

/// Frames that may wait in the swap chain.
pub type FrameQueue = Bounded<1, 3>;

/// How frames are paced.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
#[reflect(Resource, Default, Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Pacing {
    /// How a finished frame reaches the screen. It follows a write to `Window::present_mode`.
    pub present_mode: Present,
    /// The most frames a second, or `None` for no cap.
    pub frame_cap: Option<FrameCap>,
    /// Whether frame times are snapped to the display's refresh grid.
    pub steady_clock: bool,
    /// Whether frames start as late as is safe.
    pub low_lag: LowLag,
    /// The length of the swap chain's queue, which [`LowLag::Automatic`] makes 2 at least. Bevy
    /// reads it once, when it makes the window's surface.
    pub frame_queue: FrameQueue,
    /// Whether an unfocused or hidden window drops to two frames a second, which slows its game.
    /// It is off by default, and `WinitSettings` is then left alone.
    pub idle: bool,
    /// Whether a software renderer under vsync is capped so that the whole process uses at most 80% of
    /// one core. It is off by default, because it would slow an app whose other threads are busy.
    pub limit_software_rendering: bool,
    /// How the frame cap waits.
    #[reflect(ignore)]
    pub wait: Wait,
    /// Whether frames must keep running while the window is out of sight, as in an online game. Under
    /// Wayland a present would block then, so those frames are not drawn. It is off by default.
    pub never_block: bool,
}

impl Pacing {
    /// Whether presenting waits for the display now. It does not while the window is out of sight.
    pub(crate) fn waits_for_refresh(&self, timing: &FrameTiming) -> bool {
        self.present_mode.waits_for_refresh() && !timing.out_of_sight
    }
}

impl Default for Pacing {
    fn default() -> Self {
        Self {
            present_mode: Present::Vsync,
            frame_cap: None,
            steady_clock: true,
            low_lag: LowLag::Automatic,
            frame_queue: FrameQueue::clamped(1),
            idle: false,
            limit_software_rendering: false,
            wait: Wait::Hybrid,
            never_block: false,
        }
    }
}

/// When a frame starts under vsync.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LowLag {
    /// As late as is safe, so that its input is fresh when it is seen. It sleeps only with
    /// [`Present::Vsync`] and the steady clock.
    Automatic,
    /// As soon as the last one is presented, as in stock Bevy.
    Off,
}

/// A present mode. One that the driver lacks falls back quietly, and no app can ask which it got.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Present {
    /// Wait for every refresh. Never tears, and is always available.
    Vsync,
    /// Wait for the refresh, but tear when a frame is late.
    Adaptive,
    /// Draw without waiting, and show the newest frame at each refresh.
    Mailbox,
    /// Show each frame at once. Tears. Where the driver lacks it, as on Wayland, it is `Mailbox`.
    Immediate,
}

/// Writes the mode's name in lower case, such as `vsync`.
impl std::fmt::Display for Present {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Present {
    /// Whether the mode waits for the display, so that the display sets the frame rate.
    pub fn waits_for_refresh(self) -> bool {
        matches!(self, Self::Vsync | Self::Adaptive)
    }
}

//! When frames and ticks happen. Nothing here knows of Pong, so another game can take it whole.
//!
//! One frame, in order:
//!
//! | schedule | what happens |
//! | --- | --- |
//! | `First` | The frame is measured, and its time is snapped to the display's refresh grid. |
//! | `RunFixedMainLoop` | True poses go back into `Transform`, the ticks run, and poses are blended. |
//! | `PostUpdate` | The present mode reaches the window, and the frame cap is chosen. |
//! | after presenting | The frame cap waits, so the next frame reads fresh input. |
//!
//! `Time<Real>` keeps its meaning. `Time<Virtual>`, and so `Time` and `Time<Fixed>`, are steadied.

mod bounded;
mod budget;
mod clock;
mod governor;
mod grid;
mod interpolation;
mod limiter;
mod time;
mod window;

use bevy::prelude::*;

pub use bounded::{Bounded, OutOfRange};
pub use clock::SteadyClock;
pub(crate) use governor::StayAwake;
pub use interpolation::Interpolated;
pub(crate) use limiter::{FrameLimiter, Wait};
pub use time::FrameTiming;

/// Adds the steadied clock, interpolation, the present mode and the frame cap to an app.
///
/// Move things in `FixedUpdate`, give them [`Interpolated`], and write [`Pacing`] to change how
/// frames are presented.
#[derive(Debug, Default)]
pub struct PacingPlugin;

impl Plugin for PacingPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Pacing>().add_plugins((
            time::plugin,
            interpolation::plugin,
            window::plugin,
            budget::plugin,
            governor::plugin,
            limiter::plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        limiter::wait_after_presenting(app);
    }
}

/// The systems that read [`Pacing`] in `PostUpdate`. A write before them counts in that frame.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct PacingSystems;

/// Ticks a second.
pub type TickRate = Bounded<10, 1000>;

/// Frames a second, at most.
pub type FrameCap = Bounded<15, 1000>;

/// Frames that may wait in the swap chain.
pub type FrameQueue = Bounded<1, 3>;

/// How frames are paced. In Pong, [`Settings`](crate::Settings) writes it.
#[derive(Resource, Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Pacing {
    /// How a finished frame reaches the screen.
    pub present_mode: Present,
    /// The most frames a second, or `None` for no cap.
    pub frame_cap: Option<FrameCap>,
    /// Whether frame times are snapped to the display's refresh grid.
    pub steady_clock: bool,
    /// The length of the swap chain's queue. Bevy reads it once, when it makes the window's surface.
    pub frame_queue: FrameQueue,
    pub(crate) wait: Wait,
}

impl Default for Pacing {
    fn default() -> Self {
        Self {
            present_mode: Present::Vsync,
            frame_cap: None,
            steady_clock: true,
            frame_queue: FrameQueue::clamped(1),
            wait: Wait::Hybrid,
        }
    }
}

/// A present mode. One that the driver lacks falls back quietly, and no app can ask which it got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Present {
    /// Wait for every refresh. Never tears, and is always available.
    Vsync,
    /// Wait for the refresh, but tear when a frame is late.
    Adaptive,
    /// Draw without waiting, and show the newest frame at each refresh.
    Mailbox,
    /// Show each frame at once. Tears.
    Immediate,
}

impl Present {
    pub(crate) const ALL: [Self; 4] = [Self::Vsync, Self::Adaptive, Self::Mailbox, Self::Immediate];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Vsync => "vsync",
            Self::Adaptive => "adaptive",
            Self::Mailbox => "mailbox",
            Self::Immediate => "immediate",
        }
    }

    pub(crate) fn waits_for_refresh(self) -> bool {
        matches!(self, Self::Vsync | Self::Adaptive)
    }
}

//! The loop's public settings and system sets.

use bevy::prelude::*;

use crate::{Bounded, FrameTiming};

/// The steps of a frame. Each runs outside the places where an app puts its systems, so you rarely need to
/// order against them. The [`schedule`](crate::schedule) page shows the whole order.
#[derive(SystemSet, Reflect, Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PacingSystems {
    /// Runs in `First`. Afterwards, `Time` and [`FrameTiming`] describe the current frame.
    Clock,
    /// Runs in `RunFixedMainLoop`, after all of `BeforeFixedMainLoop` and before the ticks. Afterwards, each
    /// `Transform` holds the true (simulated) pose, unless virtual time is paused.
    Restore,
    /// Runs in `FixedMain`, before `FixedFirst`. It records the poses that the tick starts from, and swaps in
    /// the tick's input.
    BeginTick,
    /// Runs in `RunFixedMainLoop`, after the ticks and before all of `AfterFixedMainLoop`. Afterwards, each
    /// `Transform` holds the pose to draw.
    Blend,
    /// Runs in `PostUpdate`. A change to [`Pacing`] before this set takes effect in the same frame.
    Apply,
}

/// A tick rate for a settings file or a menu, in ticks per second. The plugin does not use it, and works with
/// any timestep that you give Bevy's `Time<Fixed>`.
pub type TickRate = Bounded<10, 1000>;

/// A frame rate limit, in frames per second.
pub type FrameCap = Bounded<15, 1000>;

/// The number of frames that may wait in the swap chain.
pub type FrameQueue = Bounded<1, 3>;

/// The plugin's settings. Insert or change this resource at any time.
///
/// Without the `frame_pacing` feature, and on the web, only [`steady_clock`](Self::steady_clock) and
/// [`tick_input`](Self::tick_input) have an effect.
///
/// ```
/// # use bevy::prelude::*;
/// use bevy_steady_loop::{FrameCap, Pacing, Present};
///
/// fn turn_vsync_off(mut pacing: ResMut<Pacing>) {
///     pacing.present_mode = Present::Immediate;
///     pacing.frame_cap = Some(FrameCap::clamped(240));
/// }
/// # bevy::ecs::system::assert_is_system(turn_vsync_off);
/// ```
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
#[reflect(Resource, Default, Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Pacing {
    /// How a finished frame reaches the primary window. Writing that window's `present_mode` also updates
    /// this field, and `AutoVsync` counts as [`Present::Vsync`].
    pub present_mode: Present,
    /// The maximum frame rate, or `None` for no cap of your own. Even with `None`, the loop caps frames at
    /// the monitor's rate while the window is hidden, or if vsync is on but turns out not to block.
    pub frame_cap: Option<FrameCap>,
    /// Whether frame times are snapped to whole display refreshes.
    pub steady_clock: bool,
    /// Whether each frame starts as late as it can without missing vsync, to reduce input lag.
    pub low_lag: LowLag,
    /// The length of the swap chain's queue. [`LowLag::Automatic`] raises the length to at least 2. Bevy
    /// reads it only once, when creating the window's surface.
    pub frame_queue: FrameQueue,
    /// Whether an unfocused or hidden window drops to two frames a second, which also slows the game. A
    /// window event still starts a frame at once. Off by default, in which case `WinitSettings` is
    /// left alone.
    pub idle: bool,
    /// Whether a software renderer under vsync is capped so that the whole process uses at most 80% of
    /// one core. The cap never drops below 15 frames a second, even if that takes more CPU time. Off by
    /// default, because it would slow an app whose other threads are busy.
    pub limit_software_rendering: bool,
    /// How the frame cap waits for the end of each frame.
    #[reflect(ignore)]
    pub wait: WaitStrategy,
    /// Whether frames must keep running while the window is hidden, as in an online game. Under Wayland,
    /// presenting to a hidden window would block, so those frames are not drawn. Off by default.
    pub never_block: bool,
    /// Whether each button event and each unit of mouse motion reaches exactly one tick. On by default. When
    /// off, a tick sees its frame's input, as in stock Bevy.
    pub tick_input: bool,
    /// Set this while nothing on screen moves, as in a menu. Low lag depends on the display's deadline, which
    /// can be measured only by missing a few refreshes. The loop does that in the first 3 seconds, and after
    /// that only while this is set. It is needed again after a move to another monitor. Off by default.
    pub nothing_moves: bool,
}

impl Pacing {
    /// Whether presenting currently waits for vsync. False while `never_block` is skipping the frames of a
    /// hidden window.
    pub(crate) fn waits_for_refresh(&self, timing: &FrameTiming) -> bool {
        self.present_mode.waits_for_refresh() && !timing.window_hidden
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
            wait: WaitStrategy::Hybrid,
            never_block: false,
            tick_input: true,
            nothing_moves: false,
        }
    }
}

/// A way to wait for the end of a frame.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum WaitStrategy {
    /// Sleep for the rest of the frame. Every oversleep lengthens the frame.
    Sleep,
    /// Spin until the deadline.
    Spin,
    /// Sleep most of the way to the deadline, and spin the rest.
    #[default]
    Hybrid,
}

/// When a frame starts under vsync.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LowLag {
    /// As late as possible without missing vsync, so that the input is fresh when the frame is shown. The
    /// loop sleeps to delay a frame only with both [`Present::Vsync`] and [`Pacing::steady_clock`].
    Automatic,
    /// As soon as the previous frame is presented, as in stock Bevy.
    Off,
}

/// A present mode. If the driver lacks the mode, Bevy silently falls back to another, and the app cannot find
/// out which.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Present {
    /// Wait for every refresh. Never tears, and is always available.
    Vsync,
    /// Wait for the refresh, but tear when a frame is late.
    Adaptive,
    /// Draw without waiting, and show the newest frame at each refresh.
    Mailbox,
    /// Show each frame at once, with tearing. Falls back to `Mailbox` where the driver lacks this mode, as on
    /// Wayland.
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

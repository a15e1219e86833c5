//! The frame cap: waits out the rest of each frame.

use std::time::{Duration, Instant};

use spin_sleep::{SpinSleeper, SpinStrategy};

/// How much of a hybrid wait is spun: more than a sleep usually overshoots by.
const SPIN_MARGIN: Duration = Duration::from_micros(800);

/// A frame this many periods late starts a new series of deadlines, so that no burst follows.
const PERIODS_TO_CATCH_UP: u32 = 2;

/// A way to wait for the end of a frame.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wait {
    /// Sleep for the rest of the frame. Every oversleep lengthens the frame.
    Sleep,
    /// Spin until the deadline.
    Spin,
    /// Sleep most of the way to the deadline, and spin the rest.
    #[default]
    Hybrid,
}

/// Spaces frames a period apart. The plugin has its own; this is for a loop that runs without an app.
#[derive(Debug, Default)]
pub struct FrameLimiter {
    /// When the current frame was due to start.
    frame_start: Option<Instant>,
    /// A bit for each of the latest frames, set if there was time left to wait in it.
    waited: u32,
}

impl FrameLimiter {
    /// Waits until the next frame is due.
    pub fn wait(&mut self, wait: Wait, period: Duration) {
        let now = Instant::now();
        let deadline = self.frame_start.map_or(now, |start| start + period);
        let left = deadline.saturating_duration_since(now);
        match wait {
            Wait::Sleep => std::thread::sleep(left),
            Wait::Spin => spin_last(left, deadline),
            Wait::Hybrid => spin_last(SPIN_MARGIN.min(period / 4), deadline),
        }
        let keep_series = wait != Wait::Sleep && now < deadline + period * PERIODS_TO_CATCH_UP;
        self.frame_start = Some(if keep_series { deadline } else { Instant::now() });
        self.waited = self.waited << 1 | u32::from(!left.is_zero());
    }

    /// Whether the cap, more often than the display, is what ends a frame.
    pub(crate) fn sets_the_pace(&self) -> bool {
        self.waited.count_ones() > u32::BITS / 2
    }
}

/// A hybrid wait.
pub(crate) fn wait_until(deadline: Instant) {
    spin_last(SPIN_MARGIN, deadline);
}

fn spin_last(margin: Duration, deadline: Instant) {
    SpinSleeper::new(margin.subsec_nanos())
        .with_spin_strategy(SpinStrategy::SpinLoopHint)
        .sleep_until(deadline);
}

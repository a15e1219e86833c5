//! The frame cap: waits out the rest of each frame.

use std::time::{Duration, Instant};

use spin_sleep::{SpinSleeper, SpinStrategy};

use crate::WaitStrategy;

/// A hybrid wait spins for this long at the end, which is more than a sleep usually overshoots by. The frame
/// cap shortens this to a quarter of the period if that is less.
const SPIN_MARGIN: Duration = Duration::from_micros(800);

/// After a frame that is this many periods late, the schedule restarts, so that no burst of catch-up frames
/// follows.
const MAX_CATCH_UP_PERIODS: u32 = 2;

/// Limits a loop to one frame per period. [`PacingPlugin`](crate::PacingPlugin) has a limiter of its own, so
/// use this type only for a loop that runs without a Bevy app.
///
/// ```
/// # use std::time::Duration;
/// use bevy_steady_loop::{FrameLimiter, WaitStrategy};
///
/// let mut limiter = FrameLimiter::default();
/// for _frame in 0..3 {
///     limiter.wait(WaitStrategy::Hybrid, Duration::from_secs(1) / 240);
/// }
/// ```
#[derive(Debug, Default)]
pub struct FrameLimiter {
    /// When the current frame was due to start.
    frame_start: Option<Instant>,
    /// One bit for each of the last 32 frames, set if that frame finished before its deadline.
    wait_history: u32,
}

impl FrameLimiter {
    /// Waits until the next frame is due.
    pub fn wait(&mut self, wait: WaitStrategy, period: Duration) {
        let now = Instant::now();
        let deadline = self.frame_start.map_or(now, |start| start + period);
        let left = deadline.saturating_duration_since(now);
        match wait {
            WaitStrategy::Sleep => std::thread::sleep(left),
            WaitStrategy::Spin => sleep_then_spin(left, deadline),
            WaitStrategy::Hybrid => sleep_then_spin(SPIN_MARGIN.min(period / 4), deadline),
        }
        let keep_schedule = wait != WaitStrategy::Sleep && now < deadline + period * MAX_CATCH_UP_PERIODS;
        self.frame_start = Some(if keep_schedule { deadline } else { Instant::now() });
        self.wait_history = self.wait_history << 1 | u32::from(!left.is_zero());
    }

    /// Whether the limiter waited in more than half of the last 32 frames, so the cap sets the frame rate.
    pub(crate) fn is_limiting(&self) -> bool {
        self.wait_history.count_ones() > u32::BITS / 2
    }
}

/// Sleeps until shortly before `deadline`, and spins for the rest.
pub(crate) fn wait_until(deadline: Instant) {
    sleep_then_spin(SPIN_MARGIN, deadline);
}

fn sleep_then_spin(margin: Duration, deadline: Instant) {
    SpinSleeper::new(margin.subsec_nanos())
        .with_spin_strategy(SpinStrategy::SpinLoopHint)
        .sleep_until(deadline);
}

//! Measures the accuracy of this machine's sleeps and of each [`Throttle`] (a way to limit the frame rate),
//! using the game's frame limiter. Vsync needs a window, so it cannot be measured here.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use crate::lab::{TARGET_HZ, Throttle, busy_wait, percentile};
use crate::pacing::FrameLimiter;

/// The length of each sleep that [`oversleep`] times.
pub(crate) const SLEEP: Duration = Duration::from_millis(30);
const SLEEP_COUNT: usize = 15;

/// Simulated work in each frame. Without any, the `none` throttle would only measure reading the clock.
const FRAME_WORK: Duration = Duration::from_micros(50);

/// The measurements for one throttle.
pub(crate) struct ThrottleStats {
    pub(crate) fps: f64,
    /// The median difference between a frame's duration and the target, in milliseconds.
    pub(crate) error_p50: f32,
    /// The 99th percentile of that difference, in milliseconds.
    pub(crate) error_p99: f32,
    /// The thread's CPU time, as a percentage of one core.
    pub(crate) cpu_percent: f64,
}

fn milliseconds(time: Duration) -> f32 {
    time.as_secs_f32() * 1e3
}

/// The median and the worst overshoot of a [`SLEEP`], in milliseconds.
pub(crate) fn oversleep() -> [f32; 2] {
    let mut overshoots = [(); SLEEP_COUNT].map(|()| {
        let start = Instant::now();
        std::thread::sleep(SLEEP);
        milliseconds(start.elapsed().saturating_sub(SLEEP))
    });
    overshoots.sort_by(f32::total_cmp);
    [0.5, 1.0].map(|fraction| percentile(&overshoots, fraction))
}

/// Runs a loop that is limited by `throttle` for `length`, and measures it.
pub(crate) fn run(throttle: Throttle, length: Duration) -> ThrottleStats {
    let period = Duration::from_secs(1) / u32::from(TARGET_HZ);
    let mut limiter = FrameLimiter::default();
    let mut frame = || {
        busy_wait(FRAME_WORK);
        if let Some(wait) = throttle.wait() {
            limiter.wait(wait, period);
        }
        Instant::now()
    };

    let (start, cpu, mut errors) = (frame(), ThreadTime::now(), Vec::new());
    let mut last = start;
    while last - start < length {
        let now = frame();
        errors.push(milliseconds((now - last).abs_diff(period)));
        last = now;
    }
    let (seconds, cpu) = ((last - start).as_secs_f64(), cpu.elapsed().as_secs_f64());
    errors.sort_by(f32::total_cmp);
    ThrottleStats {
        fps: errors.len() as f64 / seconds,
        error_p50: percentile(&errors, 0.5),
        error_p99: percentile(&errors, 0.99),
        cpu_percent: 100.0 * cpu / seconds,
    }
}

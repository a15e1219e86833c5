//! Times this machine's sleeps, and each throttle, with the limiter that the game uses.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use super::{TARGET_HZ, Throttle, percentile, work_for};
use crate::pacing::FrameLimiter;

pub(crate) const SLEEP: Duration = Duration::from_millis(30);
const SLEEPS: usize = 15;

/// What a frame does besides waiting. With nothing, `none` would only time the clock.
const WORK: Duration = Duration::from_micros(50);

pub(crate) struct Figures {
    pub(crate) fps: f64,
    /// Of the distance between a frame's time and the target, in milliseconds.
    pub(crate) error_p50: f32,
    pub(crate) error_p99: f32,
    pub(crate) cpu_percent: f64,
}

fn milliseconds(time: Duration) -> f32 {
    time.as_secs_f32() * 1e3
}

/// The median and the worst overshoot of a [`SLEEP`], in milliseconds.
pub(crate) fn oversleep() -> [f32; 2] {
    let mut overshoots = [(); SLEEPS].map(|()| {
        let start = Instant::now();
        std::thread::sleep(SLEEP);
        milliseconds(start.elapsed().saturating_sub(SLEEP))
    });
    overshoots.sort_by(f32::total_cmp);
    [0.5, 1.0].map(|share| percentile(&overshoots, share))
}

pub(crate) fn run(throttle: Throttle, length: Duration) -> Figures {
    let period = Duration::from_secs(1) / u32::from(TARGET_HZ);
    let mut limiter = FrameLimiter::default();
    let mut frame = || {
        work_for(WORK);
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
    Figures {
        fps: errors.len() as f64 / seconds,
        error_p50: percentile(&errors, 0.5),
        error_p99: percentile(&errors, 0.99),
        cpu_percent: 100.0 * cpu / seconds,
    }
}

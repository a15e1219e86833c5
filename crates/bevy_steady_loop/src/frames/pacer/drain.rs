//! Shortens the queue when vblank cannot be predicted, as under variable refresh: each frame sleeps first for
//! the time that it would otherwise block afterwards.
//!
//! While each frame still blocks a little, the swap chain still sets the frame rate. But a later start can
//! also miss a deadline, and the longer block that follows would look like more spare time. So the spare time
//! is measured with no sleep, and a sleep that lowers the frame rate is halved.

use super::history::History;

/// The frames without a sleep at first, which the clock needs to find a fixed refresh rate.
const INITIAL_FRAMES: u32 = 180;
/// The frames over which the waits and the frame rate are averaged.
pub(super) const SAMPLE_FRAMES: usize = 32;
/// Each frame is left to block for this many seconds, which absorbs its jitter.
const REMAINING_WAIT: f64 = 1e-3;
/// Frames that are longer by this factor were slowed by the sleep, and not by chance.
const SLOWDOWN: f64 = 1.08;

#[derive(Debug, Default)]
pub(super) struct Drain {
    /// The frames since the sleep was last reset.
    frames: u32,
    /// The mean frame time with no sleep, and the spare time that each such frame had.
    baseline: Option<(f64, f64)>,
    /// How many times the sleep has been halved.
    halvings: i32,
    has_started: bool,
}

impl Drain {
    /// How long the next frame sleeps, given how long this frame `slept`.
    pub(super) fn sleep(&mut self, history: &History, slept: f64) -> f64 {
        self.frames += 1;
        self.has_started |= self.frames >= INITIAL_FRAMES;
        if !self.has_started || !(self.frames as usize).is_multiple_of(SAMPLE_FRAMES) {
            return slept;
        }
        let mut records = history.newest_first();
        let (Some(newest), Some(oldest)) = (records.next(), records.nth(SAMPLE_FRAMES - 1)) else {
            return 0.0;
        };
        let frame_time = (newest.acquired - oldest.acquired) / SAMPLE_FRAMES as f64;
        let mut waits = Vec::from_iter(history.newest_first().take(SAMPLE_FRAMES).map(|it| history.wait(it)));
        // Take the third-shortest wait, because one or two slow frames predict nothing.
        let spare = *waits.select_nth_unstable_by(2, f64::total_cmp).1 - REMAINING_WAIT;

        let (usual_frame_time, usual_spare) = *self.baseline.get_or_insert((frame_time, spare));
        // A sleep that did not shorten the wait was only added to it.
        let has_slowed =
            slept > 0.0 && (frame_time > SLOWDOWN * usual_frame_time || spare > usual_spare - slept / 2.0);
        let is_outdated = self.frames as usize >= SAMPLE_FRAMES * SAMPLE_FRAMES + INITIAL_FRAMES as usize;
        if has_slowed || usual_spare <= 0.0 || is_outdated {
            self.halvings = if has_slowed { self.halvings + 1 } else { (self.halvings - 1).max(0) };
            self.frames = 0;
            self.baseline = None;
            return 0.0;
        }
        (slept + spare).clamp(0.0, usual_spare * 0.5_f64.powi(self.halvings))
    }
}

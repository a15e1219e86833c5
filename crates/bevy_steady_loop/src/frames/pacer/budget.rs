//! The CPU time to allow for a frame: from when it is due to start until it is submitted, plus any delay in
//! presenting it.

use std::collections::VecDeque;

/// The budget covers this many frames, which is 3 s at 60 Hz, so a busy spell adds lag for only that long.
const WINDOW_FRAMES: usize = 180;

#[derive(Debug, Default)]
pub(super) struct Budget {
    /// Each frame's CPU time, in seconds.
    newest_first: VecDeque<f64>,
}

impl Budget {
    pub(super) fn record(&mut self, seconds: f64) {
        self.newest_first.truncate(WINDOW_FRAMES - 1);
        self.newest_first.push_front(seconds);
    }

    /// The second-longest recent time. A single slow frame predicts nothing.
    pub(super) fn seconds(&self) -> f64 {
        let top_two =
            |(first, second): (f64, f64), &time: &f64| (first.max(time), second.max(first.min(time)));
        self.newest_first.iter().fold((0.0, self.least()), top_two).1
    }

    /// The shortest recent time.
    pub(super) fn least(&self) -> f64 {
        self.newest_first.iter().copied().reduce(f64::min).unwrap_or(0.0)
    }
}

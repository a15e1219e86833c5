//! The CPU time to allow for a frame: from when it is due to start until it is submitted, plus any delay in
//! presenting it.

use std::collections::VecDeque;

/// The budget covers the frames of this many seconds, so a busy spell adds lag for only that long.
const WINDOW_SECONDS: f64 = 3.0;

#[derive(Debug, Default)]
pub(super) struct Budget {
    /// When each frame ended, and its CPU time. Oldest first.
    recent: VecDeque<(f64, f64)>,
}

impl Budget {
    pub(super) fn record(&mut self, now: f64, seconds: f64) {
        while self.recent.pop_front_if(|(then, _)| now - *then > WINDOW_SECONDS).is_some() {}
        self.recent.push_back((now, seconds));
    }

    /// The second-longest recent time. A single slow frame predicts nothing.
    pub(super) fn seconds(&self) -> f64 {
        let top_two = |(first, second): (f64, f64), &(_, time): &(f64, f64)| {
            (first.max(time), second.max(first.min(time)))
        };
        self.recent.iter().fold((0.0, self.least()), top_two).1
    }

    /// The shortest recent time.
    pub(super) fn least(&self) -> f64 {
        self.recent.iter().map(|&(_, time)| time).reduce(f64::min).unwrap_or(0.0)
    }
}

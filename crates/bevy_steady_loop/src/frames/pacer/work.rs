//! The time to allow for a frame's work on the CPU, from when it is due until it is presented.

use std::collections::VecDeque;

/// The seconds over which frames are weighed. A busy spell is forgotten this soon after it ends.
const WEIGHED: f64 = 3.0;
/// One of this many frames is not allowed for. Where the display waits for a late one, more are not.
const IGNORED: usize = 64;
const IGNORED_IF_CHEAP: usize = 5;
/// There, this many of the latest frames are all allowed for instead, since hiccups come in bursts.
const BURST: usize = 6;

/// Hiccups that are rarer are allowed for once there have been two within this many seconds, but only
/// up to this many periods and seconds: the longest are not worth the lag.
const HICCUPS_WEIGHED: f64 = 10.0;
const LONGEST_HICCUP: (f64, f64) = (0.25, 2.5e-3);

#[derive(Debug, Default)]
pub(super) struct Work {
    /// When each frame was due, and how long it took. Oldest first.
    recent: VecDeque<(f64, f64)>,
    allowed: f64,
}

impl Work {
    pub(super) fn note(&mut self, due: f64, presented: f64, period: f64, display_waits: bool) {
        while self.recent.pop_front_if(|(then, _)| due - *then > HICCUPS_WEIGHED).is_some() {}
        self.recent.push_back((due, presented - due));

        let lately = self.recent.iter().rev().take_while(|(then, _)| due - then < WEIGHED);
        let mut times = Vec::from_iter(lately.map(|&(_, time)| time));
        let frames = times.len();
        let mut longest = |ignored: usize| *times.select_nth_unstable_by(ignored, |a, b| b.total_cmp(a)).1;
        self.allowed = if display_waits {
            self.recent
                .iter()
                .rev()
                .take(BURST)
                .fold(longest(frames / IGNORED_IF_CHEAP), |most, it| it.1.max(most))
        } else {
            let top_two = |(first, second): (f64, f64), &(_, time): &(f64, f64)| {
                (first.max(time), second.max(first.min(time)))
            };
            let hiccup = self.recent.iter().fold((0.0, 0.0), top_two).1;
            hiccup
                .min(longest(frames / 2) + (LONGEST_HICCUP.0 * period).min(LONGEST_HICCUP.1))
                .max(longest(frames.div_ceil(IGNORED).min(frames - 1)))
        };
    }

    pub(super) fn allowed(&self) -> f64 {
        self.allowed
    }
}

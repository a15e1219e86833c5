//! The timestamps of recent frames, and the vblank times that they reveal.
//!
//! When the queue is full, acquiring the next image blocks until the display frees one, which happens at a
//! vblank. Some drivers block in present instead, so the two calls are timed together.

use std::collections::VecDeque;

use super::state::MAX_QUEUE_DEPTH;

/// Enough frames to reach back from the first lock to the empty queue at start-up.
const MAX_FRAMES: usize = 512;
/// Present and acquire have blocked if they take this many seconds more than their fastest time. Their own
/// jitter is less.
const BLOCKED_SECONDS: f64 = 0.6e-3;

/// A frame that has just been presented. Times are in seconds.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PresentedFrame {
    /// Goes up by one with each frame.
    pub(crate) number: u64,
    /// When the frame read its input.
    pub(crate) started: f64,
    /// When the frame was submitted to the GPU, just before present.
    pub(crate) submitted: f64,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Record {
    pub(super) frame: PresentedFrame,
    /// When present had returned.
    pub(super) presented: f64,
    /// When the next frame's image had been acquired.
    pub(super) acquired: f64,
}

/// Consecutive frames on one swap chain.
#[derive(Debug, Default)]
pub(super) struct History {
    newest_first: VecDeque<Record>,
    /// The least time that present and acquire have taken together.
    fastest_calls: Option<f64>,
    /// The least time that present has taken.
    fastest_present: Option<f64>,
}

impl History {
    pub(super) fn push(&mut self, record: Record) {
        let calls = record.acquired - record.frame.submitted;
        self.fastest_calls = Some(self.fastest_calls.map_or(calls, |fastest| fastest.min(calls)));
        let present = record.presented - record.frame.submitted;
        self.fastest_present = Some(self.fastest_present.map_or(present, |fastest| fastest.min(present)));
        self.newest_first.truncate(MAX_FRAMES - 1);
        self.newest_first.push_front(record);
    }

    pub(super) fn clear(&mut self) {
        self.newest_first.clear();
    }

    pub(super) fn newest_first(&self) -> impl ExactSizeIterator<Item = &Record> + Clone {
        self.newest_first.iter()
    }

    pub(super) fn frame(&self, number: u64) -> Option<PresentedFrame> {
        self.newest_first().map(|record| record.frame).find(|frame| frame.number == number)
    }

    /// How long the frame's present and acquire blocked.
    pub(super) fn wait(&self, record: &Record) -> f64 {
        record.acquired - record.frame.submitted - self.fastest_calls.unwrap_or(0.0)
    }

    /// How much longer than its fastest time the frame's present took.
    pub(super) fn present_delay(&self, record: &Record) -> f64 {
        record.presented - record.frame.submitted - self.fastest_present.unwrap_or(0.0)
    }

    pub(super) fn blocked(&self, record: &Record) -> bool {
        self.wait(record) > BLOCKED_SECONDS
    }

    /// The newest frame's vblank, if each of the last `frames` blocked, and they returned one `period` apart
    /// to within `tolerance`.
    pub(super) fn vblank(&self, frames: usize, period: f64, tolerance: f64) -> Option<f64> {
        let recent = self.newest_first().take(frames);
        let times = recent.clone().zip(0..).map(|(record, age)| record.acquired + f64::from(age) * period);
        // A call can return late but never early, so the earliest time is the best.
        let (earliest, latest) = (times.clone().reduce(f64::min)?, times.reduce(f64::max)?);
        let all_blocked = recent.filter(|record| self.blocked(record)).count() == frames;
        (all_blocked && latest - earliest < tolerance).then_some(earliest)
    }

    /// The greatest offset from its vblank at which a recorded frame is known to have been submitted. A frame
    /// that meets an empty queue gives the best value.
    ///
    /// The result never exceeds the deadline. A frame has been shown by the time that acquire returns a full
    /// queue later, and frames are shown at least a period apart.
    pub(super) fn latest_safe_offset(&self, period: f64) -> Option<f64> {
        let depth = MAX_QUEUE_DEPTH as usize;
        let offsets = self.newest_first().enumerate().flat_map(|(index, later)| {
            let earlier = self.newest_first.range(index..).zip(0..).skip(depth).take(depth);
            earlier
                .map(move |(record, age)| record.frame.submitted - later.acquired + f64::from(age) * period)
        });
        offsets.reduce(f64::max)
    }
}

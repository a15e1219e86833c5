//! How long the swap chain has kept recent frames waiting.

use std::collections::VecDeque;

/// The frames that are remembered: enough to reach back to the empty queue of start-up.
const REMEMBERED: usize = 512;
/// A call that takes this much longer than it need has waited.
const WAITED: f64 = 0.6e-3;
/// The frames that count as lately.
const LATELY: usize = 32;

/// When a frame passed each end of the swap chain's calls.
#[derive(Debug, Clone, Copy)]
pub(super) struct Frame {
    /// Just before presenting, and just after. Some drivers wait there, and others in acquiring.
    pub(super) submitted: f64,
    pub(super) returned: f64,
    /// Just after the next frame's image was acquired.
    pub(super) acquired: f64,
}

#[derive(Debug, Default)]
pub(super) struct Waits {
    /// Frames in a row, newest first.
    past: VecDeque<Frame>,
    /// The least time that presenting has taken.
    cost: Option<f64>,
    /// This driver waits in acquiring, so a slow present is only slow.
    in_acquiring: bool,
}

impl Waits {
    pub(super) fn push(&mut self, frame: Frame) {
        self.cost = Some(self.cost.unwrap_or(f64::INFINITY).min(frame.returned - frame.submitted));
        self.past.truncate(REMEMBERED - 1);
        self.past.push_front(frame);
        self.in_acquiring |= self.mostly(|frame| frame.acquired - frame.returned > WAITED);
    }

    pub(super) fn forget(&mut self) {
        self.past.clear();
    }

    /// Newest first.
    pub(super) fn frames(&self) -> &VecDeque<Frame> {
        &self.past
    }

    /// The earliest that a frame which was submitted then can have been presented.
    pub(super) fn presented(&self, submitted: f64) -> f64 {
        submitted + self.cost.unwrap_or(0.0)
    }

    pub(super) fn wait(&self, frame: &Frame) -> f64 {
        frame.acquired - self.latest_presented(frame, true)
    }

    /// The latest that a frame can have been presented, leaving out any wait that it may have had.
    pub(super) fn latest_presented(&self, frame: &Frame, may_have_waited: bool) -> f64 {
        if may_have_waited && !self.in_acquiring { self.presented(frame.submitted) } else { frame.returned }
    }

    pub(super) fn waited(&self, frame: &Frame) -> bool {
        self.wait(frame) > WAITED
    }

    /// Whether the latest frame was the first to wait, beyond doubt. A present could be merely slow.
    pub(super) fn has_begun_to_wait(&self) -> bool {
        self.in_acquiring && self.past.iter().take(2).map(|frame| self.waited(frame)).eq([true, false])
    }

    /// Whether most frames have lately waited.
    pub(super) fn is_held_back(&self) -> bool {
        self.mostly(|frame| self.waited(frame))
    }

    fn mostly(&self, test: impl Fn(&Frame) -> bool) -> bool {
        self.past.iter().take(LATELY).filter(|frame| test(frame)).count() > LATELY / 2
    }
}

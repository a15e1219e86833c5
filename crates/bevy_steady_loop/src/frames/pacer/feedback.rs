//! Presentation feedback, and whether it can be relied on.

use super::STALL_SECONDS;
use crate::refresh::{is_same_period, tolerance};

/// Presentation feedback for one frame.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PresentFeedback {
    /// The frame's [`PresentedFrame::number`](super::PresentedFrame::number).
    pub(crate) number: u64,
    pub(crate) shown: f64,
    /// The refresh period, or zero if the display has no fixed rate.
    pub(crate) period: f64,
}

#[derive(Debug, Default)]
pub(super) struct FeedbackLog {
    latest: Option<PresentFeedback>,
    /// One bit for each of the last 32 frames, set if the frame was shown a whole number of reported periods
    /// after the one before.
    regular_frames: u32,
}

impl FeedbackLog {
    pub(super) fn push(&mut self, feedback: PresentFeedback) {
        let PresentFeedback { shown, period, .. } = feedback;
        let before = self.latest.replace(feedback);
        let Some(before) = before.filter(|before| is_same_period(before.period, period)) else {
            self.regular_frames = 0;
            return;
        };
        let gap = shown - before.shown;
        let is_regular = (gap - (gap / period).round() * period).abs() < tolerance(period);
        self.regular_frames = self.regular_frames << 1 | u32::from(is_regular);
    }

    /// The refresh period that the compositor reports, while feedback is arriving.
    pub(super) fn period(&self, now: f64) -> Option<f64> {
        let latest =
            self.latest.filter(|latest| now - latest.shown < STALL_SECONDS && latest.period > 0.0)?;
        Some(latest.period)
    }

    /// Whether most frames agree with the reported period. They do not while a new window appears, or under a
    /// compositor that reports a nominal rate.
    pub(super) fn is_reliable(&self) -> bool {
        self.regular_frames.count_ones() > u32::BITS / 2
    }
}

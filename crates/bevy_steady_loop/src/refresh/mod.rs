//! The loop's one refresh estimator and miss detector. Times are in seconds.
//!
//! [`Vblanks`] predicts each frame's vblank, and detects a miss by comparing a measured vblank with the
//! prediction. The pacer measures vblanks from presentation feedback or acquire times. While no frame is
//! paced, the clock measures them from frame times.
#![cfg_attr(
    not(all(feature = "frame_pacing", not(target_family = "wasm"))),
    allow(dead_code, reason = "only the pacer resyncs")
)]

mod search;

pub(crate) use search::FrameTimes;

/// A measured vblank within this fraction of a period of a predicted one is that vblank. A blocked thread
/// nearly always wakes sooner than this.
const TOLERANCE_PERIODS: f64 = 1.0 / 8.0;
/// The first period is measured over at least this many frames. Fewer cannot prove a fixed rate.
const MIN_SPAN: usize = 40;
/// The period is averaged over at most this many frames, so that it can follow a drifting clock.
pub(crate) const MAX_SPAN: usize = 1024;
/// Game time that is behind or ahead of the estimate is corrected over this many frames, so the estimate's
/// jitter shrinks by the same factor.
pub(crate) const CORRECTION_FRAMES: f64 = 256.0;

/// The most frames between two measured vblanks: 4 s at 60 Hz. Measuring more often adds lag, and less often
/// delays noticing a move to another monitor.
const RESYNC_FRAMES: f64 = 240.0;

/// Two periods that differ by less than this fraction belong to the same display.
const SAME_PERIOD: f64 = 0.02;

pub(crate) fn is_same_period(a: f64, b: f64) -> bool {
    (a - b).abs() < SAME_PERIOD * a
}

pub(crate) fn tolerance(period: f64) -> f64 {
    TOLERANCE_PERIODS * period
}

/// How a measured vblank compares with the predicted one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Verdict {
    /// By how many seconds the vblank was late. Negative if it was early, and zero if it was on time.
    pub(crate) lateness: f64,
    /// The lateness in whole refreshes. A positive number is a miss. Zero if the display waited for the
    /// frame, so that the lateness is no whole number.
    pub(crate) refreshes: i32,
}

impl Verdict {
    /// Whether the vblank was late at all, by whole refreshes or because the display waited.
    pub(crate) fn is_late(self) -> bool {
        self.lateness > 0.0
    }

    /// The refresh period. Valid only for a miss.
    pub(crate) fn period(self) -> f64 {
        self.lateness / f64::from(self.refreshes)
    }
}

impl std::ops::Add for Verdict {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { lateness: self.lateness + other.lateness, refreshes: self.refreshes + other.refreshes }
    }
}

/// The refresh estimate: one frame's vblank, and the period.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Vblanks {
    frame: u64,
    time: f64,
    pub(crate) period: f64,
    /// The number of frames that the period has been averaged over.
    span: f64,
}

impl Vblanks {
    pub(crate) fn new(frame: u64, time: f64, period: f64) -> Self {
        Self { frame, time, period, span: MIN_SPAN as f64 }
    }

    /// Keeps the period, but takes `time` as the vblank of `frame`.
    pub(crate) fn restart_at(&mut self, frame: u64, time: f64) {
        self.frame = frame;
        self.time = time;
    }

    /// The vblank of `frame`, if no frame misses before it.
    pub(crate) fn of(&self, frame: u64) -> f64 {
        self.time + (frame as f64 - self.frame as f64) * self.period
    }

    /// Whether `time` is a vblank of any frame.
    pub(crate) fn contains(&self, time: f64) -> bool {
        let periods = (time - self.time) / self.period;
        (periods - periods.round()).abs() < TOLERANCE_PERIODS
    }

    /// Whether predictions for `frame` need a new measurement. A period that was averaged over few frames
    /// cannot be trusted for long.
    pub(crate) fn is_stale(&self, frame: u64) -> bool {
        (frame - self.frame) as f64 > (self.span / 2.0).min(RESYNC_FRAMES)
    }

    /// Takes the measured vblank of `frame`, and moves the estimate to it. This is the only miss detector.
    pub(crate) fn update(&mut self, frame: u64, time: f64) -> Verdict {
        let (predicted, error) = (self.of(frame), time - self.of(frame));
        let is_whole = self.contains(time);
        let refreshes = if is_whole { (error / self.period).round() } else { 0.0 };
        let lateness = if is_whole { refreshes * self.period } else { error };
        // A late measurement may be only a late wake-up, so half of it is ignored.
        let jitter = error - lateness;
        let correction = jitter.min(jitter / 2.0);
        self.span = (self.span + frame.saturating_sub(self.frame) as f64).min(MAX_SPAN as f64);
        self.period += correction / self.span;
        self.frame = frame;
        self.time = predicted + lateness + correction;
        Verdict { lateness, refreshes: refreshes as i32 }
    }
}

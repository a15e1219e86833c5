//! Predicts each frame's vblank, and detects a miss by comparing a measured vblank with the prediction.

/// A measured vblank within this fraction of a period of a predicted one is that vblank. A blocked thread
/// nearly always wakes sooner than this.
const TOLERANCE_PERIODS: f64 = 1.0 / 8.0;
/// The first period counts as if it had been measured over this many frames, as the clock's has.
const INITIAL_SPAN: f64 = 48.0;
/// The period is averaged over at most this many frames, so that it can follow a drifting clock.
const MAX_SPAN: f64 = 1024.0;

/// The most frames between two measured vblanks: 4 s at 60 Hz. Measuring more often adds lag, and less often
/// delays noticing a move to another monitor.
const RESYNC_FRAMES: f64 = 240.0;

/// Two periods that differ by less than this fraction belong to the same display.
const SAME_PERIOD: f64 = 0.02;

pub(super) fn is_same_period(a: f64, b: f64) -> bool {
    (a - b).abs() < SAME_PERIOD * a
}

pub(super) fn tolerance(period: f64) -> f64 {
    TOLERANCE_PERIODS * period
}

/// How a measured vblank compares with the predicted one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Verdict {
    /// By how many seconds the vblank was late. Negative if it was early, and zero if it was on time.
    pub(super) lateness: f64,
    /// The lateness in whole refreshes. A positive number is a miss. Zero if the display waited for the
    /// frame, so that the lateness is no whole number.
    pub(super) refreshes: i32,
}

impl Verdict {
    /// Whether the vblank was late at all, by whole refreshes or because the display waited.
    pub(super) fn is_late(self) -> bool {
        self.lateness > 0.0
    }

    /// The refresh period. Valid only for a miss.
    pub(super) fn period(self) -> f64 {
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
pub(super) struct Vblanks {
    frame: u64,
    time: f64,
    pub(super) period: f64,
    /// The number of frames that the period has been averaged over.
    span: f64,
}

impl Vblanks {
    pub(super) fn new(frame: u64, time: f64, period: f64) -> Self {
        Self { frame, time, period, span: INITIAL_SPAN }
    }

    /// The vblank of `frame`, if no frame misses before it.
    pub(super) fn of(&self, frame: u64) -> f64 {
        self.time + (frame as f64 - self.frame as f64) * self.period
    }

    /// Whether `time` is a vblank of any frame.
    pub(super) fn contains(&self, time: f64) -> bool {
        let periods = (time - self.time) / self.period;
        (periods - periods.round()).abs() < TOLERANCE_PERIODS
    }

    /// Whether predictions for `frame` need a new measurement. A period that was averaged over few frames
    /// cannot be trusted for long.
    pub(super) fn is_stale(&self, frame: u64) -> bool {
        (frame - self.frame) as f64 > (self.span / 2.0).min(RESYNC_FRAMES)
    }

    /// Takes the measured vblank of `frame`, and moves the estimate to it. This is the only miss detector.
    pub(super) fn update(&mut self, frame: u64, time: f64) -> Verdict {
        let (predicted, error) = (self.of(frame), time - self.of(frame));
        let is_whole = self.contains(time);
        let refreshes = if is_whole { (error / self.period).round() } else { 0.0 };
        let lateness = if is_whole { refreshes * self.period } else { error };
        // A late measurement may be only a late wake-up, so half of it is ignored.
        let jitter = error - lateness;
        let correction = jitter.min(jitter / 2.0);
        self.span = (self.span + frame.saturating_sub(self.frame) as f64).min(MAX_SPAN);
        self.period += correction / self.span;
        self.frame = frame;
        self.time = predicted + lateness + correction;
        Verdict { lateness, refreshes: refreshes as i32 }
    }
}

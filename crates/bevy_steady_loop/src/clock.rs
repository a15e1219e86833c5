//! Turns the frame times that the CPU measures into the times that the screen shows.
//!
//! Under vsync a frame stays on screen for a whole number of refreshes, but the CPU reads its clock a little
//! late, by a different amount each frame. Motion based on those readings judders. [`GridFinder`] fits a
//! "grid" to the readings: the period and phase of the display's refreshes. With a grid, this clock advances
//! by one refresh per frame, and by more only when frames stay late. Without a grid, measured times pass
//! through unchanged.

use std::time::Duration;

use crate::grid::{Grid, GridFinder, LEASE};

/// A frame longer than this is a stall: loading, a dragged window or a suspended machine.
const STALL_THRESHOLD: Duration = Duration::from_millis(100);
/// Drift from real time is corrected over this many frames, so jitter shrinks by the same factor.
const DRIFT_CORRECTION_FRAMES: i64 = 256;
/// The number of on-time frames that are averaged to track the grid's phase between two fits.
const PHASE_FRAMES: f64 = 32.0;
/// A phase estimated from fewer frames than this may be based on late frames, so an early frame resets it.
const SETTLING_FRAMES: f64 = 8.0;
/// The per-frame decay of the statistics on late wake-ups. It halves them in about 1,400 frames.
const DECAY_PER_FRAME: f64 = 1.0 - 1.0 / 2048.0;
/// The upper limit of `PhaseLock::confirm_frames`.
const MAX_CONFIRM_FRAMES: f64 = 6.0;
/// Limits `PhaseLock::late_balance` in both directions, so that it responds quickly when conditions change.
const MAX_LATE_BALANCE: f64 = 8.0;
/// The grid is no longer trusted once `PhaseLock::mismatch` reaches this score. A late wake-up scores 1.
const MISMATCH_LIMIT: u32 = 64;
/// The mismatch score of an off-grid frame that a late wake-up cannot explain.
const UNEXPLAINED_MISMATCH: u32 = 8;
/// The number of consecutive slow frames needed to conclude that the display has become slower.
const MIN_SLOW_RUN: f64 = 3.0;

/// A clock that advances by whole display refreshes and keeps close to real time.
#[derive(Debug, Clone, Default)]
pub struct SteadyClock {
    finder: GridFinder,
    lock: Option<PhaseLock>,
    /// Real time minus game time, in whole nanoseconds so that `MAX_DRIFT` holds exactly.
    drift: i64,
    /// The missed refreshes that the latest frame revealed.
    missed: u32,
}

impl SteadyClock {
    /// The maximum difference between the total time advanced and the total time measured.
    ///
    /// This is enough to hide a wake-up that is late by most of a 60 Hz refresh.
    pub const MAX_DRIFT: Duration = Duration::from_millis(14);

    /// Takes a frame's measured time and returns the time to advance the game by.
    ///
    /// The measured time is returned unchanged if it is over 100 ms, or if no refresh rate has been found.
    pub fn advance(&mut self, measured: Duration) -> Duration {
        self.missed = 0;
        if measured > STALL_THRESHOLD {
            self.lock.iter_mut().for_each(PhaseLock::forget_phase);
            return measured;
        }

        let seconds = measured.as_secs_f64();
        let mut advanced = measured;
        if let Some(lock) = &mut self.lock
            && let Some(missed) = lock.track_frame(seconds)
        {
            let (Grid { period, tolerance, .. }, target_drift) = (lock.grid, lock.target_drift());
            // While a miss awaited confirmation, `MAX_DRIFT` may have forced the clock to catch up on part of
            // it. Advance only by the rest.
            let behind = self.drift as f64 / 1e9 + seconds - target_drift;
            let shown = (behind + tolerance).clamp(period, f64::from(1 + missed) * period);
            self.missed = missed;
            advanced = self.correct_drift(shown, target_drift, measured);
        }

        match (self.finder.push(seconds), &mut self.lock) {
            (Some(grid), Some(lock)) if lock.has_same_period(&grid) => lock.update_fit(grid),
            (Some(grid), lock) => *lock = Some(PhaseLock::new(grid)),
            (None, lock) => drop(lock.take_if(|lock| lock.grid.lease == 0)),
        }
        advanced
    }

    /// The display's refresh period, or `None` while the frame times match no fixed refresh rate.
    pub fn refresh_period(&self) -> Option<Duration> {
        let lock = self.lock.as_ref().filter(|lock| lock.is_trusted())?;
        Some(Duration::from_secs_f64(lock.grid.period))
    }

    /// The number of missed refreshes that the latest frame revealed. Returns 0 after a stall, or if no
    /// refresh rate has been found.
    ///
    /// If the thread has recently been waking late, a miss is counted only after a few frames confirm it.
    pub fn missed_refreshes(&self) -> u32 {
        self.refresh_period().map_or(0, |_| self.missed)
    }

    /// Called instead of `advance` for a frame that the pacer scheduled. Such a frame confirms the period,
    /// but its sleep shifts the phase.
    pub(crate) fn skip_paced_frame(&mut self) {
        if let Some(lock) = &mut self.lock {
            lock.grid.lease = LEASE;
            lock.forget_phase();
        }
    }

    /// Returns `shown` (in seconds), adjusted to move the drift gradually towards `target_drift` (in seconds)
    /// and to keep it within `MAX_DRIFT`.
    fn correct_drift(&mut self, shown: f64, target_drift: f64, measured: Duration) -> Duration {
        let limit = Self::MAX_DRIFT.as_nanos() as i64;
        let owed = self.drift + measured.as_nanos() as i64;
        let shown = (shown * 1e9) as i64;
        let advanced = (shown + (owed - shown - (target_drift * 1e9) as i64) / DRIFT_CORRECTION_FRAMES)
            .clamp(owed - limit, owed + limit)
            // A `max_delta` of 100 ms would cut a longer step short, and that time would be lost.
            .clamp(0, STALL_THRESHOLD.as_nanos() as i64);
        self.drift = owed - advanced;
        Duration::from_nanos(advanced as u64)
    }
}

/// Tracks the refresh grid's phase, and counts missed refreshes, between one fit and the next.
#[derive(Debug, Clone, Default)]
struct PhaseLock {
    grid: Grid,
    /// The number of frames averaged into the phase estimate.
    phase_frames: f64,
    /// A score that rises when a frame ends off the grid, and falls when a frame ends on the grid.
    mismatch: u32,
    /// The current run of slow frames: their count, and their total overrun in seconds. A frame is slow if
    /// it overran by an amount that missed refreshes do not explain.
    slow_run: (f64, f64),
    /// How many frames in a row may end a whole refresh late and still be treated as a late wake-up. One more
    /// such frame confirms a miss.
    confirm_frames: f64,
    /// Recent late wake-ups minus recent real misses. While this is negative, a miss is accepted at once,
    /// because waiting for confirmation would make each miss stutter twice.
    late_balance: f64,
    late_run: LateRun,
    /// The size of the latest miss, in refreshes. An early frame can still show that it was only a late
    /// wake-up.
    last_miss: u32,
}

/// The run of frames since the last on-time frame.
#[derive(Debug, Clone, Default)]
struct LateRun {
    /// The greatest lateness in the run, in seconds.
    worst: f64,
    /// How many of the latest frames looked like a miss, because they ended on a later refresh.
    suspected_misses: u32,
    /// Whether lateness changed suddenly, as it does for a late wake-up. A wandering clock changes gradually.
    jumped: bool,
}

impl PhaseLock {
    fn new(grid: Grid) -> Self {
        let mut lock = Self { grid, phase_frames: PHASE_FRAMES, ..Self::default() };
        lock.record_late_wake_up(grid.worst, 0);
        lock
    }

    fn has_same_period(&self, grid: &Grid) -> bool {
        (grid.period / self.grid.period - 1.0).abs() < 0.02
    }

    /// Adopts a newer fit of the same grid.
    fn update_fit(&mut self, grid: Grid) {
        let Grid { mut lateness, worst, .. } = self.grid;
        // Soon after a stall, a new fit still has the phase from before the stall, so keep our own phase.
        if self.phase_frames >= PHASE_FRAMES {
            // The new fit may disagree on whether the last few frames missed. Keep our whole number of
            // refreshes, so that no miss is counted twice.
            lateness = grid.lateness + ((lateness - grid.lateness) / grid.period).round() * grid.period;
        }
        self.grid = Grid { lateness, worst, ..grid };
    }

    fn is_trusted(&self) -> bool {
        self.mismatch < MISMATCH_LIMIT
    }

    fn forget_phase(&mut self) {
        (self.grid.lateness, self.phase_frames, self.late_run) = Default::default();
    }

    /// The drift to aim for, in seconds. Running a little ahead of real time leaves room for late wake-ups.
    fn target_drift(&self) -> f64 {
        let room = (SteadyClock::MAX_DRIFT.as_secs_f64() - self.grid.tolerance).max(0.0);
        self.grid.lateness - (self.grid.worst / 2.0).min(room)
    }

    /// Records lateness that turned out not to be a miss, to learn how late this machine can wake.
    fn record_late_wake_up(&mut self, worst: f64, suspected_misses: u32) {
        self.grid.worst = self.grid.worst.max(worst);
        if worst > self.grid.period / 2.0 {
            self.late_balance = (self.late_balance + 1.0).min(MAX_LATE_BALANCE);
            self.confirm_frames =
                self.confirm_frames.max(f64::from(3 + 2 * suspected_misses)).min(MAX_CONFIRM_FRAMES);
        }
    }

    /// Takes a frame's measured time. Returns the missed refreshes that the frame reveals, or `None` if the
    /// grid is not trusted.
    fn track_frame(&mut self, seconds: f64) -> Option<u32> {
        let Grid { period, tolerance, .. } = self.grid;
        self.grid.lease = self.grid.lease.saturating_sub(1);
        let excess = seconds - period;
        self.grid.lateness += excess;
        self.grid.worst *= DECAY_PER_FRAME;
        self.confirm_frames *= DECAY_PER_FRAME;
        self.late_balance *= DECAY_PER_FRAME.powi(4);
        self.late_run.jumped |= excess.abs() > 1.5 * tolerance;

        let missed = self.count_misses();
        let is_slow = excess > tolerance && (excess - f64::from(missed) * period).abs() > tolerance;
        self.slow_run = if is_slow { (self.slow_run.0 + 1.0, self.slow_run.1 + excess) } else { (0.0, 0.0) };
        // The longer the run, the less lateness it takes to rule out late wake-ups.
        let (run, lost) = self.slow_run;
        let is_slower = run >= MIN_SLOW_RUN && lost * run / MIN_SLOW_RUN > period + 4.0 * self.grid.worst;
        // Two frames cannot share a refresh.
        let is_faster = self.grid.lateness < -period / 2.0 && self.phase_frames >= SETTLING_FRAMES;
        // When misses are frequent and late wake-ups are rare, one off-grid frame is enough to distrust the
        // grid.
        let has_left_grid = self.late_balance < -MAX_LATE_BALANCE / 2.0 && self.grid.lateness > tolerance;
        self.track_phase(missed);
        if is_slower {
            self.late_balance = (self.late_balance.min(0.0) - 1.0).max(-MAX_LATE_BALANCE);
        }
        if is_slower || is_faster || has_left_grid || self.mismatch >= MISMATCH_LIMIT * 2 {
            self.mismatch = MISMATCH_LIMIT * 3 / 2;
            self.forget_phase();
        }
        self.is_trusted().then_some(missed)
    }

    /// Returns the number of newly confirmed misses, and subtracts them from the lateness. Lateness from a
    /// late wake-up disappears within a few frames, while lateness from a miss persists.
    fn count_misses(&mut self) -> u32 {
        let Grid { period, tolerance, lateness, .. } = self.grid;
        let (whole, accept_at_once) = ((lateness / period).round(), self.late_balance < 0.0);
        if whole < 0.0 && -whole <= f64::from(self.last_miss) {
            self.grid.lateness -= whole * period;
            self.last_miss -= -whole as u32;
            self.late_balance += 1.0;
            self.record_late_wake_up(-whole * period, self.confirm_frames as u32);
        } else if whole > 0.0 && (lateness - whole * period).abs() <= tolerance {
            self.late_run.suspected_misses += 1;
            // A late wake-up is followed by short frames, never by a second miss.
            let has_grown =
                self.late_run.suspected_misses > 1 && lateness > self.late_run.worst + period / 2.0;
            if accept_at_once
                || has_grown
                || f64::from(self.late_run.suspected_misses) > self.confirm_frames.round()
            {
                self.grid.lateness -= whole * period;
                // The frames that awaited confirmation were on the grid after all.
                self.mismatch = self.mismatch.saturating_sub(3 * (self.late_run.suspected_misses - 1));
                (self.last_miss, self.late_run) = (whole as u32, LateRun::default());
                self.late_balance = (self.late_balance - 1.0).max(-MAX_LATE_BALANCE);
                return whole as u32;
            }
        } else if lateness < self.late_run.worst.min(period) - tolerance {
            self.record_late_wake_up(self.late_run.worst, self.late_run.suspected_misses);
            self.late_run.suspected_misses = 0;
        }
        0
    }

    /// Moves the phase towards an on-time frame. Any other frame raises the mismatch score.
    fn track_phase(&mut self, missed: u32) {
        let Grid { tolerance, lateness, .. } = self.grid;
        if lateness.abs() <= tolerance {
            self.late_run = LateRun::default();
            self.mismatch = self.mismatch.saturating_sub(if missed == 0 { 3 } else { 0 });
            self.phase_frames = (self.phase_frames + 1.0).min(PHASE_FRAMES);
            self.grid.lateness -= lateness / self.phase_frames;
        } else if self.phase_frames == 0.0 || (lateness < 0.0 && self.phase_frames < SETTLING_FRAMES) {
            self.mismatch += UNEXPLAINED_MISMATCH;
            (self.grid.lateness, self.phase_frames) = (0.0, 1.0);
        } else if lateness < 0.0 {
            // A thread can wake very late but almost never early, so the phase estimate is probably late.
            self.mismatch += UNEXPLAINED_MISMATCH;
            self.grid.lateness -= lateness / SETTLING_FRAMES;
        } else {
            self.mismatch += if self.late_run.jumped { 1 } else { UNEXPLAINED_MISMATCH };
            self.late_run.worst = self.late_run.worst.max(lateness);
        }
    }
}

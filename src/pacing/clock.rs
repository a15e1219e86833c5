//! Turns the frame times that the CPU measures into the times that the screen shows.
//!
//! Under vsync a frame stays on screen for a whole number of refreshes, but the
//! CPU reads its clock a little late, by a different amount each frame. Motion
//! that trusts those readings judders. Once [`GridFinder`] has found the refresh
//! grid, this clock follows it and advances by whole refreshes. Without a grid
//! the readings are the truth, and they pass through untouched.

use std::time::Duration;

use super::grid::{Grid, GridFinder};

/// A longer frame is a stall: loading, a dragged window or a suspended machine.
const STALL: Duration = Duration::from_millis(100);
/// Frames over which drift is repaid, and so the factor by which jitter shrinks.
const STEERING_FRAMES: i64 = 256;
/// Frames of lateness that are averaged into the grid's phase between two fits.
const PHASE_FRAMES: f64 = 32.0;
/// Frames for which a grid outlives its last fit: enough for a hitch to leave the window.
const LEASE_FRAMES: u32 = 256;
/// Doubt at which the grid is set aside: a run of about seven late frames.
const DOUBT_LIMIT: f64 = 5.5;
/// The share of doubt that is left a frame later, which halves it in 11 frames.
const DOUBT_KEPT: f64 = 15.0 / 16.0;

/// A clock that advances by whole display refreshes and keeps close to real time.
#[derive(Debug, Clone, Default)]
pub struct SteadyClock {
    finder: GridFinder,
    lock: Option<Lock>,
    /// Real time less game time, in whole nanoseconds so that the bound on it is exact.
    drift: i64,
    missed: u32,
}

impl SteadyClock {
    /// The most by which all the time advanced ever differs from all the time measured.
    ///
    /// It leaves room to hide a wake-up that is most of a 60 Hz refresh late.
    pub const MAX_DRIFT: Duration = Duration::from_millis(14);

    /// Takes a frame's measured time and returns the time to advance the game by.
    ///
    /// A frame longer than 100 ms comes back unchanged, as does any frame without a grid.
    pub fn advance(&mut self, measured: Duration) -> Duration {
        self.missed = 0;
        if measured > STALL {
            if let Some(lock) = &mut self.lock {
                lock.forget_phase();
            }
            return measured;
        }

        let seconds = measured.as_secs_f64();
        let refreshes = self.lock.as_mut().and_then(|lock| lock.follow(seconds));
        let advanced = match (refreshes, &self.lock) {
            (Some(refreshes), Some(lock)) => {
                self.missed = refreshes - 1;
                self.steer(f64::from(refreshes) * lock.grid.period, measured)
            }
            _ => measured,
        };

        if let Some(grid) = self.finder.push(seconds) {
            // Doubt carries over, as a fit is slow to notice a change in the last few frames.
            let doubt = self.lock.as_ref().map_or(0.0, |lock| lock.doubt);
            self.lock = Some(Lock::new(grid, doubt));
        }
        self.lock.take_if(|lock| lock.age > LEASE_FRAMES);
        advanced
    }

    /// The display's refresh period, or `None` while the frames follow no grid.
    pub fn refresh_period(&self) -> Option<Duration> {
        let lock = self.lock.as_ref().filter(|lock| lock.is_trusted())?;
        Some(Duration::from_secs_f64(lock.grid.period))
    }

    /// How many refreshes the latest frame missed: 0 for a stall, or without a grid.
    pub fn missed_refreshes(&self) -> u32 {
        self.refresh_period().map_or(0, |_| self.missed)
    }

    /// Nudges `shown` seconds towards real time, as far as `MAX_DRIFT` demands.
    fn steer(&mut self, shown: f64, measured: Duration) -> Duration {
        let limit = Self::MAX_DRIFT.as_nanos() as i64;
        let owed = self.drift + measured.as_nanos() as i64;
        let advanced = ((shown * 1e9) as i64 + self.drift / STEERING_FRAMES)
            .clamp(owed - limit, owed + limit)
            // The caller would cut a longer step short, and that time would be lost.
            .clamp(0, STALL.as_nanos() as i64);
        self.drift = owed - advanced;
        Duration::from_nanos(advanced as u64)
    }
}

/// Follows a grid from one fit to the next.
#[derive(Debug, Clone)]
struct Lock {
    grid: Grid,
    /// Frames since the grid was fitted.
    age: u32,
    /// Frames that the grid's phase rests on.
    phase_frames: f64,
    /// A fading count of the frames that ended off the grid.
    doubt: f64,
}

impl Lock {
    fn new(grid: Grid, doubt: f64) -> Self {
        Self { grid, age: 0, phase_frames: PHASE_FRAMES, doubt }
    }

    fn is_trusted(&self) -> bool {
        self.doubt < DOUBT_LIMIT
    }

    /// Keeps the period, and learns afresh from the next frames where refreshes fall.
    fn forget_phase(&mut self) {
        self.grid.lateness = 0.0;
        self.phase_frames = 0.0;
    }

    /// The refreshes that a frame lasted (at least one), or `None` if the grid is in doubt.
    fn follow(&mut self, seconds: f64) -> Option<u32> {
        let Grid { period, tolerance, lead, lateness } = self.grid;
        let refreshes = ((lateness + seconds + lead) / period) as u32;
        let lateness = lateness + seconds - f64::from(refreshes) * period;
        let is_stray = lateness.abs() > tolerance;

        self.age += 1;
        self.phase_frames = (self.phase_frames + 1.0).min(PHASE_FRAMES);
        // Clipping keeps one late wake-up from dragging the phase along.
        let pull = lateness.clamp(-tolerance, tolerance) / self.phase_frames;
        self.grid.lateness = lateness - pull;

        self.doubt *= DOUBT_KEPT;
        if is_stray {
            // Late wake-ups are routine, early frames are rare, and a dropped frame that
            // is also off the grid most likely comes from a slower display.
            self.doubt += match refreshes {
                1 if lateness > 0.0 => 1.0,
                1 => 2.0,
                _ => 3.0,
            };
        }
        // Two frames cannot share a refresh, so one such frame is doubt enough.
        if refreshes == 0 || (is_stray && !self.is_trusted()) {
            self.doubt = 2.0 * DOUBT_LIMIT;
            self.forget_phase();
        }
        self.is_trusted().then_some(refreshes)
    }
}

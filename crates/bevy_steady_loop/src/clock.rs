//! Turns the frame times that the CPU measures into the times that the screen shows.
//!
//! Under vsync a frame stays on screen for a whole number of refreshes, but the
//! CPU reads its clock a little late, by a different amount each frame. Motion
//! that trusts those readings judders. Once [`GridFinder`] has found the refresh
//! grid, this clock advances by one refresh a frame, and by more only when lateness
//! persists. Without a grid the readings are the truth, and pass through untouched.

use std::time::Duration;

use crate::grid::{Grid, GridFinder, LEASE};

/// A longer frame is a stall: loading, a dragged window or a suspended machine.
const STALL: Duration = Duration::from_millis(100);
/// Frames over which drift is repaid, and so the factor by which jitter shrinks.
const STEERING_FRAMES: i64 = 256;
/// On-time frames that are averaged into the grid's phase between two fits.
const PHASE_FRAMES: f64 = 32.0;
/// A phase that rests on fewer frames may have come from late ones, so it yields to an early one.
const SETTLING_FRAMES: f64 = 8.0;
/// The share of past lateness that is remembered a frame later, which halves it in 1,400 frames.
const MEMORY: f64 = 1.0 - 1.0 / 2048.0;
/// The most frames that can look like a miss before it counts.
const MAX_PATIENCE: f64 = 6.0;
/// The most that late wake-ups can outnumber misses by, or the reverse, so that a change soon tells.
const MOST_ODDS: f64 = 8.0;
/// Doubt at which the grid is set aside, in late frames.
const DOUBT_LIMIT: u32 = 64;
/// The doubt of a frame that no late wake-up explains.
const STRAY_DOUBT: u32 = 8;
/// Slow frames in a row that can mean a slower display.
const SLOW_FRAMES: f64 = 3.0;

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
            self.lock.iter_mut().for_each(Lock::forget_phase);
            return measured;
        }

        let seconds = measured.as_secs_f64();
        let mut advanced = measured;
        if let Some(lock) = &mut self.lock
            && let Some(missed) = lock.follow(seconds)
        {
            let (Grid { period, tolerance, .. }, aim) = (lock.grid, lock.aim());
            // `MAX_DRIFT` may already have forced part of a miss to be made up.
            let behind = self.drift as f64 / 1e9 + seconds - aim;
            let shown = (behind + tolerance).clamp(period, f64::from(1 + missed) * period);
            self.missed = missed;
            advanced = self.steer(shown, aim, measured);
        }

        match (self.finder.push(seconds), &mut self.lock) {
            (Some(grid), Some(lock)) if lock.is_on(&grid) => lock.renew(grid),
            (Some(grid), lock) => *lock = Some(Lock::new(grid)),
            (None, lock) => drop(lock.take_if(|lock| lock.grid.lease == 0)),
        }
        advanced
    }

    /// The display's refresh period, or `None` while the frames follow no grid.
    pub fn refresh_period(&self) -> Option<Duration> {
        let lock = self.lock.as_ref().filter(|lock| lock.is_trusted())?;
        Some(Duration::from_secs_f64(lock.grid.period))
    }

    /// How many refreshes the latest frame showed to be missed: 0 for a stall, or without a grid.
    ///
    /// Where wake-ups have lately been late, a miss counts only once it has lasted a few frames.
    pub fn missed_refreshes(&self) -> u32 {
        self.refresh_period().map_or(0, |_| self.missed)
    }

    /// Takes the place of a frame that the pacer timed, which vouches for the period but moves the phase.
    pub(crate) fn stand_by(&mut self) {
        if let Some(lock) = &mut self.lock {
            lock.grid.lease = LEASE;
            lock.forget_phase();
        }
    }

    /// Nudges `shown` seconds towards a drift of `aim` seconds, and as far as `MAX_DRIFT` demands.
    fn steer(&mut self, shown: f64, aim: f64, measured: Duration) -> Duration {
        let limit = Self::MAX_DRIFT.as_nanos() as i64;
        let owed = self.drift + measured.as_nanos() as i64;
        let shown = (shown * 1e9) as i64;
        let advanced = (shown + (owed - shown - (aim * 1e9) as i64) / STEERING_FRAMES)
            .clamp(owed - limit, owed + limit)
            // The caller would cut a longer step short, and that time would be lost.
            .clamp(0, STALL.as_nanos() as i64);
        self.drift = owed - advanced;
        Duration::from_nanos(advanced as u64)
    }
}

/// Follows a grid from one fit to the next.
#[derive(Debug, Clone, Default)]
struct Lock {
    grid: Grid,
    /// Frames that the grid's phase rests on.
    phase_frames: f64,
    /// Rises with frames that end off the grid, and falls with those on it.
    doubt: u32,
    /// Frames in a row that overran by other than a miss, and by how many seconds in all.
    slow: (f64, f64),
    /// Frames for which a whole refresh of lateness may still be a late wake-up.
    patience: f64,
    /// Late wake-ups that passed, less misses that were real. Where misses are the more common, waiting
    /// for a verdict would only show each of them twice.
    odds: f64,
    spell: Spell,
    /// The refreshes of the latest miss, which an early frame can disprove.
    disprovable: u32,
}

/// The frames since the last one that was on time.
#[derive(Debug, Clone, Default)]
struct Spell {
    /// Their greatest lateness, in seconds.
    worst: f64,
    /// How many of the latest looked like a miss, by ending on a later refresh.
    sightings: u32,
    /// Whether lateness changed at a stroke. A late wake-up does, and a random walk creeps.
    jumped: bool,
}

impl Lock {
    fn new(grid: Grid) -> Self {
        let mut lock = Self { grid, phase_frames: PHASE_FRAMES, ..Self::default() };
        lock.remember(grid.worst, 0);
        lock
    }

    fn is_on(&self, grid: &Grid) -> bool {
        (grid.period / self.grid.period - 1.0).abs() < 0.02
    }

    /// Takes a newer fit of the same grid.
    fn renew(&mut self, grid: Grid) {
        let Grid { mut lateness, worst, .. } = self.grid;
        // Soon after a stall, a fit still has the phase from before it.
        if self.phase_frames >= PHASE_FRAMES {
            // It may also differ on whether the last few frames missed, and none may count twice.
            lateness = grid.lateness + ((lateness - grid.lateness) / grid.period).round() * grid.period;
        }
        self.grid = Grid { lateness, worst, ..grid };
    }

    fn is_trusted(&self) -> bool {
        self.doubt < DOUBT_LIMIT
    }

    fn forget_phase(&mut self) {
        (self.grid.lateness, self.phase_frames, self.spell) = Default::default();
    }

    /// The drift to steer for, in seconds. Running a little ahead leaves room for late wake-ups.
    fn aim(&self) -> f64 {
        let room = (SteadyClock::MAX_DRIFT.as_secs_f64() - self.grid.tolerance).max(0.0);
        self.grid.lateness - (self.grid.worst / 2.0).min(room)
    }

    /// Learns, from lateness that passed with no miss, how late this machine can wake.
    fn remember(&mut self, worst: f64, sightings: u32) {
        self.grid.worst = self.grid.worst.max(worst);
        if worst > self.grid.period / 2.0 {
            self.odds = (self.odds + 1.0).min(MOST_ODDS);
            self.patience = self.patience.max(f64::from(3 + 2 * sightings)).min(MAX_PATIENCE);
        }
    }

    /// The refreshes that a frame shows to be missed, or `None` if the grid is in doubt.
    fn follow(&mut self, seconds: f64) -> Option<u32> {
        let Grid { period, tolerance, .. } = self.grid;
        self.grid.lease = self.grid.lease.saturating_sub(1);
        let excess = seconds - period;
        self.grid.lateness += excess;
        self.grid.worst *= MEMORY;
        self.patience *= MEMORY;
        self.odds *= MEMORY.powi(4);
        self.spell.jumped |= excess.abs() > 1.5 * tolerance;

        let missed = self.count_misses();
        let is_slow = excess > tolerance && (excess - f64::from(missed) * period).abs() > tolerance;
        self.slow = if is_slow { (self.slow.0 + 1.0, self.slow.1 + excess) } else { (0.0, 0.0) };
        // The longer the run, the less lateness it takes to rule out late wake-ups.
        let (run, lost) = self.slow;
        let is_slower = run >= SLOW_FRAMES && lost * run / SLOW_FRAMES > period + 4.0 * self.grid.worst;
        // Two frames cannot share a refresh.
        let is_faster = self.grid.lateness < -period / 2.0 && self.phase_frames >= SETTLING_FRAMES;
        // Where misses keep coming and lateness seldom passes, a frame that is off the grid ends it at once.
        let has_left = self.odds < -MOST_ODDS / 2.0 && self.grid.lateness > tolerance;
        self.track_phase(missed);
        if is_slower {
            self.odds = (self.odds.min(0.0) - 1.0).max(-MOST_ODDS);
        }
        if is_slower || is_faster || has_left || self.doubt >= DOUBT_LIMIT * 2 {
            self.doubt = DOUBT_LIMIT * 3 / 2;
            self.forget_phase();
        }
        self.is_trusted().then_some(missed)
    }

    /// Takes missed refreshes out of the lateness. A late wake-up passes, but a miss persists.
    fn count_misses(&mut self) -> u32 {
        let Grid { period, tolerance, lateness, .. } = self.grid;
        let (whole, is_rash) = ((lateness / period).round(), self.odds < 0.0);
        if whole < 0.0 && -whole <= f64::from(self.disprovable) {
            self.grid.lateness -= whole * period;
            self.disprovable -= -whole as u32;
            self.odds += 1.0;
            self.remember(-whole * period, self.patience as u32);
        } else if whole > 0.0 && (lateness - whole * period).abs() <= tolerance {
            self.spell.sightings += 1;
            // A late wake-up is followed by short frames, never by a second miss.
            let has_grown = self.spell.sightings > 1 && lateness > self.spell.worst + period / 2.0;
            if is_rash || has_grown || f64::from(self.spell.sightings) > self.patience.round() {
                self.grid.lateness -= whole * period;
                // The frames that waited for this verdict were on the grid after all.
                self.doubt = self.doubt.saturating_sub(3 * (self.spell.sightings - 1));
                (self.disprovable, self.spell) = (whole as u32, Spell::default());
                self.odds = (self.odds - 1.0).max(-MOST_ODDS);
                return whole as u32;
            }
        } else if lateness < self.spell.worst.min(period) - tolerance {
            self.remember(self.spell.worst, self.spell.sightings);
            self.spell.sightings = 0;
        }
        0
    }

    /// Moves the phase towards a frame that was on time, and doubts the grid for any other.
    fn track_phase(&mut self, missed: u32) {
        let Grid { tolerance, lateness, .. } = self.grid;
        if lateness.abs() <= tolerance {
            self.spell = Spell::default();
            self.doubt = self.doubt.saturating_sub(if missed == 0 { 3 } else { 0 });
            self.phase_frames = (self.phase_frames + 1.0).min(PHASE_FRAMES);
            self.grid.lateness -= lateness / self.phase_frames;
        } else if self.phase_frames == 0.0 || (lateness < 0.0 && self.phase_frames < SETTLING_FRAMES) {
            self.doubt += STRAY_DOUBT;
            (self.grid.lateness, self.phase_frames) = (0.0, 1.0);
        } else if lateness < 0.0 {
            // A CPU can wake far too late, but hardly too early.
            self.doubt += STRAY_DOUBT;
            self.grid.lateness -= lateness / SETTLING_FRAMES;
        } else {
            self.doubt += if self.spell.jumped { 1 } else { STRAY_DOUBT };
            self.spell.worst = self.spell.worst.max(lateness);
        }
    }
}

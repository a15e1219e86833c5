//! Turns the frame times that the CPU measures into the times that the screen shows.
//!
//! Under vsync a frame stays on screen for a whole number of refreshes, but the CPU reads its clock a little
//! late, by a different amount each frame. Motion based on those readings judders. Once a fixed refresh rate
//! has been found, this clock gives the ends of on-time frames to [`Vblanks`]. It advances by one refresh per
//! frame, and by more only after a miss. Without a fixed rate, measured times pass through unchanged.

use std::time::Duration;

use crate::refresh::{CORRECTION_FRAMES, FrameTimes, MAX_SPAN, Vblanks, is_same_period, tolerance};

/// A frame longer than this is a stall: loading, a dragged window or a suspended machine.
const STALL_THRESHOLD: Duration = Duration::from_millis(100);
/// On a machine that often wakes late, this many frames must end on a later vblank to confirm a miss. With
/// fewer, bursts of late wake-ups pass for misses.
const CONFIRM_FRAMES: u32 = 6;

/// A clock that advances by whole display refreshes and keeps close to real time.
#[derive(Debug, Clone, Default)]
pub struct SteadyClock {
    frame_times: FrameTimes,
    frame: u64,
    /// The total time measured.
    real: Duration,
    /// The total time advanced.
    game: Duration,
    lock: Option<Lock>,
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
            self.forget_phase();
            return measured;
        }
        self.frame += 1;
        self.real += measured;
        self.frame_times.push(measured.as_secs_f64());
        let step = self.steadied_step().unwrap_or(measured);
        self.game += step;
        self.update_lock();
        step
    }

    /// The display's refresh period, or `None` while the frame times match no fixed refresh rate.
    pub fn refresh_period(&self) -> Option<Duration> {
        self.lock.as_ref().map(|lock| Duration::from_secs_f64(lock.vblanks.period))
    }

    /// The number of missed refreshes that the latest frame revealed. Returns 0 after a stall, or if no
    /// refresh rate has been found.
    ///
    /// If the thread has recently been waking late, a miss is counted only after a few frames confirm it.
    pub fn missed_refreshes(&self) -> u32 {
        self.missed
    }

    /// Call this in place of `advance` for a frame that the pacer scheduled. Such a frame confirms the period,
    /// but its sleep shifts the phase.
    pub(crate) fn skip_paced_frame(&mut self) {
        self.forget_phase();
        if let Some(lock) = &mut self.lock {
            lock.expires = self.frame + MAX_SPAN as u64 / 2;
        }
    }

    fn forget_phase(&mut self) {
        if let Some(lock) = &mut self.lock {
            lock.has_phase = false;
        }
    }

    /// How far to advance in the newest frame, or `None` if no refresh rate has been found.
    fn steadied_step(&mut self) -> Option<Duration> {
        let lock = self.lock.as_mut()?;
        let missed = lock.track_frame(self.frame, self.real.as_secs_f64(), &self.frame_times);
        let period = lock.vblanks.period;
        self.missed = (missed / period).round() as u32;
        // Running a little ahead of real time leaves more room for late wake-ups.
        let ahead = if lock.wakes_late { Self::MAX_DRIFT.as_secs_f64() / 2.0 } else { 0.0 };
        let behind = lock.vblanks.of(self.frame) + ahead - (self.game.as_secs_f64() + period);
        // While a miss awaited confirmation, `MAX_DRIFT` may have forced the clock to catch up on part of it.
        let jump = (behind + tolerance(period)).clamp(missed.min(0.0), missed.max(0.0));
        let wanted = Duration::from_secs_f64((period + jump + (behind - jump) / CORRECTION_FRAMES).max(0.0));
        let least = self.real.saturating_sub(self.game + Self::MAX_DRIFT);
        // A `max_delta` of 100 ms would cut a longer step short, and that time would be lost.
        let most = (self.real + Self::MAX_DRIFT - self.game).min(STALL_THRESHOLD);
        let step = wanted.clamp(least, most);
        lock.forced_steps = if step == wanted { 0 } else { lock.forced_steps + 1 };
        lock.is_lost |= lock.forced_steps > 2 * CONFIRM_FRAMES;
        Some(step)
    }

    /// Starts, renews or ends the lock.
    fn update_lock(&mut self) {
        if self.lock.take_if(|lock| lock.is_lost).is_some() {
            // The rate has changed, so the earlier frames would only delay the search.
            self.frame_times = FrameTimes::default();
        }
        self.lock.take_if(|lock| self.frame > lock.expires);
        if let Some(found) = self.frame_times.search(self.frame, self.real.as_secs_f64()) {
            self.lock.take_if(|lock| !is_same_period(lock.vblanks.period, found.period));
            let lock = self.lock.get_or_insert(Lock::new(found));
            lock.vblanks.period = found.period;
            // A proof from few frames may be a fluke, so it lasts for few frames.
            lock.expires = lock.expires.max(self.frame + self.frame_times.len() as u64 / 2);
            lock.wakes_late |= self.frame_times.miss_balance(found.period) < 0;
        }
    }
}

/// The clock's state while frames have a fixed refresh rate.
#[derive(Debug, Clone)]
struct Lock {
    vblanks: Vblanks,
    has_phase: bool,
    /// The frame after which the lock ends, unless the rate is proven again.
    expires: u64,
    /// Whether the machine has been seen to wake late more often than it misses.
    wakes_late: bool,
    /// The frames since the last one that was on time.
    late_frames: u32,
    /// How many of those ended on a later vblank, as they do after a miss.
    suspected_misses: u32,
    /// The steps in a row that `MAX_DRIFT` has dictated. Many of them mean that the rate has changed.
    forced_steps: u32,
    /// Whether the frames have stopped following the estimate.
    is_lost: bool,
}

impl Lock {
    fn new(vblanks: Vblanks) -> Self {
        Self {
            vblanks,
            has_phase: true,
            expires: 0,
            wakes_late: false,
            late_frames: 0,
            suspected_misses: 0,
            forced_steps: 0,
            is_lost: false,
        }
    }

    /// Takes the time at which `frame` ended, and counts it as a measured vblank unless it may be only a late
    /// wake-up. Returns by how many seconds game time should jump: forwards after a miss, and backwards if a
    /// miss has turned out to be a late wake-up.
    fn track_frame(&mut self, frame: u64, ended: f64, frame_times: &FrameTimes) -> f64 {
        let measured = frame_times.newest();
        if !std::mem::replace(&mut self.has_phase, true) {
            self.vblanks.restart_at(frame - 1, ended - measured);
        }
        let (period, predicted) = (self.vblanks.period, self.vblanks.of(frame));
        let lateness = ended - predicted;
        let is_late = lateness > tolerance(period);
        let is_suspect = is_late && self.vblanks.contains(ended);
        let took_whole_refreshes = self.vblanks.contains(predicted + measured);
        self.late_frames += u32::from(is_late);
        self.suspected_misses += u32::from(is_suspect);

        // The lateness of a late wake-up or a miss does not keep growing.
        let is_growing = !took_whole_refreshes && measured > period && lateness > 2.0 * period;
        self.is_lost |= is_growing && self.late_frames > CONFIRM_FRAMES;

        // Waiting for confirmation makes a real miss stutter twice, so wait only where late wake-ups are
        // commoner than misses.
        let jumps = lateness.abs() > period / 2.0
            && match frame_times.miss_balance(period) {
                ..0 => is_suspect && self.suspected_misses >= CONFIRM_FRAMES,
                0..=1 => is_suspect && took_whole_refreshes,
                2.. => true,
            };
        // Frames that stay late by part of a refresh show that the phase has moved.
        if is_late && !jumps && self.late_frames <= 2 * CONFIRM_FRAMES {
            return 0.0;
        }
        self.late_frames = 0;
        self.suspected_misses = 0;
        let verdict = self.vblanks.update(frame, ended);
        if jumps { verdict.lateness } else { 0.0 }
    }
}

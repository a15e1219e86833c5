//! Turns the pacer's state into the next frame's start time and time step.

use super::drain::{Drain, SAMPLE_FRAMES};
use super::state::{Facts, MAX_QUEUE_DEPTH, State};
use super::{Pacer, PresentedFrame, STALL_SECONDS};
use crate::refresh::{CORRECTION_FRAMES, Vblanks, tolerance};
use crate::report::{FrameSchedule, Plan};

/// Frames are submitted this fraction of a period before the deadline: 5 ms at 60 Hz. Late wake-ups and a
/// busy compositor take a few milliseconds with no warning, and with less margin they caused a miss in most
/// minutes.
const SAFETY_MARGIN_PERIODS: f64 = 0.3;
/// Without presentation feedback, vblanks do not drift, so game time is corrected over this many frames: by
/// 0.1% of its speed after one miss.
const SLOW_CORRECTION_FRAMES: f64 = 1024.0;

impl Pacer {
    /// Completes `next`, after the state has changed from `before`.
    pub(super) fn plan(
        &mut self,
        frame: PresentedFrame,
        before: State,
        facts: &Facts,
        is_fresh_miss: bool,
        clock_period: Option<f64>,
        mut next: FrameSchedule,
    ) -> FrameSchedule {
        let recent = self.history.newest_first().take(SAMPLE_FRAMES);
        next.held_back = recent.filter(|record| self.history.blocked(record)).count() > SAMPLE_FRAMES / 2;
        let (uses_feedback, period_from_compositor) =
            (self.reported_period.is_some(), self.feedback.period(facts.now));
        next.reported = period_from_compositor.is_some();
        next.period = period_from_compositor.or(self.vblanks.map(|vblanks| vblanks.period));
        if !next.reported {
            next.age = self.estimate_age(frame, facts.now, clock_period);
        }
        let slept_before = std::mem::take(&mut self.slept);
        if self.state != State::Observing || !facts.may_sleep {
            self.drain = Drain::default();
        }
        match (self.vblanks, self.deadline) {
            (Some(vblanks), Some(deadline)) if self.state.aims_frames() => {
                let vblank = vblanks.of(frame.number + 1);
                if !before.aims_frames() {
                    self.game_time = vblank - vblanks.period;
                }
                let safe = deadline.offset()
                    - SAFETY_MARGIN_PERIODS * vblanks.period
                    - self.back_off.margin(facts.now);
                let due = vblank + safe - self.budget.seconds();
                let start = match self.state {
                    State::Probing(probe) if probe.is_limit => vblank + probe.offset - self.budget.seconds(),
                    State::Probing(probe) => vblank + probe.offset - self.budget.least(),
                    State::Resyncing { .. } if !uses_feedback => facts.now,
                    // The budget has no recent frames yet.
                    _ if !before.aims_frames() => facts.now,
                    _ => due,
                };
                next.start = start.clamp(facts.now, facts.now + STALL_SECONDS);
                let earliest = if uses_feedback { f64::NEG_INFINITY } else { vblank - vblanks.period };
                let lead =
                    vblank + self.refreshes_until_shown(vblanks.period) * vblanks.period - due.max(earliest);
                let overrun = frame.submitted - vblanks.of(frame.number) - deadline.offset();
                // Before it is measured, the deadline may really be much later.
                let proves_miss = before == State::Pacing && deadline.is_measured()
                    || self.budget.seconds() > vblanks.period;
                let overrun = if proves_miss { overrun } else { 0.0 };
                next.plan = Some(Plan {
                    lead,
                    step: self.advance_game_time(&vblanks, vblank, overrun, is_fresh_miss),
                });
            }
            _ if matches!(before, State::Fallback { .. }) && self.state == State::Observing => {
                // This frame has blocked twice, which the clock would take for a miss.
                next.plan = clock_period.zip(next.age).map(|(step, lead)| Plan { lead, step });
            }
            _ => {
                if self.state == State::Observing && facts.may_sleep {
                    self.slept = self.drain.sleep(&self.history, slept_before);
                }
                next.start += self.slept;
                next.delay = self.slept - slept_before;
            }
        }
        next
    }

    /// Returns how far game time advances in the frame whose vblank is `vblank`. The frame before it was
    /// submitted `overrun` after the deadline.
    fn advance_game_time(
        &mut self,
        vblanks: &Vblanks,
        vblank: f64,
        overrun: f64,
        is_fresh_miss: bool,
    ) -> f64 {
        let period = vblanks.period;
        // A frame that was well past the deadline has missed, though no measured vblank shows that yet.
        let certain_misses = ((overrun - tolerance(period)) / period).ceil().max(0.0);
        let behind = vblank + certain_misses * period - (self.game_time + period);
        let limit = (MAX_QUEUE_DEPTH as f64 + 0.5) * period;
        let frames = if self.reported_period.is_some() { CORRECTION_FRAMES } else { SLOW_CORRECTION_FRAMES };
        let jumps = behind > limit || behind > period / 2.0 && (is_fresh_miss || certain_misses > 0.0);
        let step = period + if jumps { behind } else { behind.max(-limit) / frames };
        self.game_time += step;
        step
    }

    /// The refreshes from a frame's vblank until it is shown: the least that agrees with the deadline.
    fn refreshes_until_shown(&self, period: f64) -> f64 {
        let measured = self.deadline.map_or(0.0, |deadline| (deadline.offset() / period).ceil());
        if self.reported_period.is_some() { 0.0 } else { measured.max(f64::from(self.asked_queue) - 1.0) }
    }

    /// The time from the start of `frame`, which ended `now`, until it is shown.
    fn estimate_age(&self, frame: PresentedFrame, now: f64, clock_period: Option<f64>) -> Option<f64> {
        let (vblank, period) = match self.vblanks {
            Some(vblanks) => (vblanks.of(frame.number), vblanks.period),
            None => {
                // In stock Bevy's order, the frame blocks in its middle, on the previous frame's vblank.
                let blocked_midway = frame.submitted - frame.started > now - frame.submitted;
                (now + f64::from(blocked_midway) * clock_period?, clock_period?)
            }
        };
        Some(vblank + self.refreshes_until_shown(period) * period - frame.started)
    }
}

//! The pacer's response to a verdict. The parent module's docs describe it, under "After a missed refresh".

use super::Pacer;
use super::state::{Facts, MAX_QUEUE_DEPTH, Reason, State};
use crate::refresh::{Verdict, tolerance};

/// A frame that the display shows late by more than this fraction of a period is a stutter, even if it misses
/// no refresh. Less is an unloaded compositor's own jitter, which no margin removes.
const STUTTER_PERIODS: f64 = 0.3;

impl Pacer {
    /// Updates the deadline and the back-off from `facts.verdict`, and sets `facts.fall_back_until` if
    /// needed. Returns whether game time should catch up at once.
    pub(super) fn apply_verdict(&mut self, facts: &mut Facts) -> bool {
        let Some((frame, verdict)) = facts.verdict.filter(|_| self.state.aims_frames()) else { return false };
        let (reason, covers_all, is_recent) = match self.state {
            State::Resyncing { since, reason } => {
                (reason, frame >= since, facts.frame < since + MAX_QUEUE_DEPTH)
            }
            State::Probing(_) => (Reason::Probe, false, true),
            _ => (Reason::Suspicion, true, true),
        };
        if reason == Reason::Probe && !covers_all && !verdict.is_late() {
            return false;
        }
        let Some(mut deadline) = self.deadline else { return false };
        let latest_offset = self.take_unverified(frame, verdict).unwrap_or(deadline.offset());
        match reason {
            _ if verdict.refreshes < 0 => self.follow_deeper_queue(verdict, reason, facts.now),
            Reason::NewSwapChain | Reason::CancelledProbe => {}
            Reason::Probe if deadline.explains(latest_offset, verdict.refreshes) => {
                let display_waited = verdict.is_late() && verdict.refreshes == 0;
                if !(display_waited && deadline.narrow_to(latest_offset - verdict.lateness)) {
                    deadline.finish_probe(latest_offset, verdict.is_late());
                }
                self.deadline = Some(deadline);
            }
            _ if verdict.refreshes == 0 => {}
            _ if reason != Reason::Probe && latest_offset > deadline.offset() => {
                if !facts.may_probe {
                    self.back_off_for_cpu(latest_offset - deadline.offset(), verdict, facts.now);
                }
            }
            _ => facts.fall_back_until = self.back_off_for_display(verdict, facts.now),
        }
        let is_fresh = match reason {
            Reason::Routine => false,
            Reason::Suspicion => is_recent || self.reported_period.is_some(),
            Reason::Probe | Reason::CancelledProbe | Reason::NewSwapChain => true,
        };
        verdict.refreshes > 0 && is_fresh
    }

    /// Forgets the frames up to `frame`, and returns the latest offset at which one of them was submitted.
    fn take_unverified(&mut self, frame: u64, verdict: Verdict) -> Option<f64> {
        let covered = self.unverified.extract_if(.., |&mut (number, _)| number <= frame);
        let latest = covered.map(|(_, offset)| offset).reduce(f64::max);
        // The vblanks of the frames that remain have moved with the estimate.
        self.unverified.iter_mut().for_each(|(_, offset)| *offset -= verdict.lateness);
        latest
    }

    /// Handles vblanks that have moved earlier by whole refreshes. The frames are shown no sooner.
    fn follow_deeper_queue(&mut self, verdict: Verdict, reason: Reason, now: f64) {
        self.game_time += verdict.lateness;
        // With feedback this is a discarded frame, and a new swap chain's depth has been checked already.
        let has_grown = self.reported_period.is_none() && reason != Reason::NewSwapChain;
        let Some(deadline) = self.deadline.as_mut().filter(|_| has_grown) else { return };
        let growth = f64::from(-verdict.refreshes);
        // A shrinking queue looks like a miss, so a growing queue first takes that margin back.
        if !self.back_off.take(growth * deadline.period, now) {
            deadline.deepen(growth);
        }
    }

    /// The back-off margin at which frames no longer sleep, because the queue is full.
    fn full_queue_margin(&self) -> f64 {
        let Some(deadline) = self.deadline else { return 0.0 };
        // A frame can start once the frame before it has acquired its image.
        let refreshes = if self.reported_period.is_some() { MAX_QUEUE_DEPTH as f64 } else { 1.0 };
        (deadline.offset() + refreshes * deadline.period - self.budget.seconds()).max(0.0)
    }

    /// Handles a miss by a frame that was submitted `overrun` after the deadline.
    fn back_off_for_cpu(&mut self, overrun: f64, verdict: Verdict, now: f64) {
        let (limit, period) = (self.full_queue_margin(), verdict.period());
        let was_avoidable = self.back_off.margin(now) + overrun <= limit && self.budget.seconds() <= period;
        if was_avoidable {
            self.back_off.add((2.0 * overrun + tolerance(period)).min(verdict.lateness), limit + period, now);
        }
    }

    /// Handles a frame that presentation feedback places `lateness` after its vblank, and at no other vblank.
    pub(super) fn back_off_for_stutter(&mut self, lateness: f64, period: f64, facts: &Facts) {
        // A frame that is a whole refresh late or more is left to the verdict on the next frame.
        let is_stutter = (STUTTER_PERIODS * period..period).contains(&lateness);
        if is_stutter && self.state == State::Pacing && !facts.may_probe {
            self.back_off.add_for_stutter(lateness, self.full_queue_margin() + period, facts.now);
        }
    }

    /// Handles a miss by a frame that was submitted in time. Returns the end of the fallback, if one is
    /// needed.
    fn back_off_for_display(&mut self, verdict: Verdict, now: f64) -> Option<f64> {
        let limit = self.full_queue_margin();
        let was_full = self.back_off.margin(now) >= limit;
        self.back_off.add(verdict.lateness, limit + verdict.period(), now);
        if let Some(deadline) = &mut self.deadline {
            deadline.search_again(deadline.offset() - deadline.period);
        }
        was_full.then(|| self.back_off.held_until())
    }
}

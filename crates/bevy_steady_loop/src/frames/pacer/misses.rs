//! The pacer's response to a verdict. The parent module's docs describe it, under "After a missed refresh".

use super::Pacer;
use super::state::{Facts, MAX_QUEUE_DEPTH, Reason, State};
use super::vblanks::tolerance;

impl Pacer {
    /// Updates the deadline and the back-off from `facts.verdict`, and sets `facts.fall_back_until` if needed.
    /// Returns whether game time should catch up at once. `is_unseen` means that nothing is moving.
    pub(super) fn apply_verdict(&mut self, facts: &mut Facts, is_unseen: bool) -> bool {
        let (Some((frame, verdict)), Some(deadline), true) =
            (facts.verdict, self.deadline.as_mut(), self.state.aims_frames())
        else {
            return false;
        };
        let (since, reason) = match self.state {
            State::Resyncing { since, reason } => (since, reason),
            State::Probing(_) => (u64::MAX, Reason::Probe),
            _ => (0, Reason::Suspicion),
        };
        let has_missed = verdict.lateness > 0.0;
        if reason == Reason::Probe && !has_missed && frame < since {
            return false;
        }
        let covered = self.unverified.iter().filter(|&&(number, _)| number <= frame);
        let latest_offset = covered.map(|&(_, offset)| offset).fold(f64::NEG_INFINITY, f64::max);
        let latest_offset = if latest_offset.is_finite() { latest_offset } else { deadline.offset() };
        self.unverified.retain(|&(number, _)| number > frame);
        // The vblanks of the frames that remain have moved with the estimate.
        self.unverified.iter_mut().for_each(|(_, offset)| *offset -= verdict.lateness);

        let period = deadline.period;
        if reason == Reason::NewSwapChain || verdict.refreshes < 0 {
            // The vblanks have moved, but the frames are shown no sooner or later.
            self.game_time += verdict.lateness;
            let growth = f64::from(-verdict.refreshes);
            // A shrinking queue looks like a miss, so a growing queue first takes that margin back.
            if reason != Reason::NewSwapChain
                && self.reported_period.is_none()
                && !self.back_off.take(growth * period, facts.now)
            {
                deadline.deepen(growth);
            }
        } else if reason == Reason::Probe && (verdict.refreshes <= 1 || !deadline.is_confirming()) {
            let waited = has_missed && verdict.refreshes == 0;
            if !(waited && deadline.narrow_to(latest_offset - verdict.lateness)) {
                deadline.finish_probe(latest_offset, has_missed);
            }
        } else if verdict.refreshes > 0 {
            // The lead that remains before the queue is full, counted from the deadline.
            let oldest_start =
                if self.reported_period.is_some() { -(MAX_QUEUE_DEPTH as f64) * period } else { -period };
            let limit = (deadline.offset() - oldest_start - self.budget.seconds()).max(0.0);
            let (margin, overrun) = (self.back_off.margin(facts.now), latest_offset - deadline.offset());
            let was_cpu = overrun > 0.0 && reason != Reason::Probe;
            let was_unavoidable = margin + overrun > limit || self.budget.seconds() > period;
            if !(was_cpu && (is_unseen || was_unavoidable)) {
                let seconds = if was_cpu {
                    (2.0 * overrun + tolerance(period)).min(verdict.lateness)
                } else {
                    verdict.lateness
                };
                self.back_off.add(seconds, limit + period, facts.now);
                facts.fall_back_until = (margin >= limit).then(|| self.back_off.held_until());
            }
            if !was_cpu {
                deadline.search_again(deadline.offset() - period);
            }
        }
        let is_recent = self.reported_period.is_some() || facts.frame < since.saturating_add(MAX_QUEUE_DEPTH);
        verdict.refreshes > 0 && (reason == Reason::Probe || reason != Reason::Routine && is_recent)
    }
}

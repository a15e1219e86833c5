//! Measures vblanks, from presentation feedback where it is reliable and from acquire times elsewhere.

use super::back_off::BackOff;
use super::deadline::Deadline;
use super::state::{Facts, MAX_QUEUE_DEPTH, Reason, State};
use super::{Pacer, PresentFeedback};
use crate::refresh::{Vblanks, Verdict, is_same_period, tolerance};
use crate::report::FrameSchedule;

/// This many blocked frames in a row confirm both a vblank and the period.
const LOCK_FRAMES: usize = 8;

impl Pacer {
    /// Measures a vblank if this frame allows it. Returns the newest frame that the measurement covers, and
    /// the verdict. Sets the age and the missed refreshes in `next`.
    pub(super) fn measure_vblank(
        &mut self,
        feedback: &[PresentFeedback],
        facts: &Facts,
        clock_period: Option<f64>,
        next: &mut FrameSchedule,
    ) -> Option<(u64, Verdict)> {
        next.age =
            feedback.last().and_then(|last| Some(last.shown - self.history.frame(last.number)?.started));
        let reported_period = self.feedback.period(facts.now).filter(|_| self.feedback.is_reliable());
        let estimate_holds =
            match (std::mem::replace(&mut self.reported_period, reported_period), reported_period) {
                (Some(before), Some(now)) => is_same_period(before, now),
                (before, now) => before == now,
            };
        if !estimate_holds {
            self.vblanks = None;
            self.unverified.clear();
            if self.state.aims_frames() {
                self.state = State::Observing;
            }
        }
        let verdict = if reported_period.is_some() {
            let verdicts = feedback.iter().filter_map(|&feedback| self.take_feedback(feedback, facts));
            verdicts.reduce(|(_, first), (frame, second)| (frame, first + second))
        } else {
            self.take_acquire_time(facts, clock_period)
        };
        let period = self.vblanks.map_or(f64::INFINITY, |vblanks| vblanks.period);
        next.missed = verdict.map_or(0, |(_, verdict)| (verdict.lateness / period).round() as u32);
        verdict
    }

    fn take_feedback(&mut self, feedback: PresentFeedback, facts: &Facts) -> Option<(u64, Verdict)> {
        let PresentFeedback { number, shown, period } = feedback;
        let frame = self.history.frame(number)?;
        let Some(vblanks) = &mut self.vblanks else {
            self.lock(Vblanks::new(number, shown, period), frame.submitted - shown);
            return None;
        };
        // One odd time is usually the compositor's own jitter, and following it would make that worse.
        self.was_outlier = !self.was_outlier && !vblanks.contains(shown);
        if self.was_outlier {
            let lateness = shown - vblanks.of(number);
            self.back_off_for_stutter(lateness, period, facts);
            return None;
        }
        Some((number, vblanks.update(number, shown)))
    }

    fn take_acquire_time(&mut self, facts: &Facts, clock_period: Option<f64>) -> Option<(u64, Verdict)> {
        match (self.state, &mut self.vblanks) {
            (State::Observing, None) => {
                let period = clock_period.filter(|_| facts.may_sleep)?;
                let time = self.history.vblank(LOCK_FRAMES, period, tolerance(period))?;
                self.lock(Vblanks::new(facts.frame, time, period), self.latest_safe_offset(period));
                self.check_depth(period, facts.now);
                None
            }
            (State::Resyncing { since, reason }, Some(vblanks)) => {
                let period = vblanks.period;
                let measured = |frames| self.history.vblank(frames, period, tolerance(period));
                // Two frames give a verdict soonest, but it takes three to notice a slightly different
                // period.
                let frames = if reason == Reason::Routine { 3 } else { 2 };
                // Under variable refresh, a late probe moves all later vblanks by part of a period.
                let moved = || measured(LOCK_FRAMES).filter(|_| reason == Reason::Probe);
                let time = measured(frames).filter(|&time| vblanks.contains(time)).or_else(moved)?;
                // A suspect frame can still be in the queue, so an early sign that it was on time proves
                // nothing.
                let is_on_time = time < vblanks.of(facts.frame) + period / 2.0;
                let is_early =
                    reason != Reason::Routine && is_on_time && facts.frame < since + MAX_QUEUE_DEPTH;
                // A new swap chain's depth shows only once a frame has passed through its queue.
                if is_early || self.history.newest_first().len() <= MAX_QUEUE_DEPTH as usize {
                    return None;
                }
                let verdict = vblanks.update(facts.frame, time);
                self.check_depth(period, facts.now);
                Some((facts.frame, verdict))
            }
            _ => None,
        }
    }

    /// Starts a refresh estimate. The deadline and the back-off start afresh too, from the offset `safe`, if
    /// they were measured on another display or from the other source.
    fn lock(&mut self, vblanks: Vblanks, safe: f64) {
        self.vblanks = Some(vblanks);
        let is_same_source =
            std::mem::replace(&mut self.deadline_is_reported, self.reported_period.is_some())
                == self.reported_period.is_some();
        if !is_same_source
            || self.deadline.is_none_or(|deadline| !is_same_period(deadline.period, vblanks.period))
        {
            self.deadline = Some(Deadline::new(vblanks.period, safe));
            self.back_off = BackOff::default();
            self.is_new_swap_chain = false;
        }
    }

    fn check_depth(&mut self, period: f64, now: f64) {
        if std::mem::take(&mut self.is_new_swap_chain) {
            let safe = self.latest_safe_offset(period);
            let moved = self.deadline.as_mut().map_or(0.0, |deadline| deadline.match_depth(safe));
            // Frames that started early because of a back-off cannot show that the queue is as deep as
            // before. The deadline then moves earlier instead, and the margin must not be added on top of
            // that.
            self.back_off.take((-moved).max(0.0), now);
        }
    }

    fn latest_safe_offset(&self, period: f64) -> f64 {
        // A greater offset means that frames were discarded, as they are before a window is on screen.
        let is_plausible = |&offset: &f64| offset <= MAX_QUEUE_DEPTH as f64 * period;
        self.history.latest_safe_offset(period).filter(is_plausible).unwrap_or(-period / 2.0)
    }
}

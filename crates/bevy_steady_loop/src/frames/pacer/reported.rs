//! Aims frames by the compositor's word on when earlier ones were shown. A frame's mark is the
//! refresh after the one that showed the frame before it.

use std::collections::VecDeque;

use super::deadline::{Attempt, Deadline};
use super::{Answer, Course, Presented, STALL, SwapChain, Waits, Work};

/// A frame that is shown this many periods from its mark has moved the refreshes. Less is jitter.
const JITTER: f64 = 1.0 / 8.0;
/// The share of its jitter by which a frame moves them.
const FOLLOWING: f64 = 1.0 / 2.0;
/// The seconds after which a doubtful deadline is sought again.
const RETRY: f64 = 5.0;
/// A compositor that has answered for none of this many frames is not showing them.
const UNANSWERED: usize = 8;

/// What the answers since the last frame came to.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Heard {
    pub(super) missed: u32,
    pub(super) age: Option<f64>,
    lost: f64,
    drift: f64,
}

#[derive(Debug, Default)]
pub(super) struct Reported {
    /// The frames that have had no answer, oldest first.
    unanswered: VecDeque<Sent>,
    /// The latest answer, with the jitter taken out of its time.
    latest: Option<Answer>,
    /// Its time as it came.
    shown: f64,
    deadline: Option<Deadline>,
    /// When the search for it began.
    sought_at: f64,
}

#[derive(Debug, Clone, Copy)]
struct Sent {
    frame: Presented,
    /// Its times, if it was aimed. They are not yet offsets.
    attempt: Option<Attempt>,
}

impl Reported {
    /// The refresh period, while the compositor is reporting one.
    pub(super) fn period(&self, now: f64) -> Option<f64> {
        self.latest.filter(|latest| now - latest.shown < STALL).map(|latest| latest.period)
    }

    /// Takes a frame that has just ended, with the course that it had, and any answers.
    pub(super) fn hear(
        &mut self,
        frame: Presented,
        course: Option<Course>,
        waits: &Waits,
        work: &mut Work,
        chain: &mut impl SwapChain,
    ) -> Heard {
        let (now, mut heard) = (chain.now(), Heard::default());
        for answer in chain.answers() {
            self.take(answer, now, &mut heard);
        }
        let attempt = course.zip(self.period(now)).map(|(course, period)| {
            // Presenting can wait for the frame before to be shown, which is no part of the work.
            let may_have_waited = self.refresh_of(frame.number, period) - period > frame.submitted;
            let earliest = waits.presented(frame.submitted);
            let presented =
                waits.frames().front().map_or(now, |it| waits.latest_presented(it, may_have_waited));
            let tried = course.start + work.allowed();
            work.note(
                course.start,
                presented,
                period,
                self.deadline.as_ref().is_some_and(Deadline::display_waits),
            );
            Attempt { tried, presented, earliest }
        });
        if self.unanswered.len() == UNANSWERED {
            self.unanswered.pop_front();
        }
        self.unanswered.push_back(Sent { frame, attempt });
        heard
    }

    fn take(&mut self, answer: Answer, now: f64, heard: &mut Heard) {
        let Answer { number, shown, period } = answer;
        let sent = self.unanswered.iter().find(|sent| sent.frame.number == number).copied();
        self.unanswered.retain(|sent| sent.frame.number > number);
        heard.age = sent.map(|sent| shown - sent.frame.started).or(heard.age);
        let gap = shown - std::mem::replace(&mut self.shown, shown);
        let before = std::mem::replace(&mut self.latest, (period > 0.0).then_some(answer));
        let Some(before) = before.filter(|_| period > 0.0 && gap < STALL) else { return };

        let mark = before.shown + period;
        let is_jitter = (shown - mark).abs() < JITTER * period;
        let late = (shown - mark) * if is_jitter { FOLLOWING } else { 1.0 };
        self.latest = Some(Answer { shown: mark + late, ..answer });
        // A frame that was thrown away has moved the game on all the same.
        heard.lost -= number.saturating_sub(before.number + 1) as f64 * period;
        *if is_jitter { &mut heard.drift } else { &mut heard.lost } += late;
        heard.missed += (late / period).round() as u32;

        if let Some((deadline, attempt)) = self.deadline.as_mut().zip(sent.and_then(|sent| sent.attempt)) {
            let attempt = attempt.since(mark);
            if gap - period < JITTER * period / 2.0 {
                deadline.made(attempt, now);
            } else {
                // A compositor holds as many frames in Bevy's order, so there is no rest to take.
                deadline.missed(attempt, shown - mark, now);
            }
        }
    }

    /// When a frame will be shown, if no unanswered one before it misses.
    fn refresh_of(&self, number: u64, period: f64) -> f64 {
        self.latest.map_or(0.0, |latest| latest.shown + (number as f64 - latest.number as f64) * period)
    }

    pub(super) fn course(&mut self, heard: Heard, work: &Work, now: f64) -> Option<Course> {
        let period = self.period(now)?;
        let refresh = self.refresh_of(self.unanswered.back()?.frame.number + 1, period);
        // A slow spell of the compositor can pass for an early edge, and there a search costs no refresh.
        let is_doubtful =
            |it: &Deadline| it.display_waits() && it.safe() < -period / 2.0 && now > self.sought_at + RETRY;
        if self.deadline.take_if(|it| !it.is_for(period) || is_doubtful(it)).is_some() {
            self.sought_at = now;
        }
        let deadline = self.deadline.get_or_insert_with(|| Deadline::new(period, -3.0 * period, -period));
        let lead = work.allowed() - deadline.aim();
        Some(Course {
            start: (refresh - lead).clamp(now, now + STALL),
            refresh,
            lead,
            period,
            lost: heard.lost,
            drift: heard.drift,
            is_fresh: true,
            rest_until: None,
        })
    }
}

//! Decides when each frame starts, so that its input is fresh when it is seen.
//!
//! The next image is acquired straight after presenting, and the frame then sleeps until it is due.
//! When that is comes from the best source that there is:
//!
//! | source | it knows | it needs |
//! | --- | --- | --- |
//! | [`Reported`] | when each frame was shown | a compositor that says so |
//! | [`Gates`] | where the refreshes fall | waits for an image that end on a grid |
//! | [`Drain`] | how long a frame would wait | any wait |
//!
//! With the first two, a frame starts early enough to do its [`Work`] by the display's
//! [`Deadline`](deadline::Deadline). Nothing here knows of Bevy, and all times are in seconds.

mod deadline;
mod drain;
mod gates;
mod refreshes;
mod reported;
mod terms;
mod waits;
mod work;

use drain::Drain;
use gates::Gates;
use reported::Reported;
pub(super) use terms::{Answer, Leave, Presented, SwapChain};
use terms::{Course, STALL};
use waits::{Frame, Waits};
use work::Work;

use crate::report::{Next, Plan};

/// Lost time that was not made up at once is repaid at this share of the game's speed.
const REPAYMENT: f64 = 1.0 / 4096.0;
/// The refreshes that may be owed. One more is made up with a jump.
const MOST_OWED: f64 = 3.5;

/// All that is known of one swap chain.
#[derive(Debug)]
pub(super) struct Pacer {
    waits: Waits,
    work: Work,
    reported: Reported,
    gates: Gates,
    drain: Drain,
    /// The current frame's course, if it has one.
    course: Option<Course>,
    /// How long the current frame slept, if it has none.
    slept: f64,
    /// The screen's time less the game's.
    owed: f64,
    /// While Bevy's own order is in force: until when, and the course that was left.
    rest: Option<(f64, Course)>,
}

impl Pacer {
    /// For a swap chain that was asked to queue `frames`. The driver may have given it more.
    pub(super) fn new(frames: u32) -> Self {
        Self {
            waits: Waits::default(),
            work: Work::default(),
            reported: Reported::default(),
            gates: Gates::new(f64::from(frames) - 1.0),
            drain: Drain::default(),
            course: None,
            slept: 0.0,
            owed: 0.0,
            rest: None,
        }
    }

    pub(super) fn end_frame(&mut self, frame: Presented, leave: Leave, chain: &mut impl SwapChain) -> Next {
        // At rest a frame gains one update of lead, as in stock Bevy.
        let returned = chain.now();
        let rests = self.rest.is_some_and(|(until, _)| returned < until);
        let acquired = leave.acquire_early && !rests && chain.acquire();
        let now = chain.now();
        match acquired {
            true => self.waits.push(Frame { submitted: frame.submitted, returned, acquired: now }),
            false => self.waits.forget(),
        }
        let ended = self.course.take();
        let heard = self.reported.hear(frame, ended, &self.waits, &mut self.work, chain);
        let period = self.reported.period(now);
        let mut next = Next {
            start: now,
            period,
            missed: heard.missed,
            age: heard.age,
            reported: period.is_some(),
            held_back: self.waits.is_held_back(),
            ..Next::default()
        };
        if !next.reported {
            let guess = || Some(self.gates.shown_in_full_queue(frame, now, leave.period?));
            next.age = ended.map(|course| course.refresh).or_else(guess).map(|shown| shown - frame.started);
        }

        let may_sleep = acquired && leave.sleep;
        if next.reported || !may_sleep {
            self.gates.let_go();
        }
        self.course = if !may_sleep {
            None
        } else if let Some((_, left)) = self.rest.take() {
            // This frame waited twice, which the clock would take for a miss.
            Some(Course {
                start: now,
                refresh: now + left.lead,
                drift: 0.0,
                lost: 0.0,
                rest_until: None,
                ..left
            })
        } else if next.reported {
            self.reported.course(heard, &self.work, now)
        } else {
            self.gates.course(&mut self.waits, &mut self.work, leave.period)
        };

        let slept_before = std::mem::take(&mut self.slept);
        if let Some(course) = self.course {
            self.drain = Drain::default();
            self.follow(course, &mut next);
        } else {
            match may_sleep {
                true => self.slept = self.drain.sleep(&self.waits, slept_before),
                false => self.drain = Drain::default(),
            }
            (next.start, next.delay, self.owed) = (now + self.slept, self.slept - slept_before, 0.0);
        }
        next
    }

    fn follow(&mut self, course: Course, next: &mut Next) {
        let Course { start, lead, period, lost, .. } = course;
        self.owed += lost;
        let jumps = (course.is_fresh && lost > 0.0) || self.owed > MOST_OWED * period;
        let most = if jumps { f64::INFINITY } else { REPAYMENT * period };
        let repaid = self.owed.clamp(-REPAYMENT * period, most);
        self.owed -= repaid;

        (next.start, next.period) = (start, Some(period));
        next.plan = Some(Plan { lead, step: period + course.drift + repaid });
        if !next.reported {
            next.missed = (lost / period).round() as u32;
        }
        if let Some(until) = course.rest_until {
            self.rest = Some((until, course));
        }
    }
}

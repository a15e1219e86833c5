//! Aims frames from nothing but the times at which the swap chain answers.
//!
//! When the call for the next image has to wait, it returns at a refresh: the frame's *gate*, at which
//! an older frame leaves the screen. A frame is shown a fixed number of refreshes after its gate, so
//! the gate is its mark.
//!
//! A drained queue never waits, so it tells nothing. Now and then, and whenever a miss is possible,
//! a *probe* runs frames back to back until they wait again. They are still shown one to a refresh,
//! so a probe costs a little lag and no smoothness.

use super::deadline::{Attempt, Deadline};
use super::refreshes::Refreshes;
use super::{Course, Presented, STALL, Waits, Work};

/// How long before its gate a call that waited for it can seem to return.
const EARLY: f64 = 0.3e-3;
/// No driver is known to hold more frames than this behind the one on screen.
const DEEPEST: f64 = 3.0;
/// The frames in which a probe must find the refreshes.
const PROBE_FRAMES: u32 = 24;
/// A miss that is found within this many frames can be made up as part of the same stutter.
const FRESH_FRAMES: u32 = 2;
/// Refreshes that are lost twice within the first of these seconds are let be for the second.
const WANDERING: f64 = 10.0;
const DISTRUST: f64 = 60.0;

#[derive(Debug)]
pub(super) struct Gates {
    /// The refreshes from a frame's gate until it is shown, going by the queue that was asked for.
    asked_depth: f64,
    /// It outlives a lock, so that a stall costs no second search.
    deadline: Option<Deadline>,
    lock: Option<Lock>,
    /// When the refreshes were last not where they should be.
    lost_at: f64,
    distrusted_until: f64,
}

/// What is known while the refreshes are.
#[derive(Debug)]
struct Lock {
    refreshes: Refreshes,
    /// The refresh that is the current frame's gate, if nothing was missed.
    gate: i64,
    /// How many refreshes later it is, going by the last call alone.
    suspected: i64,
    /// When the current frame was due to start.
    start: f64,
    /// Of the frames since the last probe, the one that was presented latest.
    riskiest: Option<Attempt>,
    probe: Option<Probe>,
}

#[derive(Debug)]
struct Probe {
    /// Since the frame that may have missed.
    frames: u32,
    /// The refreshes that frames are taken to have missed since it began.
    slipped: i64,
    /// It began because a frame may have missed.
    prompted: bool,
}

impl Gates {
    pub(super) fn new(asked_depth: f64) -> Self {
        Self { asked_depth, deadline: None, lock: None, lost_at: f64::NEG_INFINITY, distrusted_until: 0.0 }
    }

    /// Stops aiming at refreshes, until they are found again.
    pub(super) fn let_go(&mut self) {
        self.lock = None;
    }

    /// The least depth that fits the deadline. One of more than a refresh hides the rest.
    fn depth(&self, period: f64) -> f64 {
        self.deadline.as_ref().map_or(0.0, |deadline| (deadline.safe() / period).ceil()).max(self.asked_depth)
    }

    /// When a frame that ended `now`, with no sleep before it, will be shown.
    pub(super) fn shown_in_full_queue(&self, frame: Presented, now: f64, period: f64) -> f64 {
        // In Bevy's own order, the wait for the last frame's gate comes in the middle of this one.
        let waited_midway = frame.submitted - frame.started > now - frame.submitted;
        now + (self.depth(period) + f64::from(waited_midway)) * period
    }

    /// Takes the period, if the clock has found one.
    pub(super) fn course(
        &mut self,
        waits: &mut Waits,
        work: &mut Work,
        period: Option<f64>,
    ) -> Option<Course> {
        let now = waits.frames().front()?.acquired;
        let mut lock = self.lock.take().or_else(|| self.lock_on(waits, period?, now))?;
        if now - lock.start > STALL {
            return None;
        }
        let depth = self.depth(lock.refreshes.period());
        let course = lock.follow(waits, work, self.deadline.as_mut()?, depth);
        match course {
            Some(course) => self.lock = course.rest_until.is_none().then_some(lock),
            None => {
                waits.forget();
                if now < std::mem::replace(&mut self.lost_at, now) + WANDERING {
                    self.distrusted_until = now + DISTRUST;
                }
            }
        }
        course
    }

    fn lock_on(&mut self, waits: &Waits, period: f64, now: f64) -> Option<Lock> {
        let gates = waits.frames().iter().map(|frame| waits.waited(frame).then_some(frame.acquired));
        let refreshes = Refreshes::find(gates, period).filter(|_| now >= self.distrusted_until)?;
        let (period, made) = (refreshes.period(), latest_made(waits, refreshes.period()));
        match &mut self.deadline {
            Some(deadline) if deadline.is_for(period) => deadline.disprove(made),
            deadline => *deadline = Some(Deadline::new(period, -period, made)),
        }
        Some(Lock {
            refreshes,
            gate: 0,
            suspected: 0,
            start: waits.frames().get(1)?.acquired,
            riskiest: None,
            probe: None,
        })
    }
}

/// The latest after its gate that a frame is known to have been presented. The frames that follow a
/// stall show it, since gates are a period apart at least, and no call returns before its gate.
fn latest_made(waits: &Waits, period: f64) -> f64 {
    let frames = waits.frames();
    let offsets = frames.iter().enumerate().flat_map(|(index, later)| {
        let earlier = frames.range(index..).take(8).zip(0..);
        earlier
            .map(|(frame, age)| waits.presented(frame.submitted) - later.acquired + f64::from(age) * period)
    });
    // More means that frames were thrown away, as they are before a window is on screen.
    offsets.reduce(f64::max).filter(|&offset| offset <= DEEPEST * period).unwrap_or(0.0)
}

impl Lock {
    /// Returns `None` if the refreshes are lost.
    fn follow(
        &mut self,
        waits: &Waits,
        work: &mut Work,
        deadline: &mut Deadline,
        depth: f64,
    ) -> Option<Course> {
        let frame = *waits.frames().front()?;
        let (period, now) = (self.refreshes.period(), frame.acquired);
        // A frame that follows a miss is not to blame for it.
        let mark = self.refreshes.time(self.gate + self.suspected);
        let (behind, off) = self.refreshes.locate(now, self.gate);
        if behind as f64 <= -DEEPEST {
            return None;
        }

        let at_gate = waits.waited(&frame) && (-EARLY..self.refreshes.tolerance()).contains(&off);
        // A wait is no part of the work, but a merely slow call is.
        let may_have_waited = self.probe.is_some() || at_gate || behind == 0;
        let earliest = waits.presented(frame.submitted);
        let presented = waits.latest_presented(&frame, may_have_waited);
        let attempt = Attempt { tried: self.start + work.allowed(), presented, earliest }.since(mark);
        work.note(self.start, presented, period, deadline.display_waits());
        self.riskiest = self.riskiest.filter(|it| it.presented > attempt.presented).or(Some(attempt));

        let slipped = deadline.sure_misses(attempt.earliest);
        self.suspected = if at_gate { (behind - slipped).max(0) } else { 0 };
        self.gate += slipped;
        let mut course = Course {
            start: now,
            refresh: 0.0,
            lead: 0.0,
            period,
            drift: 0.0,
            lost: slipped as f64 * period,
            is_fresh: slipped > 0,
            rest_until: None,
        };
        if let Some(probe) = &mut self.probe {
            probe.frames += 1;
            probe.slipped += slipped;
            if probe.frames > PROBE_FRAMES {
                return None;
            }
            // Until then, a gate may be an older frame's.
            if probe.frames > 1 {
                self.judge(waits, deadline, &mut course)?;
            }
        } else if deadline.is_risky(attempt.presented) || deadline.is_climbing(now) {
            self.probe = Some(Probe { frames: 0, slipped, prompted: true });
        } else if at_gate && behind > 0 {
            // It is an older frame that has missed.
            self.probe = Some(Probe { frames: depth as u32, slipped, prompted: true });
        } else if now < mark - EARLY || now > self.refreshes.stale_at() {
            self.probe = Some(Probe { frames: 0, slipped, prompted: false });
        }

        self.gate += 1;
        let mark = self.refreshes.time(self.gate);
        let due = (mark + deadline.aim() - work.allowed()).max(mark - period);
        course.refresh = mark + depth * period;
        course.lead = course.refresh - due;
        if self.probe.is_none() && course.rest_until.is_none() {
            course.start = due.max(now);
        }
        self.start = course.start;
        Some(course)
    }

    /// Ends the probe if it has found a gate. Returns `None` if the refreshes are lost.
    fn judge(&mut self, waits: &Waits, deadline: &mut Deadline, course: &mut Course) -> Option<()> {
        let (period, now) = (course.period, course.start);
        let &Probe { frames, slipped, prompted } = self.probe.as_ref()?;
        let is_on_line =
            |&gate: &f64| self.refreshes.locate(gate, self.gate).1.abs() < self.refreshes.tolerance();
        let expected = self.refreshes.time(self.gate);
        // One call gives a verdict sooner, but it takes two to show that the period is still the same.
        let calls = if prompted && waits.has_begun_to_wait() { 1 } else { 2 };
        let later = if let Some(gate) = self.sighting(waits, calls).filter(is_on_line) {
            let behind = self.refreshes.locate(gate, self.gate).0;
            self.gate += behind;
            self.refreshes.add(self.gate, gate);
            behind as f64 * period
        } else if let Some(gate) = self.sighting(waits, 4) {
            // With variable refresh a late frame moves the refreshes. Nothing else may.
            (prompted && gate > expected - slipped as f64 * period).then_some(())?;
            self.refreshes.shift(gate - expected);
            gate - expected
        } else {
            return Some(());
        };

        let (late, attempt) = (slipped as f64 * period + later, self.riskiest.take()?);
        (self.probe, self.suspected) = (None, 0);
        if late > period / 64.0 {
            course.rest_until = deadline.missed(attempt, late, now);
        } else if late < -period / 2.0 {
            // The queue has grown, and no frame was shown any sooner.
            deadline.shift(-late);
            return Some(());
        } else {
            deadline.made(attempt, now);
        }
        course.lost += later;
        course.is_fresh |= prompted && frames <= FRESH_FRAMES;
        Some(())
    }

    /// The latest frame's gate, if the latest `calls` returned a period apart.
    fn sighting(&self, waits: &Waits, calls: usize) -> Option<f64> {
        let returns = waits.frames().iter().take(calls).zip(0..);
        let gates = returns.map(|(frame, age)| frame.acquired + f64::from(age) * self.refreshes.period());
        // A call can return late, but never early.
        let (gate, latest) = (gates.clone().reduce(f64::min)?, gates.reduce(f64::max)?);
        let waited = waits.frames().iter().take(calls.max(2) - 1).all(|frame| waits.waited(frame));
        (waited && latest - gate < self.refreshes.tolerance()).then_some(gate)
    }
}

//! Decides when each frame starts, from nothing but the times at which the swap chain answers.
//!
//! The next image is acquired straight after presenting. When that call has to wait, it returns at
//! a refresh: the *gate*, at which an older frame leaves the screen. The frame just presented is
//! shown `depth` refreshes after its gate. With the refreshes known, the next frame sleeps until
//! its [`Lead`] before the one that it is aimed at.
//!
//! A drained queue never waits, so it tells nothing. Now and then, and whenever a miss is suspected,
//! a *probe* runs frames back to back until they wait again. They are still shown one to a refresh,
//! so a probe costs a little lag and no smoothness.
//!
//! All times are in seconds.

mod lead;
mod refreshes;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use lead::Lead;
use refreshes::Refreshes;

/// The frames that are remembered: enough to reach back to the empty queue of start-up.
const REMEMBERED: usize = 512;
/// A longer frame is a stall, after which the refreshes are found again.
const STALL: f64 = 0.15;
/// A call that takes this much longer than the quickest ever did has waited.
const WAITED: f64 = 0.6e-3;
/// How long before its gate a call that waited for it can seem to return.
const EARLY: f64 = 0.3e-3;
/// No driver is known to hold more frames than this behind the one on screen.
const DEEPEST: i64 = 3;
/// The frames in which a probe must find the refreshes where they should be.
const PROBE_FRAMES: u32 = 24;

/// When a frame passed each end of the swap chain's calls.
#[derive(Debug, Clone, Copy)]
pub(super) struct Frame {
    /// Just before presenting. Some drivers wait there, and others in acquiring.
    pub(super) submitted: f64,
    /// Just after the next frame's image was acquired.
    pub(super) acquired: f64,
}

/// What the next frame is to do.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Plan {
    /// When it starts.
    pub(super) start: f64,
    /// How long before its refresh a frame starts, outside probes.
    pub(super) lead: f64,
    /// The time from the last frame's refresh to this one's.
    pub(super) step: f64,
    pub(super) period: f64,
    /// Refreshes that have just been found to have had no new frame.
    pub(super) missed: u32,
}

#[derive(Debug)]
pub(super) struct Pacer {
    past: VecDeque<Frame>,
    /// The least time that presenting and acquiring have taken.
    cost: f64,
    /// The refreshes from a frame's gate until it is shown.
    depth: i64,
    lead: Lead,
    lock: Option<Lock>,
    /// While Bevy's own order is in force: until when, and the period that was left.
    rest: Option<(f64, f64)>,
}

/// What is known while the refreshes are.
#[derive(Debug)]
struct Lock {
    refreshes: Refreshes,
    /// The refresh that is the current frame's gate, if nothing was missed.
    gate: i64,
    /// When the current frame was due to start.
    start: f64,
    probe: Option<Probe>,
}

#[derive(Debug)]
struct Probe {
    frames: u32,
    /// The refreshes that frames are known to have missed since it began.
    slipped: i64,
    /// It began on a suspicion, so a miss that it finds has only just happened.
    prompted: bool,
}

impl Pacer {
    /// For a swap chain that was asked to queue `frames`. The driver may have given it more.
    pub(super) fn new(frames: u32) -> Self {
        let depth = i64::from(frames) - 1;
        Self {
            past: VecDeque::new(),
            cost: f64::INFINITY,
            depth,
            lead: Lead::default(),
            lock: None,
            rest: None,
        }
    }

    /// Forgets the refreshes, and the frames that showed them.
    pub(super) fn reset(&mut self) {
        self.past.clear();
        self.let_go();
    }

    /// Stops aiming at refreshes, until a period is given again.
    pub(super) fn let_go(&mut self) {
        self.lock = None;
    }

    /// Whether to acquire early. If not, the frame gains one update of lead, as in stock Bevy.
    pub(super) fn acquires_early(&self, now: f64) -> bool {
        self.rest.is_none_or(|(until, _)| now >= until)
    }

    /// Whether the swap chain, and not the CPU, has lately been what ends a frame.
    pub(super) fn is_held_back(&self) -> bool {
        const FRAMES: usize = 32;
        self.past.iter().rev().take(FRAMES).filter(|frame| self.waited(frame)).count() > FRAMES / 2
    }

    /// Takes a frame that has just ended, and the period if the clock has found one. Returns `None`
    /// if the next frame is to start at once, and be timed by the clock.
    pub(super) fn plan(&mut self, frame: Frame, period: Option<f64>) -> Option<Plan> {
        self.cost = self.cost.min(frame.acquired - frame.submitted);
        if self.past.len() == REMEMBERED {
            self.past.pop_front();
        }
        self.past.push_back(frame);
        if let Some((_, period)) = self.rest.take() {
            // This frame waited twice, which the clock would take for a miss.
            let lead = self.most_lead(period);
            return Some(Plan { start: frame.acquired, lead, step: period, period, missed: 0 });
        }
        let mut lock = self.lock.take().or_else(|| self.lock_on(period?))?;
        let plan = self.follow(&mut lock, frame)?;
        self.lock = self.rest.is_none().then_some(lock);
        Some(plan)
    }

    fn waited(&self, frame: &Frame) -> bool {
        frame.acquired - frame.submitted > self.cost + WAITED
    }

    fn most_lead(&self, period: f64) -> f64 {
        (self.depth + 1) as f64 * period
    }

    fn lock_on(&mut self, period: f64) -> Option<Lock> {
        let gates = self.past.iter().rev().map(|frame| self.waited(frame).then_some(frame.acquired));
        let refreshes = Refreshes::find(gates, period)?;
        self.depth = self.depth.max(self.proven_depth(refreshes.period()));
        self.lead.begin(self.most_lead(period));
        let start = self.past.iter().nth_back(1)?.acquired;
        Some(Lock { refreshes, gate: 0, start, probe: None })
    }

    /// The frames that followed a stall show how many the queue takes before it makes one wait. A
    /// frame cannot be shown before it is presented, so this is never more than the truth.
    fn proven_depth(&mut self, period: f64) -> i64 {
        let cost = self.cost;
        let depths = self.past.make_contiguous().windows(8).flat_map(|frames| {
            let gate = frames[frames.len() - 1].acquired;
            let ages = frames.iter().rev().zip(0..);
            ages.map(move |(frame, age)| {
                (f64::from(age) + (frame.submitted + cost - gate) / period).ceil() as i64
            })
        });
        // More means that frames were thrown away, as they are before a window is on screen.
        depths.max().filter(|&depth| depth <= DEEPEST).unwrap_or(0)
    }

    /// Returns `None` if the refreshes are lost.
    fn follow(&mut self, lock: &mut Lock, frame: Frame) -> Option<Plan> {
        let (period, now) = (lock.refreshes.period(), frame.acquired);
        let (behind, off) = lock.refreshes.locate(now, lock.gate);
        if now - lock.start > STALL || behind < 0 {
            return None;
        }

        let presented = frame.submitted + self.cost;
        let slipped =
            ((presented - lock.refreshes.time(lock.gate + self.depth)) / period).ceil().max(0.0) as i64;
        let at_later_gate =
            self.waited(&frame) && behind > 0 && (-EARLY..lock.refreshes.tolerance()).contains(&off);
        let suspect =
            slipped > 0 || at_later_gate || now > lock.refreshes.time(lock.gate + self.depth.max(1));
        // A wait is no part of the work, but a merely slow call is.
        let done = if lock.probe.is_some() || suspect || behind == 0 { presented } else { now };
        self.lead.note_work(done - lock.start);
        lock.gate += slipped;

        let (mut missed, mut made_up) = (slipped, slipped);
        if let Some(probe) = &mut lock.probe {
            probe.frames += 1;
            probe.slipped += slipped;
            let Probe { slipped: so_far, prompted, .. } = *probe;
            if probe.frames > PROBE_FRAMES {
                self.past.clear();
                return None;
            }
            if let Some((behind, gate)) = self.sighting(lock) {
                lock.gate += behind;
                lock.refreshes.add(lock.gate, gate);
                lock.probe = None;
                // Making up for a miss that is long past would be a second stutter.
                (missed, made_up) =
                    (missed + behind, made_up + if prompted || so_far > 0 { behind } else { 0 });
                let rest_until = self.lead.note_probe(
                    (so_far + behind) as f64 * period,
                    period,
                    self.most_lead(period),
                    now,
                );
                self.rest = rest_until.map(|until| (until, period));
            }
        } else if suspect || now > lock.refreshes.stale_at() {
            lock.probe = Some(Probe { frames: 0, slipped, prompted: suspect });
        }

        lock.gate += 1;
        let lead = self.lead.next(period, self.most_lead(period), now);
        let due = lock.refreshes.time(lock.gate + self.depth) - lead;
        lock.start = if lock.probe.is_some() || self.rest.is_some() { now } else { due.max(now) };
        let step = (1 + made_up) as f64 * period;
        Some(Plan { start: lock.start, lead, step, period, missed: missed as u32 })
    }

    /// How many refreshes late the latest frame's gate was, and when. One return could be a slow
    /// call or a late wake-up, so it takes two that are a period apart.
    fn sighting(&self, lock: &Lock) -> Option<(i64, f64)> {
        let (frame, before) = (self.past.back()?, self.past.iter().nth_back(1)?);
        let period = lock.refreshes.period();
        let both = [frame.acquired, before.acquired + period];
        // A call can return late, but never early.
        let gate = both[0].min(both[1]);
        let (behind, off) = lock.refreshes.locate(gate, lock.gate);
        let agree = (both[0] - both[1]).abs().max(off.abs()) < lock.refreshes.tolerance();
        (self.waited(frame) && agree && behind >= 0).then_some((behind, gate))
    }
}

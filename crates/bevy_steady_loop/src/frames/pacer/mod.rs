//! Decides when each frame starts, so that its input is fresh when it is shown and no refresh is missed.
//!
//! Nothing here depends on Bevy, and all times are in seconds.
//!
//! # When a frame starts
//!
//! The next image is acquired straight after presenting, and the loop then sleeps until
//!
//! ```text
//! the frame's vblank + deadline - safety margin - back-off margin - CPU budget
//! ```
//!
//! A frame's **vblank** is measured in one of two ways, and [`Vblanks`], which the clock shares, predicts it for later frames.
//!
//! - With presentation feedback, it is the time at which the frame is shown.
//! - Otherwise it is the time at which the acquire after the frame returns when the queue is full, which is a
//!   fixed number of refreshes earlier. While we sleep, acquire does not block, so it gives no times. To
//!   measure one, the pacer **resyncs**: it skips the sleep for a few frames. Those frames are still shown
//!   one to a refresh, so a resync costs a little lag and no smoothness.
//!
//! # States
//!
//! ```text
//!              vblank found
//!  Observing ---------------> Pacing
//!   ^    ^                    |    ^
//!   |    |   an old estimate, |    | vblank measured
//!   |    |   a late frame, a  |    |
//!   |    |   new swap chain,  |    |       vblank measured, a probe is
//!   |    |   or a due probe   v    |       due, and nothing is moving
//!   |    +----------------- Resyncing ---------------------------------> Probing
//!   |     no vblank found     |   ^                                         |
//!   |                         |   +-----------------------------------------+
//!   |                         |     its frames have run, or something moves
//!   |                         | a miss with a full queue
//!   +------ Fallback <--------+
//!    the back-off's hold ends
//! ```
//!
//! The first 2.9 s of the app count as a time when nothing moves. Any state but `Fallback` goes to
//! `Observing` after a stall, or when the settings forbid sleeping. With presentation feedback every frame's
//! vblank is measured, so `Observing` is brief or skipped, and a miss is also found while `Pacing` or
//! `Probing`, and ends a probe at once. [`State::next`] has every transition.
//!
//! # After a missed refresh
//!
//! A miss is a measured vblank that is a whole number of refreshes later than predicted. The estimate moves
//! to it, and:
//!
//! 1. **Game time catches up.** It jumps at once if the miss is known to be recent, so that there is a single
//!    stutter: that is, if feedback shows it, or a resync within three frames of a sign of it. A routine
//!    resync may find an old miss, so game time then runs imperceptibly faster instead, unless it is four
//!    refreshes behind.
//! 2. **If a probe or a new swap chain caused the miss**, no margin is added. A finished probe's miss narrows
//!    the search for the [`Deadline`], but goes to step 4 if it is longer than the probe can explain.
//! 3. **If a frame was submitted after the deadline**, the CPU was slow. [`BackOff`] adds a little over twice
//!    the overrun to the margin, or at most the missed time. It adds nothing if nothing was moving, or if a
//!    full queue could not have hidden the slow frame either.
//! 4. **Otherwise the GPU or the compositor was slow.** The margin grows by the missed refreshes, and the
//!    deadline is measured again the next time that nothing moves. If the margin already kept the queue full,
//!    the pacer also enters `Fallback` until the hold ends.
//!
//! The back-off margin is at most one refresh more than keeps the queue full. It is held for 30 s after the
//! latest addition, and then shrinks by 1 ms a second. An addition after a hold has ended makes the holds 16
//! times as long, up to an hour. So a cause that keeps recurring costs one miss at first, one after about a
//! minute, one after about nine minutes, and then one an hour.
//!
//! Some displays wait for a late frame, so that it is late by only part of a refresh. The estimate moves if
//! two frames in a row are between vblanks. While `Pacing` with something moving, a frame that feedback shows
//! 0.3 to 1 refresh late is a **stutter**. A display's first stutter is ignored, and each later one adds its
//! lateness to the back-off margin.

mod back_off;
mod budget;
mod deadline;
mod drain;
mod feedback;
mod history;
mod measure;
mod misses;
mod schedule;
mod state;

use back_off::BackOff;
use budget::Budget;
use deadline::Deadline;
use drain::Drain;
use feedback::FeedbackLog;
pub(super) use feedback::PresentFeedback;
pub(super) use history::PresentedFrame;
use history::{History, Record};
use state::{Facts, Reason, State};

use crate::refresh::Vblanks;
use crate::report::FrameSchedule;

/// A longer frame is a stall, such as loading, after which vblank is found again.
const STALL_SECONDS: f64 = 0.15;
/// Probing is allowed for this long after the first frame, while the window is still appearing.
const START_UP_SECONDS: f64 = 2.9;

/// The pacer's access to the swap chain, once a frame has been presented.
pub(crate) trait SwapChain {
    fn now(&self) -> f64;
    /// Acquires the next frame's image, which may block. Returns false if no image can be acquired yet.
    fn acquire(&mut self) -> bool;
    /// The presentation feedback that has arrived since the last call.
    fn feedback(&mut self) -> Vec<PresentFeedback>;
}

/// What the pacer is allowed to do in this frame.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct PacerOptions {
    pub(crate) acquire_early: bool,
    pub(crate) sleep: bool,
    /// Whether the app says that nothing on screen is moving, so that a miss cannot be seen.
    pub(crate) is_still: bool,
    /// The refresh period, if the clock has found one.
    pub(crate) period: Option<f64>,
}

/// The state for pacing one window.
#[derive(Debug)]
pub(super) struct Pacer {
    state: State,
    history: History,
    vblanks: Option<Vblanks>,
    /// Kept through stalls and new swap chains, for as long as the refresh period stays the same.
    deadline: Option<Deadline>,
    back_off: BackOff,
    budget: Budget,
    drain: Drain,
    feedback: FeedbackLog,
    /// The refresh period from reliable feedback. While this is set, vblanks are measured from feedback.
    reported_period: Option<f64>,
    /// Whether `deadline` is relative to vblanks from feedback.
    deadline_is_reported: bool,
    /// Whether the latest feedback was ignored, because its time was no predicted vblank.
    was_outlier: bool,
    /// The number of frames that the swap chain was asked to queue. The driver may queue more.
    asked_queue: u32,
    /// Whether the swap chain has been recreated, and its depth not yet checked.
    is_new_swap_chain: bool,
    first_frame_at: Option<f64>,
    /// The number and the offset from its vblank of each aimed frame that no verdict has covered yet.
    unverified: Vec<(u64, f64)>,
    /// The schedule that the current frame started by.
    schedule: FrameSchedule,
    /// The vblank that game time has advanced to.
    game_time: f64,
    /// How long `drain` made the current frame sleep.
    slept: f64,
}

impl Pacer {
    pub(super) fn new(asked_queue: u32) -> Self {
        Self {
            state: State::Observing,
            history: History::default(),
            vblanks: None,
            deadline: None,
            back_off: BackOff::default(),
            budget: Budget::default(),
            drain: Drain::default(),
            feedback: FeedbackLog::default(),
            reported_period: None,
            deadline_is_reported: false,
            was_outlier: false,
            asked_queue,
            is_new_swap_chain: false,
            first_frame_at: None,
            unverified: Vec::new(),
            schedule: FrameSchedule::default(),
            game_time: 0.0,
            slept: 0.0,
        }
    }

    /// Call this when a resize or a change of present mode recreates the swap chain.
    pub(super) fn swap_chain_recreated(&mut self) {
        // Vblanks from feedback do not depend on the queue's depth.
        if self.reported_period.is_none() {
            self.history.clear();
            self.is_new_swap_chain = true;
        }
    }

    /// Call this after presenting `frame`. Returns when the next frame should start.
    pub(super) fn end_frame(
        &mut self,
        frame: PresentedFrame,
        options: PacerOptions,
        chain: &mut impl SwapChain,
    ) -> FrameSchedule {
        let presented = chain.now();
        // Stock Bevy acquires in the middle of the next frame, which gives that frame one update more lead.
        let falls_back = matches!(self.state, State::Fallback { until } if presented < until);
        let acquired = options.acquire_early && !falls_back && chain.acquire();
        let now = chain.now();
        let first_frame_at = *self.first_frame_at.get_or_insert(now);
        let mut facts = Facts {
            frame: frame.number,
            now,
            may_sleep: acquired && options.sleep && now - frame.started < STALL_SECONDS,
            may_probe: options.is_still || now < first_frame_at + START_UP_SECONDS,
            ..Facts::default()
        };
        let mut next = FrameSchedule { start: now, ..FrameSchedule::default() };
        self.record(Record { frame, presented, acquired: now }, acquired);

        let feedback = chain.feedback();
        feedback.iter().for_each(|&feedback| self.feedback.push(feedback));
        // A compositor whose feedback contradicts itself cannot be predicted from acquire times either.
        facts.may_sleep &= self.feedback.period(now).is_none() || self.feedback.is_reliable();
        facts.verdict = self.measure_vblank(&feedback, &facts, options.period, &mut next);
        let is_fresh_miss = self.apply_verdict(&mut facts);
        facts.is_locked = self.vblanks.is_some() && self.deadline.is_some();
        facts.resync = self.reason_to_resync(frame);
        facts.probe = self.deadline.and_then(|deadline| deadline.next_probe()).filter(|_| facts.may_probe);

        let before = self.state;
        self.state = before.next(&facts);
        if !self.state.aims_frames() {
            self.unverified.clear();
            if self.reported_period.is_none() {
                self.vblanks = None;
            }
            if before.aims_frames() {
                self.history.clear();
            }
        }
        self.schedule = self.plan(frame, before, &facts, is_fresh_miss, options.period, next);
        self.schedule
    }

    fn record(&mut self, record: Record, has_image: bool) {
        let (frame, now) = (record.frame, record.acquired);
        let follows_miss = self.have_blocked_late(1);
        // Feedback needs each frame's start for its age, even if nothing is acquired early.
        if !has_image && self.feedback.period(now).is_none() {
            self.history.clear();
        }
        self.history.push(record);
        if let Some(vblanks) = self.vblanks.filter(|_| self.state.aims_frames()) {
            // On a busy machine the driver's threads are delayed too, which shows as a slow present call. A
            // wait that ends by the frame's own vblank may be only a full queue.
            let since_vblank = record.presented - vblanks.of(frame.number);
            let present_delay = self.history.present_delay(&record).min(since_vblank).max(0.0);
            let present_delay = if self.state == State::Pacing { present_delay } else { 0.0 };
            self.budget.record(frame.submitted - self.schedule.start + present_delay);
            // A frame that was held up by an earlier frame's miss is not to blame for that miss.
            if !follows_miss {
                self.unverified.push((frame.number, frame.submitted - vblanks.of(frame.number)));
            }
        }
    }

    /// Whether each of the newest `frames` blocked until a later vblank than its own, as happens after a miss.
    fn have_blocked_late(&self, frames: usize) -> bool {
        let (Some(vblanks), None) = (self.vblanks, self.reported_period) else { return false };
        let blocked_late = |record: &&Record| {
            let is_late = record.acquired > vblanks.of(record.frame.number) + vblanks.period / 2.0;
            is_late && self.history.blocked(record) && vblanks.contains(record.acquired)
        };
        self.history.newest_first().take(frames).filter(blocked_late).count() == frames
    }

    /// Whether this frame calls for a measured vblank, and why.
    fn reason_to_resync(&self, frame: PresentedFrame) -> Option<Reason> {
        let (vblanks, deadline) = (self.vblanks?, self.deadline?);
        let vblank = vblanks.of(frame.number);
        let is_late = self.state == State::Pacing && frame.submitted > vblank + deadline.offset();
        if self.reported_period.is_some() {
            None
        } else if self.is_new_swap_chain {
            Some(Reason::NewSwapChain)
        } else if is_late || self.have_blocked_late(2) {
            // One slow call can end near a vblank by chance, but after a miss every frame blocks.
            Some(Reason::Suspicion)
        } else {
            vblanks.is_stale(frame.number).then_some(Reason::Routine)
        }
    }
}

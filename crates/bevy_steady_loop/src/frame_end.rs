//! The end of a frame: asks the pacer, waits, and tells the next frame what it learned.
//!
//! With a renderer this runs after presenting. In `Last` a wait would hold a finished frame back,
//! and in `First` it would let input that winit has already collected go stale.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;

use crate::limiter::{FrameLimiter, Wait, wait_until};
use crate::pacer::{Leave, Next};
use crate::{FrameTiming, LowLag, Pacing, Present};

pub(crate) fn plugin(app: &mut App) {
    // With pipelined rendering, one report can be waiting behind another.
    let (reports, inbox) = mpsc::sync_channel(2);
    app.insert_resource(Reports { inbox: Mutex::new(inbox), taken: None })
        .insert_resource(FrameEnd { reports, limiter: default() })
        .add_systems(Last, end_headless_frame);
}

/// A cap this near to the refresh rate, as a share of it, is left to the display.
const SAME_RATE: f64 = 1.01;

/// What the end of one frame tells the next.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Report {
    /// The frame that ended.
    pub(crate) frame: u64,
    pub(crate) next: Next,
    /// The time that the renderer took, up to presenting.
    pub(crate) drawing: Duration,
    /// The frame cap has lately been what ends a frame.
    pub(crate) capped: bool,
    /// The compositor has stopped showing the window, so frames are not presented.
    pub(crate) out_of_sight: bool,
}

#[derive(Resource)]
pub(crate) struct Reports {
    inbox: Mutex<Receiver<Report>>,
    /// It was taken out of the inbox ahead of its frame.
    taken: Option<Report>,
}

impl Reports {
    pub(crate) fn next(&mut self) -> Option<Report> {
        self.taken.take().or_else(|| self.inbox.get_mut().ok()?.try_recv().ok())
    }

    /// Waits until `frame` has ended, or for `patience`.
    pub(crate) fn wait_for(&mut self, frame: u64, patience: Duration) {
        let Ok(inbox) = self.inbox.get_mut() else { return };
        self.taken = std::iter::from_fn(|| inbox.recv_timeout(patience).ok()).find(|it| it.frame >= frame);
    }
}

/// What the main world asks of the end of a frame.
#[derive(Default, Clone, Copy)]
pub(crate) struct Orders {
    cap: Option<(Wait, Duration)>,
    pub(crate) leave: Leave,
}

impl Orders {
    pub(crate) fn new(pacing: &Pacing, timing: &FrameTiming) -> Self {
        let waits = pacing.waits_for_refresh(timing);
        let period = timing.refresh_period.map(|period| period.as_secs_f64());
        let under_refresh =
            timing.cap.zip(period).is_some_and(|(cap, period)| cap * period * SAME_RATE < 1.0);
        let leave = Leave {
            acquire_early: pacing.low_lag == LowLag::Automatic && waits,
            // Under adaptive vsync a late frame tears, and nothing would tell the pacer so.
            sleep: waits && pacing.present_mode == Present::Vsync && pacing.steady_clock && !under_refresh,
            period,
        };
        Self { cap: timing.cap.map(|hertz| (pacing.wait, Duration::from_secs_f64(hertz.recip()))), leave }
    }
}

/// It lives in the world that ends the frame, so nothing is locked while it sleeps.
#[derive(Resource)]
pub(crate) struct FrameEnd {
    reports: SyncSender<Report>,
    limiter: FrameLimiter,
}

impl FrameEnd {
    /// Waits until `start`, and for the cap unless the pacer has a plan. Then it sends `report`.
    pub(crate) fn wait(&mut self, orders: Orders, start: Instant, report: Report) {
        wait_until(start);
        match orders.cap.filter(|_| report.next.plan.is_none()) {
            Some((wait, period)) => self.limiter.wait(wait, period),
            None => self.limiter = default(),
        }
        // A full channel means that the main world is not reading.
        _ = self.reports.try_send(Report { capped: self.limiter.sets_the_pace(), ..report });
    }
}

/// An app that is stepped by hand has no real time to wait for.
fn end_headless_frame(
    mut end: If<ResMut<FrameEnd>>,
    pacing: Res<Pacing>,
    timing: Res<FrameTiming>,
    strategy: Res<TimeUpdateStrategy>,
) {
    if matches!(*strategy, TimeUpdateStrategy::Automatic) {
        end.wait(Orders::new(&pacing, &timing), Instant::now(), default());
    }
}

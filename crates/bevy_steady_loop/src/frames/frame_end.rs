//! Ends a frame: waits until the next frame is due, then sends a timing report to the main world.
//!
//! With a renderer, the wait comes after presenting. Waiting in `Last` would delay a finished frame, and
//! waiting in `First` would add latency to input that winit has already collected.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::{TimeSystems, TimeUpdateStrategy};

use crate::frames::limiter::{FrameLimiter, wait_until};
use crate::frames::pacer::PacerOptions;
use crate::report::FrameReport;
use crate::time::IncomingReport;
use crate::{FrameTiming, LowLag, Pacing, PacingSystems, Present, WaitStrategy};

pub(crate) fn plugin(app: &mut App) {
    // With pipelined rendering, one report can be waiting behind another.
    let (reports, inbox) = mpsc::sync_channel(2);
    app.insert_resource(FrameReports { inbox: Mutex::new(inbox), received_early: None })
        .insert_resource(FrameEnd { reports, limiter: default() })
        .add_systems(First, receive_report.after(TimeSystems).before(PacingSystems::Clock))
        .add_systems(Last, end_headless_frame);
}

/// A frame cap within this ratio of the refresh rate counts as equal to it, so vsync sets the pace.
const SAME_RATE_RATIO: f64 = 1.01;

/// The main world's end of the channel of [`FrameReport`]s.
#[derive(Resource)]
pub(crate) struct FrameReports {
    inbox: Mutex<Receiver<FrameReport>>,
    /// A report that `wait_for` received before the frame that will use it had started.
    received_early: Option<FrameReport>,
}

impl FrameReports {
    fn next(&mut self) -> Option<FrameReport> {
        self.received_early.take().or_else(|| self.inbox.get_mut().ok()?.try_recv().ok())
    }

    /// Waits until `frame` has ended, or until no report has arrived for `timeout`.
    pub(crate) fn wait_for(&mut self, frame: u64, timeout: Duration) {
        let Ok(inbox) = self.inbox.get_mut() else { return };
        self.received_early =
            std::iter::from_fn(|| inbox.recv_timeout(timeout).ok()).find(|it| it.frame >= frame);
    }
}

fn receive_report(mut reports: ResMut<FrameReports>, mut incoming: ResMut<IncomingReport>) {
    incoming.0 = reports.next();
}

/// The main world's settings for ending a frame.
#[derive(Default, Clone, Copy)]
pub(crate) struct FrameEndOptions {
    /// The frame cap's wait strategy and minimum frame time.
    cap: Option<(WaitStrategy, Duration)>,
    pub(crate) pacer_options: PacerOptions,
}

impl FrameEndOptions {
    pub(crate) fn new(pacing: &Pacing, timing: &FrameTiming) -> Self {
        let waits = pacing.waits_for_refresh(timing);
        let period = timing.refresh_period.map(|period| period.as_secs_f64());
        let is_capped_below_refresh =
            timing.cap.zip(period).is_some_and(|(cap, period)| cap * period * SAME_RATE_RATIO < 1.0);
        let pacer_options = PacerOptions {
            acquire_early: pacing.low_lag == LowLag::Automatic && waits,
            // Never sleep under adaptive vsync: a late frame would tear, and the pacer could not detect that.
            sleep: waits
                && pacing.present_mode == Present::Vsync
                && pacing.steady_clock
                && !is_capped_below_refresh,
            is_still: pacing.nothing_moves,
            period,
        };
        Self {
            cap: timing.cap.map(|hertz| (pacing.wait, Duration::from_secs_f64(hertz.recip()))),
            pacer_options,
        }
    }
}

/// Performs the end-of-frame wait. This resource lives in the world that ends the frame (the render world, if
/// there is one), so nothing is locked during the sleep.
#[derive(Resource)]
pub(crate) struct FrameEnd {
    reports: SyncSender<FrameReport>,
    limiter: FrameLimiter,
}

impl FrameEnd {
    /// Waits until `start`, then for the frame cap unless the pacer has scheduled the next frame, and then
    /// sends `report`.
    pub(crate) fn wait(&mut self, options: FrameEndOptions, start: Instant, report: FrameReport) {
        wait_until(start);
        match options.cap.filter(|_| report.next.plan.is_none()) {
            Some((wait, period)) => self.limiter.wait(wait, period),
            None => self.limiter = default(),
        }
        // A full channel means that the main world is not reading.
        _ = self.reports.try_send(FrameReport { capped: self.limiter.is_limiting(), ..report });
    }
}

/// Ends the frame in an app with no renderer. An app whose time is advanced manually never waits.
fn end_headless_frame(
    mut end: If<ResMut<FrameEnd>>,
    pacing: Res<Pacing>,
    timing: Res<FrameTiming>,
    strategy: Res<TimeUpdateStrategy>,
) {
    if matches!(*strategy, TimeUpdateStrategy::Automatic) {
        end.wait(FrameEndOptions::new(&pacing, &timing), Instant::now(), default());
    }
}

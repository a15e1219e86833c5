//! The end of a frame: acquires the next image, waits, and tells the next frame what it learned.
//!
//! With a renderer this runs after presenting. In `Last` a wait would hold a finished frame back,
//! and in `First` it would let input that winit has already collected go stale.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::renderer::{RenderGraph, RenderGraphSystems};
use bevy::render::view::window::{ExtractedWindows, prepare_windows};
use bevy::render::{Extract, Render, RenderApp, RenderSystems};
use bevy::time::TimeUpdateStrategy;

use super::limiter::{FrameLimiter, Wait, wait_until};
use super::pacer::{Frame, Pacer, Plan};
use super::{FrameTiming, LowLag, Pacing, Present};

pub(super) fn plugin(app: &mut App) {
    // With pipelined rendering, one report can be waiting behind another.
    let (reports, inbox) = mpsc::sync_channel(2);
    let now = Instant::now();
    app.insert_resource(Reports(Mutex::new(inbox)))
        .insert_resource(FrameEnd { reports, limiter: default(), pacer: None, origin: now, submitted: now })
        .add_systems(Last, end_headless_frame);
}

pub(super) fn move_to_renderer(app: &mut App) {
    if app.get_sub_app(RenderApp).is_some()
        && let Some(end) = app.world_mut().remove_resource::<FrameEnd>()
    {
        app.sub_app_mut(RenderApp)
            .insert_resource(end)
            .init_resource::<Orders>()
            .add_systems(ExtractSchedule, extract_orders)
            .add_systems(RenderGraph, note_submission.in_set(RenderGraphSystems::Finish))
            .add_systems(Render, end_rendered_frame.in_set(RenderSystems::PostCleanup));
    }
}

/// A cap this near to the refresh rate, as a share of it, is left to the display.
const SAME_RATE: f64 = 1.01;

/// What the end of one frame tells the next.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Report {
    pub(super) plan: Option<Plan>,
    /// The frame cap has lately been what ends a frame.
    pub(super) capped: bool,
    /// The swap chain has.
    pub(super) held_back: bool,
}

#[derive(Resource)]
pub(super) struct Reports(Mutex<Receiver<Report>>);

impl Reports {
    pub(super) fn next(&mut self) -> Report {
        self.0.get_mut().ok().and_then(|inbox| inbox.try_recv().ok()).unwrap_or_default()
    }
}

/// What the main world asks of the end of a frame.
#[derive(Resource, Default, Clone, Copy)]
struct Orders {
    cap: Option<(Wait, Duration)>,
    acquire_early: bool,
    may_sleep: bool,
    period: Option<f64>,
}

impl Orders {
    fn new(pacing: &Pacing, timing: &FrameTiming) -> Self {
        let period = timing.refresh_period.map(|period| period.as_secs_f64());
        let acquire_early = pacing.low_lag == LowLag::Automatic && pacing.mode().waits_for_refresh();
        let under_refresh =
            timing.cap.zip(period).is_some_and(|(cap, period)| cap * period * SAME_RATE < 1.0);
        Self {
            cap: timing.cap.map(|hertz| (pacing.wait, Duration::from_secs_f64(hertz.recip()))),
            acquire_early,
            // Under adaptive vsync a late frame tears, and nothing would tell the pacer so.
            may_sleep: pacing.mode() == Present::Vsync && pacing.steady_clock && !under_refresh,
            period,
        }
    }
}

/// It lives in the world that ends the frame, so nothing is locked while it sleeps.
#[derive(Resource)]
struct FrameEnd {
    reports: SyncSender<Report>,
    limiter: FrameLimiter,
    pacer: Option<Pacer>,
    /// The pacer's time zero.
    origin: Instant,
    submitted: Instant,
}

impl FrameEnd {
    fn seconds(&self, instant: Instant) -> f64 {
        (instant - self.origin).as_secs_f64()
    }

    fn wait(&mut self, orders: Orders, plan: Option<Plan>) {
        if let Some(plan) = plan {
            wait_until(self.origin + Duration::from_secs_f64(plan.start));
        }
        match orders.cap.filter(|_| plan.is_none()) {
            Some((wait, period)) => self.limiter.wait(wait, period),
            None => self.limiter = default(),
        }
        let held_back = self.pacer.as_ref().is_some_and(Pacer::is_held_back);
        // A full channel means that the main world is not reading.
        _ = self.reports.try_send(Report { plan, capped: self.limiter.sets_the_pace(), held_back });
    }

    /// Acquires the next frame's image now, and plans that frame from how long it took.
    fn plan(&mut self, world: &mut World, orders: Orders) -> Option<Plan> {
        let windows = world.resource::<ExtractedWindows>();
        // An image that is still held was not presented, and a second cannot be had.
        let presented = windows.values().all(|window| window.swap_chain_texture.is_none());
        let queue = windows.values().next()?.desired_maximum_frame_latency.map_or(2, u32::from);
        let (submitted, now) = (self.seconds(self.submitted), self.seconds(Instant::now()));
        let pacer = self.pacer.get_or_insert_with(|| Pacer::new(queue));
        if !orders.acquire_early {
            pacer.reset();
        }
        if !(orders.acquire_early && presented && pacer.acquires_early(now)) {
            return None;
        }
        world.run_system_cached(prepare_windows).ok()?;
        let frame = Frame { submitted, acquired: self.origin.elapsed().as_secs_f64() };
        if !orders.may_sleep {
            pacer.let_go();
        }
        pacer.plan(frame, orders.period.filter(|_| orders.may_sleep))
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
        end.wait(Orders::new(&pacing, &timing), None);
    }
}

fn extract_orders(
    pacing: Extract<Res<Pacing>>,
    timing: Extract<Res<FrameTiming>>,
    exits: Extract<Res<Messages<AppExit>>>,
    mut orders: ResMut<Orders>,
) {
    // A surface must not be dropped while one of its images is held.
    *orders = if exits.is_empty() { Orders::new(&pacing, &timing) } else { default() };
}

fn note_submission(mut end: ResMut<FrameEnd>) {
    end.submitted = Instant::now();
}

fn end_rendered_frame(world: &mut World) {
    let orders = *world.resource::<Orders>();
    world.resource_scope(|world, mut end: Mut<FrameEnd>| {
        let plan = end.plan(world, orders);
        end.wait(orders, plan);
    });
}

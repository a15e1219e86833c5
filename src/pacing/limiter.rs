//! The frame cap: waits out the rest of each frame.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy::time::TimeUpdateStrategy;
use spin_sleep::{SpinSleeper, SpinStrategy};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<SharedLimiter>().add_systems(Last, wait_for_next_frame.run_if(frame_ends_here));
}

/// Moves the wait to the end of rendering. In `Last` it would hold a finished frame back, and in
/// `First` it would let input that winit has already collected go stale.
pub(super) fn wait_after_presenting(app: &mut App) {
    let limiter = app.world().resource::<SharedLimiter>().clone();
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app
            .insert_resource(limiter)
            .add_systems(Render, wait_for_next_frame.in_set(RenderSystems::PostCleanup));
        app.insert_resource(RendererWaits);
    }
}

/// How much of a hybrid wait is spun: more than a sleep usually overshoots by.
const SPIN_MARGIN: Duration = Duration::from_micros(800);

/// A frame this many periods late starts a new series of deadlines, so that no burst follows.
const PERIODS_TO_CATCH_UP: u32 = 2;

/// A way to wait for the end of a frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wait {
    /// Sleep for the rest of the frame. Every oversleep lengthens the frame.
    Sleep,
    /// Spin until the deadline.
    Spin,
    /// Sleep most of the way to the deadline, and spin the rest.
    Hybrid,
}

/// Spaces frames a period apart.
#[derive(Debug, Default)]
pub(crate) struct FrameLimiter {
    /// When the current frame was due to start.
    frame_start: Option<Instant>,
}

impl FrameLimiter {
    /// Waits until the next frame is due. Returns whether there was time left to wait.
    pub(crate) fn wait(&mut self, wait: Wait, period: Duration) -> bool {
        let now = Instant::now();
        let deadline = self.frame_start.map_or(now, |start| start + period);
        let left = deadline.saturating_duration_since(now);
        match wait {
            Wait::Sleep => std::thread::sleep(left),
            Wait::Spin => spin_last(left, deadline),
            Wait::Hybrid => spin_last(SPIN_MARGIN.min(period / 4), deadline),
        }
        let keep_series = wait != Wait::Sleep && now < deadline + period * PERIODS_TO_CATCH_UP;
        self.frame_start = Some(if keep_series { deadline } else { Instant::now() });
        !left.is_zero()
    }
}

fn spin_last(margin: Duration, deadline: Instant) {
    SpinSleeper::new(margin.subsec_nanos())
        .with_spin_strategy(SpinStrategy::SpinLoopHint)
        .sleep_until(deadline);
}

/// The limiter, held by both the main world and the render world.
#[derive(Resource, Clone, Default)]
pub(super) struct SharedLimiter(Arc<Mutex<Cap>>);

#[derive(Default)]
struct Cap {
    limiter: FrameLimiter,
    target: Option<(Wait, Duration)>,
    /// A bit for each of the latest frames, set if the cap had to wait in it.
    waited: u32,
}

impl SharedLimiter {
    fn lock(&self) -> MutexGuard<'_, Cap> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn aim_for(&self, target: Option<(Wait, Duration)>) {
        self.lock().target = target;
    }

    /// Whether the cap, more often than the display, is what ends a frame.
    pub(super) fn sets_the_pace(&self) -> bool {
        self.lock().waited.count_ones() > u32::BITS / 2
    }
}

#[derive(Resource)]
struct RendererWaits;

/// An app that is stepped by hand has no real time to wait for.
fn frame_ends_here(renderer: Option<Res<RendererWaits>>, strategy: Res<TimeUpdateStrategy>) -> bool {
    renderer.is_none() && matches!(*strategy, TimeUpdateStrategy::Automatic)
}

fn wait_for_next_frame(shared: Res<SharedLimiter>) {
    let cap = &mut *shared.lock();
    let waited = cap.target.is_some_and(|(wait, period)| cap.limiter.wait(wait, period));
    cap.waited = cap.waited << 1 | u32::from(waited);
}

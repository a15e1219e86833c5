//! Chooses the frame cap: the one asked for, or a lower one when frames would go to waste.

use std::time::Duration;

use bevy::prelude::*;
use bevy::window::{Monitor, WindowFocused, WindowMoved, WindowOccluded};
use bevy::winit::{UpdateMode, WinitSettings};

use super::budget::Budget;
use super::limiter::SharedLimiter;
use super::{FrameTiming, Pacing, PacingSystems};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<StayAwake>()
        .init_resource::<Governor>()
        .add_message::<WindowFocused>()
        .add_message::<WindowMoved>()
        .add_message::<WindowOccluded>()
        .add_systems(
            PostUpdate,
            (watch_vsync.run_if(any_with_component::<Window>), choose_cap).chain().in_set(PacingSystems),
        );
}

/// The refresh rate to assume of a monitor that reports none.
const ASSUMED_HZ: f64 = 60.0;

/// How long frames may come with no grid before vsync is judged. The clock finds a grid sooner.
const PROBE: Duration = Duration::from_secs(2);

/// Frames this much faster than the monitor did not wait for it. Reported rates are rounded.
const TOO_FAST: f64 = 1.05;

/// The time between the frames of an idle window. Any window event wakes it at once.
const IDLE_FRAME: Duration = Duration::from_millis(500);

/// Whether the app must keep its frame rate while its window is unfocused or hidden.
#[derive(Resource, Default, PartialEq)]
pub(crate) struct StayAwake(pub(crate) bool);

#[derive(Resource, Default)]
struct Governor {
    hidden: bool,
    /// The cap that stands in for a vsync that does not block.
    stand_in_hz: Option<f64>,
    probe_time: Duration,
    probe_frames: u32,
}

fn watch_vsync(
    mut governor: ResMut<Governor>,
    (pacing, timing): (Res<Pacing>, Res<FrameTiming>),
    budget: Option<Res<Budget>>,
    monitors: Query<&Monitor>,
    mut occluded: MessageReader<WindowOccluded>,
    (mut focused, mut moved): (MessageReader<WindowFocused>, MessageReader<WindowMoved>),
) {
    let hidden = occluded.read().last().map_or(governor.hidden, |event| event.occluded);
    // Each of these can bring a working vsync back, so it gets a new trial.
    let changed = hidden != governor.hidden || focused.read().count() + moved.read().count() > 0;
    if changed || !pacing.present_mode.waits_for_refresh() || timing.refresh_period.is_some() {
        *governor = Governor { hidden, ..default() };
    } else {
        governor.probe_time += timing.measured;
        governor.probe_frames += 1;
    }

    let reported = monitors.iter().filter_map(|monitor| monitor.refresh_rate_millihertz).max();
    let display_hz = reported.filter(|&rate| rate > 0).map_or(ASSUMED_HZ, |rate| f64::from(rate) / 1e3);
    if hidden {
        governor.stand_in_hz = Some(display_hz);
    }
    if governor.probe_time >= PROBE {
        let rate = f64::from(governor.probe_frames) / governor.probe_time.as_secs_f64();
        if rate > display_hz * TOO_FAST {
            governor.stand_in_hz = Some(display_hz);
        }
        (governor.probe_time, governor.probe_frames) = default();
    }
    if let Some(budget) = budget.filter(|_| pacing.present_mode.waits_for_refresh()) {
        governor.stand_in_hz = Some(display_hz.min(budget.cap.get().into()));
    }
}

fn choose_cap(
    (governor, pacing, awake): (Res<Governor>, Res<Pacing>, Res<StayAwake>),
    limiter: Res<SharedLimiter>,
    mut timing: ResMut<FrameTiming>,
    winit: Option<ResMut<WinitSettings>>,
) {
    let asked = pacing.frame_cap.map(|cap| f64::from(cap.get()));
    timing.cap = asked.into_iter().chain(governor.stand_in_hz).reduce(f64::min);
    limiter.aim_for(timing.cap.map(|hz| (pacing.wait, Duration::from_secs_f64(hz.recip()))));

    if let Some(mut winit) = winit {
        let mode = |unseen: bool| match unseen && !awake.0 {
            true => UpdateMode::reactive_low_power(IDLE_FRAME),
            false => UpdateMode::Continuous,
        };
        winit.focused_mode = mode(governor.hidden);
        winit.unfocused_mode = mode(true);
    }
}

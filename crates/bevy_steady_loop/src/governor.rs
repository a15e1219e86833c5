//! Chooses the frame cap: the one asked for, or a lower one when frames would go to waste.

use std::time::Duration;

use bevy::prelude::*;
use bevy::window::{Monitor, OnMonitor, WindowFocused, WindowMoved, WindowOccluded};
use bevy::winit::{UpdateMode, WinitSettings};

use crate::budget::Budget;
use crate::window::agree_with_windows;
use crate::{FrameTiming, Pacing, PacingSystems};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Governor>()
        .add_message::<WindowFocused>()
        .add_message::<WindowMoved>()
        .add_message::<WindowOccluded>()
        .add_systems(
            PostUpdate,
            ((watch_window, judge_vsync).chain().run_if(any_with_component::<Window>), choose_cap, idle)
                .chain()
                .after(agree_with_windows)
                .in_set(PacingSystems::Apply),
        );
}

/// The rate to cap at on a monitor that reports none, and the rate that it might really have.
const ASSUMED_HZ: f64 = 60.0;
const PLAUSIBLE_HZ: f64 = 240.0;

/// How long frames may come with no grid before vsync is judged. The clock finds a grid sooner.
const TRIAL: Duration = Duration::from_secs(2);

/// Frames this much faster than the monitor did not wait for it. Reported rates are rounded.
const TOO_FAST: f64 = 1.05;

/// A cap hides whether vsync would block, so one that rests on a guess is lifted after this long.
const RETRIAL: Duration = Duration::from_secs(20);

/// The time between the frames of an idle window. Any window event wakes it at once.
const IDLE_FRAME: Duration = Duration::from_millis(500);

#[derive(Resource, Default)]
struct Governor {
    hidden: bool,
    /// The rate of the fastest monitor that a window is on, or of any while that is not known.
    reported_hz: Option<f64>,
    /// Vsync was found not to block, so a cap stands in for it.
    standing_in: bool,
    /// Since the trial, or the standing in, began.
    elapsed: Duration,
    frames: u32,
}

fn watch_window(
    monitors: Query<&Monitor>,
    windows: Query<&OnMonitor>,
    mut occluded: MessageReader<WindowOccluded>,
    mut focused: MessageReader<WindowFocused>,
    mut moved: MessageReader<WindowMoved>,
    mut governor: ResMut<Governor>,
) {
    let hidden = occluded.read().last().map_or(governor.hidden, |event| event.occluded);
    // Each of these can bring a working vsync back, so it gets a new trial.
    if hidden != governor.hidden || focused.read().count() + moved.read().count() > 0 {
        *governor = Governor { hidden, ..default() };
    }
    let rate = |monitor: &Monitor| monitor.refresh_rate_millihertz;
    let own = monitors.iter_many(windows.iter().map(|on| on.0)).map(rate).max();
    let reported = own.or_else(|| monitors.iter().map(rate).max()).flatten();
    governor.reported_hz = reported.filter(|&rate| rate > 0).map(|rate| f64::from(rate) / 1e3);
}

fn judge_vsync(pacing: Res<Pacing>, timing: Res<FrameTiming>, mut governor: ResMut<Governor>) {
    governor.elapsed += timing.measured;
    governor.frames += 1;
    let blocks = timing.refresh_period.is_some() || timing.held_back;
    let verdict = if blocks || !pacing.waits_for_refresh(&timing) {
        Some(false)
    } else if governor.standing_in {
        (governor.reported_hz.is_none() && governor.elapsed >= RETRIAL).then_some(false)
    } else {
        let rate = f64::from(governor.frames) / governor.elapsed.as_secs_f64();
        (governor.elapsed >= TRIAL).then_some(rate > governor.reported_hz.unwrap_or(PLAUSIBLE_HZ) * TOO_FAST)
    };
    if let Some(standing_in) = verdict {
        *governor = Governor { standing_in, elapsed: Duration::ZERO, frames: 0, ..*governor };
    }
}

fn choose_cap(
    governor: Res<Governor>,
    pacing: Res<Pacing>,
    budget: Option<Res<Budget>>,
    mut timing: ResMut<FrameTiming>,
) {
    let has_budget = pacing.limit_software_rendering && pacing.present_mode.waits_for_refresh();
    let budget = budget.filter(|_| has_budget).map(|budget| budget.cap);
    let unpaced = governor.hidden || governor.standing_in || timing.out_of_sight || budget.is_some();
    let stand_in = unpaced.then(|| governor.reported_hz.unwrap_or(ASSUMED_HZ));
    let caps = [pacing.frame_cap, budget].into_iter().flatten().map(|cap| f64::from(cap.get()));
    timing.cap = caps.chain(stand_in).reduce(f64::min);
}

/// Lends `WinitSettings` slow modes while [`Pacing::idle`] is set, and then gives the app's own back.
fn idle(
    governor: Res<Governor>,
    pacing: Res<Pacing>,
    mut winit: If<ResMut<WinitSettings>>,
    mut own_modes: Local<[Option<UpdateMode>; 2]>,
) {
    if !pacing.idle && *own_modes == [None; 2] {
        return;
    }
    let slow = UpdateMode::reactive_low_power(IDLE_FRAME);
    let WinitSettings { focused_mode, unfocused_mode } = &mut **winit;
    let modes = [(focused_mode, governor.hidden), (unfocused_mode, true)];
    for ((mode, unseen), own) in modes.into_iter().zip(&mut *own_modes) {
        if pacing.idle && unseen {
            own.get_or_insert_with(|| std::mem::replace(mode, slow));
        } else if let Some(own) = own.take().filter(|_| *mode == slow) {
            *mode = own;
        }
    }
}

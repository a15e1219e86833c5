//! Chooses the frame cap: the app's own, or a lower cap when extra frames would be wasted.

use std::time::Duration;

use bevy::prelude::*;
use bevy::window::{Monitor, OnMonitor, WindowFocused, WindowMoved, WindowOccluded};
use bevy::winit::{UpdateMode, WinitSettings};

use crate::frames::cpu_budget::CpuBudget;
use crate::frames::window::{PacedWindow, sync_with_window};
use crate::{FrameTiming, Pacing, PacingSystems};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<CapState>()
        .add_message::<WindowFocused>()
        .add_message::<WindowMoved>()
        .add_message::<WindowOccluded>()
        .add_systems(
            PostUpdate,
            (
                (track_window, detect_ignored_vsync).chain().run_if(any_with_component::<Window>),
                choose_cap,
                idle,
            )
                .chain()
                .after(sync_with_window)
                .in_set(PacingSystems::Apply),
        );
}

/// The frame cap on a monitor that reports no refresh rate.
const ASSUMED_HZ: f64 = 60.0;
/// If a monitor reports no refresh rate, its real rate is assumed to be at most this.
const MAX_PLAUSIBLE_HZ: f64 = 240.0;

/// How long frames may run with no refresh rate detected before we decide whether vsync works. The clock
/// finds a real refresh rate in less time.
const VSYNC_TEST_DURATION: Duration = Duration::from_secs(2);

/// A frame rate above this multiple of the monitor's rate means that vsync is not blocking. The margin allows
/// for rounding in reported rates.
const UNBLOCKED_RATE_RATIO: f64 = 1.05;

/// If the monitor reports no rate, the fallback cap is lifted after this long to test vsync again, because a
/// cap hides whether vsync blocks.
const VSYNC_RETEST_INTERVAL: Duration = Duration::from_secs(20);

/// The time between frames while idle. Any window event wakes the app at once.
const IDLE_FRAME_TIME: Duration = Duration::from_millis(500);

/// What is known about the window and vsync, for choosing the frame cap.
#[derive(Resource, Default)]
struct CapState {
    hidden: bool,
    /// The refresh rate of the paced window's monitor, or of the fastest connected monitor while the window's
    /// monitor is unknown.
    reported_hz: Option<f64>,
    /// Vsync was found not to block, so a cap at the monitor's rate replaces it.
    vsync_ignored: bool,
    /// Time and frames since the current vsync test, or the fallback cap, began.
    elapsed: Duration,
    frames: u32,
}

fn track_window(
    paced: Res<PacedWindow>,
    monitors: Query<&Monitor>,
    windows: Query<&OnMonitor>,
    mut occluded: MessageReader<WindowOccluded>,
    mut focused: MessageReader<WindowFocused>,
    mut moved: MessageReader<WindowMoved>,
    mut state: ResMut<CapState>,
) {
    let is_paced = |window: &Entity| Some(*window) == paced.0;
    let occlusion = occluded.read().filter(|event| is_paced(&event.window)).last();
    let hidden = occlusion.map_or(state.hidden && !paced.is_changed(), |event| event.occluded);
    let disturbed = focused.read().map(|event| event.window).chain(moved.read().map(|event| event.window));
    // A change of visibility, focus or position can make vsync work again, so restart the test.
    if disturbed.filter(is_paced).count() > 0 || hidden != state.hidden {
        *state = CapState { hidden, ..default() };
    }
    let rate = |monitor: &Monitor| monitor.refresh_rate_millihertz;
    let own = monitors.iter_many(windows.iter_many(paced.0).map(|on| on.0)).map(rate).max();
    let reported = own.or_else(|| monitors.iter().map(rate).max()).flatten();
    state.reported_hz = reported.filter(|&rate| rate > 0).map(|rate| f64::from(rate) / 1e3);
}

fn detect_ignored_vsync(pacing: Res<Pacing>, timing: Res<FrameTiming>, mut state: ResMut<CapState>) {
    state.elapsed += timing.measured;
    state.frames += 1;
    let blocks = timing.refresh_period.is_some() || timing.held_back;
    let verdict = if blocks || !pacing.waits_for_refresh(&timing) {
        Some(false)
    } else if state.vsync_ignored {
        (state.reported_hz.is_none() && state.elapsed >= VSYNC_RETEST_INTERVAL).then_some(false)
    } else {
        let rate = f64::from(state.frames) / state.elapsed.as_secs_f64();
        (state.elapsed >= VSYNC_TEST_DURATION)
            .then_some(rate > state.reported_hz.unwrap_or(MAX_PLAUSIBLE_HZ) * UNBLOCKED_RATE_RATIO)
    };
    if let Some(vsync_ignored) = verdict {
        *state = CapState { vsync_ignored, elapsed: Duration::ZERO, frames: 0, ..*state };
    }
}

fn choose_cap(
    state: Res<CapState>,
    pacing: Res<Pacing>,
    budget: Option<Res<CpuBudget>>,
    mut timing: ResMut<FrameTiming>,
) {
    let has_budget = pacing.limit_software_rendering && pacing.present_mode.waits_for_refresh();
    let budget = budget.filter(|_| has_budget).map(|budget| budget.cap);
    let unpaced = state.hidden || state.vsync_ignored || timing.window_hidden || budget.is_some();
    let monitor_cap = unpaced.then(|| state.reported_hz.unwrap_or(ASSUMED_HZ));
    let caps = [pacing.frame_cap, budget].into_iter().flatten().map(|cap| f64::from(cap.get()));
    timing.cap = caps.chain(monitor_cap).reduce(f64::min);
}

/// While [`Pacing::idle`] is set, gives an unfocused or hidden window a slow update mode in `WinitSettings`.
/// Restores the app's own modes afterwards.
fn idle(
    state: Res<CapState>,
    pacing: Res<Pacing>,
    mut winit: If<ResMut<WinitSettings>>,
    mut saved_modes: Local<[Option<UpdateMode>; 2]>,
) {
    if !pacing.idle && *saved_modes == [None; 2] {
        return;
    }
    let slow = UpdateMode::reactive_low_power(IDLE_FRAME_TIME);
    let WinitSettings { focused_mode, unfocused_mode } = &mut **winit;
    let modes = [(focused_mode, state.hidden), (unfocused_mode, true)];
    for ((mode, is_inactive), own) in modes.into_iter().zip(&mut *saved_modes) {
        if pacing.idle && is_inactive {
            own.get_or_insert_with(|| std::mem::replace(mode, slow));
        } else if let Some(own) = own.take().filter(|_| *mode == slow) {
            *mode = own;
        }
    }
}

//! Advances `Time<Virtual>` by the time that a frame is shown for, instead of the measured frame time,
//! while [`Pacing::steady_clock`] is on.

use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;
use bevy::time::{TimeSystems, TimeUpdateStrategy, update_virtual_time};

use crate::report::{FrameReport, FrameSchedule, Plan};
use crate::{FrameTiming, Pacing, PacingSystems, SteadyClock};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<FrameTiming>()
        .init_resource::<FrameStart>()
        .init_resource::<ClockState>()
        .init_resource::<IncomingReport>()
        .configure_sets(First, PacingSystems::Clock.after(TimeSystems))
        .add_systems(
            First,
            (
                save_virtual_time.before(TimeSystems),
                (update_frame_timing, advance_virtual_time).chain().in_set(PacingSystems::Clock),
            ),
        );
}

/// A steadied frame time this close to the measured one differs only by rounding. The measured time is then
/// used, so that perfectly even frames, as in a test, run the same ticks as in stock Bevy.
const ROUNDING_ERROR: Duration = Duration::from_nanos(100);

/// The current frame's number and start time.
#[derive(Resource, Default, Clone, Copy)]
pub(crate) struct FrameStart {
    pub(crate) number: u64,
    /// When the frame started. Set only under `TimeUpdateStrategy::Automatic`. `Time<Real>` cannot tell us:
    /// with a renderer, its instant comes from another frame.
    pub(crate) at: Option<Instant>,
}

/// The previous frame's report, if one has arrived in time for this frame.
#[derive(Resource, Default)]
pub(crate) struct IncomingReport(pub(crate) Option<FrameReport>);

/// The state that turns measured frame times into the times that `Time<Virtual>` advances by.
#[derive(Resource, Default)]
pub(crate) struct ClockState {
    clock: SteadyClock,
    /// The most recent report from the end of a frame.
    pub(crate) report: FrameReport,
    /// Replaces `Time<Real>` as the input to `Time<Virtual>`, so that pausing, relative speed and `max_delta`
    /// work as in Bevy.
    steadied: Time<Real>,
    /// `Time<Virtual>` as it was before Bevy advanced it this frame, so that Bevy's update can be redone.
    virtual_before: Time<Virtual>,
}

impl ClockState {
    /// Updates `timing` from a frame's measured time and the previous frame's report, if that has arrived.
    /// Frame times are snapped to refreshes only if `vsync` is true.
    pub(crate) fn time_frame(
        &mut self,
        measured: Duration,
        report: Option<FrameReport>,
        vsync: bool,
        timing: &mut FrameTiming,
    ) {
        // When pipelined rendering switches from serial to parallel, one frame starts before the previous
        // frame's report exists. That frame reuses the last report.
        let FrameSchedule { plan, period, .. } = self.report.next;
        let plan = plan.zip(period).map(|(plan, step)| Plan { step, ..plan });
        let repeated = FrameReport {
            next: FrameSchedule { plan, missed: 0, delay: 0.0, ..self.report.next },
            ..self.report
        };
        self.report = report.unwrap_or(repeated);
        let FrameReport { next, capped, window_hidden, .. } = self.report;

        // A longer sleep starts a frame later but does not show it later, so leave the extra sleep out.
        let without_extra_sleep = match Duration::try_from_secs_f64(measured.as_secs_f64() - next.delay) {
            Ok(without_extra_sleep) if next.delay != 0.0 => without_extra_sleep,
            _ => measured,
        };
        let from_pacer = next.period.map(|period| (Some(Duration::from_secs_f64(period)), next.missed));
        let (shown, found) = match next.plan {
            Some(plan) => {
                self.clock.skip_paced_frame();
                (Duration::from_secs_f64(plan.step), from_pacer)
            }
            // Capped frames are evenly spaced too, but their period must not be mistaken for the display's.
            None if vsync && !capped => {
                let shown = self.clock.advance(without_extra_sleep);
                (shown, from_pacer.or(Some((self.clock.refresh_period(), self.clock.missed_refreshes()))))
            }
            None => (measured, from_pacer.filter(|_| vsync)),
        };
        let (refresh_period, missed) = found.unwrap_or_default();
        let age = next.age.and_then(|age| Duration::try_from_secs_f64(age).ok());
        *timing = FrameTiming {
            measured,
            shown,
            refresh_period,
            missed_refreshes: timing.missed_refreshes + u64::from(missed),
            cap: timing.cap,
            lead: next.plan.map(|plan| Duration::from_secs_f64(plan.lead.max(0.0))),
            age: age.or(timing.age.filter(|_| next.reported && timing.reported)),
            reported: next.reported,
            held_back: next.held_back,
            window_hidden,
        };
    }
}

fn save_virtual_time(mut state: ResMut<ClockState>, virtual_time: Res<Time<Virtual>>) {
    state.virtual_before = *virtual_time;
}

#[expect(clippy::too_many_arguments, reason = "each is a part of the frame's time")]
fn update_frame_timing(
    pacing: Res<Pacing>,
    strategy: Res<TimeUpdateStrategy>,
    real: Res<Time<Real>>,
    fixed: Res<Time<Fixed>>,
    incoming: Res<IncomingReport>,
    mut start: ResMut<FrameStart>,
    mut state: ResMut<ClockState>,
    mut timing: ResMut<FrameTiming>,
) {
    let report = incoming.0;
    // An app whose time is advanced manually has no real display, so ignore the pacer.
    let manual_report = Some(FrameReport { next: default(), ..report.unwrap_or_default() });
    start.number += 1;
    let (measured, report) = match *strategy {
        TimeUpdateStrategy::Automatic => {
            let now = Instant::now();
            (now - start.at.replace(now).unwrap_or(now), report)
        }
        // Bevy's first update only starts the real clock, and so runs no tick.
        TimeUpdateStrategy::ManualDuration(frame) if real.delta().is_zero() => {
            (Duration::from_nanos_u128(frame.as_nanos() % fixed.timestep().as_nanos()), manual_report)
        }
        TimeUpdateStrategy::ManualDuration(frame) => (frame, manual_report),
        TimeUpdateStrategy::ManualInstant(_) => (real.delta(), manual_report),
        TimeUpdateStrategy::FixedTimesteps(ticks) => (fixed.timestep() * ticks, manual_report),
    };
    let exact = matches!(*strategy, TimeUpdateStrategy::FixedTimesteps(_));
    let vsync = !exact && pacing.waits_for_refresh(&timing);
    state.time_frame(measured, report, vsync, &mut timing);
}

fn advance_virtual_time(
    pacing: Res<Pacing>,
    timing: Res<FrameTiming>,
    mut state: ResMut<ClockState>,
    mut time: ResMut<Time>,
    mut virtual_time: ResMut<Time<Virtual>>,
) {
    let has_jitter = timing.shown.abs_diff(timing.measured) > ROUNDING_ERROR;
    state.steadied.advance_by(if pacing.steady_clock && has_jitter { timing.shown } else { timing.measured });
    // Undo Bevy's update, but keep any setting that the app has changed since.
    let current = std::mem::replace(&mut *virtual_time, state.virtual_before);
    virtual_time.set_relative_speed_f64(current.relative_speed_f64());
    virtual_time.set_max_delta(current.max_delta());
    match current.is_paused() {
        true => virtual_time.pause(),
        false => virtual_time.unpause(),
    }
    update_virtual_time(&mut time, &mut virtual_time, &state.steadied);
}

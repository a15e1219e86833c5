//! Advances `Time<Virtual>` by the time that a frame is shown for, instead of the measured one.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::{TimeSystems, TimeUpdateStrategy, update_virtual_time};

use super::frame_end::Reports;
use super::{Pacing, PacingSystems, SteadyClock};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<FrameTiming>().init_resource::<Steadier>().add_systems(
        First,
        (
            keep_virtual_time.before(TimeSystems),
            (time_frame, advance_virtual_time).chain().in_set(PacingSystems::Clock),
        ),
    );
}

/// What the clock made of the latest frame.
#[derive(Resource, Reflect, Debug, Default)]
#[reflect(Resource, Default, Debug)]
#[non_exhaustive]
pub struct FrameTiming {
    /// The frame's time as the CPU measured it. It is uneven while there is a [`lead`](Self::lead).
    pub measured: Duration,
    /// The best estimate of the time between the frame before reaching the screen and this one.
    pub shown: Duration,
    /// The display's refresh period, as found in the frame times, or `None` with no grid.
    pub refresh_period: Option<Duration>,
    /// Refreshes that have passed with no new frame.
    pub missed_refreshes: u64,
    /// The frames a second that the cap allows now, whether it was asked for or imposed.
    pub cap: Option<f64>,
    /// How long before its refresh a frame starts, or `None` if frames start as soon as they can.
    pub lead: Option<Duration>,
    /// The swap chain has lately been making frames wait.
    #[reflect(ignore)]
    pub(super) held_back: bool,
}

#[derive(Resource, Default)]
struct Steadier {
    clock: SteadyClock,
    /// With no renderer Bevy takes its instant here too, but with one it comes from another frame.
    frame_start: Option<Instant>,
    /// Stands in for `Time<Real>`, so that pausing, speed and the frame limit work as in Bevy.
    steadied: Time<Real>,
    virtual_before: Time<Virtual>,
}

fn keep_virtual_time(mut steadier: ResMut<Steadier>, virtual_time: Res<Time<Virtual>>) {
    steadier.virtual_before = *virtual_time;
}

fn time_frame(
    pacing: Res<Pacing>,
    strategy: Res<TimeUpdateStrategy>,
    real: Res<Time<Real>>,
    fixed: Res<Time<Fixed>>,
    mut reports: ResMut<Reports>,
    mut steadier: ResMut<Steadier>,
    mut timing: ResMut<FrameTiming>,
) {
    let report = reports.next();
    let (measured, plan) = match *strategy {
        TimeUpdateStrategy::Automatic => {
            let now = Instant::now();
            (now - steadier.frame_start.replace(now).unwrap_or(now), report.plan)
        }
        TimeUpdateStrategy::ManualDuration(frame) => (frame, None),
        TimeUpdateStrategy::ManualInstant(_) => (real.delta(), None),
        TimeUpdateStrategy::FixedTimesteps(ticks) => (fixed.timestep() * ticks, None),
    };
    let exact = matches!(*strategy, TimeUpdateStrategy::FixedTimesteps(_));
    // Frames that the cap spaces are on a grid too, but it is not the display's.
    let on_display = !exact && pacing.mode().waits_for_refresh() && !report.capped;

    let clock = &mut steadier.clock;
    let (shown, period, missed) = match plan {
        Some(plan) => {
            clock.forget_phase();
            (Duration::from_secs_f64(plan.step), Some(Duration::from_secs_f64(plan.period)), plan.missed)
        }
        None if on_display => (clock.advance(measured), clock.refresh_period(), clock.missed_refreshes()),
        None => (measured, None, 0),
    };
    *timing = FrameTiming {
        measured,
        shown,
        refresh_period: period,
        missed_refreshes: timing.missed_refreshes + u64::from(missed),
        cap: timing.cap,
        lead: plan.map(|plan| Duration::from_secs_f64(plan.lead)),
        held_back: report.held_back,
    };
}

fn advance_virtual_time(
    pacing: Res<Pacing>,
    timing: Res<FrameTiming>,
    mut steadier: ResMut<Steadier>,
    mut time: ResMut<Time>,
    mut virtual_time: ResMut<Time<Virtual>>,
) {
    steadier.steadied.advance_by(if pacing.steady_clock { timing.shown } else { timing.measured });
    *virtual_time = steadier.virtual_before;
    update_virtual_time(&mut time, &mut virtual_time, &steadier.steadied);
}

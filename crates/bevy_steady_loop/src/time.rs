//! Advances `Time<Virtual>` by the time that a frame is shown for, instead of the measured one.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::{TimeSystems, TimeUpdateStrategy, update_virtual_time};

use crate::frame_end::{Report, Reports};
use crate::pacer::{Next, Plan};
use crate::{FrameTiming, Pacing, PacingSystems, SteadyClock};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<FrameTiming>().init_resource::<FrameStart>().init_resource::<Steadier>().add_systems(
        First,
        (
            keep_virtual_time.before(TimeSystems),
            (time_frame, advance_virtual_time).chain().in_set(PacingSystems::Clock),
        ),
    );
}

/// The current frame.
#[derive(Resource, Default, Clone, Copy)]
pub(crate) struct FrameStart {
    pub(crate) number: u64,
    /// With no renderer Bevy takes its instant here too, but with one it comes from another frame.
    pub(crate) at: Option<Instant>,
}

#[derive(Resource, Default)]
pub(crate) struct Steadier {
    clock: SteadyClock,
    /// The latest that came.
    pub(crate) report: Report,
    /// Stands in for `Time<Real>`, so that pausing, speed and the frame limit work as in Bevy.
    steadied: Time<Real>,
    virtual_before: Time<Virtual>,
}

impl Steadier {
    /// Takes a frame's measured time and any report from the one before. Frames are on the display's
    /// grid only under `vsync`.
    pub(crate) fn time(
        &mut self,
        measured: Duration,
        report: Option<Report>,
        vsync: bool,
        timing: &mut FrameTiming,
    ) {
        // As two threads stop taking turns, one frame starts before the last has ended.
        let Next { plan, period, .. } = self.report.next;
        let plan = plan.zip(period).map(|(plan, step)| Plan { step, ..plan });
        let again = Report { next: Next { plan, missed: 0, delay: 0.0, ..self.report.next }, ..self.report };
        self.report = report.unwrap_or(again);
        let Report { next, capped, out_of_sight, .. } = self.report;

        // A longer sleep starts a frame later, and shows it no later.
        let unslept = match Duration::try_from_secs_f64(measured.as_secs_f64() - next.delay) {
            Ok(unslept) if next.delay != 0.0 => unslept,
            _ => measured,
        };
        let told = next.period.map(|period| (Some(Duration::from_secs_f64(period)), next.missed));
        let (shown, found) = match next.plan {
            Some(plan) => {
                self.clock.stand_by();
                (Duration::from_secs_f64(plan.step), told)
            }
            // Frames that the cap spaces are on a grid too, but it is not the display's.
            None if vsync && !capped => {
                let shown = self.clock.advance(unslept);
                (shown, told.or(Some((self.clock.refresh_period(), self.clock.missed_refreshes()))))
            }
            None => (measured, told.filter(|_| vsync)),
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
            out_of_sight,
        };
    }
}

fn keep_virtual_time(mut steadier: ResMut<Steadier>, virtual_time: Res<Time<Virtual>>) {
    steadier.virtual_before = *virtual_time;
}

#[expect(clippy::too_many_arguments, reason = "each is a part of the frame's time")]
fn time_frame(
    pacing: Res<Pacing>,
    strategy: Res<TimeUpdateStrategy>,
    real: Res<Time<Real>>,
    fixed: Res<Time<Fixed>>,
    mut reports: ResMut<Reports>,
    mut start: ResMut<FrameStart>,
    mut steadier: ResMut<Steadier>,
    mut timing: ResMut<FrameTiming>,
) {
    let report = reports.next();
    // An app that is stepped by hand is on no real display.
    let by_hand = Some(Report { next: default(), ..report.unwrap_or_default() });
    start.number += 1;
    let (measured, report) = match *strategy {
        TimeUpdateStrategy::Automatic => {
            let now = Instant::now();
            (now - start.at.replace(now).unwrap_or(now), report)
        }
        TimeUpdateStrategy::ManualDuration(frame) => (frame, by_hand),
        TimeUpdateStrategy::ManualInstant(_) => (real.delta(), by_hand),
        TimeUpdateStrategy::FixedTimesteps(ticks) => (fixed.timestep() * ticks, by_hand),
    };
    let exact = matches!(*strategy, TimeUpdateStrategy::FixedTimesteps(_));
    let vsync = !exact && pacing.waits_for_refresh(&timing);
    steadier.time(measured, report, vsync, &mut timing);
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

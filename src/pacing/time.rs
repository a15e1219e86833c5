//! Advances `Time<Virtual>` by the steadied frame time instead of the measured one.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::{TimeSystems, TimeUpdateStrategy, update_virtual_time};

use super::limiter::SharedLimiter;
use super::{Pacing, SteadyClock};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<FrameTiming>()
        .init_resource::<Steadier>()
        .add_systems(First, (keep_virtual_time.before(TimeSystems), steady_virtual_time.after(TimeSystems)));
    app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(LONGEST_FRAME);
}

/// A longer frame is a stall, such as a dragged window: it must not fast-forward the game. This
/// also bounds the ticks in a frame, so slow ticks cannot snowball.
const LONGEST_FRAME: Duration = Duration::from_millis(100);

/// What the clock made of the latest frame.
#[derive(Resource, Debug, Default)]
#[non_exhaustive]
pub struct FrameTiming {
    /// The frame's time as the CPU measured it.
    pub measured: Duration,
    /// The display's refresh period, as found in the frame times, or `None` with no grid.
    pub refresh_period: Option<Duration>,
    /// Refreshes that have passed with no new frame.
    pub missed_refreshes: u64,
    /// The frames a second that the cap allows now, whether it was asked for or imposed.
    pub cap: Option<f64>,
}

#[derive(Resource, Default)]
struct Steadier {
    clock: SteadyClock,
    /// Bevy's own instant is taken before the frame cap waits, so the clock reads another.
    frame_start: Option<Instant>,
    /// Stands in for `Time<Real>`, so that pausing, speed and the frame limit work as in Bevy.
    steadied: Time<Real>,
    virtual_before: Time<Virtual>,
}

fn keep_virtual_time(mut steadier: ResMut<Steadier>, virtual_time: Res<Time<Virtual>>) {
    steadier.virtual_before = *virtual_time;
}

fn steady_virtual_time(
    mut steadier: ResMut<Steadier>,
    mut timing: ResMut<FrameTiming>,
    (pacing, limiter): (Res<Pacing>, Res<SharedLimiter>),
    (strategy, real, fixed): (Res<TimeUpdateStrategy>, Res<Time<Real>>, Res<Time<Fixed>>),
    (mut time, mut virtual_time): (ResMut<Time>, ResMut<Time<Virtual>>),
) {
    let (measured, exact) = match *strategy {
        TimeUpdateStrategy::Automatic => {
            let now = Instant::now();
            (now - steadier.frame_start.replace(now).unwrap_or(now), false)
        }
        TimeUpdateStrategy::ManualDuration(frame) => (frame, false),
        TimeUpdateStrategy::ManualInstant(_) => (real.delta(), false),
        TimeUpdateStrategy::FixedTimesteps(ticks) => (fixed.timestep() * ticks, true),
    };

    // Frames that the cap spaces are on a grid too, but it is not the display's.
    let on_display = !exact && pacing.present_mode.waits_for_refresh() && !limiter.sets_the_pace();
    let mut frame = measured;
    if on_display {
        // The clock runs even when its answer is unwanted: the refresh rate is still of use.
        let steadied = steadier.clock.advance(measured);
        if pacing.steady_clock {
            frame = steadied;
        }
        timing.missed_refreshes += u64::from(steadier.clock.missed_refreshes());
    }
    timing.measured = measured;
    timing.refresh_period = steadier.clock.refresh_period().filter(|_| on_display);

    steadier.steadied.advance_by(frame);
    *virtual_time = steadier.virtual_before;
    update_virtual_time(&mut time, &mut virtual_time, &steadier.steadied);
}

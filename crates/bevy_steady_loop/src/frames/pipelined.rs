//! Keeps input latency low under `PipelinedRenderingPlugin`.
//!
//! With pipelining, the next frame reads its input while this frame is still rendering, which is a whole
//! frame too early. So as long as the update and the rendering together fit in one frame time, they run
//! serially: the main thread waits for the render thread to end the frame. This happens only while the pacer
//! is timing frames to vsync. Otherwise the threads always run in parallel.

use std::time::Duration;

use bevy::prelude::*;
use bevy::render::pipelined_rendering::RenderExtractApp;

use crate::frames::frame_end::FrameReports;
use crate::time::{ClockState, FrameStart};
use crate::{FrameTiming, Pacing};

/// Wraps Bevy's extract step, so that the main thread can then wait for the render thread. Called from
/// `Plugin::finish`. Does nothing without pipelined rendering.
pub(crate) fn finish(app: &mut App) {
    let Some(extract_app) = app.get_sub_app_mut(RenderExtractApp) else { return };
    let Some(mut extract) = extract_app.take_extract() else { return };
    let mut load = FrameLoad::default();
    extract_app.set_extract(move |world, extract_world| {
        let FrameStart { number, at } = *world.resource();
        let (report, timing) = (world.resource::<ClockState>().report, world.resource::<FrameTiming>());
        let pacer_options =
            super::frame_end::FrameEndOptions::new(world.resource::<Pacing>(), timing).pacer_options;
        let is_paced = pacer_options.acquire_early
            && pacer_options.sleep
            && (report.next.held_back || timing.lead.is_some());
        let work = at.map_or(Duration::ZERO, |at| at.elapsed()) + report.render_time;
        let run_serially = load.fits_serially(work, timing.shown) && is_paced;
        extract(world, extract_world);
        if run_serially {
            world.resource_mut::<FrameReports>().wait_for(number, RENDER_TIMEOUT);
        }
    });
}

/// The longest wait for the render thread. On macOS that thread needs the main thread to create a swap chain,
/// so waiting forever could deadlock.
const RENDER_TIMEOUT: Duration = Duration::from_millis(100);

/// The threads start running serially when the work falls below this fraction of the frame time.
const START_SERIAL_LOAD: f64 = 0.7;
/// The threads run in parallel again when the work exceeds this fraction of the frame time.
const STOP_SERIAL_LOAD: f64 = 0.9;

/// The weight of the latest frame in the moving average.
const SMOOTHING: f64 = 1.0 / 16.0;

/// A moving average of update time plus render time, as a fraction of the frame time.
#[derive(Default)]
struct FrameLoad {
    average: f64,
    fits_serially: bool,
}

impl FrameLoad {
    /// Records one frame, and returns whether the update and the rendering fit in a frame when run serially.
    fn fits_serially(&mut self, work: Duration, frame: Duration) -> bool {
        // `min` also replaces the NaN from a frame with no work and no duration.
        self.average += SMOOTHING * (work.div_duration_f64(frame).min(2.0) - self.average);
        self.fits_serially =
            self.average < if self.fits_serially { STOP_SERIAL_LOAD } else { START_SERIAL_LOAD };
        self.fits_serially
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threads_run_serially_only_while_the_work_fits_and_one_spike_changes_nothing() {
        let mut load = FrameLoad::default();
        let mut after = |frames, work| {
            (0..frames).fold(false, |_, _| {
                load.fits_serially(Duration::from_millis(work), Duration::from_millis(10))
            })
        };
        assert_eq!([after(60, 3), after(1, 90), after(60, 8), after(60, 12)], [true, true, true, false]);
        assert_eq!([after(60, 8), after(60, 5)], [false, true]);
    }
}

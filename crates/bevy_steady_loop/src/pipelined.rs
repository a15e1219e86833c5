//! Keeps the lead under `PipelinedRenderingPlugin`.
//!
//! There the next frame would read its input while this one is still drawn, a whole frame too early.
//! So while both fit in a frame's time, the main thread waits for the renderer's thread to end the frame.

use std::time::Duration;

use bevy::prelude::*;
use bevy::render::pipelined_rendering::RenderExtractApp;

use crate::frame_end::Reports;
use crate::time::{FrameStart, Steadier};
use crate::{FrameTiming, Pacing};

pub(crate) fn finish(app: &mut App) {
    let Some(handover) = app.get_sub_app_mut(RenderExtractApp) else { return };
    let Some(mut hand_over) = handover.take_extract() else { return };
    let mut turns = Turns::default();
    handover.set_extract(move |world, other| {
        let FrameStart { number, at } = *world.resource();
        let (report, timing) = (world.resource::<Steadier>().report, world.resource::<FrameTiming>());
        let leave = super::frame_end::Orders::new(world.resource::<Pacing>(), timing).leave;
        let is_paced = leave.acquire_early && leave.sleep && (report.next.held_back || timing.lead.is_some());
        let work = at.map_or(Duration::ZERO, |at| at.elapsed()) + report.drawing;
        let takes_turns = turns.fit(work, timing.shown) && is_paced;
        hand_over(world, other);
        if takes_turns {
            world.resource_mut::<Reports>().wait_for(number, PATIENCE);
        }
    });
}

/// On macOS the renderer needs the main thread to make a swap chain, so the wait has an end.
const PATIENCE: Duration = Duration::from_millis(100);

/// The threads take turns when a frame's work falls under the first share of its time, and work side by
/// side again when it passes the second.
const FITS: f64 = 0.7;
const TOO_MUCH: f64 = 0.9;

/// The weight of the latest frame in that share.
const WEIGHT: f64 = 1.0 / 16.0;

#[derive(Default)]
struct Turns {
    share: f64,
    fit: bool,
}

impl Turns {
    fn fit(&mut self, work: Duration, frame: Duration) -> bool {
        // `min` also takes the place of a share that is not a number.
        self.share += WEIGHT * (work.div_duration_f64(frame).min(2.0) - self.share);
        self.fit = self.share < if self.fit { TOO_MUCH } else { FITS };
        self.fit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threads_take_turns_only_while_the_work_fits_and_a_hiccup_changes_nothing() {
        let mut turns = Turns::default();
        let mut after = |frames, work| {
            (0..frames).fold(false, |_, _| turns.fit(Duration::from_millis(work), Duration::from_millis(10)))
        };
        assert_eq!([after(60, 3), after(1, 90), after(60, 8), after(60, 12)], [true, true, true, false]);
        assert_eq!([after(60, 8), after(60, 5)], [false, true]);
    }
}

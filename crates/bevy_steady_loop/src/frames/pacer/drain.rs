//! With no refreshes to aim at, sleeps before a frame for the time that it would wait after it.
//!
//! While each frame still waits a little, the swap chain is still what sets the pace. But a frame that
//! starts later can also miss a deadline, and the longer wait that follows would look like more room.
//! So the room is measured with no sleep, and a sleep that slows the frames is cut back.

use super::Waits;

/// The frames that are left to the clock, to find a grid in.
const PATIENCE: u32 = 180;
/// The frames over which waits and the frame rate are weighed.
const WEIGHED: u32 = 32;
/// The frames after which the room is measured again.
const TRUSTED: u32 = 32 * WEIGHED;
/// Seconds of each wait that are left.
const KEPT: f64 = 1e-3;
/// Frames that are longer by this factor were slowed by the sleep.
const SLOWER: f64 = 1.08;

#[derive(Debug, Default)]
pub(super) struct Drain {
    /// Since the last sleep was given up.
    frames: u32,
    /// The mean time between frames with no sleep, and the sleep that there was room for.
    free: Option<(f64, f64)>,
    /// How often the sleep has been halved.
    cuts: i32,
    has_waited: bool,
}

impl Drain {
    /// How long the next frame sleeps, given how long this one did.
    pub(super) fn sleep(&mut self, waits: &Waits, slept: f64) -> f64 {
        self.frames += 1;
        self.has_waited |= self.frames >= PATIENCE;
        if !self.has_waited || !self.frames.is_multiple_of(WEIGHED) {
            return slept;
        }
        let (Some(latest), Some(first)) = (waits.frames().front(), waits.frames().get(WEIGHED as usize))
        else {
            return 0.0;
        };
        let interval = (latest.acquired - first.acquired) / f64::from(WEIGHED);
        let mut lately: Vec<_> =
            waits.frames().iter().take(WEIGHED as usize).map(|it| waits.wait(it)).collect();
        // Nearly the shortest, since one hiccup predicts no other.
        let spare = *lately.select_nth_unstable_by(2, f64::total_cmp).1 - KEPT;

        let (usual, room) = *self.free.get_or_insert((interval, spare));
        // A sleep that does not shorten the wait has only been added to it.
        let slowed = slept > 0.0 && (interval > SLOWER * usual || spare > room - slept / 2.0);
        if slowed || room <= 0.0 || self.frames >= TRUSTED + PATIENCE {
            self.cuts = if slowed { self.cuts + 1 } else { (self.cuts - 1).max(0) };
            (self.frames, self.free) = (0, None);
            return 0.0;
        }
        (slept + spare).clamp(0.0, room * 0.5_f64.powi(self.cuts))
    }
}

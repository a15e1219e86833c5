//! Detects that the process was suspended or the computer was asleep.

use std::time::Duration;

use bevy::diagnostic::FrameCount;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use jiff::Timestamp;

use crate::pacing::FrameTiming;

/// A gap this long between two frames counts as a suspension. It is twice an idle window's frame interval.
const MIN_GAP: Duration = Duration::from_secs(1);

/// The first frames compile shaders, so they can be long without any suspension.
const START_UP_FRAMES: u32 = 10;

/// Measures the gaps between frames. A system that uses this parameter must run in every frame.
#[derive(SystemParam)]
pub(super) struct Suspension<'w, 's> {
    frames: Res<'w, FrameCount>,
    timing: Res<'w, FrameTiming>,
    strategy: Res<'w, TimeUpdateStrategy>,
    last_frame: Local<'s, Option<Timestamp>>,
}

impl Suspension<'_, '_> {
    /// Whether this is the first frame after a suspension.
    pub(super) fn just_ended(&mut self) -> bool {
        // The monotonic clock stops while the computer sleeps, so this uses the wall clock.
        let now = Timestamp::now();
        let last_frame = self.last_frame.replace(now).unwrap_or(now);
        let gap = match *self.strategy {
            TimeUpdateStrategy::Automatic => now.duration_since(last_frame).try_into().unwrap_or_default(),
            _ => self.timing.measured,
        };
        gap >= MIN_GAP && self.frames.0 >= START_UP_FRAMES
    }
}

//! What the lab can be set to, and the sums that its instruments share.

use std::time::{Duration, Instant};

use bevy::prelude::*;

use crate::pacing::{TickRate, Wait};

/// The frames a second that the throttles aim for.
pub(super) const TARGET_HZ: u16 = 60;

/// The lab runs for as long as this resource exists.
#[derive(Resource, Debug, Clone, PartialEq)]
pub(crate) struct Lab {
    pub(crate) throttle: Throttle,
    pub(crate) stepping: Stepping,
    pub(crate) tick_rate: TickRate,
    /// World units a second.
    pub(crate) speed: u16,
    pub(crate) load: Load,
}

impl Default for Lab {
    fn default() -> Self {
        // 50 does not divide into 60, so plain fixed stepping shows its judder.
        Self {
            throttle: Throttle::Vsync,
            stepping: Stepping::Split,
            tick_rate: TickRate::clamped(50),
            speed: 180,
            load: Load::None,
        }
    }
}

/// Declares a choice: its variants, and for each its name and what to look for.
macro_rules! choice {
    ($(#[$doc:meta])* $kind:ident { $($variant:ident $name:literal $hint:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum $kind { $($variant),+ }

        impl $kind {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),+];

            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),+ }
            }

            pub(crate) fn hint(self) -> &'static str {
                match self { $(Self::$variant => $hint),+ }
            }
        }
    };
}

choice! {
    /// What ends a frame.
    Throttle {
        None "none" "No wait: frames race and may tear, and per-frame stepping runs away.",
        Sleep "sleep" "Sleeps for the rest of each frame. Every oversleep is kept, so it falls short of 60.",
        Spin "spin" "Spins until each deadline. Exact, but it takes a whole core.",
        Hybrid "hybrid" "Sleeps most of the way and spins the rest. As exact as spin, and nearly as cheap as sleep.",
        Vsync "vsync" "Waits for the display. The only throttle that keeps in step with the screen.",
    }
}

choice! {
    /// How the board's motion is worked out.
    Stepping {
        PerFrame "per-frame" "The same distance each frame. Even, but its speed follows the frame rate.",
        Variable "variable" "Speed times the measured frame time. Look for a fine shiver: the measurement is noisy.",
        Fixed "fixed" "Whole ticks only. Look for a judder whenever a frame has one tick more or less.",
        Interpolated "interpolated" "Blends the last two ticks. The judder is gone, but the measurement's shiver is back.",
        Steadied "steadied" "Blends ticks on the steadied clock, as the game does. Under vsync, look for nothing at all.",
        Split "split" "All five at once. Follow one edge with your eyes in each band, and compare.",
    }
}

choice! {
    /// Work that is added to each frame.
    Load {
        None "none" "No extra work in a frame.",
        Steady "steady" "8 ms of extra work in every frame. A good throttle hides it.",
        Uneven "uneven" "From 0 to 12 ms of extra work. Watch the measured frame time wander.",
        Spikes "spikes" "A 40 ms spike each 90 frames. Per-frame stepping loses ground; the others catch up.",
    }
}

impl Throttle {
    pub(super) fn wait(self) -> Option<Wait> {
        match self {
            Self::Sleep => Some(Wait::Sleep),
            Self::Spin => Some(Wait::Spin),
            Self::Hybrid => Some(Wait::Hybrid),
            Self::None | Self::Vsync => None,
        }
    }
}

pub(super) fn work_for(time: Duration) {
    let start = Instant::now();
    while start.elapsed() < time {
        std::hint::spin_loop();
    }
}

/// The value that `share` of the sorted values are at or below.
pub(super) fn percentile(sorted: &[f32], share: f32) -> f32 {
    let rank = (sorted.len() as f32 * share).ceil() as usize;
    sorted.get(rank.saturating_sub(1)).copied().unwrap_or_default()
}

//! The lab's options, and two helpers that its measurements share.

use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;
use strum::{EnumMessage, IntoStaticStr, VariantArray};

use crate::pacing::{TickRate, WaitStrategy};

/// The frame rate that the sleep, spin and hybrid throttles aim for, and that per-frame stepping assumes.
pub(crate) const TARGET_HZ: u16 = 60;

/// The lab's current options. The lab runs for as long as this resource exists.
#[derive(Resource, Debug, Clone, PartialEq)]
pub(crate) struct Lab {
    pub(crate) throttle: Throttle,
    pub(crate) stepping: Stepping,
    pub(crate) tick_rate: TickRate,
    /// The board's scroll speed, in world units per second.
    pub(crate) speed: u16,
    pub(crate) load: Load,
}

impl Default for Lab {
    fn default() -> Self {
        // 50 ticks per second do not fit evenly into 60 frames, so fixed stepping visibly judders.
        Self {
            throttle: default(),
            stepping: default(),
            tick_rate: TickRate::clamped(50),
            speed: 180,
            load: default(),
        }
    }
}

/// How the loop waits between frames.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Throttle {
    #[strum(
        message = "No limit on the frame rate. The picture may tear, and per-frame stepping is far too fast."
    )]
    None,
    #[strum(
        message = "Sleeps for the rest of each frame. Sleeps run late, so the rate is a little under 60."
    )]
    Sleep,
    #[strum(message = "Busy-waits until the next frame is due. Exact, but it uses a whole CPU core.")]
    Spin,
    #[strum(
        message = "Sleeps most of the way and spins the rest. As exact as spin, and nearly as cheap as sleep."
    )]
    Hybrid,
    #[strum(message = "Waits for the display. The only throttle that keeps in step with the screen.")]
    #[default]
    Vsync,
}

/// How the board's position is advanced in each frame.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Stepping {
    #[strum(message = "The same distance each frame. Even, but its speed follows the frame rate.")]
    PerFrame,
    #[strum(
        message = "Speed times the measured frame time. Look for slight jitter, from noise in that measurement."
    )]
    Variable,
    #[strum(message = "Whole ticks only. Look for stutter whenever a frame has one tick more or fewer.")]
    Fixed,
    #[strum(message = "Blends the last two ticks. The stutter is gone, but the slight jitter is back.")]
    Interpolated,
    #[strum(
        message = "Blends ticks using the steady clock, as the game does. With vsync, it should be perfectly smooth."
    )]
    Steadied,
    /// Shows every other method at once, each in its own band. Must be the last variant.
    #[strum(message = "All five at once. Follow one edge with your eyes in each band, and compare.")]
    #[default]
    Split,
}

/// Artificial CPU work that is added to each frame.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Load {
    #[strum(message = "No extra work in a frame.")]
    #[default]
    None,
    #[strum(message = "8 ms of extra work in every frame. A good throttle hides it.")]
    Steady,
    #[strum(message = "From 0 to 12 ms of extra work. The measured frame time varies.")]
    Uneven,
    #[strum(
        message = "A 40 ms delay every 90 frames. Per-frame stepping falls behind, and the others catch up."
    )]
    Spikes,
}

/// Adds `ALL`, `name` and `hint` to each enum, as shorthand for the traits that strum derives.
macro_rules! menu_option {
    ($($kind:ty),+) => {$(
        impl $kind {
            pub(crate) const ALL: &[Self] = Self::VARIANTS;

            pub(crate) fn name(self) -> &'static str {
                self.into()
            }

            /// The help text that the lab's menu shows for this value.
            pub(crate) fn hint(self) -> &'static str {
                self.get_message().unwrap_or_default()
            }
        }
    )+};
}

menu_option!(Throttle, Stepping, Load);

impl Throttle {
    /// How the frame limiter waits, or `None` if this throttle does not use the limiter.
    pub(crate) fn wait(self) -> Option<WaitStrategy> {
        match self {
            Self::Sleep => Some(WaitStrategy::Sleep),
            Self::Spin => Some(WaitStrategy::Spin),
            Self::Hybrid => Some(WaitStrategy::Hybrid),
            Self::None | Self::Vsync => None,
        }
    }
}

/// Keeps the CPU busy for `time`.
pub(crate) fn busy_wait(time: Duration) {
    let start = Instant::now();
    while start.elapsed() < time {
        std::hint::spin_loop();
    }
}

/// The nearest-rank percentile of `sorted`, for a `fraction` from 0 to 1. Returns 0 for an empty slice.
pub(crate) fn percentile(sorted: &[f32], fraction: f32) -> f32 {
    let rank = (sorted.len() as f32 * fraction).ceil() as usize;
    sorted.get(rank.saturating_sub(1)).copied().unwrap_or_default()
}

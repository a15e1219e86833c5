//! Instruments for the loop: the scrolling checkerboard, the statistics overlay and `pong measure`.

mod board;
pub(crate) mod check;
pub(crate) mod measure;
mod statistics;

use std::time::{Duration, Instant};

use bevy::prelude::*;

use check::{Check, Turn};
pub(crate) use statistics::Statistics;

use crate::game::{Rules, change_rules};
use crate::pacing::{FrameCap, LowLag, Pacing, PacingSystems, Present, TickRate, Wait};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((board::plugin, check::plugin, statistics::plugin))
        .add_systems(Update, burn_time.run_if(resource_exists::<Lab>))
        .add_systems(PostUpdate, impose.in_set(LabSystems).before(PacingSystems::Apply));
}

/// Where, in `PostUpdate`, the lab overrides the pacing.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct LabSystems;

/// The frames a second that the throttles aim for.
const TARGET_HZ: u16 = 60;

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
    fn wait(self) -> Option<Wait> {
        match self {
            Self::Sleep => Some(Wait::Sleep),
            Self::Spin => Some(Wait::Spin),
            Self::Hybrid => Some(Wait::Hybrid),
            Self::None | Self::Vsync => None,
        }
    }
}

/// Overrides the player's own pacing while the lab runs, and then gives it back.
fn impose(
    lab: Option<Res<Lab>>,
    check: Option<Res<Check>>,
    mut pacing: ResMut<Pacing>,
    mut own: Local<Option<Pacing>>,
    mut commands: Commands,
) {
    let Some(lab) = lab else {
        if let Some(own) = own.take() {
            *pacing = own;
        }
        return;
    };
    own.get_or_insert_with(|| pacing.clone());
    let turn = check.and_then(|check| check.turn());
    let throttle = if turn.is_some() { Throttle::Vsync } else { lab.throttle };
    let wait = throttle.wait();
    let imposed = Pacing {
        present_mode: if throttle == Throttle::Vsync { Present::Vsync } else { Present::Immediate },
        frame_cap: wait.map(|_| FrameCap::clamped(TARGET_HZ)),
        wait: wait.unwrap_or(Wait::Hybrid),
        steady_clock: turn != Some(Turn::Stock),
        // The other loops would show each change of the lead, which is no fault of theirs.
        low_lag: if turn == Some(Turn::Ours) { LowLag::Automatic } else { LowLag::Off },
        ..*pacing
    };
    pacing.set_if_neq(imposed);
    let rules = Rules { tick_rate: lab.tick_rate, ..default() };
    commands.queue(move |world: &mut World| change_rules(world, rules));
}

fn work_for(time: Duration) {
    let start = Instant::now();
    while start.elapsed() < time {
        std::hint::spin_loop();
    }
}

fn burn_time(lab: Res<Lab>, mut frame: Local<u64>) {
    *frame += 1;
    work_for(Duration::from_millis(match lab.load {
        Load::None => 0,
        Load::Steady => 8,
        Load::Uneven => *frame * 7 % 13,
        Load::Spikes => {
            if frame.is_multiple_of(90) {
                40
            } else {
                2
            }
        }
    }));
}

/// The value that `share` of the sorted values are at or below.
fn percentile(sorted: &[f32], share: f32) -> f32 {
    let rank = (sorted.len() as f32 * share).ceil() as usize;
    sorted.get(rank.saturating_sub(1)).copied().unwrap_or_default()
}

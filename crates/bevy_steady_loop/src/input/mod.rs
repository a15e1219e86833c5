//! Delivers each button event and each unit of mouse motion to exactly one tick.
//!
//! Bevy's input resources describe one frame, but a frame can run several ticks or none. So each frame's
//! input is queued, and a tick's share of the queue replaces the frame's input while that tick runs. Bevy
//! swaps `Time` in the same way.

mod buttons;
mod mouse;
mod queue;

use bevy::app::FixedMain;
use bevy::prelude::*;

use crate::fixed_loop::FixedLoop;
use crate::{Pacing, PacingSystems};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Delivery>()
        .configure_sets(
            RunFixedMainLoop,
            InputSteps::Collect.in_set(PacingSystems::Restore).ambiguous_with(PacingSystems::Restore),
        )
        .configure_sets(
            FixedMain,
            (
                InputSteps::SwapIn.in_set(PacingSystems::BeginTick).ambiguous_with(PacingSystems::BeginTick),
                InputSteps::SwapOut.after(FixedMain::run_fixed_main),
            )
                .run_if(|delivery: Res<Delivery>| *delivery != Delivery::FrameInput),
        )
        .add_systems(FixedMain, choose_delivery.before(PacingSystems::BeginTick))
        .add_plugins((buttons::plugin, mouse::plugin));
}

#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
enum InputSteps {
    /// Once per frame, before the ticks: queues the frame's input.
    Collect,
    /// Before each tick: replaces the frame's input with the tick's.
    SwapIn,
    /// After each tick: puts the frame's input back.
    SwapOut,
}

/// Which input the current tick gets.
#[derive(Resource, Default, PartialEq)]
enum Delivery {
    /// The next share of the queue.
    #[default]
    Queued,
    /// The held buttons, but no events or motion. The tick is a rerun, so its events were delivered before.
    HeldOnly,
    /// The frame's input, as in stock Bevy.
    FrameInput,
}

fn choose_delivery(
    pacing: Res<Pacing>,
    fixed_loop: Res<FixedLoop>,
    time: Res<Time<Virtual>>,
    mut delivery: ResMut<Delivery>,
) {
    *delivery = if !pacing.tick_input {
        Delivery::FrameInput
    } else if fixed_loop.is_running {
        Delivery::Queued
    } else if time.delta().is_zero() {
        // Time stands still and the app steps the game itself, so nothing is queued.
        Delivery::FrameInput
    } else {
        Delivery::HeldOnly
    };
}

/// Whether this frame's events are dropped, because no tick will take them soon.
fn drops_events(pacing: &Pacing, time: &Time<Virtual>) -> bool {
    time.was_paused() || !pacing.tick_input
}

//! Tools for studying the game loop: the scrolling checkerboard, the statistics overlay and the display check.

mod board;
pub(crate) mod check;
mod choices;
mod statistics;

use std::time::Duration;

use bevy::prelude::*;

use check::{DisplayCheck, TimingMode};
pub(crate) use statistics::Statistics;

use crate::game::{MatchMode, Rules, Snapshot, Start};
use crate::pacing::{FrameCap, LowLag, Pacing, PacingSystems, Present, WaitStrategy};
pub(crate) use choices::{Lab, Load, Stepping, TARGET_HZ, Throttle, busy_wait, percentile};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((board::plugin, check::plugin, statistics::plugin))
        .add_systems(Update, simulate_load.run_if(resource_exists::<Lab>))
        .add_systems(PostUpdate, override_pacing.in_set(LabSystems).before(PacingSystems::Apply));
}

impl Lab {
    /// A hidden match in which no tick is simulated. It exists while the lab is open, because the fixed
    /// timestep comes from the current match's rules.
    pub(crate) fn hidden_match(&self) -> Start {
        let rules = Rules { tick_rate: self.tick_rate, ..default() };
        Start::unattended(Snapshot::opening(rules, 0), MatchMode::Hidden)
    }
}

/// The system set, in `PostUpdate`, in which the lab overrides [`Pacing`].
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct LabSystems;

/// Overrides the player's pacing and tick rate while the lab is open, and restores the pacing afterwards.
fn override_pacing(
    lab: Option<Res<Lab>>,
    check: Option<Res<DisplayCheck>>,
    rules: Res<Rules>,
    mut pacing: ResMut<Pacing>,
    mut saved_pacing: Local<Option<Pacing>>,
    mut commands: Commands,
) {
    let Some(lab) = lab else {
        if let Some(saved_pacing) = saved_pacing.take() {
            *pacing = saved_pacing;
        }
        return;
    };
    saved_pacing.get_or_insert_with(|| pacing.clone());
    let mode = check.as_ref().and_then(|check| check.current_mode());
    let throttle = if mode.is_some() { Throttle::Vsync } else { lab.throttle };
    let wait = throttle.wait();
    let mut overridden = pacing.clone();
    overridden.present_mode = if throttle == Throttle::Vsync { Present::Vsync } else { Present::Immediate };
    overridden.frame_cap = wait.map(|_| FrameCap::clamped(TARGET_HZ));
    overridden.wait = wait.unwrap_or(WaitStrategy::Hybrid);
    overridden.steady_clock = mode != Some(TimingMode::Stock);
    // Low lag makes the frame start times uneven. That would unfairly show as jitter in the checkerboard
    // bands that do not use the steady clock.
    overridden.low_lag = if mode == Some(TimingMode::Ours) { LowLag::Automatic } else { LowLag::Off };
    // A miss is harmless before the measurement starts, and low lag needs a few to find the deadline.
    overridden.nothing_moves = check.is_some_and(|check| check.may_search_for_deadline());
    pacing.set_if_neq(overridden);
    if rules.tick_rate != lab.tick_rate {
        let start = lab.hidden_match();
        commands.queue(|world: &mut World| start.apply(world));
    }
}

/// Spends CPU time in each frame, as the lab's [`Load`] option asks.
fn simulate_load(lab: Res<Lab>, mut frame: Local<u64>) {
    *frame += 1;
    busy_wait(Duration::from_millis(match lab.load {
        Load::None => 0,
        Load::Steady => 8,
        Load::Uneven => *frame * 7 % 13,
        Load::Spikes if frame.is_multiple_of(90) => 40,
        Load::Spikes => 2,
    }));
}

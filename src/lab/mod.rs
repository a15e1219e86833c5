//! Instruments for the loop: the scrolling checkerboard, the statistics overlay and `pong measure`.

mod board;
pub(crate) mod check;
mod choices;
pub(crate) mod measure;
mod statistics;

use std::time::Duration;

use bevy::prelude::*;

use check::{Check, Turn};
pub(crate) use statistics::Statistics;

use crate::game::{MatchMode, Rules, Snapshot, Start};
use crate::pacing::{FrameCap, LowLag, Pacing, PacingSystems, Present, Wait};
pub(crate) use choices::{Lab, Load, Stepping, Throttle};
use choices::{TARGET_HZ, percentile, work_for};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((board::plugin, check::plugin, statistics::plugin))
        .add_systems(Update, burn_time.run_if(resource_exists::<Lab>))
        .add_systems(PostUpdate, impose.in_set(LabSystems).before(PacingSystems::Apply));
}

impl Lab {
    /// A match in which no tick runs. It stands behind the lab, and its rules hold the lab's tick rate.
    pub(crate) fn unseen_match(&self) -> Start {
        let rules = Rules { tick_rate: self.tick_rate, ..default() };
        Start::unattended(Snapshot::opening(rules, 0), MatchMode::Hidden)
    }
}

/// Where, in `PostUpdate`, the lab overrides the pacing.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct LabSystems;

/// Overrides the player's own pacing while the lab runs, and then gives it back.
fn impose(
    lab: Option<Res<Lab>>,
    check: Option<Res<Check>>,
    rules: Res<Rules>,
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
    let mut imposed = pacing.clone();
    imposed.present_mode = if throttle == Throttle::Vsync { Present::Vsync } else { Present::Immediate };
    imposed.frame_cap = wait.map(|_| FrameCap::clamped(TARGET_HZ));
    imposed.wait = wait.unwrap_or(Wait::Hybrid);
    imposed.steady_clock = turn != Some(Turn::Stock);
    // The other loops would show each change of the lead, which is no fault of theirs.
    imposed.low_lag = if turn == Some(Turn::Ours) { LowLag::Automatic } else { LowLag::Off };
    pacing.set_if_neq(imposed);
    if rules.tick_rate != lab.tick_rate {
        let start = lab.unseen_match();
        commands.queue(|world: &mut World| start.apply(world));
    }
}

fn burn_time(lab: Res<Lab>, mut frame: Local<u64>) {
    *frame += 1;
    work_for(Duration::from_millis(match lab.load {
        Load::None => 0,
        Load::Steady => 8,
        Load::Uneven => *frame * 7 % 13,
        Load::Spikes if frame.is_multiple_of(90) => 40,
        Load::Spikes => 2,
    }));
}

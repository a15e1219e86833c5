//! Feeds a replay's commands to the game, seeks in it, and checks it against its stored states.

use bevy::prelude::*;

use super::{Point, Replay};
use crate::game::{
    DriverSystems, Match, MatchBegan, MatchMode, ModState, PaddleCommand, Snapshot, Start, Tick, TickSystems,
    change_rules, run_tick, tick_runs,
};

pub(super) fn plugin(app: &mut App) {
    let playing = || resource_exists::<Playback>.and_then(tick_runs);
    app.add_systems(FixedPreUpdate, feed_commands.run_if(playing()).in_set(DriverSystems))
        .add_systems(
            FixedPostUpdate,
            finish_rally.run_if(playing()).after(TickSystems::Announce).ambiguous_with_all(),
        )
        .add_observer(|start: On<MatchBegan>, mut commands: Commands| {
            if start.mode != MatchMode::Replay {
                commands.remove_resource::<Playback>();
            }
        });
}

/// The replay being watched, and the position in it.
#[derive(Resource)]
pub(crate) struct Playback {
    pub(crate) replay: Replay,
    pub(crate) points: Vec<Point>,
    /// The index of the rally being played.
    rally: usize,
    /// The current rally's remaining commands, in reverse order so that `pop` gives the next.
    remaining_commands: Vec<[PaddleCommand; 2]>,
    /// The mods' state at the start of each rally that has been reached so far. Replay files do not store
    /// this.
    mods: Vec<ModState>,
    /// The number, from 1, of a point that ended differently from the recording. Cleared once it is reported.
    pub(crate) differing_point: Option<u32>,
}

impl Playback {
    /// Saves the mods' state the first time that the start of `rally` is reached.
    fn save_mod_state(&mut self, world: &World, rally: usize) {
        if self.mods.len() == rally {
            self.mods.push(ModState::take(world));
        }
    }

    fn go_to_rally(&mut self, index: usize) {
        self.rally = index;
        self.remaining_commands.clear();
        self.remaining_commands
            .extend(self.replay.rallies.get(index).into_iter().flat_map(|rally| rally.commands()));
        self.remaining_commands.reverse();
    }
}

/// Plays `replay` in place of the current match, from its start, as the app updates.
pub fn watch(world: &mut World, replay: Replay) {
    let names = replay.header.names.clone();
    let start = Start { names, ..Start::unattended(replay.header.opening, MatchMode::Replay) };
    let mut playback = Playback {
        points: replay.points(),
        replay,
        rally: 0,
        remaining_commands: Vec::new(),
        mods: vec![ModState::opening(world)],
        differing_point: None,
    };
    playback.go_to_rally(0);
    world.insert_resource(playback);
    start.apply(world);
}

/// Jumps to `tick` of the replay being watched, or to its end if `tick` is past that. Does nothing if no
/// replay is being watched. It reruns one rally without sending events. If the app has a [match
/// resource](crate::MatchResources), it first reruns any earlier rallies that have not been played yet.
pub fn seek(world: &mut World, tick: u64) {
    world.try_resource_scope(|world, mut playback: Mut<Playback>| {
        let wanted = playback.replay.rallies.partition_point(|rally| rally.end.game.tick <= tick);
        let first_to_rerun =
            if playback.mods[0].is_empty() { wanted } else { wanted.min(playback.mods.len() - 1) };
        for index in first_to_rerun..=wanted {
            let start = *playback.replay.before(index);
            match playback.mods.get(index) {
                Some(mods) => mods.restore(world),
                None => playback.save_mod_state(world, index),
            }
            playback.go_to_rally(index);
            start.restore(world);
            for _ in start.game.tick..tick {
                let Some(commands) = next_commands(world, &mut playback) else { break };
                run_tick(world, commands);
            }
        }
        // Restoring the current state resets interpolation and triggers `Restored`.
        Snapshot::take(world).restore(world);
    });
    if world.contains_resource::<Playback>() {
        finish_rally(world);
    }
}

/// Takes the next tick's commands and applies the rally's rules. Returns `None` at the end of the rally.
fn next_commands(world: &mut World, playback: &mut Playback) -> Option<[PaddleCommand; 2]> {
    let commands = playback.remaining_commands.pop()?;
    change_rules(world, playback.replay.rallies[playback.rally].end.rules);
    Some(commands)
}

fn feed_commands(world: &mut World) {
    let commands =
        world.resource_scope(|world, mut playback: Mut<Playback>| next_commands(world, &mut playback));
    Tick::drive(world, commands);
}

/// Moves on to the next rally when the current rally has ended. If the state differs from the recording,
/// restores the recorded state, so that the difference does not affect later rallies.
fn finish_rally(world: &mut World) {
    let playback = world.resource::<Playback>();
    let ended = playback.remaining_commands.is_empty() || world.resource::<Match>().winner().is_some();
    let Some(stored) = playback.replay.rallies.get(playback.rally).filter(|_| ended).map(|rally| rally.end)
    else {
        return;
    };
    let (index, point) = (playback.rally, playback.replay.before(playback.rally).game.points_played() + 1);
    if Snapshot::take(world).checksum() != stored.checksum() {
        stored.restore(world);
        world.resource_mut::<Playback>().differing_point = Some(point);
    }
    world.resource_scope(|world, mut playback: Mut<Playback>| {
        playback.save_mod_state(world, index + 1);
        playback.go_to_rally(index + 1);
    });
}

/// The error when a replay plays differently from its recording, for example because a mod that changed the
/// match is missing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("point {point} differs from the recording")]
#[non_exhaustive]
pub struct Differs {
    /// The first point that differs, counted from 1.
    pub point: u32,
}

/// Reruns all of `replay` in place of the current match, and returns its last state. No tick runs
/// after that until another match starts.
///
/// # Errors
/// If a point does not end as it was recorded.
pub fn verify(world: &mut World, replay: &Replay) -> Result<Snapshot, Differs> {
    Start::unattended(replay.header.opening, MatchMode::Hidden).apply(world);
    for (index, rally) in replay.rallies.iter().enumerate() {
        change_rules(world, rally.end.rules);
        rally.commands().for_each(|commands| run_tick(world, commands));
        if Snapshot::take(world).checksum() != rally.end.checksum() {
            return Err(Differs { point: replay.before(index).game.points_played() + 1 });
        }
    }
    Ok(Snapshot::take(world))
}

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
            settle_rally.run_if(playing()).after(TickSystems::Announce).ambiguous_with_all(),
        )
        .add_observer(|start: On<MatchBegan>, mut commands: Commands| {
            if start.mode != MatchMode::Replay {
                commands.remove_resource::<Playback>();
            }
        });
}

#[derive(Resource)]
pub(crate) struct Playback {
    pub(crate) replay: Replay,
    pub(crate) points: Vec<Point>,
    rally: usize,
    /// The commands of this rally that are still to come, last first.
    coming: Vec<[PaddleCommand; 2]>,
    /// What mods had as each rally began, as far as they have been played. No file holds it.
    mods: Vec<ModState>,
    /// A point that did not end as recorded, counted from 1, until someone has reported it.
    pub(crate) differing_point: Option<u32>,
}

impl Playback {
    fn keep_mods(&mut self, world: &World, rally: usize) {
        if self.mods.len() == rally {
            self.mods.push(ModState::take(world));
        }
    }

    fn go_to_rally(&mut self, index: usize) {
        self.rally = index;
        self.coming.clear();
        self.coming.extend(self.replay.rallies.get(index).into_iter().flat_map(|rally| rally.commands()));
        self.coming.reverse();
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
        coming: Vec::new(),
        mods: vec![ModState::opening(world)],
        differing_point: None,
    };
    playback.go_to_rally(0);
    world.insert_resource(playback);
    start.apply(world);
}

/// Jumps to `tick` of the replay being watched, if there is one, or to its end. It reruns one rally
/// in silence. With a [match resource](crate::MatchResources), it first reruns any that have not been played yet.
pub fn seek(world: &mut World, tick: u64) {
    world.try_resource_scope(|world, mut playback: Mut<Playback>| {
        let wanted = playback.replay.rallies.partition_point(|rally| rally.end.game.tick <= tick);
        let known = if playback.mods[0].is_empty() { wanted } else { wanted.min(playback.mods.len() - 1) };
        for index in known..=wanted {
            let start = *playback.replay.before(index);
            match playback.mods.get(index) {
                Some(mods) => mods.restore(world),
                None => playback.keep_mods(world, index),
            }
            playback.go_to_rally(index);
            start.restore(world);
            for _ in start.game.tick..tick {
                let Some(commands) = next_commands(world, &mut playback) else { break };
                run_tick(world, commands);
            }
        }
        Snapshot::take(world).restore(world);
    });
    if world.contains_resource::<Playback>() {
        settle_rally(world);
    }
}

fn next_commands(world: &mut World, playback: &mut Playback) -> Option<[PaddleCommand; 2]> {
    let commands = playback.coming.pop()?;
    change_rules(world, playback.replay.rallies[playback.rally].end.rules);
    Some(commands)
}

fn feed_commands(world: &mut World) {
    let commands =
        world.resource_scope(|world, mut playback: Mut<Playback>| next_commands(world, &mut playback));
    Tick::drive(world, commands);
}

/// Ends each rally in its stored state, so that a difference cannot outlast it.
fn settle_rally(world: &mut World) {
    let playback = world.resource::<Playback>();
    let ended = playback.coming.is_empty() || world.resource::<Match>().winner().is_some();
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
        playback.keep_mods(world, index + 1);
        playback.go_to_rally(index + 1);
    });
}

/// A replay went differently from its recording, as it does without a mod that changed the match.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("point {point} differs from the recording")]
#[non_exhaustive]
pub struct Differs {
    /// The first point that did, counted from 1.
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

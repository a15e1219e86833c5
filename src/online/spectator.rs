//! A match that this end watches. It plays the log a little late, and nobody waits for it.

use bevy::prelude::*;

use super::log::Log;
use super::room::Bout;
use crate::game::{MatchMode, PaddleCommand, Snapshot, Start, run_tick};

/// It stays this share of a second behind the log, which grows in bursts.
const BUFFERS_A_SECOND: usize = 4;

/// One that is over a second behind runs this many ticks in a frame, unseen and unheard.
const CATCHING_UP: usize = 200;

pub(super) struct Spectator {
    /// The ticks that it has run.
    tick: usize,
    second: usize,
    /// The log ran out, so the buffer is filling.
    is_starved: bool,
}

impl Spectator {
    pub(super) fn begin(world: &mut World, bout: &Bout) -> Self {
        let (opening, names) = (bout.opening(), bout.names.each_ref().map(ToString::to_string));
        Start { names, ..Start::unattended(opening, MatchMode::Spectating) }.apply(world);
        Self { tick: 0, second: opening.rules.tick_rate.get().into(), is_starved: true }
    }

    pub(super) fn ticks_behind(&self, log: &Log) -> usize {
        log.commands.len() - self.tick
    }

    /// Call it each frame, before the ticks.
    pub(super) fn catch_up(&mut self, world: &mut World, log: &Log) {
        let behind = self.ticks_behind(log);
        if behind > self.second {
            let skipped = (behind - self.second / BUFFERS_A_SECOND).min(CATCHING_UP);
            log.commands[self.tick..][..skipped].iter().for_each(|&commands| run_tick(world, commands));
            self.tick += skipped;
            Snapshot::take(world).restore(world);
        }
    }

    /// The commands of this turn's tick, if one runs.
    pub(super) fn advance(&mut self, log: &Log, is_growing: bool) -> Option<[PaddleCommand; 2]> {
        let wanted = if self.is_starved && is_growing { self.second / BUFFERS_A_SECOND } else { 1 };
        self.is_starved = self.ticks_behind(log) < wanted;
        let commands = *log.commands.get(self.tick).filter(|_| !self.is_starved)?;
        self.tick += 1;
        Some(commands)
    }
}

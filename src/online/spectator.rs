//! Watching a match: plays the command log with a short delay. The players never wait for a spectator.

use bevy::prelude::*;

use super::log::CommandLog;
use super::room::RoomMatch;
use crate::game::{MatchMode, PaddleCommand, Snapshot, Start, run_tick};

/// A spectator's playback buffer is `tick_rate / BUFFERS_PER_SECOND` ticks long: a quarter of a second. The
/// buffer is needed because the log grows in bursts.
const BUFFERS_PER_SECOND: usize = 4;

/// A spectator who is over a second behind runs up to this many ticks a frame, with no effects or sound.
const MAX_CATCH_UP_TICKS: usize = 200;

pub(super) struct Spectator {
    /// How many ticks have run.
    tick: usize,
    tick_rate: usize,
    /// Playback reached the end of the log, and is paused until the buffer has refilled.
    is_buffering: bool,
}

impl Spectator {
    pub(super) fn begin(world: &mut World, room_match: &RoomMatch) -> Self {
        let (opening, names) = (room_match.opening(), room_match.names.each_ref().map(ToString::to_string));
        Start { names, ..Start::unattended(opening, MatchMode::Spectating) }.apply(world);
        Self { tick: 0, tick_rate: opening.rules.tick_rate.get().into(), is_buffering: true }
    }

    pub(super) fn ticks_behind(&self, log: &CommandLog) -> usize {
        log.commands.len() - self.tick
    }

    /// Fast-forwards if playback is over a second behind the log. Call it each frame, before the ticks.
    pub(super) fn catch_up(&mut self, world: &mut World, log: &CommandLog) {
        let behind = self.ticks_behind(log);
        if behind > self.tick_rate {
            let skipped = (behind - self.tick_rate / BUFFERS_PER_SECOND).min(MAX_CATCH_UP_TICKS);
            log.commands[self.tick..][..skipped].iter().for_each(|&commands| run_tick(world, commands));
            self.tick += skipped;
            // Restoring the current state resets interpolation and discards the skipped ticks' effects.
            Snapshot::take(world).restore(world);
        }
    }

    /// The commands for the next tick, or `None` while buffering. `is_growing` is false once the match has
    /// ended, and playback then no longer waits for a full buffer.
    pub(super) fn advance(&mut self, log: &CommandLog, is_growing: bool) -> Option<[PaddleCommand; 2]> {
        let wanted = if self.is_buffering && is_growing { self.tick_rate / BUFFERS_PER_SECOND } else { 1 };
        self.is_buffering = self.ticks_behind(log) < wanted;
        let commands = *log.commands.get(self.tick).filter(|_| !self.is_buffering)?;
        self.tick += 1;
        Some(commands)
    }
}

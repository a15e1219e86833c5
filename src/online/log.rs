//! The confirmed commands of the room's match, which spectators play back while the match goes on.

use super::wire::{self, LogCursor, Message, TickBatch};
use crate::game::PaddleCommand;
use pong_net::MAX_MESSAGE_BYTES;

/// The log's capacity: nine hours at 120 ticks a second, which takes 8 MB. Spectators do not see the rest of
/// a longer match.
const MAX_TICKS: usize = 4_000_000;

/// A tick takes two bytes, so a full batch is half of the maximum message size.
const TICKS_PER_MESSAGE: usize = MAX_MESSAGE_BYTES / 4;

/// Both players' commands for each confirmed tick of one match.
#[derive(Default)]
pub(super) struct CommandLog {
    pub(super) match_number: u32,
    pub(super) commands: Vec<[PaddleCommand; 2]>,
}

impl CommandLog {
    pub(super) fn extend(&mut self, commands: impl Iterator<Item = [PaddleCommand; 2]>) {
        self.commands.extend(commands.take(MAX_TICKS - self.commands.len()));
    }

    /// Appends a batch, skipping any ticks that the log already has, because the whole log is sent again
    /// after a reconnection. Ignores a batch that is from another match or would leave a gap.
    pub(super) fn add_batch(&mut self, TickBatch { from, commands }: TickBatch) {
        if let Some(known) =
            self.commands.len().checked_sub(from.tick).filter(|_| from.match_number == self.match_number)
        {
            self.extend(commands.into_iter().skip(known));
        }
    }

    /// Whether the log has the first `ticks` ticks, or is full.
    pub(super) fn has_ticks(&self, ticks: u64) -> bool {
        self.commands.len() as u64 >= ticks.min(MAX_TICKS as u64)
    }

    /// Encodes the next batch for a peer that has been sent everything before `cursor`, and advances
    /// `cursor`. A cursor from another match restarts at tick 0. Returns `None` if there is nothing to send.
    pub(super) fn next_message(&self, cursor: &mut LogCursor) -> Option<Vec<u8>> {
        let from = LogCursor {
            match_number: self.match_number,
            tick: if cursor.match_number == self.match_number { cursor.tick } else { 0 },
        };
        let commands = self.commands.get(from.tick..)?.chunks(TICKS_PER_MESSAGE).next()?.to_vec();
        *cursor = LogCursor { tick: from.tick + commands.len(), ..from };
        Some(wire::encode(&Message::TickBatch(TickBatch { from, commands })))
    }
}

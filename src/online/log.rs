//! The settled commands of the room's match: a replay that is still growing.

use serde::{Deserialize, Serialize};

use super::net::MOST_BYTES;
use super::wire::{self, Message};
use crate::game::PaddleCommand;

/// Nine hours at 120 ticks a second, in 8 MB. Spectators see no more of a longer match.
const MOST_TICKS: usize = 4_000_000;

/// They take half of the longest message.
const TICKS_A_MESSAGE: usize = MOST_BYTES / 4;

/// A part of a log.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Ticks {
    pub(super) from: Cursor,
    pub(super) commands: Vec<[PaddleCommand; 2]>,
}

/// A place in a log.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Cursor {
    pub(super) bout: u32,
    pub(super) tick: usize,
}

#[derive(Default)]
pub(super) struct Log {
    pub(super) bout: u32,
    pub(super) commands: Vec<[PaddleCommand; 2]>,
}

impl Log {
    pub(super) fn extend(&mut self, commands: impl Iterator<Item = [PaddleCommand; 2]>) {
        self.commands.extend(commands.take(MOST_TICKS - self.commands.len()));
    }

    /// Adds what is new. After a new connection, all of it comes again.
    pub(super) fn add(&mut self, Ticks { from, commands }: Ticks) {
        if let Some(known) = self.commands.len().checked_sub(from.tick).filter(|_| from.bout == self.bout) {
            self.extend(commands.into_iter().skip(known));
        }
    }

    /// Whether it has all that it ever will of a match this long.
    pub(super) fn holds(&self, ticks: u64) -> bool {
        self.commands.len() as u64 >= ticks.min(MOST_TICKS as u64)
    }

    /// The next message for someone who has been sent all up to `cursor`, which it moves on.
    pub(super) fn after(&self, cursor: &mut Cursor) -> Option<Vec<u8>> {
        let from = Cursor { bout: self.bout, tick: if cursor.bout == self.bout { cursor.tick } else { 0 } };
        let commands = self.commands.get(from.tick..)?.chunks(TICKS_A_MESSAGE).next()?.to_vec();
        *cursor = Cursor { tick: from.tick + commands.len(), ..from };
        Some(wire::encode(&Message::Ticks(Ticks { from, commands })))
    }
}

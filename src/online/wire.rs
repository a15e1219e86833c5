//! What the ends say to each other. `docs/online.md` describes it.

use serde::{Deserialize, Serialize};

use super::Seat;
use super::log::Ticks;
use super::room::{Room, Wishes};

/// Between a guest and the host, on their stream.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Message {
    /// With the seat of the guest who is told.
    Room(Seat, Box<Room>),
    Wishes(Wishes),
    Ticks(Ticks),
}

/// Between the two players, in a datagram.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Packet<'a> {
    pub(super) bout: u32,
    #[serde(borrow)]
    pub(super) part: Part<'a>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Part<'a> {
    Status(Status),
    /// A message of ggrs, still encoded.
    Rollback(&'a [u8]),
}

/// What each player says of itself, twenty times a second. Each one is whole, so none is resent.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Status {
    /// The sender's clock in milliseconds, which also puts statuses in order.
    pub(super) clock: u64,
    /// The latest `clock` from the other end, plus the time for which it has been held.
    pub(super) echo: Option<u64>,
    /// How many ticks the sender has run past the last input that it has from the other end.
    pub(super) lead: u8,
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("a message is plain data")
}

pub(super) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

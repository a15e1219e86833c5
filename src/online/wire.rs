//! The messages of the online protocol and their encoding. `docs/online.md` describes the protocol.

use serde::{Deserialize, Serialize};

use super::PeerId;
use super::room::{MemberState, Room};
use crate::game::PaddleCommand;

/// A message on the reliable stream between a guest and the host.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(strum::EnumDiscriminants))]
#[cfg_attr(test, strum_discriminants(name(MessageKind), derive(strum::VariantArray)))]
pub(super) enum Message {
    /// Host to guest: the recipient's own ID, and the whole room.
    Room(PeerId, Box<Room>),
    /// Guest to host: the guest's whole state.
    MemberState(MemberState),
    /// Commands for spectators, which the host sends to each of them. If the host is not playing, it gets
    /// them from one player (`RoomMatch::reporter`).
    TickBatch(TickBatch),
}

/// Both players' commands for consecutive ticks of a match, starting at `from`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct TickBatch {
    pub(super) from: LogCursor,
    pub(super) commands: Vec<[PaddleCommand; 2]>,
}

/// A tick of a particular match.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct LogCursor {
    pub(super) match_number: u32,
    pub(super) tick: usize,
}

/// An unreliable datagram between the two players.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Packet<'a> {
    pub(super) match_number: u32,
    #[serde(borrow)]
    pub(super) payload: Payload<'a>,
}

/// What a [`Packet`] carries.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(strum::EnumDiscriminants))]
#[cfg_attr(test, strum_discriminants(name(PayloadKind), derive(strum::VariantArray)))]
pub(super) enum Payload<'a> {
    Heartbeat(HeartbeatStatus),
    /// A ggrs message, still encoded.
    Rollback(&'a [u8]),
}

/// The heartbeat that each player sends 20 times a second. Each replaces the last, so none is resent.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct HeartbeatStatus {
    /// The sender's clock in milliseconds. The receiver also uses it to drop out-of-order heartbeats.
    pub(super) clock: u64,
    /// The latest `clock` that the sender received, plus the milliseconds since then. It measures the ping.
    pub(super) echo: Option<u64>,
    /// How many ticks the sender has run past the last input that it has from the other player.
    pub(super) lead: u8,
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("a message is plain data")
}

pub(super) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

//! The datagrams. `docs/online.md` describes them.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::code::Code;
use crate::game::{Rules, Side, v3};

/// Raise it with any change to the datagrams or to the game's arithmetic.
pub(super) const VERSION: u16 = 3;

/// ggrs holds 128 ticks of input, which bounds the rate at which it can ride out a delay.
pub(crate) const TICK_RATES: RangeInclusive<u16> = 30..=240;

/// The size of every hello. No answer to a stranger is larger, so a host cannot amplify a forged one.
pub(super) const HELLO_BYTES: usize = 256;

/// Fits any path unfragmented.
pub(super) const MOST_BYTES: usize = 1200;

const HELLO: &[u8; 5] = b"PONG?";
const ANSWER: &[u8; 5] = b"PONG!";

/// Its layout, and that of [`Answer::OtherVersion`], must stay the same in every version.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Hello {
    pub(super) version: u16,
    /// Chosen by the guest, and quoted in the answer, so that nobody else can answer.
    pub(super) nonce: [u8; 8],
    pub(super) code: Code,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "one is made for each hello, and never stored")]
pub(super) enum Answer {
    OtherVersion,
    WrongCode,
    /// Knock again later.
    NotNow,
    Full,
    Welcome(Terms),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Terms {
    /// Opens every later datagram, in both directions.
    pub(super) token: u64,
    pub(super) rules: v3::Rules,
    pub(super) seed: u64,
    pub(super) host_side: Side,
}

impl Terms {
    pub(super) fn are_playable(&self) -> bool {
        let rules = Rules::from(self.rules);
        rules.is_playable()
            && !rules.unguarded
            && rules.wall.is_none()
            && TICK_RATES.contains(&rules.tick_rate.get())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Farewell {
    Left,
    Desync,
}

/// What each end says of itself, twenty times a second. Each one is whole, so none is resent.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Status {
    /// The sender's clock in milliseconds, which also puts statuses in order.
    pub(super) clock: u64,
    /// The latest `clock` from the other end, plus the time for which it has been held.
    pub(super) echo: Option<u64>,
    /// The sender's player is there. The first match waits for both.
    pub(super) ready: bool,
    pub(super) round: u16,
    /// How many ticks the sender has run past the last input that it has from the other end.
    pub(super) lead: u8,
    /// The checksum of the finished match, once the sender has confirmed it.
    pub(super) outcome: Option<u64>,
    /// The sender has seen the same outcome from the other end.
    pub(super) agreed: bool,
    pub(super) wants_rematch: bool,
    pub(super) farewell: Option<Farewell>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Packet<'a> {
    Status(Status),
    /// A message of ggrs, still encoded.
    Rollback {
        round: u16,
        message: &'a [u8],
    },
}

fn encode(prefix: &[u8], value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, prefix.to_vec()).expect("a datagram is plain data")
}

/// Nothing is decoded unless the datagram opens with `prefix`.
fn decode<'a, T: Deserialize<'a>>(prefix: &[u8], datagram: &'a [u8]) -> Option<T> {
    postcard::from_bytes(datagram.strip_prefix(prefix).filter(|_| datagram.len() <= MOST_BYTES)?).ok()
}

impl Hello {
    pub(super) fn encode(&self) -> Vec<u8> {
        let mut datagram = encode(HELLO, self);
        datagram.resize(HELLO_BYTES, 0);
        datagram
    }

    pub(super) fn decode(datagram: &[u8]) -> Option<Self> {
        decode(HELLO, Some(datagram).filter(|datagram| datagram.len() == HELLO_BYTES)?)
    }
}

impl Answer {
    pub(super) fn encode(&self, nonce: [u8; 8]) -> Vec<u8> {
        encode(&[&ANSWER[..], &nonce].concat(), self)
    }

    pub(super) fn decode(datagram: &[u8], nonce: [u8; 8]) -> Option<Self> {
        decode(&nonce, datagram.strip_prefix(ANSWER)?)
    }
}

impl<'a> Packet<'a> {
    pub(super) fn encode(&self, token: u64) -> Vec<u8> {
        encode(&token.to_le_bytes(), self)
    }

    pub(super) fn decode(datagram: &'a [u8], token: u64) -> Option<Self> {
        decode(&token.to_le_bytes(), datagram)
    }
}

//! The serialized forms of the game's types, and the checksum.
//!
//! Every layout here is frozen: it must never change, because stored data depends on it. Each converts to and
//! from the simulation's own types, which are free to change.

mod court;
pub(crate) mod share_code;
mod stored;
pub(crate) mod v1;
pub(crate) mod v2;
pub(crate) mod v3;
pub(crate) mod v4;

use super::{Court, Rules, Snapshot};

impl Rules {
    /// Whether format version 1 can store these rules without loss.
    pub(crate) fn fit_version_1(&self) -> bool {
        self.shots.is_none() && self.layout == Court::OPEN
    }

    /// Whether a match under these rules plays the same when stored in format version 3, where boosts stack.
    pub(crate) fn fit_version_3(&self) -> bool {
        self.stacked_boosts || !self.layout.has_several_boosters()
    }
}

impl Snapshot {
    /// A hash of the game, ignoring the court's look. It is 64-bit FNV-1a over the stored form, so every
    /// build gives the same value.
    pub fn checksum(&self) -> u64 {
        let mut buffer = [0; 1024];
        let now = Self { rules: Rules { layout: self.rules.layout.without_look(), ..self.rules }, ..*self };
        // Use the oldest layout that covers the game. With pieces that only deflect, `PieceState` holds only
        // anti-stall counters, and any effect of those shows in the ball's state. Version 4 stores the same
        // bytes as version 3.
        let bytes = match now.rules.layout.only_deflects() && now.rules.meter.is_none() {
            _ if now.rules.is_plain() => postcard::to_slice(&v1::Snapshot::from(now), &mut buffer),
            true => postcard::to_slice(&v2::Snapshot::from(now), &mut buffer),
            false => postcard::to_slice(&v3::Snapshot::from(now), &mut buffer),
        };
        let bytes = bytes.expect("a snapshot fits the buffer");
        bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        })
    }
}

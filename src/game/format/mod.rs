//! What is stored. Every layout here is frozen, and converts to and from the game's own types, which
//! know nothing of it.

mod court;
pub(crate) mod line;
mod stored;
pub(crate) mod v1;
pub(crate) mod v2;
pub(crate) mod v3;
pub(crate) mod v4;

use super::{Court, Rules, Snapshot};

impl Rules {
    /// Whether version 1 of a format holds all of them.
    pub(crate) fn fit_version_1(&self) -> bool {
        self.shots.is_none() && self.layout == Court::OPEN
    }

    /// Whether the match plays the same in version 3 of a format, where boosts stack.
    pub(crate) fn fit_version_3(&self) -> bool {
        self.stacked_boosts || !self.layout.has_several_boosters()
    }
}

impl Snapshot {
    /// A hash of the game, without the court's look: 64-bit FNV-1a over its stored form, so it is the same
    /// in every build.
    pub fn checksum(&self) -> u64 {
        let mut buffer = [0; 1024];
        let now = Self { rules: Rules { layout: self.rules.layout.undressed(), ..self.rules }, ..*self };
        // Pieces that only deflect leave no marks but the guards', and a guard that acts shows in the ball.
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

//! What is stored. Every layout here is frozen, and converts to and from the game's own types, which
//! know nothing of it.

mod stored;
pub(crate) mod v1;
pub(crate) mod v2;

use super::Snapshot;

impl Snapshot {
    /// A hash of all of it: 64-bit FNV-1a over its stored form, so it is the same in every build.
    pub fn checksum(&self) -> u64 {
        let mut buffer = [0; 1024];
        let bytes = match self.rules.is_plain() {
            true => postcard::to_slice(&v1::Snapshot::from(*self), &mut buffer),
            false => postcard::to_slice(&v2::Snapshot::from(*self), &mut buffer),
        };
        let bytes = bytes.expect("a snapshot fits the buffer");
        bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        })
    }
}

//! A random generator whose stream never changes, since replays depend on it.

use serde::{Deserialize, Serialize};

/// A `SplitMix64` generator. Its whole state is one number, so a snapshot can copy it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Random(u64);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub(crate) fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A uniform random number in `0.0..1.0`.
    pub(crate) fn unit(&mut self) -> f32 {
        const STEPS: u32 = 1 << f32::MANTISSA_DIGITS;
        (self.next_u64() >> (u64::BITS - f32::MANTISSA_DIGITS)) as f32 / STEPS as f32
    }

    /// A roughly normal random number with mean 0 and standard deviation 1: the sum of three uniform numbers.
    pub(crate) fn gaussian(&mut self) -> f32 {
        self.signed() + self.signed() + self.signed()
    }

    /// A uniform random number in `-1.0..1.0`.
    pub(crate) fn signed(&mut self) -> f32 {
        self.unit() * 2.0 - 1.0
    }
}

//! Limits how often unauthenticated peers may connect or guess a room's code.

use std::hash::{BuildHasher, Hash, RandomState};
use std::time::{Duration, Instant};

/// A token bucket for each source: `burst` requests at once, and then one per `interval`.
///
/// Sources share a fixed number of buckets, chosen by a secret hash. That bounds both the memory and the
/// total rate, however many addresses an attacker has.
pub(crate) struct RateLimiter {
    /// When each bucket will be full again.
    full_at: Vec<Instant>,
    hasher: RandomState,
    burst: u32,
    interval: Duration,
}

impl RateLimiter {
    pub(crate) fn new(buckets: usize, burst: u32, interval: Duration) -> Self {
        Self { full_at: vec![Instant::now(); buckets], hasher: RandomState::new(), burst, interval }
    }

    fn bucket(&mut self, source: impl Hash) -> &mut Instant {
        let index = self.hasher.hash_one(source) as usize % self.full_at.len();
        &mut self.full_at[index]
    }

    /// Takes a token from the bucket of `source`. Returns false if the bucket is empty.
    pub(crate) fn take(&mut self, source: impl Hash, now: Instant) -> bool {
        let interval = self.interval;
        let latest = now + interval * (self.burst - 1);
        let full_at = self.bucket(source);
        let is_allowed = *full_at <= latest;
        if is_allowed {
            *full_at = now.max(*full_at) + interval;
        }
        is_allowed
    }

    /// Puts a token that `take` removed back into the bucket of `source`.
    pub(crate) fn refund(&mut self, source: impl Hash) {
        let interval = self.interval;
        *self.bucket(source) -= interval;
    }
}

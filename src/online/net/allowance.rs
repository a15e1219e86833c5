//! Limits how often strangers may do something.

use std::hash::{BuildHasher, Hash, RandomState};
use std::time::{Duration, Instant};

/// Each asker may have `burst` at once, and then one for each `cost`.
///
/// Askers share a fixed number of allowances, by a secret hash. That bounds both the memory and the
/// total rate, however many addresses a stranger has.
pub(super) struct Allowances {
    /// When each will be whole again.
    whole_at: Vec<Instant>,
    hasher: RandomState,
    burst: u32,
    cost: Duration,
}

impl Allowances {
    pub(super) fn new(count: usize, burst: u32, cost: Duration) -> Self {
        Self { whole_at: vec![Instant::now(); count], hasher: RandomState::new(), burst, cost }
    }

    fn of(&mut self, asker: impl Hash) -> &mut Instant {
        let index = self.hasher.hash_one(asker) as usize % self.whole_at.len();
        &mut self.whole_at[index]
    }

    /// Returns whether there was one to take.
    pub(super) fn take(&mut self, asker: impl Hash, now: Instant) -> bool {
        let (cost, latest) = (self.cost, now + self.cost * (self.burst - 1));
        let whole_at = self.of(asker);
        let is_allowed = *whole_at <= latest;
        if is_allowed {
            *whole_at = now.max(*whole_at) + cost;
        }
        is_allowed
    }

    pub(super) fn give_back(&mut self, asker: impl Hash) {
        let cost = self.cost;
        *self.of(asker) -= cost;
    }
}

//! Extra lead after a missed refresh. It is added at once, held for a while, and removed slowly.

/// The first hold, in seconds. It covers a disturbance that comes several times a minute.
const FIRST_HOLD: f64 = 30.0;
/// The hold grows by this factor whenever a miss returns after it, so that any repeating miss soon stops.
const HOLD_GROWTH: f64 = 16.0;
/// The longest hold, in seconds, so that a machine that has become quiet gets its low lag back.
const MAX_HOLD: f64 = 3600.0;
/// After the hold, the margin shrinks by this many seconds per second: one 60 Hz refresh in 17 s.
const REMOVAL_RATE: f64 = 1e-3;

#[derive(Debug, Default, Clone, Copy)]
pub(super) struct BackOff {
    /// The margin until `held_until`, in seconds.
    margin: f64,
    held_until: f64,
    /// The length of the latest hold, or zero if nothing has missed yet.
    hold: f64,
    has_stuttered: bool,
}

impl BackOff {
    pub(super) fn margin(&self, now: f64) -> f64 {
        (self.margin - REMOVAL_RATE * (now - self.held_until).max(0.0)).max(0.0)
    }

    pub(super) fn held_until(&self) -> f64 {
        self.held_until
    }

    /// Adds `seconds` to the margin, up to `limit` in all, and starts a new hold. A margin that was still
    /// shrinking goes back to at least what it was.
    pub(super) fn add(&mut self, seconds: f64, limit: f64, now: f64) {
        let current = self.margin(now);
        self.margin = (current + seconds).max(if current > 0.0 { self.margin } else { 0.0 }).min(limit);
        if now >= self.held_until {
            self.hold = (self.hold * HOLD_GROWTH).clamp(FIRST_HOLD, MAX_HOLD);
        }
        self.held_until = now + self.hold;
    }

    /// Like [`Self::add`], but ignores the first stutter. A single one predicts nothing, because a compositor
    /// stalls once whenever it first does some kind of work.
    pub(super) fn add_for_stutter(&mut self, seconds: f64, limit: f64, now: f64) {
        if std::mem::replace(&mut self.has_stuttered, true) {
            self.add(seconds, limit, now);
        }
    }

    /// Takes `seconds` off the margin if it has that much, and returns whether it had.
    pub(super) fn take(&mut self, seconds: f64, now: f64) -> bool {
        let has_enough = self.margin(now) >= seconds;
        self.margin -= if has_enough { seconds } else { 0.0 };
        has_enough
    }
}

//! The smash meter: each side spends charge to smash, and recharges by returning the ball.

use serde::Deserialize;

use super::shots::Stroke;

/// The largest meter that rules may have.
pub(crate) const MAX_METER_CELLS: u8 = 12;

/// The numbers under `[meter]` in `assets/rules/arcade.toml`, which explains them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub(crate) struct Meter {
    pub(crate) cells: u8,
    /// The cells that a smash costs.
    pub(crate) price: u8,
    /// The cells gained for returning a normal shot.
    pub(crate) returned: u8,
    /// The cells gained for returning a smash.
    pub(crate) blocked: u8,
}

impl Meter {
    /// The number of full cells, given the number of empty cells.
    pub(crate) fn charge(self, spent: u8) -> u8 {
        self.cells.saturating_sub(spent)
    }

    /// The number of empty cells after a side returns an `incoming` stroke with an `outgoing` stroke.
    pub(super) fn after_hit(self, spent: u8, incoming: Stroke, outgoing: Stroke) -> u8 {
        match (incoming, outgoing) {
            (_, Stroke::Smash) => spent + self.price,
            (_, Stroke::Fumble) => spent,
            (Stroke::Smash, Stroke::Plain) => spent.saturating_sub(self.blocked),
            (_, Stroke::Plain) => spent.saturating_sub(self.returned),
        }
    }

    pub(super) fn is_playable(self) -> bool {
        self.cells <= MAX_METER_CELLS && (1..=self.cells).contains(&self.price)
    }
}

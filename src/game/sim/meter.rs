//! The price of a smash: a meter that each side spends on it, and fills again by returning the ball.

use serde::Deserialize;

use super::shots::Stroke;

/// No meter holds more.
pub(crate) const MOST_CELLS: u8 = 12;

/// The numbers under `[meter]` in `assets/rules/arcade.toml`, which explains them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub(crate) struct Meter {
    pub(crate) cells: u8,
    pub(crate) price: u8,
    pub(crate) returned: u8,
    pub(crate) blocked: u8,
}

impl Meter {
    /// The cells that are full.
    pub(crate) fn charge(self, spent: u8) -> u8 {
        self.cells.saturating_sub(spent)
    }

    /// What is spent once a ball that came as `met` has gone back as `made`.
    pub(super) fn after_hit(self, spent: u8, met: Stroke, made: Stroke) -> u8 {
        match (met, made) {
            (_, Stroke::Smash) => spent + self.price,
            (_, Stroke::Fumble) => spent,
            (Stroke::Smash, Stroke::Plain) => spent.saturating_sub(self.blocked),
            (_, Stroke::Plain) => spent.saturating_sub(self.returned),
        }
    }

    pub(super) fn is_playable(self) -> bool {
        self.cells <= MOST_CELLS && (1..=self.cells).contains(&self.price)
    }
}

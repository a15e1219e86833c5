//! The frozen layout of the game in version 3 of the replay format and the online protocol: version 2,
//! followed by whether the anti-stall rules are off, the smash meter and the piece state.

use serde::{Deserialize, Serialize};

use super::v1::impl_conversions;
use super::v2;
use crate::game::sim::{meter, piece_state, rules, side::Side, state};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    older: v2::Snapshot,
    anti_stall_disabled: bool,
    meter: Option<Meter>,
    marks: Marks,
    /// The number of empty cells in each side's smash meter.
    spent: [u8; 2],
}

/// The rules that a host sends. Files store rules only inside a [`Snapshot`], so only decoding a snapshot can
/// turn on the legacy `stacked_boosts` rule.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rules {
    older: v2::Rules,
    anti_stall_disabled: bool,
    meter: Option<Meter>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Meter {
    cells: u8,
    price: u8,
    returned: u8,
    blocked: u8,
}

/// The stored form of `PieceState`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Marks {
    broken: [u8; 24],
    entered: u32,
    boost: f32,
    shove: f32,
    rattle: f32,
    slipping: bool,
    hitter: Option<(Side, u8)>,
    traps: u8,
}

impl_conversions!(Marks, piece_state::PieceState, struct { broken, entered, boost, shove, rattle, slipping, hitter, traps });
impl_conversions!(Meter, meter::Meter, struct { cells, price, returned, blocked });

impl From<rules::Rules> for Rules {
    fn from(rules: rules::Rules) -> Self {
        Self {
            older: rules.into(),
            anti_stall_disabled: rules.anti_stall_disabled,
            meter: rules.meter.map(Into::into),
        }
    }
}

impl From<Rules> for rules::Rules {
    fn from(Rules { older, anti_stall_disabled, meter }: Rules) -> Self {
        Self { anti_stall_disabled, meter: meter.map(Into::into), ..older.into() }
    }
}

impl From<state::Snapshot> for Snapshot {
    fn from(now: state::Snapshot) -> Self {
        let (Rules { anti_stall_disabled, meter, .. }, play) = (now.rules.into(), now.game.play);
        Self {
            older: now.into(),
            anti_stall_disabled,
            meter,
            marks: play.piece_state.into(),
            spent: play.spent,
        }
    }
}

impl From<Snapshot> for state::Snapshot {
    fn from(Snapshot { older, anti_stall_disabled, meter, marks, spent }: Snapshot) -> Self {
        let mut now = Self::from(older);
        (now.rules.anti_stall_disabled, now.rules.meter) = (anti_stall_disabled, meter.map(Into::into));
        now.rules.stacked_boosts = now.rules.layout.has_several_boosters();
        (now.game.play.piece_state, now.game.play.spent) = (marks.into(), spent);
        now
    }
}

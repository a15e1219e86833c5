//! The game as version 3 of the replay format and of the online protocol lay it out: version 2, and after
//! it whether the guards apply, the smash's meter, and what the ball and the pieces have done to each other.

use serde::{Deserialize, Serialize};

use super::v1::converts;
use super::v2;
use crate::game::{self as live, Side};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    older: v2::Snapshot,
    unguarded: bool,
    meter: Option<Meter>,
    marks: Marks,
    spent: [u8; 2],
}

/// The rules that a host sends. No file holds them alone, so unlike a [`Snapshot`] they never stack boosts.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rules {
    older: v2::Rules,
    unguarded: bool,
    meter: Option<Meter>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Meter {
    cells: u8,
    price: u8,
    returned: u8,
    blocked: u8,
}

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

converts!(Marks, live::Marks, struct { broken, entered, boost, shove, rattle, slipping, hitter, traps });
converts!(Meter, live::Meter, struct { cells, price, returned, blocked });

impl From<live::Rules> for Rules {
    fn from(rules: live::Rules) -> Self {
        Self { older: rules.into(), unguarded: rules.unguarded, meter: rules.meter.map(Into::into) }
    }
}

impl From<Rules> for live::Rules {
    fn from(Rules { older, unguarded, meter }: Rules) -> Self {
        Self { unguarded, meter: meter.map(Into::into), ..older.into() }
    }
}

impl From<live::Snapshot> for Snapshot {
    fn from(now: live::Snapshot) -> Self {
        let (Rules { unguarded, meter, .. }, play) = (now.rules.into(), now.game.play);
        Self { older: now.into(), unguarded, meter, marks: play.marks.into(), spent: play.spent }
    }
}

impl From<Snapshot> for live::Snapshot {
    fn from(Snapshot { older, unguarded, meter, marks, spent }: Snapshot) -> Self {
        let mut now = Self::from(older);
        (now.rules.unguarded, now.rules.meter) = (unguarded, meter.map(Into::into));
        now.rules.stacked_boosts = now.rules.layout.has_several_boosters();
        (now.game.play.marks, now.game.play.spent) = (marks.into(), spent);
        now
    }
}

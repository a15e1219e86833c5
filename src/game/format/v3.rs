//! The game as version 3 of the replay format and of the online protocol lay it out: version 2, and after
//! it whether the guards apply, and what the ball and the pieces have done to each other.

use serde::{Deserialize, Serialize};

use super::v1::converts;
use super::v2;
use crate::game::{self as live, Side};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    older: v2::Snapshot,
    unguarded: bool,
    marks: Marks,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rules {
    older: v2::Rules,
    unguarded: bool,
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

impl From<live::Rules> for Rules {
    fn from(rules: live::Rules) -> Self {
        Self { older: rules.into(), unguarded: rules.unguarded }
    }
}

impl From<Rules> for live::Rules {
    fn from(Rules { older, unguarded }: Rules) -> Self {
        Self { unguarded, ..older.into() }
    }
}

impl From<live::Snapshot> for Snapshot {
    fn from(now: live::Snapshot) -> Self {
        Self { older: now.into(), unguarded: now.rules.unguarded, marks: now.game.play.marks.into() }
    }
}

impl From<Snapshot> for live::Snapshot {
    fn from(Snapshot { older, unguarded, marks }: Snapshot) -> Self {
        let mut now = Self::from(older);
        (now.rules.unguarded, now.game.play.marks) = (unguarded, marks.into());
        now
    }
}

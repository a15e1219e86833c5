//! What a match is for, and so where its commands come from.

use bevy::prelude::*;

/// Where a tick's commands come from.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Driver {
    /// The [`Players`] at this machine.
    Players,
    Replay,
    /// A room: one of the players, or both, are at other machines.
    Peer,
    /// No tick runs.
    Nobody,
}

/// What a match is for.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Friendly,
    /// With the rung, counted from 0.
    Ladder(usize),
    Daily,
    Practice,
    Drill,
    Online,
    /// Two others' match, in a room. It is not recorded.
    Spectating,
    /// Two computers, behind the menus. It is neither heard nor recorded.
    Backdrop,
    Watching,
    /// The workshop's court, with its pieces moving and no serve.
    Drafting,
    /// A match on the workshop's court. It is not recorded.
    Trial,
    /// The court is not shown.
    Unseen,
}

impl Purpose {
    /// Whether it is a match that someone follows, and not only a setting for a screen.
    pub(crate) fn is_followed(self) -> bool {
        !matches!(self, Self::Backdrop | Self::Drafting | Self::Unseen)
    }

    pub(super) fn driver(self) -> Driver {
        match self {
            Self::Friendly
            | Self::Ladder(_)
            | Self::Daily
            | Self::Practice
            | Self::Drill
            | Self::Backdrop
            | Self::Drafting
            | Self::Trial => Driver::Players,
            Self::Online | Self::Spectating => Driver::Peer,
            Self::Watching => Driver::Replay,
            Self::Unseen => Driver::Nobody,
        }
    }
}

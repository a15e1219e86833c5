//! What a match is for, and so where its commands come from.

use bevy::prelude::*;

/// Where a tick's commands come from.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Driver {
    /// The [`Players`] at this machine.
    Players,
    Replay,
    /// One of the players here, and one at another machine.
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
    Practice,
    Online,
    /// Two computers, behind the menus. It is neither heard nor recorded.
    Backdrop,
    Watching,
    /// The court is not shown.
    Unseen,
}

impl Purpose {
    pub(super) fn driver(self) -> Driver {
        match self {
            Self::Friendly | Self::Ladder(_) | Self::Practice | Self::Backdrop => Driver::Players,
            Self::Online => Driver::Peer,
            Self::Watching => Driver::Replay,
            Self::Unseen => Driver::Nobody,
        }
    }
}

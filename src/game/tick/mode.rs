//! The kinds of match, and how the game treats each. `screens/play/modes.rs` has their screens.

use bevy::prelude::*;

/// The kind of the current match.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MatchMode {
    /// A quick match, a two-player match, or one that a program started.
    Casual,
    /// A match against the rival at this position on the ladder, counted from 0.
    Ladder(usize),
    /// One match of the daily run.
    Daily,
    /// A rally against the practice wall.
    Practice,
    /// Target practice for one kind of shot.
    Drill,
    /// A match against another member of an online room.
    Online,
    /// A match between two other members of an online room.
    Spectating,
    /// Two computer players, behind the menus.
    Backdrop,
    /// A recorded match that is being watched.
    Replay,
    /// The court that is open in the workshop's editor. Its pieces move, but the ball is never served.
    Editing,
    /// A test match on the court that is open in the editor.
    Playtest,
    /// No match is shown, as in the lab.
    Hidden,
}

/// Where the paddle commands for each tick come from.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Driver {
    /// The people and computer players at this machine.
    Players,
    /// A replay file.
    Replay,
    /// An online room: one or both players are at other machines.
    Peer,
    /// There is no source of commands, so no tick runs.
    Nobody,
}

/// What pauses a match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PauseRule {
    /// Any menu, and the countdown after it.
    InMenus,
    /// The reduced-motion setting.
    WithReducedMotion,
    /// The replay viewer's pause button.
    ByViewer,
    Never,
}

/// How the game treats the matches of one [`MatchMode`].
pub(crate) struct ModeInfo {
    pub(crate) driver: Driver,
    pub(crate) pause: PauseRule,
    /// Whether the match is saved as a replay.
    pub(crate) is_recorded: bool,
    /// Whether someone plays or watches the match. Otherwise it is a silent background for a screen.
    pub(crate) is_foreground: bool,
    /// Whether the player stays in their online room when such a match starts.
    pub(crate) stays_in_room: bool,
}

impl MatchMode {
    pub(crate) fn info(self) -> ModeInfo {
        let local = ModeInfo {
            driver: Driver::Players,
            pause: PauseRule::InMenus,
            is_recorded: false,
            is_foreground: true,
            stays_in_room: false,
        };
        let in_room =
            ModeInfo { driver: Driver::Peer, pause: PauseRule::Never, stays_in_room: true, ..local };
        let background = ModeInfo { pause: PauseRule::Never, is_foreground: false, ..local };
        match self {
            Self::Casual | Self::Ladder(_) | Self::Daily => ModeInfo { is_recorded: true, ..local },
            Self::Practice | Self::Drill | Self::Playtest => local,
            Self::Online => ModeInfo { is_recorded: true, ..in_room },
            Self::Spectating => in_room,
            Self::Replay => ModeInfo { driver: Driver::Replay, pause: PauseRule::ByViewer, ..in_room },
            Self::Backdrop => {
                ModeInfo { pause: PauseRule::WithReducedMotion, stays_in_room: true, ..background }
            }
            Self::Editing => background,
            Self::Hidden => ModeInfo { driver: Driver::Nobody, ..background },
        }
    }
}

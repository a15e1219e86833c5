//! All that the game can ask to be heard.

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Sound {
    pub(crate) effect: Effect,
    /// From -1, all left, to 1, all right.
    pub(crate) pan: f32,
    /// Amplitude, from 0 to 1.
    pub(crate) gain: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Music {
    /// Amplitude, from 0 to 1. At 0 the music is not computed.
    pub(crate) gain: f32,
    /// From 0, for menus and serves, to 1, for a long rally.
    pub(crate) heat: f32,
    pub(crate) match_point: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Climbs with the rally, in the music's scale.
    Hit {
        rally: u32,
    },
    Smash,
    /// The smash button is pressed.
    Swing,
    /// A mistimed smash meets the ball.
    Fumble,
    Wall,
    Bumper,
    Brick,
    Boost,
    Portal,
    Well,
    /// One number of the countdown.
    Count,
    Serve,
    /// A point for the listener, or one in which the listener has no side.
    Goal,
    Conceded,
    MatchPoint,
    Win,
    Lose,
    /// A guest has arrived.
    Call,
    MenuMove,
    MenuConfirm,
    MenuBack,
    ClassicHit,
    ClassicWall,
    ClassicPoint,
}

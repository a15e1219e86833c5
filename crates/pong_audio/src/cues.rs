//! All that the game can ask to be heard.

/// A request to play one effect.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sound {
    /// Which effect to play.
    pub effect: Effect,
    /// From -1, all left, to 1, all right.
    pub pan: f32,
    /// Amplitude, from 0 to 1.
    pub gain: f32,
}

impl Sound {
    /// `effect` at full volume, equally in both channels.
    pub fn centred(effect: Effect) -> Self {
        Self { effect, pan: 0.0, gain: 1.0 }
    }
}

/// What the music should move towards.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Music {
    /// Amplitude, from 0 to 1. At 0 the music is not computed.
    pub gain: f32,
    /// From 0, for menus and serves, to 1, for a long rally.
    pub heat: f32,
    /// Whether the next point can win the match.
    pub match_point: bool,
}

/// A sound effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Climbs with the rally, in the music's scale.
    Hit {
        /// The number of hits in the rally so far.
        rally: u32,
    },
    /// A smash meets the ball.
    Smash,
    /// The smash button is pressed.
    Swing,
    /// A mistimed smash meets the ball.
    Fumble,
    /// The ball bounces off a wall.
    Wall,
    /// The ball bounces off a piece of the court.
    Bumper,
    /// A brick breaks.
    Brick,
    /// The ball enters a booster.
    Boost,
    /// The ball passes through a portal.
    Portal,
    /// The ball enters a gravity well.
    Well,
    /// One number of the countdown.
    Count,
    /// The ball is served.
    Serve,
    /// A point for the listener, or one in which the listener has no side.
    Goal,
    /// The listener loses a point.
    Conceded,
    /// The next point can win the match.
    MatchPoint,
    /// The match is won.
    Win,
    /// The listener loses the match.
    Lose,
    /// A guest has arrived.
    Call,
    /// A menu's focus or value changes.
    MenuMove,
    /// A menu row is chosen.
    MenuConfirm,
    /// The player leaves a menu.
    MenuBack,
    /// A paddle hit, under the classic rules.
    ClassicHit,
    /// A wall bounce, under the classic rules.
    ClassicWall,
    /// A point, under the classic rules.
    ClassicPoint,
}

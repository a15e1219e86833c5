//! The sound effects and music parameters that the game can request.

/// A request to play one effect.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sound {
    /// Which effect to play.
    pub effect: Effect,
    /// Stereo position, from -1 (left) to 1 (right).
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

/// The parameters that the music fades towards.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Music {
    /// Amplitude, from 0 to 1. At 0 the music is not computed.
    pub gain: f32,
    /// The music's intensity, from 0 (menus and serves) to 1 (a long rally). More instruments play as it
    /// rises.
    pub heat: f32,
    /// Whether the next point can win the match.
    pub match_point: bool,
}

/// A sound effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// A paddle hits the ball. The pitch rises in the music's key over the first 12 hits of a rally.
    Hit {
        /// The number of hits in the rally so far.
        rally: u32,
    },
    /// A paddle hits the ball with a smash: a well-timed power shot.
    Smash,
    /// A player presses the smash button.
    Swing,
    /// A paddle hits the ball weakly, because a smash was mistimed or not charged. Also used when a stuck
    /// ball is taken out of play.
    Fumble,
    /// The ball bounces off a wall.
    Wall,
    /// The ball bounces off an obstacle.
    Bumper,
    /// A brick breaks.
    Brick,
    /// The ball enters a booster: a zone that speeds it up.
    Boost,
    /// The ball passes through a portal.
    Portal,
    /// The ball enters a gravity well.
    Well,
    /// One beep of the countdown before a serve.
    Count,
    /// The ball is served.
    Serve,
    /// The local player scores. Also used for every point when both players are local, or neither is.
    Goal,
    /// The local player's opponent scores.
    Conceded,
    /// The next point can win the match.
    MatchPoint,
    /// The local player wins the match. Also used for any win when both players are local, or neither is.
    Win,
    /// The local player loses the match.
    Lose,
    /// An alert that calls the player back to the game, such as when an online match begins.
    Call,
    /// A menu's focus or value changes.
    MenuMove,
    /// A menu row is chosen.
    MenuConfirm,
    /// The player leaves a menu.
    MenuBack,
    /// A paddle hit under the classic rules, which imitate the 1972 arcade machine.
    ClassicHit,
    /// A bounce off a wall or an obstacle, under the classic rules.
    ClassicWall,
    /// A point, under the classic rules.
    ClassicPoint,
}

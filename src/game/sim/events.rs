//! What happens in a tick. A tick only notes its events; the [`Ledger`](crate::game::Ledger) sends them.

use bevy::prelude::*;

use crate::game::{Match, Side};

/// What a [`GameEvent`] tells of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Happened {
    /// The ball was served.
    Serve,
    /// It bounced off the top or the bottom wall.
    Wall,
    /// It bounced off this entity's `Collider`.
    Bounce(Entity),
    /// It entered this entity's `Sensor`.
    Sensed(Entity),
    /// This side's paddle returned it.
    Hit(Side),
    /// This side's paddle began a swing. The event's place is the paddle's.
    Swing(Side),
    /// The hit just before this was a smash.
    Smash(Side),
    /// The hit just before this came too late in a swing.
    Fumble(Side),
    /// The court trapped the ball, so it will be served again.
    Trapped,
    /// This side scored.
    Point(Side),
    /// This side won the match.
    Win(Side),
    /// It bounced off a brick of this entity's row, and broke it.
    Break(Entity),
    /// A booster sped it up.
    Boost,
    /// It entered a portal.
    PortalIn,
    /// It came out of that portal's twin, at the same instant.
    PortalOut,
    /// It came within a well's pull, for the first time in this shot.
    Well,
}

/// Something that happened in the match. Each is sent once, in order, from
/// [`TickSystems::Announce`](crate::game::TickSystems::Announce).
///
/// Online it is sent when both ends' commands are known, so it is never taken back. A seek sends none.
#[derive(Message, Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct GameEvent {
    /// What it was.
    pub happened: Happened,
    /// The tick that it happened in, counted from 0.
    pub tick: u64,
    /// The share of that tick that had passed, from 0 to 1.
    pub fraction: f32,
    /// Where the ball's centre was.
    pub at: Vec2,
    /// The ball's velocity just after, or as it crossed the goal line.
    pub velocity: Vec2,
    /// The paddle hits since the serve.
    pub rally: u32,
    /// How hard the ball is bending upward just after, from -1 to 1.
    pub spin: f32,
}

/// The events of the current tick so far, in order. Read them in
/// [`TickSystems::React`](crate::TickSystems::React) to change the match: unlike the messages, they are there
/// in a rerun too, and online they may be a guess that is taken back.
#[derive(Resource, Debug, Default)]
pub struct TickEvents(pub(crate) Vec<GameEvent>);

impl std::ops::Deref for TickEvents {
    type Target = [GameEvent];

    fn deref(&self) -> &[GameEvent] {
        &self.0
    }
}

/// The ball at one instant of a tick.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Moment {
    pub(crate) fraction: f32,
    pub(crate) at: Vec2,
    pub(crate) velocity: Vec2,
}

impl TickEvents {
    pub(crate) fn push(&mut self, game: &Match, happened: Happened, moment: Moment) {
        let Moment { fraction, at, velocity } = moment;
        self.0.push(GameEvent {
            happened,
            tick: game.tick,
            fraction,
            at,
            velocity,
            rally: game.rally,
            spin: game.play.spin,
        });
    }
}

//! The events of a tick. A tick only collects them, and [`TickHistory`](crate::game::TickHistory) sends them.

use bevy::prelude::*;

use crate::game::{Match, Side};

/// The kind of a [`GameEvent`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Happened {
    /// The ball was served.
    Serve,
    /// The ball bounced off the top or the bottom wall.
    Wall,
    /// The ball bounced off this entity's `Collider`.
    Bounce(Entity),
    /// The ball entered this entity's `Sensor`.
    Sensed(Entity),
    /// This side's paddle returned the ball.
    Hit(Side),
    /// This side's paddle began a swing. The event's position is the paddle's.
    Swing(Side),
    /// The preceding `Hit` was a smash.
    Smash(Side),
    /// The preceding `Hit` was a fumble: it came too late in a swing, or the meter had too little charge.
    Fumble(Side),
    /// No paddle has touched the ball for several seconds, so it counts as stuck and will be served again.
    /// Never happens under modern or classic rules on the open court.
    Trapped,
    /// This side scored.
    Point(Side),
    /// This side won the match.
    Win(Side),
    /// The ball bounced off a brick and broke it. The entity is the whole row of bricks.
    Break(Entity),
    /// A booster steered the ball, and sped it up unless it was already at top speed.
    Boost,
    /// The ball entered a portal.
    PortalIn,
    /// The ball came out of the paired portal, at the same instant as the preceding `PortalIn`.
    PortalOut,
    /// The ball came within range of a gravity well. Each well reports this once between paddle hits.
    Well,
}

/// Something that happened in the match. Each is sent once, in order, from
/// [`TickSystems::Announce`](crate::game::TickSystems::Announce).
///
/// Online, an event is sent once both players' commands for its tick are known, so a rollback never undoes
/// it. Seeking in a replay sends no events.
#[derive(Message, Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct GameEvent {
    /// The kind of event.
    pub happened: Happened,
    /// The tick in which the event happened, counted from 0.
    pub tick: u64,
    /// The fraction of that tick that had passed, from 0 to 1.
    pub fraction: f32,
    /// Where the ball's centre was. For `Swing`, where the paddle's centre was.
    pub at: Vec2,
    /// The ball's velocity just after the event. For `Point`, `Win` and `Trapped`, its velocity just before
    /// it was reset for the next serve. Zero for `Swing`.
    pub velocity: Vec2,
    /// The number of paddle hits since the serve.
    pub rally: u32,
    /// How hard the ball is curving upward just after the event, from -1 to 1. For `Point`, `Win` and
    /// `Trapped`, the value before the reset.
    pub spin: f32,
}

/// The events of the current tick so far, in order. Read them in
/// [`TickSystems::React`](crate::TickSystems::React) to change the match. Unlike [`GameEvent`] messages, they
/// are also present when a tick is simulated again, as after a rollback. Online, they may be predictions that
/// are rolled back later.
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
pub(crate) struct BallSample {
    /// The fraction of the tick that has passed, from 0 to 1.
    pub(crate) fraction: f32,
    pub(crate) at: Vec2,
    pub(crate) velocity: Vec2,
}

impl TickEvents {
    pub(crate) fn push(&mut self, game: &Match, happened: Happened, sample: BallSample) {
        let BallSample { fraction, at, velocity } = sample;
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

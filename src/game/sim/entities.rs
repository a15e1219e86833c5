//! The ball and paddle components, and the IDs of the game's entities.

use bevy::prelude::*;

use super::events::BallSample;
use super::side::Side;

/// The ball. Its position is its `Transform`. The game spawns one ball, and ignores any other.
#[derive(Component, Debug, Default)]
#[non_exhaustive]
pub struct Ball {
    /// In court units per second at 100% game speed, and zero while the ball waits for a serve.
    pub velocity: Vec2,
    /// Set when the ball reaches a goal line. The same tick scores the goal, so snapshots leave this out.
    pub(crate) out: Option<BallSample>,
}

/// A paddle. Its position is its `Transform`.
#[derive(Component, Debug)]
pub struct Paddle {
    side: Side,
    /// The vertical velocity in this tick, positive upward. Each tick sets it before reading it, so snapshots
    /// leave this out.
    pub(crate) speed: f32,
}

impl Paddle {
    pub(crate) fn new(side: Side) -> Self {
        Self { side, speed: 0.0 }
    }

    /// The end of the court that this paddle defends.
    pub fn side(&self) -> Side {
        self.side
    }
}

/// The game's entities. Systems look them up here, so that no result depends on a query's order.
#[derive(Resource, Clone, Copy)]
pub(crate) struct CourtEntities {
    pub(crate) ball: Entity,
    pub(crate) paddles: [Entity; 2],
    /// The bottom wall and the top one.
    pub(crate) walls: [Entity; 2],
}

impl CourtEntities {
    pub(crate) fn moving(&self) -> [Entity; 3] {
        [self.ball, self.paddles[0], self.paddles[1]]
    }
}

//! The ball, the paddles, and where to find them.

use bevy::prelude::*;

use super::events::Moment;
use super::side::Side;

/// The ball. Its position is its `Transform`. The game has one, and ignores any other.
#[derive(Component, Debug, Default)]
#[non_exhaustive]
pub struct Ball {
    /// In court units a second at 100% game speed, and zero while the ball waits for a serve.
    pub velocity: Vec2,
    /// It has reached a goal line. The same tick scores that, so it is no part of a snapshot.
    pub(crate) out: Option<Moment>,
}

/// A paddle. Its position is its `Transform`.
#[derive(Component, Debug)]
pub struct Paddle {
    side: Side,
    /// Upward, in this tick. Each tick sets it before it is read, so it is no part of a snapshot.
    pub(crate) speed: f32,
}

impl Paddle {
    pub(crate) fn new(side: Side) -> Self {
        Self { side, speed: 0.0 }
    }

    /// The end that it defends.
    pub fn side(&self) -> Side {
        self.side
    }
}

/// The game's entities. A tick finds them here, so nothing depends on the order of a query.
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

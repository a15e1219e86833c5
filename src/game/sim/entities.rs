//! Spawns the ball, the paddles and the walls. They live as long as the app.

use bevy::prelude::*;

use crate::game::{Ball, COURT, PADDLE_X, Paddle, Rules, Side, Snapshot};
use super::physics;
use crate::pacing::Interpolated;

pub(super) fn plugin(app: &mut App) {
    let world = app.world_mut();
    let court = CourtEntities {
        ball: world.spawn((Name::new("ball"), Ball::default(), Interpolated::default())).id(),
        paddles: Side::ALL.map(|side| {
            let pose = Transform::from_xyz(side.sign() * PADDLE_X, 0.0, 0.0);
            world.spawn((Name::new("paddle"), Paddle::new(side), Interpolated::default(), pose)).id()
        }),
        walls: [-1.0, 1.0].map(|up| {
            let pose = Transform::from_xyz(0.0, up * (COURT.y + physics::WALL_THICKNESS) / 2.0, 0.0);
            world.spawn((Name::new("wall"), pose)).id()
        }),
    };
    physics::add_bodies(world, &court);
    world.insert_resource(court);
    Snapshot::opening(Rules::default(), 0).write(world);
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

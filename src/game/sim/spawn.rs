//! Spawns the ball, the paddles and the walls. They live as long as the app.

use super::physics;
use crate::game::{Ball, COURT, CourtEntities, PADDLE_X, Paddle, Rules, Side, Snapshot};
use crate::pacing::Interpolated;
use bevy::prelude::*;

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

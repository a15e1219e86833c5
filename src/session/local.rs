//! Starts a local match with the rules from the settings.

use bevy::prelude::*;

use crate::game::{MatchMode, Phase, Player, Snapshot, Start};
use crate::settings::{Settings, adopt_timestep};

/// The state of a new match before its first tick.
fn opening(world: &mut World, seed: u64) -> Snapshot {
    adopt_timestep(world);
    Snapshot::opening(world.resource::<Settings>().rules(), seed)
}

/// Starts a match between a left and a right player, by the rules in [`Settings`].
///
/// # Panics
/// If the app has no [`PongPlugin`](crate::PongPlugin).
pub fn start_match(world: &mut World, seed: u64, players: [Player; 2]) {
    Start::new(opening(world, seed), MatchMode::Casual, players).apply(world);
}

/// Starts a match with no countdown: the ball is at `at` and already moving. Intended for tests.
///
/// # Panics
/// If the app has no [`PongPlugin`](crate::PongPlugin).
pub fn start_rally(world: &mut World, at: Vec2, velocity: Vec2, players: [Player; 2]) {
    let mut opening = Snapshot { ball: at, ball_velocity: velocity, ..opening(world, 0) };
    opening.game.phase = Phase::Rally;
    Start::new(opening, MatchMode::Casual, players).apply(world);
}

//! The ball, paddles, court pieces and score, and the plain values that hold their state.
//!
//! [`casts`] finds collisions, [`returns`] computes the velocity after a serve, a paddle hit or a bounce off
//! an obstacle, and [`fields`] handles the pieces that are not solid.

mod ball;
pub(super) mod casts;
pub(super) mod court;
pub(super) mod entities;
pub(super) mod events;
pub(super) mod fields;
pub(super) mod look;
pub(super) mod meter;
mod paddle;
pub(super) mod physics;
pub(super) mod piece;
pub(super) mod piece_state;
pub(super) mod pieces;
pub(super) mod random;
pub(super) mod returns;
pub(super) mod rules;
mod score;
pub(super) mod shape;
pub(super) mod shots;
pub(super) mod side;
mod spawn;
pub(super) mod state;
pub(super) mod trajectory;

pub(super) fn plugin(app: &mut bevy::app::App) {
    app.add_plugins((
        physics::plugin,
        spawn::plugin,
        paddle::plugin,
        pieces::plugin,
        ball::plugin,
        score::plugin,
    ));
}

//! What moves, and the plain values that say where it all is. A piece's bounce is found in
//! [`casts`] and turned in [`returns`], and [`fields`] has the pieces that are not solid.

mod ball;
pub(super) mod casts;
pub(super) mod court;
pub(super) mod entities;
pub(super) mod events;
pub(super) mod fields;
pub(super) mod look;
pub(super) mod marks;
pub(super) mod meter;
mod paddle;
pub(super) mod physics;
pub(super) mod piece;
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

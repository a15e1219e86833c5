//! The simulation: court, paddles, ball and score. It has no window, wall clock or devices.
//!
//! [`TickSystems`] gives the order of a tick's steps. The same starting state, [`Rules`] and two paddle
//! commands always give a bit-identical result.

mod format;
mod sim;
mod tick;

use bevy::prelude::*;

pub(crate) use format::{share_code, v1, v2, v3, v4};
pub(crate) use sim::casts::Flight;
pub use sim::court::Court;
pub(crate) use sim::court::{MAX_NAME_BYTES, MAX_PIECES};
pub(crate) use sim::entities::CourtEntities;
pub use sim::entities::{Ball, Paddle};
pub use sim::events::{GameEvent, Happened, TickEvents};
pub(crate) use sim::fields::Fields;
pub(crate) use sim::look::{Finish, Floor, Look, Palette};
pub(crate) use sim::meter::{MAX_METER_CELLS, Meter};
pub(crate) use sim::piece::{Limit, MAX_PIECE_X, Piece, Twins, vector};
pub(crate) use sim::piece_state::PieceState;
pub use sim::pieces::PiecePose;
pub(crate) use sim::random::Random;
pub(crate) use sim::returns::Contact;
pub(crate) use sim::rules::{BALL_RADIUS, COURT, PADDLE_WIDTH, PADDLE_X, Returns, WORLD};
pub use sim::rules::{GameSpeed, PaddleSize, Points, Rules, Style};
pub use sim::shape::PieceKind;
pub(crate) use sim::shape::{Collision, Shape};
pub(crate) use sim::shots::{Stroke, WALL_SPIN_FACTOR};
pub use sim::side::Side;
pub(crate) use sim::state::Phase;
pub use sim::state::{Match, PaddleCommand, Snapshot};
pub(crate) use sim::trajectory::curved_velocity;
pub(crate) use tick::history::{PredictedEvent, Scoreboard, TickHistory};
pub(crate) use tick::mode::{Driver, MatchMode, PauseRule};
pub use tick::mods::MatchResources;
pub(crate) use tick::mods::ModState;
pub(crate) use tick::rollback::{rerun, rewind};
pub(crate) use tick::schedule::{DriverSystems, Tick};
pub use tick::schedule::{
    PaddleCommands, Paused, TickSystems, run_tick, tick_is_new, tick_is_rerun, tick_runs,
};
pub(crate) use tick::snapshot::{GameState, Restored, change_rules};
pub use tick::start::Player;
pub(crate) use tick::start::{MatchBegan, OWN_NAME, Players, Start};

use crate::pacing::PacingPlugin;

pub(crate) fn plugin(app: &mut App) {
    if !app.is_plugin_added::<PacingPlugin>() {
        app.add_plugins(PacingPlugin);
    }
    app.add_plugins((sim::plugin, tick::plugin));
}

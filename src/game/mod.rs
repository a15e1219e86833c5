//! The simulation: court, paddles, ball and score. It has no window, wall clock or devices.
//!
//! [`tick`] has the order of a tick. It reads its two commands and the [`Rules`], and nothing else
//! from outside, so the same commands give the same bits.

mod ball;
mod casts;
mod court;
mod entities;
mod events;
mod ledger;
mod paddle;
mod physics;
mod pieces;
mod random;
mod returns;
mod rollback;
mod rules;
mod score;
mod shots;
mod snapshot;
mod start;
mod state;
mod stored;
mod tick;
pub(crate) mod v1;
pub(crate) mod v2;

use bevy::prelude::*;

pub use ball::Ball;
pub use court::Court;
pub(crate) use court::{MOST_PIECES, Piece, Shape, Twins};
pub(crate) use entities::CourtEntities;
pub use events::{GameEvent, Happened};
pub(crate) use ledger::{Glimpse, Ledger, Scoreboard};
pub use paddle::{Paddle, PaddleCommands};
pub(crate) use random::Random;
pub(crate) use rollback::{rerun, rewind};
pub(crate) use rules::{BALL_RADIUS, COURT, PADDLE_WIDTH, PADDLE_X, WORLD};
pub use rules::{GameSpeed, PaddleSize, Points, Rules, Style};
pub(crate) use shots::{SPIN_KEPT, Stroke, bent};
pub(crate) use snapshot::{GameState, Restored, change_rules};
pub use start::Player;
pub(crate) use start::{Driver, MatchBegan, Players, Start};
pub(crate) use state::Phase;
pub use state::{Match, PaddleCommand, Side, Snapshot};
pub(crate) use tick::{DriverSystems, Tick};
pub use tick::{Paused, TickSystems, run_tick, tick_is_new, tick_is_rerun, tick_runs};

use crate::pacing::PacingPlugin;

pub(crate) fn plugin(app: &mut App) {
    if !app.is_plugin_added::<PacingPlugin>() {
        app.add_plugins(PacingPlugin);
    }
    app.add_plugins((
        tick::plugin,
        start::plugin,
        physics::plugin,
        entities::plugin,
        paddle::plugin,
        pieces::plugin,
        ball::plugin,
        score::plugin,
        ledger::plugin,
        rollback::plugin,
    ));
}

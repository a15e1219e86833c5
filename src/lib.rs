//! Pong on a fixed-step loop, with interpolation, a steadied clock, replays and rollback.
//!
//! The game needs no window, GPU or assets folder. Here two computers play to one point:
//!
//! ```
//! use bevy::{prelude::*, time::TimeUpdateStrategy};
//! use pong::{Match, Player, PongPlugin, start_match};
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, PongPlugin))
//!     .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
//! start_match(app.world_mut(), 7, [Player::Expert, Player::Easy]);
//! while app.world().resource::<Match>().score() == [0, 0] {
//!     app.update();
//! }
//! assert_eq!(app.world().resource::<Match>().score(), [1, 0]);
//! ```
//!
//! - [`Settings`] switches the present mode, the tick rate and more while the game runs.
//! - [`pacing`] is the loop alone, for any game.
//! - [`PaddleCommands`] lets a system of yours steer a paddle.
//! - [`Snapshot`] and [`replay`] copy, record and replay a match, to the bit.

mod cli;
mod files;
mod game;
mod lab;
mod online;
pub mod pacing;
mod players;
pub mod replay;
mod screens;
mod settings;
mod ui;
mod view;

use bevy::prelude::*;

#[doc(hidden)]
pub use cli::run;
pub use game::{
    Ball, GameSpeed, Match, Paddle, PaddleCommand, PaddleCommands, PaddleSize, Paused, Points, Rules, Side,
    Snapshot, Style, run_tick,
};
pub use players::{ControlsPlugin, Player};
pub use settings::{Settings, start_match};

/// The whole game without its sights and sounds: pacing, rules, computer players, settings and
/// replays. Add it after `MinimalPlugins` or `DefaultPlugins`; it adds what else it needs.
///
/// It begins with a match between two computers. [`start_match`] begins another.
#[derive(Debug, Default)]
pub struct PongPlugin;

impl Plugin for PongPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((game::plugin, players::plugin, replay::plugin, settings::plugin));
    }
}

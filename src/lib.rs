#![cfg_attr(feature = "game", doc = include_str!("overview.md"))]
#![cfg_attr(
    not(feature = "game"),
    doc = "A game loop for Bevy: see [`pacing`]. The `game` feature adds Pong."
)]

mod bounded;
pub mod pacing;

#[cfg(feature = "game")]
pub use whole::*;

/// All that the `game` feature adds. Its modules are folders of `src`, and are named from the root.
#[cfg(feature = "game")]
#[path = "."]
mod whole {
    pub(crate) mod cli;
    pub(crate) mod clip;
    pub(crate) mod computer;
    pub(crate) mod content;
    #[cfg(any(test, feature = "fuzz"))]
    #[doc(hidden)]
    pub mod fuzz;
    pub(crate) mod game;
    pub(crate) mod input;
    pub(crate) mod lab;
    pub(crate) mod online;
    pub(crate) mod platform;
    mod plugins;
    pub mod replay;
    pub(crate) mod screens;
    pub(crate) mod session;
    pub(crate) mod settings;
    pub(crate) mod sound;
    pub(crate) mod storage;
    pub(crate) mod ui;
    pub(crate) mod view;
    pub(crate) mod workshop;

    pub use bevy_rapier2d;
    #[doc(hidden)]
    pub use cli::run;
    pub use content::CourtError;
    pub use game::{
        Ball, Court, GameEvent, GameSpeed, Happened, Match, MatchResources, Paddle, PaddleCommand,
        PaddleCommands, PaddleSize, Paused, PieceKind, PiecePose, Player, Points, Rules, Side, Snapshot,
        Style, TickEvents, TickSystems, run_tick, tick_is_new, tick_is_rerun, tick_runs,
    };
    pub use input::ControlsPlugin;
    pub use plugins::{DesktopPlugins, PongPlugin};
    pub use session::local::{start_match, start_rally};
    pub use settings::Settings;
}

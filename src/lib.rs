#![doc = include_str!("overview.md")]
#![cfg_attr(
    target_arch = "wasm32",
    allow(dead_code, unused_imports, reason = "a browser has no command line and no online play")
)]

#[cfg(not(target_arch = "wasm32"))]
mod cli;
mod clip;
mod computer;
mod content;
#[cfg(any(test, feature = "fuzz"))]
#[doc(hidden)]
pub mod fuzz;
mod game;
mod input;
mod lab;
#[cfg(not(target_arch = "wasm32"))]
mod online;
mod platform;
mod plugins;
pub mod replay;
mod screens;
mod session;
mod settings;
mod storage;
mod ui;
mod user_files;
mod view;
mod workshop;

pub use bevy_rapier2d;
pub use bevy_steady_loop as pacing;
#[doc(hidden)]
#[cfg(not(target_arch = "wasm32"))]
pub use cli::run;
pub use content::CourtError;
pub use game::{
    Ball, Court, GameEvent, GameSpeed, Happened, Match, MatchResources, Paddle, PaddleCommand,
    PaddleCommands, PaddleSize, Paused, PieceKind, PiecePose, Player, Points, Rules, Side, Snapshot, Style,
    TickEvents, TickSystems, run_tick, tick_is_new, tick_is_rerun, tick_runs,
};
pub use input::ControlsPlugin;
#[doc(hidden)]
#[cfg(target_arch = "wasm32")]
pub use platform::run;
pub use plugins::{DesktopPlugins, PongPlugin};
pub use session::local::{start_match, start_rally};
pub use settings::Settings;

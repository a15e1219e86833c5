#![cfg_attr(feature = "game", doc = include_str!("overview.md"))]
#![cfg_attr(
    not(feature = "game"),
    doc = "A game loop for Bevy: see [`pacing`]. The `game` feature adds Pong."
)]

mod bounded;
pub mod pacing;

#[cfg(feature = "game")]
mod cli;
#[cfg(feature = "game")]
mod files;
#[cfg(feature = "game")]
mod game;
#[cfg(feature = "game")]
mod lab;
#[cfg(feature = "game")]
mod online;
#[cfg(feature = "game")]
mod players;
#[cfg(feature = "game")]
mod plugins;
#[cfg(feature = "game")]
pub mod replay;
#[cfg(feature = "game")]
mod screens;
#[cfg(feature = "game")]
mod settings;
#[cfg(feature = "game")]
mod ui;
#[cfg(feature = "game")]
mod view;

#[cfg(feature = "game")]
#[doc(hidden)]
pub use cli::run;
#[cfg(feature = "game")]
pub use {
    game::{
        Ball, GameSpeed, Match, Paddle, PaddleCommand, PaddleCommands, PaddleSize, Paused, Points, Rules,
        Side, Snapshot, Style, run_tick,
    },
    players::{ControlsPlugin, Player},
    plugins::PongPlugin,
    settings::{Settings, start_match},
};

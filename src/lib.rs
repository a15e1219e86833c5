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
mod courts;
#[cfg(feature = "game")]
mod files;
#[cfg(feature = "game")]
mod game;
#[cfg(feature = "game")]
mod lab;
#[cfg(feature = "game")]
mod ladder;
#[cfg(feature = "game")]
mod local;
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
mod sound;
#[cfg(feature = "game")]
mod ui;
#[cfg(feature = "game")]
mod view;

#[cfg(feature = "game")]
#[doc(hidden)]
pub use cli::run;
#[cfg(feature = "game")]
pub use {
    bevy_rapier2d,
    courts::CourtError,
    game::{
        Ball, Court, GameEvent, GameSpeed, Happened, Match, Paddle, PaddleCommand, PaddleCommands,
        PaddleSize, Paused, Player, Points, Rules, Side, Snapshot, Style, TickSystems, run_tick, tick_is_new,
        tick_is_rerun, tick_runs,
    },
    local::{start_match, start_rally},
    players::ControlsPlugin,
    plugins::{DesktopPlugins, PongPlugin},
    settings::Settings,
};

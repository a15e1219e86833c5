//! The command line, and the `App` that each subcommand runs. `docs/command-line.md` is its manual.

mod clip;
mod common;
mod failure;
mod flags;
mod frames;
mod measure;
mod network;
mod overlap;
mod simulate;
mod throttles;
mod trace;
mod window;

use std::path::Path;
use std::process::ExitCode;

use bevy::prelude::*;
use clap::{CommandFactory, Parser};

use crate::content::Catalogue;
use crate::game::{Player, Style, share_code};
use crate::lab::Lab;
use crate::platform::process::{INTERRUPTED, close_own_console};
use crate::platform::random;
use crate::replay::{self, Replay};
use crate::settings;
use crate::storage::{folders, print_stderr};
use crate::{screens, start_match};
use common::{
    CommandResult, EarlyExit, cannot, cannot_write, close_recording, headless, print, print_result,
    progress_bar, recordings, update,
};
use flags::{Cli, Command, ListKind, MatchFlags};
use window::WindowedGame;

/// Runs the `pong` program with this process's arguments.
pub fn run() -> ExitCode {
    close_own_console();
    match dispatch(Cli::parse()) {
        Ok(()) | Err(EarlyExit::PipeClosed) => ExitCode::SUCCESS,
        Err(EarlyExit::Interrupted) => INTERRUPTED.into(),
        Err(EarlyExit::Failed(cause)) => {
            failure::report(&cause);
            ExitCode::FAILURE
        }
        Err(EarlyExit::Usage(cause)) => {
            Cli::command().error(clap::error::ErrorKind::ArgumentConflict, cause).exit()
        }
    }
}

fn dispatch(cli: Cli) -> CommandResult {
    if let Some(command) = &cli.command {
        overlap::check(command)?;
    }
    match cli.command {
        None => WindowedGame::new(&MatchFlags { default_rules: Some(Style::Arcade), ..cli.settings.into() })
            .run(|_| {}),
        Some(Command::Play { game, trace, record, quit_after }) => {
            let mut windowed = WindowedGame::new(&game);
            let players = game.players(windowed.settings.players());
            windowed.trace = trace;
            windowed.record = record;
            windowed.quit_after = quit_after;
            windowed.run(|world| start_match(world, game.seed.unwrap_or_else(random), players))
        }
        Some(Command::Simulate(flags)) => simulate::run(&flags),
        Some(Command::Replay { file, verify, clip, point, quit_after, settings }) => {
            let replay = Replay::open(&file).map_err(cannot("play", &file))?;
            if verify {
                return verify_replay(&file, &replay);
            }
            if let Some(path) = clip {
                return clip::run(&file, replay, point, path, &settings.into());
            }
            WindowedGame { quit_after, ..WindowedGame::new(&settings.into()) }
                .run(|world| replay::watch(world, replay))
        }
        Some(Command::Lab { throttle, stepping, quit_after, settings }) => {
            let lab = Lab {
                throttle: throttle.unwrap_or_default(),
                stepping: stepping.unwrap_or_default(),
                ..default()
            };
            WindowedGame { quit_after, ..WindowedGame::new(&settings.into()) }
                .run(|world| screens::open_lab(world, lab))
        }
        Some(Command::Measure { window: false, seconds, json }) => measure::throttles(seconds, json),
        Some(Command::Measure { window: true, seconds, json }) => measure::display(seconds, json),
        Some(Command::Config { settings }) => {
            print_config(settings.config.or_else(folders::settings).as_deref())
        }
        Some(Command::List { what: ListKind::Rivals }) => {
            Player::RIVALS.iter().try_for_each(|rival| print(rival.name()))
        }
        Some(Command::List { what: ListKind::Courts }) => {
            let catalogue = Catalogue::read();
            catalogue.problems.iter().for_each(print_stderr);
            catalogue.names().try_for_each(print)
        }
        Some(Command::List { what: ListKind::Games }) => network::list_games(),
        Some(Command::Share { court }) => print(share_code::write(&court.court)),
        Some(Command::Host { address, game, code, internet, online_flags }) => {
            network::host(address.as_deref(), &game, code, internet, online_flags)
        }
        Some(Command::Join { host, code, settings, online_flags }) => {
            network::join(host, code, &settings.into(), online_flags)
        }
    }
}

/// `pong replay --verify`: simulates the replay with no window, checks that each point ends as it was
/// recorded, and prints the result.
fn verify_replay(file: &Path, replay: &Replay) -> CommandResult {
    let last =
        replay::verify_whole(headless(default()).world_mut(), replay).map_err(cannot("verify", file))?;
    print_result(&last)
}

/// `pong config`: prints the effective settings as a settings file.
fn print_config(path: Option<&Path>) -> CommandResult {
    let path = path.ok_or_else(|| {
        EarlyExit::Failed("this system has no folder for settings; name a file with --config".into())
    })?;
    let loaded = settings::load(path).map_err(cannot("use", path))?;
    loaded.problems.iter().for_each(print_stderr);
    let name = path.display().to_string().replace(char::is_control, "?");
    let missing =
        if path.exists() { "" } else { "\n# That file does not exist yet, so these are the defaults." };
    print(format_args!("# {name}{missing}\n{}", settings::to_toml(&loaded.settings).trim_end()))
}

//! Helpers that the subcommands share: errors, headless apps, recording and printing.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use bevy::prelude::*;
use indicatif::{ProgressBar, ProgressStyle};

use crate::PongPlugin;
use crate::game::Snapshot;
use crate::replay::{self, Recordings};
use crate::settings::Settings;

/// Why a subcommand stops early.
pub(super) enum EarlyExit {
    /// The command failed. The message is printed, and the exit status is 1.
    Failed(String),
    /// The flags are wrong. The message is printed with the usage, and the exit status is 2.
    Usage(String),
    /// The program that was reading our output closed the pipe. The exit status is 0.
    PipeClosed,
    /// Ctrl+C, SIGTERM or SIGHUP arrived. The exit status is 130.
    Interrupted,
}

pub(super) type CommandResult<T = ()> = Result<T, EarlyExit>;

/// Returns a `map_err` function that produces "cannot VERB PATH: ERROR".
pub(super) fn cannot<E: Display>(verb: &str, path: &Path) -> impl FnOnce(E) -> EarlyExit {
    move |error| EarlyExit::Failed(format!("cannot {verb} {}: {error}", path.display()))
}

/// Like [`cannot`] for a failed write, except that a closed pipe is not a failure.
pub(super) fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> EarlyExit {
    move |error| match error.kind() {
        io::ErrorKind::BrokenPipe => EarlyExit::PipeClosed,
        _ => cannot("write", path)(error),
    }
}

/// Builds the game with no window.
pub(super) fn headless(settings: Settings) -> App {
    let mut app = App::new();
    app.insert_resource(settings).add_plugins((MinimalPlugins, PongPlugin));
    app
}

/// Runs one frame of a headless app. Fails if a signal has asked the app to exit.
pub(super) fn update(app: &mut App) -> CommandResult {
    app.update();
    app.should_exit().map_or(Ok(()), |_| Err(EarlyExit::Interrupted))
}

/// Sets up recording to `record_path`, the file from `--record`, if there is one.
pub(super) fn recordings(record_path: Option<&Path>) -> CommandResult<Recordings> {
    let mut recordings = Recordings::default();
    if let Some(path) = record_path {
        recordings.set_record_path(path).map_err(cannot("record to", path))?;
    }
    Ok(recordings)
}

/// Ends the recording, if there is one, and fails if any of it was lost.
pub(super) fn close_recording(world: &mut World) -> CommandResult {
    replay::finish_recording(world).map_err(|problem| EarlyExit::Failed(problem.to_string()))
}

/// A progress bar, which is drawn only on a terminal.
pub(super) fn progress_bar(length: u64, template: &str) -> ProgressBar {
    ProgressBar::new(length)
        .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
}

/// Prints a line to standard output. Unlike `println!`, it does not panic on a closed pipe.
pub(super) fn print(text: impl Display) -> CommandResult {
    writeln!(io::stdout(), "{text}").map_err(cannot_write("standard output".as_ref()))
}

/// Prints a match's result as one line of JSON. `last` is the state after the final tick.
pub(super) fn print_result(last: &Snapshot) -> CommandResult {
    print(replay::result_json(last))
}

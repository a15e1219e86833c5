//! What the subcommands share: how they fail, run with no window, record and print.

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
pub(super) enum Stop {
    Failed(String),
    Usage(String),
    /// Whoever was reading the output has seen enough.
    PipeClosed,
    /// A signal asked for it.
    Interrupted,
}

pub(super) type Outcome<T = ()> = Result<T, Stop>;

/// Makes an error about a file name it, and what was being done with it.
pub(super) fn cannot<E: Display>(verb: &str, path: &Path) -> impl FnOnce(E) -> Stop {
    move |error| Stop::Failed(format!("cannot {verb} {}: {error}", path.display()))
}

pub(super) fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Stop {
    move |error| match error.kind() {
        io::ErrorKind::BrokenPipe => Stop::PipeClosed,
        _ => cannot("write", path)(error),
    }
}

/// The game with no window.
pub(super) fn headless(settings: Settings) -> App {
    let mut app = App::new();
    app.insert_resource(settings).add_plugins((MinimalPlugins, PongPlugin));
    app
}

/// Runs a frame of a game with no window.
pub(super) fn update(app: &mut App) -> Outcome {
    app.update();
    app.should_exit().map_or(Ok(()), |_| Err(Stop::Interrupted))
}

pub(super) fn recordings(named: Option<&Path>) -> Outcome<Recordings> {
    let mut recordings = Recordings::default();
    if let Some(path) = named {
        recordings.name(path).map_err(cannot("record to", path))?;
    }
    Ok(recordings)
}

/// Ends the recording, if there is one, and fails if any of it was lost.
pub(super) fn close_recording(world: &mut World) -> Outcome {
    replay::finish_recording(world).map_err(|problem| Stop::Failed(problem.to_string()))
}

/// A progress bar, which is drawn only on a terminal.
pub(super) fn progress_bar(length: u64, template: &str) -> ProgressBar {
    ProgressBar::new(length)
        .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
}

pub(super) fn print(text: impl Display) -> Outcome {
    writeln!(io::stdout(), "{text}").map_err(cannot_write("standard output".as_ref()))
}

pub(super) fn print_result(last: &Snapshot) -> Outcome {
    let (game, checksum) = (&last.game, last.checksum());
    let (seed, ticks, [left, right]) = (game.seed, game.tick, game.score);
    let winner = game.winner().map_or("null".into(), |side| format!("\"{}\"", side.name()));
    print(format_args!(
        r#"{{"seed":{seed},"ticks":{ticks},"score":[{left},{right}],"winner":{winner},"checksum":"{checksum:016x}"}}"#
    ))
}

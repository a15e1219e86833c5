//! Refuses a command whose output would overwrite one of its inputs, another output or the player's data.

use std::path::{Component, Path, PathBuf};

use super::flags::{Command, MatchFlags};
use super::{CommandResult, EarlyExit};
use crate::content::court_files;
use crate::storage::{folders, resolve_links};

/// Checks the files that `command` names. Call it first, so that a refused command has written nothing.
pub(super) fn check(command: &Command) -> CommandResult {
    let court = |game: &MatchFlags| game.court.as_ref().and_then(|court| court.file.clone());
    match command {
        Command::Play { game, trace, record, .. } => {
            check_files(&[trace, record], &game.config, &[court(game)])
        }
        Command::Simulate(flags) => {
            let inputs = [court(&flags.game), flags.frames.clone()];
            check_files(&[&flags.trace, &flags.record], &flags.game.config, &inputs)
        }
        Command::Replay { file, clip, settings, .. } => {
            check_files(&[clip], &settings.config, &[Some(file.clone())])
        }
        Command::Host { game, online_flags, .. } => {
            check_files(&[&online_flags.record], &game.config, &[court(game)])
        }
        Command::Join { settings, online_flags, .. } => {
            check_files(&[&online_flags.record], &settings.config, &[])
        }
        Command::Lab { .. }
        | Command::Measure { .. }
        | Command::Config { .. }
        | Command::List { .. }
        | Command::Share { .. } => Ok(()),
    }
}

/// Fails if any two of the paths name the same file, or if one of `outputs` is among [`player_files`].
/// `config` is both read and written, because the windowed game saves the settings to it. Unlike `outputs`,
/// it may be one of the player's files.
fn check_files(
    outputs: &[&Option<PathBuf>],
    config: &Option<PathBuf>,
    inputs: &[Option<PathBuf>],
) -> CommandResult {
    let named: Vec<_> = outputs.iter().copied().chain([config]).chain(inputs).flatten().collect();
    for (index, path) in named.iter().enumerate() {
        if named[..index].iter().any(|earlier| is_same_file(earlier, path)) {
            let path = path.display();
            return Err(EarlyExit::Usage(format!(
                "{path} is named by two flags; each needs a file of its own"
            )));
        }
    }
    for output in outputs.iter().copied().flatten() {
        if player_files().any(|file| is_same_file(output, &file)) {
            return Err(EarlyExit::Usage(format!(
                "{} holds your settings, progress or a court; an output needs a file of its own",
                output.display()
            )));
        }
    }
    Ok(())
}

/// The player's settings, ladder, records and court files, which the game reads without any flag naming them.
/// Saved replays and workshop drafts are not included.
fn player_files() -> impl Iterator<Item = PathBuf> {
    let courts = folders::courts().map(|folder| court_files(&folder)).unwrap_or_default();
    [folders::settings(), folders::ladder(), folders::records(), folders::daily()]
        .into_iter()
        .flatten()
        .chain(courts)
}

/// Whether two paths lead to the same regular file, which need not exist yet. Always false for a device or a
/// pipe, so that several flags may name `/dev/null`, for example.
fn is_same_file(a: &Path, b: &Path) -> bool {
    if [a, b].iter().any(|path| path.exists() && !path.is_file()) {
        return false;
    }
    same_file::is_same_file(a, b).unwrap_or_else(|_| {
        let [a, b] = [a, b].map(|path| resolve(path).into_os_string());
        a == b || cfg!(any(windows, target_os = "macos")) && a.eq_ignore_ascii_case(b)
    })
}

/// Like [`Path::canonicalize`], but the last components of `path` need not exist.
fn resolve(path: &Path) -> PathBuf {
    let path = resolve_links(path).unwrap_or_else(|_| path.into());
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            Component::Normal(name) => {
                resolved.push(name);
                resolved = resolved.canonicalize().unwrap_or(resolved);
            }
            other => resolved.push(other),
        }
    }
    resolved
}

//! Keeps a draft that is not saved in a hidden file beside the courts, so that it outlasts the window.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy::window::ExitSystems;

use super::Draft;
use crate::content::Catalogue;
use crate::game::{Court, line};
use crate::storage::{Format, Saver, TomlFile, complain, set_aside_if_zeroed};
use crate::ui::Notice;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Startup, recover)
        .add_systems(Last, back_up.run_if(resource_exists::<Backup>).after(ExitSystems));
}

const FORMAT: Format = Format { newest: 1, most_bytes: 64_000 };

/// A draft's court, and whether it has a file of its own.
type Unsaved = Option<(Court, bool)>;

#[derive(Resource)]
struct Backup {
    path: PathBuf,
    /// What the latest write was of, and whether it failed.
    tried: Unsaved,
    failed: bool,
    is_writing: bool,
    saver: Saver,
}

fn read(path: &Path) -> Result<Unsaved, String> {
    let file = TomlFile::read(path, FORMAT).map_err(|error| error.to_string())?;
    let value = |key| file.document.get("draft")?.get(key);
    let Some(text) = value("line").and_then(|it| it.as_str()) else { return Ok(None) };
    let court = line::read(text).map_err(|error| error.to_string())?;
    Ok(Some((court, value("has_file").and_then(|it| it.as_bool()) == Some(true))))
}

fn write(path: &Path, unsaved: Unsaved) -> Result<(), String> {
    let Some((court, has_file)) = unsaved else {
        // There may be none, if writing it failed.
        _ = std::fs::remove_file(path);
        return Ok(());
    };
    let written = TomlFile::edit(path, FORMAT, |document| {
        TomlFile::set(document, "draft", "line", line::write(&court).into())?;
        TomlFile::set(document, "draft", "has_file", has_file.into())
    });
    written.map_err(|error| {
        format!("Your draft is not backed up: {error}. It lasts until you quit; Share copies it, to keep elsewhere.")
    })
}

pub(crate) fn recover(catalogue: Res<Catalogue>, mut commands: Commands) {
    let Some(path) = catalogue.folder.as_ref().map(|folder| folder.join(".draft.toml")) else { return };
    let mut problems = Vec::from_iter(set_aside_if_zeroed(&path));
    match read(&path) {
        Ok(tried) => {
            if let Some((court, has_file)) = tried {
                commands.insert_resource(Draft::recovered(court, has_file));
            }
            commands.insert_resource(Backup {
                path,
                tried,
                failed: false,
                is_writing: false,
                saver: default(),
            });
        }
        Err(error) => problems.push(format!(
            "cannot use {}: {error}. It is left as it is, and no draft is backed up until it is gone.",
            path.display()
        )),
    }
    for problem in problems {
        commands.write_message(Notice::problem(problem));
    }
}

impl Backup {
    /// Returns a failure, unless the write before failed too.
    fn collect(&mut self, wait: bool) -> Option<Notice> {
        let outcome = self.saver.ended(wait).next()?;
        let was_told = std::mem::replace(&mut self.failed, outcome.is_err());
        self.is_writing = false;
        outcome.err().filter(|_| !was_told).map(Notice::problem)
    }
}

fn back_up(
    draft: Option<Res<Draft>>,
    mut backup: ResMut<Backup>,
    exits: MessageReader<AppExit>,
    mut notices: MessageWriter<Notice>,
) {
    let (exiting, is_holding) = (!exits.is_empty(), draft.as_ref().is_some_and(|draft| draft.is_holding()));
    let unsaved = draft.filter(|draft| draft.is_unsaved()).map(|draft| (draft.court(), draft.has_file));
    notices.write_batch(backup.collect(exiting));
    let is_behind = unsaved != backup.tried || exiting && backup.failed;
    if is_behind && !backup.is_writing && (exiting || !is_holding) {
        let path = backup.path.clone();
        (backup.tried, backup.is_writing) = (unsaved, true);
        backup.saver.begin(move || write(&path, unsaved));
    }
    notices.write_batch(backup.collect(exiting));
    if let Some((court, _)) = unsaved.filter(|_| exiting && backup.failed) {
        complain(format_args!("the draft that could not be saved is {}", line::write(&court)));
    }
}

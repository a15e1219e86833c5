//! Keeps a draft that is not saved in a hidden file beside the courts, so that it outlasts the window.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy::window::ExitSystems;

use super::Draft;
use crate::content::Catalogue;
use crate::game::{Court, line};
use crate::storage::{Format, Saver, TomlFile, complain};
use crate::ui::Notice;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Startup, recover)
        .add_systems(Last, back_up.run_if(resource_exists::<Backup>).after(ExitSystems));
}

const FORMAT: Format = Format { newest: 1, most_bytes: 64_000 };

/// A draft's court, and what its own file held, if it has one.
type Unsaved = Option<(Court, Option<Court>)>;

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
    let court = |key| file.document.get("draft")?.get(key)?.as_str().map(line::read);
    let drawn = court("line").transpose().map_err(|error| error.to_string())?;
    Ok(drawn.map(|drawn| (drawn, court("filed").and_then(Result::ok))))
}

fn write(path: &Path, unsaved: Unsaved) -> Result<(), String> {
    let Some((court, filed)) = unsaved else {
        // There may be none, if writing it failed.
        _ = std::fs::remove_file(path);
        return Ok(());
    };
    let written = TomlFile::edit(path, FORMAT, |document| {
        TomlFile::set(document, "draft", "line", line::write(&court).into())?;
        TomlFile::set(document, "draft", "filed", filed.as_ref().map(line::write).unwrap_or_default().into())
    });
    written.map_err(|error| {
        format!("Your draft is not backed up: {error}. It lasts until you quit; Share copies it, to keep elsewhere.")
    })
}

pub(crate) fn recover(catalogue: Res<Catalogue>, mut commands: Commands) {
    let Some(path) = catalogue.folder.as_ref().map(|folder| folder.join(".draft.toml")) else { return };
    let tried = read(&path).unwrap_or_else(|error| {
        let aside = path.with_added_extension("damaged");
        let then = std::fs::rename(&path, &aside).map(|()| format!(" It is now {}.", aside.display()));
        commands.write_message(Notice::problem(format!(
            "cannot use {}: {error}.{}",
            path.display(),
            then.unwrap_or_default()
        )));
        None
    });
    if let Some((court, filed)) = tried {
        commands.insert_resource(Draft::recovered(court, filed));
    }
    commands.insert_resource(Backup { path, tried, failed: false, is_writing: false, saver: default() });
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
    let unsaved = draft.filter(|draft| draft.is_unsaved()).map(|draft| (draft.court(), draft.filed()));
    notices.write_batch(backup.collect(exiting));
    // Another running game may have written over it.
    let is_behind = unsaved != backup.tried || exiting && (backup.failed || unsaved.is_some());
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

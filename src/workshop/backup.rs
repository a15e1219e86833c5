//! Backs up each unsaved draft to its own hidden file in the courts folder, so it survives a quit or crash.
//!
//! Each running instance of the game locks the backups that it uses, and recovers only unlocked backups.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::prelude::*;

use super::Draft;
use crate::content::Catalogue;
use crate::game::{Court, share_code};
use crate::storage::{self, Disk, FileError, Format, Lock, SaveSystems, Saver, TomlFile, print_stderr};
use crate::ui::Notice;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Backups>().add_systems(Last, back_up.in_set(SaveSystems));
}

const FORMAT: Format = Format { newest_version: 1, max_bytes: 64_000 };
/// The start of every backup's file name. The dot hides the file, except on Windows.
const PREFIX: &str = ".draft";
const LOCK_EXTENSION: &str = "lock";

/// What a backup file stores.
#[derive(Clone, Copy, PartialEq)]
struct Contents {
    court: Court,
    /// The contents of the court's own file when it was opened or last saved, if it has a file.
    on_disk: Option<Court>,
}

impl Contents {
    /// `None` if the draft has no unsaved changes, and so needs no backup.
    fn of(draft: &Draft) -> Option<Self> {
        draft.is_unsaved().then(|| Self { court: draft.court(), on_disk: draft.on_disk() })
    }
}

/// A request to the background writer of a backup.
struct Update {
    /// `None` removes the backup.
    contents: Option<Contents>,
    /// Release the lock after writing, so that another game can recover the backup. Set on exit.
    unlock: bool,
}

/// The backup file of one draft, and its background writer.
struct Backup {
    path: PathBuf,
    /// What was last given to the saver.
    contents: Option<Contents>,
    saver: Arc<Saver<Update>>,
}

/// The backups that this running game owns.
#[derive(Resource, Default)]
pub(crate) struct Backups {
    /// The backup of the [`Draft`] resource.
    current: Option<Backup>,
    /// The other unsaved drafts, which the player can switch to.
    others: VecDeque<(Draft, Backup)>,
    /// Set on exit. Nothing more may be written, because another game may now own these backups.
    is_closed: bool,
}

impl Backups {
    pub(crate) fn other_drafts(&self) -> usize {
        self.others.len()
    }

    fn all(&self) -> impl Iterator<Item = &Backup> {
        self.others.iter().map(|(_, backup)| backup).chain(&self.current)
    }
}

impl Backup {
    fn new(path: PathBuf, contents: Option<Contents>, mut lock: Option<Lock>, disk: &mut Disk) -> Self {
        let file = path.clone();
        let saver = Saver::new(move |updates: &mut Vec<Update>| {
            updates.drain(..updates.len() - 1);
            write(&file, &updates[0], &mut lock)
                .map_err(|error| format!("Your draft is not backed up: {error}."))
        });
        disk.watch(&saver);
        Self { path, contents, saver }
    }

    fn update(&mut self, contents: Option<Contents>) {
        if contents != self.contents {
            self.contents = contents;
            self.saver.save(vec![Update { contents, unlock: false }]);
        }
    }

    /// Writes the backup a last time before exit. On failure, prints the draft's share code to stderr.
    fn close(&self) {
        self.saver.save(vec![Update { contents: self.contents, unlock: true }]);
        if let (Err(error), Some(Contents { court, .. })) = (self.saver.finish(), self.contents) {
            print_stderr(error);
            print_stderr(format_args!("the draft that could not be saved is {}", share_code::write(&court)));
        }
    }
}

/// Writes or removes the backup file, and acquires or releases its lock. The file holds two share codes: the
/// key `line` is the draft, and `filed` is [`Contents::on_disk`].
fn write(path: &Path, update: &Update, lock: &mut Option<Lock>) -> Result<(), FileError> {
    if let Some(Contents { court, on_disk }) = update.contents {
        if lock.is_none() {
            storage::create_dir_all(path.parent().unwrap_or(path))?;
            *lock = Some(Lock::acquire(&path.with_extension(LOCK_EXTENSION))?);
        }
        TomlFile::edit(path, FORMAT, |document| {
            let on_disk = on_disk.as_ref().map(share_code::write).unwrap_or_default();
            TomlFile::set(document, "draft", "line", share_code::write(&court).into())?;
            TomlFile::set(document, "draft", "filed", on_disk.into())
        })?;
    } else if storage::exists(path) {
        storage::remove_file(path)?;
    }
    if update.unlock || update.contents.is_none() {
        *lock = None;
    }
    Ok(())
}

/// `None` if the file is missing or holds no draft.
fn read(path: &Path) -> Result<Option<Contents>, String> {
    let file = TomlFile::read(path, FORMAT).map_err(|error| error.to_string())?;
    let court = |key| file.document.get("draft")?.get(key)?.as_str().map(share_code::read);
    let edited = court("line").transpose().map_err(|error| error.to_string())?;
    Ok(edited.map(|edited| Contents { court: edited, on_disk: court("filed").and_then(Result::ok) }))
}

/// A backup left behind by a game that is no longer running.
struct Orphan {
    path: PathBuf,
    contents: Contents,
    lock: Option<Lock>,
}

/// The backups in `folder`, newest first. A backup with only its lock file left is included, so that the
/// stale lock gets removed.
fn backup_paths(folder: &Path) -> Vec<PathBuf> {
    let paths: BTreeSet<_> = storage::list(folder)
        .into_iter()
        .filter(|path| path.file_name().unwrap_or_default().to_string_lossy().starts_with(PREFIX))
        .filter(|path| path.extension().is_some_and(|it| it == "toml" || it == LOCK_EXTENSION))
        .map(|path| path.with_extension("toml"))
        .collect();
    let mut paths = Vec::from_iter(paths);
    paths.sort_by_cached_key(|path| std::cmp::Reverse(storage::modified(path)));
    paths
}

/// Locks and reads a backup, unless another game is using it. An unreadable file is renamed to `*.damaged`.
fn claim(path: PathBuf) -> Result<Option<Orphan>, String> {
    let lock = match Lock::try_acquire(&path.with_extension(LOCK_EXTENSION)) {
        Ok(None) => return Ok(None),
        // A draft in a read-only folder is still worth opening.
        lock => lock.ok().flatten(),
    };
    match read(&path) {
        Ok(contents) => Ok(contents.map(|contents| Orphan { path, contents, lock })),
        Err(error) => {
            let damaged_path = path.with_added_extension("damaged");
            let moved = storage::rename(&path, &damaged_path)
                .map(|()| format!(" It is now {}.", damaged_path.display()));
            Err(format!("cannot use {}: {error}.{}", path.display(), moved.unwrap_or_default()))
        }
    }
}

/// Takes over the drafts of games that have exited. [`switch_draft`] can then open them.
pub(crate) fn recover_drafts(catalogue: Res<Catalogue>, backups: Res<Backups>, mut disk: ResMut<Disk>) {
    let Some(folder) = catalogue.folder.clone() else { return };
    let own: Vec<_> = backups.all().map(|backup| backup.path.clone()).collect();
    let find = move || {
        let paths = backup_paths(&folder).into_iter().filter(|path| !own.contains(path));
        paths.filter_map(|path| claim(path).transpose()).collect::<Vec<_>>()
    };
    disk.run(find, |world, orphans| {
        for orphan in orphans {
            match orphan {
                Ok(Orphan { path, contents, lock }) => {
                    let draft = Draft::recovered(contents.court, contents.on_disk);
                    let backup = Backup::new(path, Some(contents), lock, &mut world.resource_mut());
                    world.resource_mut::<Backups>().others.push_back((draft, backup));
                }
                Err(problem) => _ = world.write_message(Notice::problem(problem)),
            }
        }
    });
}

/// Makes the next unsaved draft current, if there is one. The previous draft goes to the back of the queue if
/// it is unsaved.
pub(crate) fn switch_draft(world: &mut World) {
    let Some((next, next_backup)) = world.resource_mut::<Backups>().others.pop_front() else { return };
    let draft = world.remove_resource::<Draft>().filter(Draft::is_unsaved);
    world.insert_resource(next);
    let mut backups = world.resource_mut::<Backups>();
    if let Some(mut backup) = backups.current.replace(next_backup) {
        backup.update(draft.as_ref().and_then(Contents::of));
        backups.others.extend(draft.map(|draft| (draft, backup)));
    }
}

/// Keeps the current draft's backup up to date, and closes all backups on exit.
fn back_up(
    draft: Option<Res<Draft>>,
    catalogue: Res<Catalogue>,
    exits: MessageReader<AppExit>,
    mut backups: ResMut<Backups>,
    mut disk: ResMut<Disk>,
) {
    if backups.is_closed {
        return;
    }
    let is_exiting = !exits.is_empty();
    if let (Some(draft), Some(folder)) = (draft, &catalogue.folder) {
        let backup = backups.current.get_or_insert_with(|| {
            let name = format!("{PREFIX}-{:016x}.toml", crate::platform::random());
            Backup::new(folder.join(name), None, None, &mut disk)
        });
        // Wait until a drag ends, to avoid a write in every frame.
        if is_exiting || !draft.is_holding() {
            backup.update(Contents::of(&draft));
        }
    }
    if is_exiting {
        backups.all().for_each(Backup::close);
        backups.is_closed = true;
    }
}

//! The replay folder. `recent` holds the latest matches, and `kept` holds the matches that the player chose
//! to keep.

use std::io;
use std::path::{Path, PathBuf};

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use super::{Replay, ReplayError};
use crate::storage::{self, LockedFolder, MAX_RECENT_REPLAY_BYTES, WrittenFile, remove_leftovers};

/// How many automatic recordings `recent` holds before the oldest is deleted.
const MAX_RECENT: usize = 50;

/// The `strftime` pattern for the names of automatic recordings. The time is UTC, so that names sort by age.
/// Only files that match this pattern are ever deleted automatically.
const AUTO_NAME_FORMAT: &str = "auto-%Y%m%d-%H%M%S-%3f.pongreplay";

/// The path of the folder that contains `recent` and `kept`.
#[derive(Debug, Clone)]
pub(crate) struct Library(pub(crate) PathBuf);

/// One file in the library, with its replay or the reason that it cannot be opened.
pub(crate) struct Entry {
    pub(crate) path: PathBuf,
    pub(crate) kept: bool,
    pub(crate) replay: Result<Replay, ReplayError>,
}

/// Adds `number` to the file name in `path`: 1 leaves `name.ext` unchanged, 2 gives `name-2.ext`, and so on.
pub(super) fn numbered(path: &Path, number: u32) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    if number > 1 {
        name.push(format!("-{number}"));
    }
    if let Some(extension) = path.extension() {
        name.extend([".".as_ref(), extension]);
    }
    path.with_file_name(name)
}

/// The first unused [`numbered`] path, counting from `number`. The caller must hold the lock on the folder.
pub(super) fn first_free(path: &Path, mut number: u32) -> PathBuf {
    while storage::exists(&numbered(path, number)) {
        number += 1;
    }
    numbered(path, number)
}

/// The files that could be replays: neither hidden nor empty.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths = storage::list(folder);
    paths.retain(|path| !storage::is_hidden(path) && storage::file_size(path) > Some(0));
    paths.sort();
    paths
}

/// The time in the file's name, or `None` if the name does not match [`AUTO_NAME_FORMAT`].
fn time_in_name(path: &Path) -> Option<DateTime> {
    let name = path.file_name()?.to_str()?;
    DateTime::strptime(AUTO_NAME_FORMAT, name)
        .ok()
        .filter(|time| time.strftime(AUTO_NAME_FORMAT).to_string() == name)
}

impl Library {
    pub(super) fn recent(&self) -> PathBuf {
        self.0.join("recent")
    }

    fn kept(&self) -> PathBuf {
        self.0.join("kept")
    }

    /// Creates the file for a new match, starting with `bytes`. The oldest recordings over the limit are
    /// deleted only after that succeeds.
    pub(super) fn create(&self, bytes: &[u8]) -> io::Result<WrittenFile> {
        storage::create_dir_all(self.recent())?;
        let folder = LockedFolder::containing(&self.recent().join(AUTO_NAME_FORMAT))?;
        // A power cut can leave an empty file.
        for path in storage::list(&self.recent()) {
            if time_in_name(&path).is_some() && storage::file_size(&path) == Some(0) {
                _ = storage::remove_file(path);
            }
        }
        let earlier =
            Vec::from_iter(files_in(&self.recent()).into_iter().filter(|path| time_in_name(path).is_some()));
        // Use a later time than the newest name, so that names stay in order of play if the clock goes back.
        let next = earlier.last().and_then(|last| time_in_name(last)?.checked_add(1.millisecond()).ok());
        let time = next.unwrap_or(DateTime::MIN).max(TimeZone::UTC.to_datetime(Timestamp::now()));
        let path = first_free(&self.recent().join(time.strftime(AUTO_NAME_FORMAT).to_string()), 1);
        let file = folder.write(&path, bytes)?;
        let mut total_bytes = 0;
        for (newer, old) in earlier.iter().rev().enumerate() {
            total_bytes += storage::file_size(old).unwrap_or_default();
            if newer + 1 >= MAX_RECENT || MAX_RECENT_REPLAY_BYTES.is_some_and(|limit| total_bytes > limit) {
                _ = storage::remove_file(old);
            }
        }
        Ok(file)
    }

    /// All replays, newest first. Files that cannot be opened come last.
    pub(crate) fn entries(&self) -> Vec<Entry> {
        let listed = |folder: PathBuf, kept: bool| {
            remove_leftovers(&folder);
            files_in(&folder).into_iter().rev().map(move |path| Entry {
                replay: Replay::open(&path),
                kept,
                path,
            })
        };
        let mut entries: Vec<_> = listed(self.recent(), false).chain(listed(self.kept(), true)).collect();
        entries.sort_by_key(|entry| {
            std::cmp::Reverse(entry.replay.as_ref().ok().map(|replay| replay.header.began))
        });
        entries
    }

    /// Moves a replay to `kept`, where it is never deleted automatically, or back to `recent`. Returns its
    /// new path.
    pub(crate) fn set_kept(&self, replay: &Path, kept: bool) -> io::Result<PathBuf> {
        let folder = if kept { self.kept() } else { self.recent() };
        storage::create_dir_all(&folder)?;
        let wanted = folder.join(replay.file_name().unwrap_or_default());
        let _folder = LockedFolder::containing(&wanted)?;
        let path = first_free(&wanted, 1);
        storage::rename(replay, &path)?;
        Ok(path)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn after_the_clock_goes_back_the_newest_played_are_still_the_ones_kept() {
        let folder = tempfile::tempdir().unwrap();
        let library = Library(folder.path().into());
        fs::create_dir_all(library.recent()).unwrap();
        for minute in 0..MAX_RECENT {
            fs::write(library.recent().join(format!("auto-29990101-00{minute:02}00-000.pongreplay")), "old")
                .unwrap();
        }
        (0..3).for_each(|_| _ = library.create(b"new").unwrap());
        let is_new =
            Vec::from_iter(files_in(&library.recent()).iter().map(|path| fs::read(path).unwrap() == b"new"));
        assert_eq!(is_new, [&[false; MAX_RECENT - 3][..], &[true; 3]].concat());
    }

    #[test]
    fn only_the_oldest_automatic_recordings_are_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let library = Library(folder.path().into());
        fs::create_dir_all(library.recent()).unwrap();
        let old =
            |minute: u32| library.recent().join(format!("auto-20200101-00{minute:02}00-000.pongreplay"));
        let named = ["a final.pongreplay", "auto-1.pongreplay", "auto-20190101-000000-000 best.pongreplay"];
        for path in (0..55).map(old).chain(named.map(|name| library.recent().join(name))) {
            fs::write(path, "match").unwrap();
        }
        fs::write(old(56), "").unwrap();
        let kept = library.set_kept(&old(0), true).unwrap();

        library.create(b"new").unwrap();

        assert_eq!(files_in(&library.recent()).len(), MAX_RECENT + named.len());
        assert!(!old(5).exists() && old(6).exists() && !old(56).exists());
        assert!(named.iter().all(|name| library.recent().join(name).exists()));
        assert_eq!(fs::read(kept).unwrap(), b"match");
    }
}

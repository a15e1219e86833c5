//! The folder where matches are kept: the latest in `recent`, and the chosen ones in `kept`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{Replay, ReplayError};

const MOST_RECENT: usize = 50;

/// In UTC, so that the names sort by age. Only a file with such a name is ever removed.
const NAME: &str = "auto-%Y%m%d-%H%M%S-%3f.pongreplay";

#[derive(Debug, Clone)]
pub(crate) struct Library(pub(crate) PathBuf);

pub(crate) struct Entry {
    pub(crate) path: PathBuf,
    pub(crate) kept: bool,
    pub(crate) replay: Result<Replay, ReplayError>,
}

/// `name.ext` for 1, then `name-2.ext` and so on.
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

/// Makes the first numbered file from `number` on that does not exist.
pub(super) fn create_numbered(path: &Path, mut number: u32) -> io::Result<(PathBuf, File)> {
    loop {
        let path = numbered(path, number);
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            made => return Ok((path, made?)),
        }
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    paths.sort();
    paths
}

fn is_ours(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    jiff::civil::DateTime::strptime(NAME, name).is_ok_and(|time| time.strftime(NAME).to_string() == name)
}

impl Library {
    pub(crate) fn of_user() -> Option<Self> {
        Some(Self(dirs::data_dir()?.join("pong").join("replays")))
    }

    pub(super) fn recent(&self) -> PathBuf {
        self.0.join("recent")
    }

    fn kept(&self) -> PathBuf {
        self.0.join("kept")
    }

    /// Makes the file for a new match, and removes the oldest past the limit.
    pub(super) fn create(&self) -> io::Result<File> {
        fs::create_dir_all(self.recent())?;
        let earlier: Vec<_> = files_in(&self.recent()).into_iter().filter(|path| is_ours(path)).collect();
        let (_, file) = create_numbered(&self.recent().join(Timestamp::now().strftime(NAME).to_string()), 1)?;
        for old in earlier.iter().rev().skip(MOST_RECENT - 1) {
            // Another copy of the game may have removed it first.
            _ = fs::remove_file(old);
        }
        Ok(file)
    }

    /// Newest first, and what cannot be opened last.
    pub(crate) fn entries(&self) -> Vec<Entry> {
        let listed = |folder: PathBuf, kept: bool| {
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

    /// Moves a replay to where it is never removed, or back among the recent ones.
    pub(crate) fn set_kept(&self, entry: &mut Entry, kept: bool) -> io::Result<()> {
        let folder = if kept { self.kept() } else { self.recent() };
        fs::create_dir_all(&folder)?;
        let (path, _) = create_numbered(&folder.join(entry.path.file_name().unwrap_or_default()), 1)?;
        fs::rename(&entry.path, &path).inspect_err(|_| _ = fs::remove_file(&path))?;
        (entry.path, entry.kept) = (path, kept);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_oldest_of_our_own_files_make_room() {
        let folder = tempfile::tempdir().unwrap();
        let library = Library(folder.path().into());
        fs::create_dir_all(library.recent()).unwrap();
        let old =
            |minute: u32| library.recent().join(format!("auto-20200101-00{minute:02}00-000.pongreplay"));
        let named = ["a final.pongreplay", "auto-1.pongreplay", "auto-20190101-000000-000 best.pongreplay"];
        for path in (0..55).map(old).chain(named.map(|name| library.recent().join(name))) {
            fs::write(path, "match").unwrap();
        }
        let mut chosen = library.entries().into_iter().find(|entry| entry.path == old(0)).unwrap();
        library.set_kept(&mut chosen, true).unwrap();

        library.create().unwrap();

        assert_eq!(files_in(&library.recent()).len(), MOST_RECENT + named.len());
        assert!(!old(5).exists() && old(6).exists());
        assert!(named.iter().all(|name| library.recent().join(name).exists()));
        assert_eq!(fs::read(chosen.path).unwrap(), b"match");
    }
}

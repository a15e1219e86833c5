//! The files that recordings go to.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use bevy::prelude::*;

use super::Library;
use super::library::{create_numbered, numbered};
use crate::storage::complain;

/// Where this run's matches are recorded. With it, each is also kept in memory, to watch again.
#[derive(Resource, Default)]
pub(crate) struct Recordings {
    /// The name from `--record`. The first match takes it, and later ones add a number.
    named: Option<PathBuf>,
    /// That file, if it was there already. It is held open because it may be a pipe.
    existing: Option<File>,
    matches: u32,
    pub(crate) library: Option<Library>,
}

impl Recordings {
    /// Fails now, not when the match begins, if `path` cannot be written.
    pub(crate) fn name(&mut self, path: &Path) -> io::Result<()> {
        let existed = path.symlink_metadata().is_ok();
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        self.existing = existed.then_some(file);
        if !existed {
            // There may never be a match.
            std::fs::remove_file(path)?;
        }
        self.named = Some(path.into());
        Ok(())
    }

    /// Where the next match goes. `keep` puts it in the library too.
    pub(super) fn next_sinks(&mut self, keep: bool) -> Vec<Sink> {
        self.matches = self.matches.saturating_add(1);
        let named = self.named.clone().map(|path| match self.existing.take() {
            Some(file) => Sink::Open(path, file),
            None => Sink::Numbered(path, self.matches),
        });
        named.into_iter().chain(self.library.clone().filter(|_| keep).map(Sink::Library)).collect()
    }
}

pub(super) enum Sink {
    Open(PathBuf, File),
    Numbered(PathBuf, u32),
    Library(Library),
}

impl Sink {
    pub(super) fn path(&self) -> PathBuf {
        match self {
            Self::Open(path, _) => path.clone(),
            Self::Numbered(path, number) => numbered(path, *number),
            Self::Library(library) => library.recent(),
        }
    }

    fn open(self) -> io::Result<File> {
        match self {
            // A pipe or a device has no length to set.
            Self::Open(_, file) if !file.metadata()?.is_file() => Ok(file),
            Self::Open(_, file) => file.set_len(0).map(|()| file),
            Self::Numbered(ref path, number) => {
                let (wanted, (made, file)) = (self.path(), create_numbered(path, number)?);
                if made != wanted {
                    complain(format_args!(
                        "{} exists, so this match goes to {}",
                        wanted.display(),
                        made.display()
                    ));
                }
                Ok(file)
            }
            Self::Library(library) => library.create(),
        }
    }

    /// `parts` holds new bytes, each with whether a point has been finished by then.
    pub(super) fn write_all(self, parts: mpsc::Receiver<(Vec<u8>, bool)>) -> io::Result<()> {
        // A match that is left before its first point must not push a real one out of the library.
        let mut first = Vec::new();
        let waits = matches!(self, Self::Library(_));
        let wanted = parts.iter().any(|(bytes, has_point)| {
            first.extend(bytes);
            has_point || !waits
        });
        if wanted {
            let mut file = self.open()?;
            file.write_all(&first)?;
            parts.iter().try_for_each(|(bytes, _)| file.write_all(&bytes))?;
        }
        Ok(())
    }
}

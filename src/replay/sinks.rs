//! The files that recordings go to.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::prelude::*;

use super::Library;
use super::library::{first_free, numbered};
use crate::storage::{LockedFolder, Saver, complain};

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
    fn path(&self) -> PathBuf {
        match self {
            Self::Open(path, _) => path.clone(),
            Self::Numbered(path, number) => numbered(path, *number),
            Self::Library(library) => library.recent(),
        }
    }

    /// Starts the file with `bytes` in one step, so that a failure leaves no empty file.
    fn create(&self, bytes: &[u8]) -> io::Result<File> {
        match self {
            Self::Open(_, file) => {
                let mut file = file.try_clone()?;
                // A pipe or a device has no position or length.
                let is_file = file.metadata()?.is_file();
                if is_file {
                    io::Seek::rewind(&mut file)?;
                }
                file.write_all(bytes)?;
                if is_file {
                    file.set_len(bytes.len() as u64)?;
                }
                Ok(file)
            }
            Self::Numbered(path, number) => {
                let folder = LockedFolder::containing(path)?;
                let wanted = self.path();
                let free = first_free(path, *number);
                let file = folder.write(&free, bytes)?;
                if free != wanted {
                    complain(format_args!(
                        "{} exists, so this match goes to {}",
                        wanted.display(),
                        free.display()
                    ));
                }
                Ok(file)
            }
            Self::Library(library) => library.create(bytes),
        }
    }

    /// A saver that appends bytes to this sink's file.
    pub(super) fn into_saver(self) -> Arc<Saver<u8>> {
        let mut file = None;
        Saver::new(move |bytes: &mut Vec<u8>| {
            let written = match &mut file {
                Some(file) => append(file, bytes),
                None => self.create(bytes).map(|created| file = Some(created)),
            };
            written.map_err(|error| format!("cannot record to {}: {error}", self.path().display()))
        })
    }
}

/// Removes from `bytes` what it has written, so that a retry after a full disk continues at the right byte.
fn append(file: &mut impl Write, bytes: &mut Vec<u8>) -> io::Result<()> {
    while !bytes.is_empty() {
        match file.write(bytes)? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            written => _ = bytes.drain(..written),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_retry_after_a_partial_write_neither_repeats_nor_skips_a_byte() {
        let mut disk = [0; 5];
        let mut bytes = b"rally".to_vec();
        assert!(append(&mut &mut disk[..2], &mut bytes).is_err());
        append(&mut &mut disk[2..], &mut bytes).unwrap();
        assert_eq!(&disk, b"rally");
    }
}

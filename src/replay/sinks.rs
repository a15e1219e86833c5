//! The destinations of recordings: the file named by `--record`, and the replay library.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::prelude::*;

use super::Library;
use super::library::{first_free, numbered};
use crate::storage::{LockedFolder, Saver, print_stderr};

/// Where matches are recorded while the program runs. If this resource exists, a match in a recorded mode
/// is also kept in memory so that it can be watched again.
#[derive(Resource, Default)]
pub(crate) struct Recordings {
    /// The path from `--record`. The first match uses it as given, and later matches add a number.
    record_path: Option<PathBuf>,
    /// The `--record` file, if it already existed. It is held open because it may be a pipe.
    existing: Option<File>,
    /// The number of recordings started so far.
    matches: u32,
    pub(crate) library: Option<Library>,
}

impl Recordings {
    /// Sets the `--record` path. Fails at once, not when the match begins, if `path` cannot be written.
    pub(crate) fn set_record_path(&mut self, path: &Path) -> io::Result<()> {
        let existed = path.symlink_metadata().is_ok();
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        self.existing = existed.then_some(file);
        if !existed {
            // The file was created only to check that the path is writable. Remove it, because a match may
            // never be played.
            std::fs::remove_file(path)?;
        }
        self.record_path = Some(path.into());
        Ok(())
    }

    /// The destinations for the next match, including the library if `keep` is true.
    pub(super) fn next_sinks(&mut self, keep: bool) -> Vec<Sink> {
        self.matches = self.matches.saturating_add(1);
        let record_path = self.record_path.clone().map(|path| match self.existing.take() {
            Some(file) => Sink::Open(path, file),
            None => Sink::Numbered(path, self.matches),
        });
        record_path.into_iter().chain(self.library.clone().filter(|_| keep).map(Sink::Library)).collect()
    }
}

/// One destination for a recording.
pub(super) enum Sink {
    /// A file or pipe that is already open. Its contents are replaced.
    Open(PathBuf, File),
    /// A new file, at the first unused numbered form of the path, counting from this number.
    Numbered(PathBuf, u32),
    /// A new file in the library's `recent` folder.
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

    /// Writes the first `bytes` and returns the file. A new file is created atomically, so that a failure
    /// leaves no empty file. An `Open` file is overwritten in place.
    fn create(&self, bytes: &[u8]) -> io::Result<Box<dyn Write + Send>> {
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
                Ok(Box::new(file))
            }
            Self::Numbered(path, number) => {
                let folder = LockedFolder::containing(path)?;
                let wanted = self.path();
                let free = first_free(path, *number);
                let file = folder.write(&free, bytes)?;
                if free != wanted {
                    print_stderr(format_args!(
                        "{} exists, so this match goes to {}",
                        wanted.display(),
                        free.display()
                    ));
                }
                Ok(Box::new(file))
            }
            Self::Library(library) => Ok(Box::new(library.create(bytes)?)),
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

/// Writes `bytes` to `file` and drains what was written from `bytes`, so that a retry after a full disk
/// continues at the right byte.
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

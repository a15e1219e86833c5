//! A lock file, so that only one running copy of the game at a time writes to a file or folder.
//!
//! On a file system that has no locks, acquiring succeeds but does not exclude other processes.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

/// Dropping the lock removes its file. If the process is killed, the system releases the lock, and
/// the next holder removes the file.
pub(crate) struct Lock {
    path: PathBuf,
    _file: Handle,
}

impl Lock {
    /// Waits until no other game holds the lock.
    pub(crate) fn acquire(path: &Path) -> io::Result<Self> {
        loop {
            let file = open(path)?;
            // Saving must still work on a network drive that has no locks.
            _ = file.lock();
            if let Some(lock) = Self::unless_removed(path, file)? {
                return Ok(lock);
            }
        }
    }

    /// Does not wait. Returns `None` if another game holds the lock, or released it during this call.
    pub(crate) fn try_acquire(path: &Path) -> io::Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Ok(None),
            _ => Self::unless_removed(path, file),
        }
    }

    /// Wraps `file` in a `Lock`, or returns `None` if `path` no longer refers to it. The previous holder may
    /// have removed `file` after we opened it, and a lock on a removed file excludes no other process.
    fn unless_removed(path: &Path, file: File) -> io::Result<Option<Self>> {
        let file = Handle::from_file(file)?;
        match Handle::from_path(path) {
            Ok(current) if current == file => Ok(Some(Self { path: path.into(), _file: file })),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(None),
        }
    }
}

fn open(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).open(path)
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

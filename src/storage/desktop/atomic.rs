//! Replaces files atomically: a write either completes, or leaves the old file unchanged.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Lock;

const LOCK_NAME: &str = ".pong.lock";

/// The temporary file's name is fixed, so the next write in a folder removes any that a killed game left.
const TEMPORARY_NAME: &str = ".pong.tmp";

/// An exclusive lock that stops other running copies of the game from writing in one folder.
pub(crate) struct LockedFolder {
    temporary: PathBuf,
    _lock: Lock,
}

impl LockedFolder {
    /// Locks the folder that holds `file`, and waits if another game is writing there.
    pub(crate) fn containing(file: &Path) -> io::Result<Self> {
        let lock = Lock::acquire(&file.with_file_name(LOCK_NAME))?;
        Ok(Self { temporary: file.with_file_name(TEMPORARY_NAME), _lock: lock })
    }

    /// Creates or replaces `path` atomically. Returns the open file, so that the caller can append to it.
    /// `path` must be in the locked folder. If it is a symbolic link, the link itself is replaced.
    pub(crate) fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<File> {
        _ = fs::remove_file(&self.temporary);
        let mut file = File::create_new(&self.temporary)?;
        if let Ok(old) = fs::metadata(path) {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&self.temporary, path)?;
        Ok(file)
    }
}

impl Drop for LockedFolder {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.temporary);
    }
}

/// Removes the lock file and the temporary file of a game that was killed while it wrote in `folder`.
pub(crate) fn remove_leftovers(folder: &Path) {
    let lock = folder.join(LOCK_NAME);
    let temporary = folder.join(TEMPORARY_NAME);
    if (lock.exists() || temporary.exists())
        && let Ok(Some(_lock)) = Lock::try_acquire(&lock)
    {
        _ = fs::remove_file(temporary);
    }
}

/// The file to replace when writing to `path`, after following symbolic links. Fails if that file is
/// read-only or not a regular file.
pub(crate) fn replaceable_path(path: &Path) -> io::Result<PathBuf> {
    let path = resolve_links(path)?;
    if fs::metadata(&path).is_ok_and(|old| !old.is_file() || old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only, or not an ordinary file"));
    }
    Ok(path)
}

/// Follows symbolic links to the target of `path`, which need not exist yet. Renaming onto a link would
/// replace the link instead of its target.
pub(crate) fn resolve_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path = path.parent().unwrap_or(&path).join(target);
    }
    Err(io::Error::other("its links go round in a circle"))
}

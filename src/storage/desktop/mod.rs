//! Stores files in the file system, and writes them on background threads.

mod atomic;
mod lock;
mod worker;

use std::fs::{self, File};
pub(crate) use std::fs::{create_dir_all, remove_file, rename};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub(crate) use atomic::{LockedFolder, remove_leftovers, replaceable_path, resolve_links};
pub(super) use dirs::{config_dir, data_dir};
pub(crate) use lock::Lock;
pub(crate) use same_file::is_same_file;
pub(super) use worker::Worker;

/// A file that has been written, and can be appended to.
pub(crate) type WrittenFile = File;

/// The space that automatic recordings may take in total. Their number is the only limit here.
pub(crate) const MAX_RECENT_REPLAY_BYTES: Option<u64> = None;

pub(super) fn host_plugin(_app: &mut bevy::app::App) {}

pub(super) fn picture_dir() -> Option<PathBuf> {
    dirs::picture_dir().or_else(|| Some(dirs::home_dir()?.join("Pictures")))
}

pub(super) fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// The paths in `folder`, in no order. A folder that cannot be read counts as empty.
pub(crate) fn list(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// Whether anything has this name, even a broken link.
pub(crate) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The length of `path` in bytes, or `None` if it is not a regular file.
pub(crate) fn file_size(path: &Path) -> Option<u64> {
    path.metadata().ok().filter(fs::Metadata::is_file).map(|file| file.len())
}

pub(crate) fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// Writes a file that is meant for use outside the game.
pub(crate) fn export(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = replaceable_path(path)?;
    LockedFolder::containing(&path)?.write(&path, bytes).map(drop)
}

/// The notice for a background save that failed with `error`, or `None` if the player knows already.
pub(super) fn failure_notice(error: String) -> Option<String> {
    Some(error)
}

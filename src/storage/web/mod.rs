//! Stores files in the browser's `localStorage`, with each file's path as its key.
//!
//! That storage is synchronous and shared between tabs, so a file can be read, changed and written in one step,
//! as it is under a lock on the desktop. A browser has no threads, so every job runs at once.

mod files;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use bevy::prelude::*;
use bevy::time::common_conditions::on_real_timer;

use super::Disk;
use super::saver::{RETRY_INTERVAL, Request, Writer, lock};
use crate::pacing::Pacing;
pub(super) use files::open;
pub(crate) use files::{Lock, LockedFolder, WrittenFile, export, file_size, list, remove_file, rename};

/// The space that automatic recordings may take in total. A browser allows about 5 MB, and progress, courts
/// and kept replays must still fit.
pub(crate) const MAX_RECENT_REPLAY_BYTES: Option<u64> = Some(1_500_000);

pub(super) fn host_plugin(app: &mut App) {
    let retry_failed_saves = |mut disk: ResMut<Disk>| disk.flush();
    // Retries take time from a frame, so they wait for a menu.
    let is_idle = |pacing: Res<Pacing>| pacing.idle;
    app.add_systems(Last, retry_failed_saves.run_if(is_idle).run_if(on_real_timer(RETRY_INTERVAL)));
}

/// Passes each request to a [`Writer`] at once.
pub(super) struct Worker<T>(Mutex<Writer<T>>);

impl<T> Worker<T> {
    pub(super) fn start(writer: Writer<T>) -> Self {
        Self(Mutex::new(writer))
    }

    pub(super) fn send(&self, request: Request<T>) -> bool {
        lock(&self.0).handle([request]);
        true
    }
}

/// The notice for a background save that failed with `error`. When the storage is full or blocked, every save
/// fails, so the player is told only once.
pub(super) fn failure_notice(error: String) -> Option<String> {
    static WAS_TOLD: AtomicBool = AtomicBool::new(false);
    match files::storage_problem().filter(|problem| error.contains(problem)) {
        None => Some(error),
        Some(_) if WAS_TOLD.swap(true, Ordering::Relaxed) => None,
        Some(problem) => {
            Some(format!("Cannot save: {problem}. You can still play, but progress may be lost."))
        }
    }
}

pub(super) fn root() -> Option<PathBuf> {
    Some(PathBuf::new())
}
pub(super) use {root as config_dir, root as data_dir, root as picture_dir};

pub(crate) fn exists(path: &Path) -> bool {
    file_size(path).is_some()
}

// The storage has no folders, links, times or temporary files.

pub(crate) fn create_dir_all(_folder: impl AsRef<Path>) -> io::Result<()> {
    Ok(())
}

pub(crate) fn remove_leftovers(_folder: &Path) {}

pub(crate) fn replaceable_path(path: &Path) -> io::Result<PathBuf> {
    Ok(path.into())
}

pub(crate) fn is_same_file(first: &Path, second: &Path) -> io::Result<bool> {
    Ok(first == second)
}

pub(crate) fn modified(_path: &Path) -> Option<SystemTime> {
    None
}

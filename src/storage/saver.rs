//! Writes a file's changes in the background, and retries until they are saved.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Worker;

pub(super) const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// Saves changes of type `T` to one file, in order.
///
/// Dropping a saver that has unsaved changes waits for one last attempt. [`Disk::watch`](super::Disk::watch)
/// keeps that wait from blocking a frame, and shows failures to the player.
pub(crate) struct Saver<T> {
    worker: Worker<T>,
    status: Arc<Mutex<Status>>,
}

pub(super) enum Request<T> {
    Save(Vec<T>),
    /// Write now, and then drop this sender to wake the caller.
    Flush(Sender<()>),
}

#[derive(Default)]
struct Status {
    /// The number of calls to [`Saver::save`] whose changes are not written yet.
    unsaved: usize,
    /// Why the latest attempt failed, as a message for the player.
    error: Option<String>,
    /// Whether the player has been told of a failure, and no write has succeeded since.
    is_reported: bool,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T: Send + 'static> Saver<T> {
    /// `write` receives all unsaved changes, oldest first. If it fails, the changes that
    /// it left in the list are passed to it again on the next attempt.
    pub(crate) fn new(write: impl FnMut(&mut Vec<T>) -> Result<(), String> + Send + 'static) -> Arc<Self> {
        let status = Arc::new(Mutex::default());
        let writer =
            Writer { write: Box::new(write), changes: Vec::new(), batches: 0, status: status.clone() };
        Arc::new(Self { worker: Worker::start(writer), status })
    }
}

impl<T> Saver<T> {
    /// Queues `changes` to be written, without waiting.
    pub(crate) fn save(&self, changes: Vec<T>) {
        lock(&self.status).unsaved += 1;
        self.send(Request::Save(changes));
    }

    /// Waits for an attempt to write all unsaved changes. The caller must report a failure.
    pub(crate) fn finish(&self) -> Result<(), String> {
        self.flush();
        let mut status = lock(&self.status);
        status.is_reported = status.error.is_some();
        status.error.clone().map_or(Ok(()), Err)
    }

    /// Suppresses failure reports until a write succeeds, because the player already knows what is wrong.
    pub(crate) fn mark_reported(&self) {
        lock(&self.status).is_reported = true;
    }

    fn send(&self, request: Request<T>) {
        if !self.worker.send(request) {
            lock(&self.status).error = Some("saving stopped on the error above".into());
        }
    }
}

/// A [`Saver`] of any type of change.
pub(super) trait AnySaver {
    /// Whether every change has been written.
    fn is_idle(&self) -> bool;
    /// Waits for an attempt to write all unsaved changes.
    fn flush(&self);
    /// The current failure, unless it has been reported.
    fn take_error(&self) -> Option<String>;
}

impl<T> AnySaver for Saver<T> {
    fn is_idle(&self) -> bool {
        lock(&self.status).unsaved == 0
    }

    fn flush(&self) {
        if !self.is_idle() {
            let (sender, done) = mpsc::channel();
            self.send(Request::Flush(sender));
            _ = done.recv();
        }
    }

    fn take_error(&self) -> Option<String> {
        let mut status = lock(&self.status);
        if status.is_reported {
            return None;
        }
        status.is_reported = status.error.is_some();
        status.error.clone()
    }
}

impl<T> Drop for Saver<T> {
    fn drop(&mut self) {
        self.flush();
        if let Some(error) = self.take_error() {
            super::print_stderr(error);
        }
    }
}

/// The half of a [`Saver`] that holds the unsaved changes and writes them.
pub(super) struct Writer<T> {
    write: Box<dyn FnMut(&mut Vec<T>) -> Result<(), String> + Send>,
    changes: Vec<T>,
    /// The number of calls to [`Saver::save`] that `changes` came from.
    batches: usize,
    status: Arc<Mutex<Status>>,
}

impl<T> Writer<T> {
    pub(super) fn has_unsaved_changes(&self) -> bool {
        self.batches > 0
    }

    /// Takes `requests`, and then makes one attempt to write all unsaved changes.
    pub(super) fn handle(&mut self, requests: impl IntoIterator<Item = Request<T>>) {
        let mut waiting = Vec::new();
        for request in requests {
            match request {
                Request::Save(more) => {
                    self.changes.extend(more);
                    self.batches += 1;
                }
                Request::Flush(caller) => waiting.push(caller),
            }
        }
        let outcome = if self.changes.is_empty() { Ok(()) } else { (self.write)(&mut self.changes) };
        let mut status = lock(&self.status);
        if outcome.is_ok() {
            self.changes.clear();
            status.unsaved -= std::mem::take(&mut self.batches);
            status.is_reported = false;
        }
        status.error = outcome.err();
    }
}

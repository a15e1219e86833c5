//! Writes a file's changes on a background thread, and retries until they are saved.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// Saves changes of type `T` to one file, in order.
///
/// Dropping a saver that has unsaved changes waits for one last attempt. [`Disk::watch`](super::Disk::watch)
/// keeps that wait from blocking a frame, and shows failures to the player.
pub(crate) struct Saver<T> {
    requests: Sender<Request<T>>,
    status: Arc<Mutex<Status>>,
}

enum Request<T> {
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
    /// Starts the thread. `write` receives all unsaved changes, oldest first. If it fails, the changes that
    /// it left in the list are passed to it again on the next attempt.
    pub(crate) fn new(write: impl FnMut(&mut Vec<T>) -> Result<(), String> + Send + 'static) -> Arc<Self> {
        let (requests, receiver) = mpsc::channel();
        let status = Arc::new(Mutex::default());
        let shared = status.clone();
        std::thread::spawn(move || run_worker(&receiver, &shared, write));
        Arc::new(Self { requests, status })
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
        if self.requests.send(request).is_err() {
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

/// The loop of the background thread, which runs until the [`Saver`] is dropped.
fn run_worker<T>(
    requests: &Receiver<Request<T>>,
    status: &Mutex<Status>,
    mut write: impl FnMut(&mut Vec<T>) -> Result<(), String>,
) {
    let mut changes = Vec::new();
    let mut batches = 0;
    loop {
        let timeout = if batches == 0 { Duration::MAX } else { RETRY_INTERVAL };
        let first = match requests.recv_timeout(timeout) {
            Err(RecvTimeoutError::Disconnected) => return,
            first => first.ok(),
        };
        let mut waiting = Vec::new();
        for request in first.into_iter().chain(requests.try_iter()) {
            match request {
                Request::Save(more) => {
                    changes.extend(more);
                    batches += 1;
                }
                Request::Flush(caller) => waiting.push(caller),
            }
        }
        let outcome = if changes.is_empty() { Ok(()) } else { write(&mut changes) };
        let mut status = lock(status);
        if outcome.is_ok() {
            changes.clear();
            status.unsaved -= std::mem::take(&mut batches);
            status.is_reported = false;
        }
        status.error = outcome.err();
    }
}

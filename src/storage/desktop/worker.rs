//! The thread of a [`Saver`](crate::storage::Saver).

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use crate::storage::saver::{RETRY_INTERVAL, Request, Writer};

/// Passes requests to a [`Writer`] on its own thread, which runs until this is dropped.
pub(in crate::storage) struct Worker<T>(Sender<Request<T>>);

impl<T: Send + 'static> Worker<T> {
    pub(in crate::storage) fn start(writer: Writer<T>) -> Self {
        let (sender, requests) = mpsc::channel();
        std::thread::spawn(move || run(writer, &requests));
        Self(sender)
    }
}

impl<T> Worker<T> {
    /// Returns `false` if the thread has panicked.
    pub(in crate::storage) fn send(&self, request: Request<T>) -> bool {
        self.0.send(request).is_ok()
    }
}

fn run<T>(mut writer: Writer<T>, requests: &Receiver<Request<T>>) {
    loop {
        let timeout = if writer.has_unsaved_changes() { RETRY_INTERVAL } else { Duration::MAX };
        match requests.recv_timeout(timeout) {
            Err(RecvTimeoutError::Disconnected) => return,
            first => writer.handle(first.into_iter().chain(requests.try_iter())),
        }
    }
}

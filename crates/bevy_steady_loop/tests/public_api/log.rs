//! Captures Bevy's log output for tests.

use std::sync::{Arc, Mutex};

use bevy::log::{tracing, tracing_subscriber};

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// What `work` logs on this thread.
pub fn logged(work: impl FnOnce()) -> String {
    let log = Log::default();
    let writer = log.clone();
    tracing::subscriber::with_default(
        tracing_subscriber::fmt().with_writer(move || writer.clone()).finish(),
        work,
    );
    String::from_utf8(log.0.lock().unwrap().clone()).unwrap()
}

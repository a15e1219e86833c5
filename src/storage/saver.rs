//! Writes on other threads, so that the disk never costs a frame.

use std::thread::JoinHandle;

/// Each write ends with a message for the player if it failed.
#[derive(Default)]
pub(crate) struct Saver(Vec<JoinHandle<Result<(), String>>>);

impl Saver {
    pub(crate) fn begin(&mut self, write: impl FnOnce() -> Result<(), String> + Send + 'static) {
        self.0.push(std::thread::spawn(write));
    }

    /// How each write went that has ended since the last call. With `wait`, that is all of them.
    pub(crate) fn ended(&mut self, wait: bool) -> impl Iterator<Item = Result<(), String>> {
        let ended = self.0.extract_if(.., move |write| wait || write.is_finished());
        ended.map(|write| write.join().unwrap_or_else(|_| Err("saving stopped on the error above".into())))
    }
}

impl Drop for Saver {
    fn drop(&mut self) {
        self.ended(true).filter_map(Result::err).for_each(super::complain);
    }
}

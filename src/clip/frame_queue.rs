//! Puts a clip's screenshots in order, and encodes them in the background.

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use bevy::prelude::*;

use super::MAX_BYTES;
use super::encoder::Encoder;
use crate::storage::Saver;

/// The GIF's bytes, or `None` if it would exceed [`MAX_BYTES`].
pub(super) type Outcome = io::Result<Option<Vec<u8>>>;

#[derive(Default)]
pub(super) struct Progress {
    encoded: AtomicU32,
    outcome: Mutex<Option<Outcome>>,
}

impl Progress {
    /// The number of frames that have been encoded.
    pub(super) fn encoded(&self) -> u32 {
        self.encoded.load(Ordering::Relaxed)
    }

    pub(super) fn take_outcome(&self) -> Option<Outcome> {
        self.outcome.lock().ok()?.take()
    }

    fn end(&self, outcome: Outcome) {
        if let Ok(mut slot) = self.outcome.lock() {
            *slot = Some(outcome);
        }
    }
}

/// Starts a GIF of `frames` frames. The saver takes each frame's number and pixels, in any order.
pub(super) fn start_encoder(
    size: UVec2,
    delay: u16,
    frames: u32,
) -> (Arc<Saver<(u32, Vec<u8>)>>, Arc<Progress>) {
    let progress = Arc::new(Progress::default());
    let shared = progress.clone();
    // `None` once the clip has ended.
    let mut encoder = Encoder::new(size, delay).map_err(|error| progress.end(Err(error))).ok();
    let mut waiting = BTreeMap::new();
    let saver = Saver::new(move |screenshots: &mut Vec<(u32, Vec<u8>)>| {
        waiting.extend(screenshots.drain(..));
        while let Some(pixels) = waiting.remove(&shared.encoded())
            && let Some(mut open) = encoder.take()
        {
            match open.add(&pixels) {
                Err(error) => shared.end(Err(error)),
                Ok(length) if length > MAX_BYTES => shared.end(Ok(None)),
                Ok(_) if shared.encoded.fetch_add(1, Ordering::Relaxed) + 1 == frames => {
                    shared.end(open.finish().map(Some));
                }
                Ok(_) => encoder = Some(open),
            }
        }
        Ok(())
    });
    (saver, progress)
}

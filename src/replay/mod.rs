//! Records a match's commands, and plays them back to the bit. `docs/replays.md` has the format.

mod format;
mod library;
mod playback;
mod recorder;
mod sinks;

use std::path::Path;

use bevy::prelude::*;

pub use format::{Replay, ReplayError};
pub(crate) use library::{Entry, Library};
pub(crate) use playback::Playback;
pub use playback::{Differs, seek, verify, watch};
pub(crate) use recorder::Recorder;
pub use recorder::{finish_recording, record};
pub(crate) use sinks::Recordings;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((recorder::plugin, playback::plugin));
}

impl Replay {
    /// Reads a replay file. One that was cut short opens as far as it goes.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        Self::decode(&crate::storage::read_limited(path.as_ref(), format::MOST_MEGABYTES * 1_000_000)?)
    }
}

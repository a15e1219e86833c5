//! Records a match's commands, and plays them back to the bit. `docs/replays.md` has the format.

mod format;
mod library;
mod playback;
mod points;
mod recorder;
mod sinks;

use std::path::Path;

use bevy::prelude::*;

pub use format::{Replay, ReplayError};
pub(crate) use library::{Entry, Library};
pub(crate) use playback::Playback;
pub use playback::{Differs, seek, verify, watch};
pub(crate) use points::{Point, best};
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

/// Decodes the bytes as they are, and again with their checks put right, which a fuzzer would seldom manage.
#[cfg(any(test, feature = "fuzz"))]
#[doc(hidden)]
pub fn fuzz(bytes: &[u8]) {
    let (mut sealed, mut rest) = (
        format::Encoder::new(bytes.get(8).map_or(1, |&version| version.into())),
        bytes.get(10..).unwrap_or_default(),
    );
    while let Some((frame, after)) = rest.split_first_chunk::<12>() {
        let length = usize::from(u16::from_le_bytes([frame[0], frame[1]])).min(after.len());
        sealed.push_payload(&after[..length]);
        rest = &after[length..];
    }
    for replay in [bytes, &sealed.bytes].into_iter().flat_map(Replay::decode) {
        let ticks: usize = replay.rallies.iter().map(|rally| rally.commands().count()).sum();
        assert_eq!(ticks as u64, replay.ticks());
        assert!(replay.points().is_sorted_by_key(|point| point.ticks.start) && replay.last().is_playable());
        replay.last().checksum();
    }
}

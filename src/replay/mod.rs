//! Records a match's commands, and plays them back bit for bit. `docs/replays.md` describes the format.

mod format;
mod library;
mod playback;
mod points;
mod recorder;
mod sinks;

use std::path::Path;

use bevy::prelude::*;

use crate::game::Snapshot;
pub use format::{Replay, ReplayError};
pub(crate) use library::{Entry, Library};
pub(crate) use playback::Playback;
pub use playback::{Differs, seek, verify, watch};
pub(crate) use points::{Point, best};
pub(crate) use recorder::Recorder;
pub use recorder::{finish_recording, record};
pub(crate) use sinks::Recordings;

/// The size limit of a replay file.
pub(crate) const MAX_FILE_BYTES: u64 = format::MAX_MEGABYTES * 1_000_000;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((recorder::plugin, playback::plugin));
}

impl Replay {
    /// Reads a replay file. A truncated file is read up to its last whole chunk.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        Self::decode(&crate::storage::read_limited(path.as_ref(), MAX_FILE_BYTES)?)
    }
}

/// Like [`verify`], but a replay that is cut short fails too. The error is a message for the user.
pub(crate) fn verify_whole(world: &mut World, replay: &Replay) -> Result<Snapshot, String> {
    let last = verify(world, replay).map_err(|error| error.to_string())?;
    if !replay.is_complete() {
        let (points, [left, right]) = (last.game.points_played(), last.game.score);
        return Err(format!(
            "it is cut short; the {points} points that it holds are intact, to {left}-{right}"
        ));
    }
    Ok(last)
}

/// A match's result as one line of JSON. `last` is the state after the final tick.
pub(crate) fn result_json(last: &Snapshot) -> String {
    let (game, checksum) = (&last.game, last.checksum());
    let (seed, ticks, [left, right]) = (game.seed, game.tick, game.score);
    let winner = game.winner().map_or("null".into(), |side| format!("\"{}\"", side.name()));
    format!(
        r#"{{"seed":{seed},"ticks":{ticks},"score":[{left},{right}],"winner":{winner},"checksum":"{checksum:016x}"}}"#
    )
}

/// Fuzz target. Decodes `bytes` as given, and again with corrected chunk lengths and checksums, which a
/// fuzzer would rarely produce by itself.
#[cfg(any(test, feature = "fuzz"))]
#[doc(hidden)]
pub fn fuzz(bytes: &[u8]) {
    let (mut repaired, mut rest) = (
        format::Encoder::new(bytes.get(8).map_or(1, |&version| version.into())),
        bytes.get(10..).unwrap_or_default(),
    );
    while let Some((chunk_header, after)) = rest.split_first_chunk::<12>() {
        let length = usize::from(u16::from_le_bytes([chunk_header[0], chunk_header[1]])).min(after.len());
        repaired.push_payload(&after[..length]);
        rest = &after[length..];
    }
    for replay in [bytes, &repaired.bytes].into_iter().flat_map(Replay::decode) {
        let ticks: usize = replay.rallies.iter().map(|rally| rally.commands().count()).sum();
        assert_eq!(ticks as u64, replay.ticks());
        assert!(replay.points().is_sorted_by_key(|point| point.ticks.start) && replay.last().is_playable());
        replay.last().checksum();
    }
}

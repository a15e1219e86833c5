//! The replay file format: a signature, a version, and a sequence of checksummed chunks.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::game::{PaddleCommand, Snapshot, v1, v2, v3, v4};

const SIGNATURE: &[u8; 8] = b"PONGRPLY";
/// The newest format version. A match that fits version 1 or 3 is written in that version, so that older
/// releases can read it.
pub(super) const VERSION: u16 = 4;

/// The limits on a replay's size and duration.
pub(super) const MAX_MEGABYTES: u64 = 16;
pub(super) const MAX_SECONDS: f64 = 24.0 * 3600.0;

/// A longer rally is split over several chunks, which bounds the cost of a seek.
pub(super) const MAX_RALLY_TICKS: u64 = u16::MAX as u64;

/// The longest player name in a header, in bytes.
const MAX_NAME_BYTES: usize = 16;

/// Why a replay cannot be opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The file cannot be read, or is over 16 MB.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// The file has no bytes.
    #[error("it is empty")]
    Empty,
    /// The file does not start with a replay's signature.
    #[error("it is not a Pong replay")]
    NotAReplay,
    /// The file has this format version, which only a later release can read.
    #[error("it has format version {0}, from a newer Pong; this one reads up to version {VERSION}")]
    Newer(u16),
    /// The chunk at this byte offset has a wrong checksum, or holds data that no match could produce.
    #[error("it is damaged at byte {0}")]
    Damaged(usize),
    /// The file ends inside its header.
    #[error("it is cut short before the match begins")]
    CutShort,
    /// The match is longer than 24 hours.
    #[error("it is over the limit of 24 hours")]
    TooLong,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Header {
    /// When the match started, in seconds since the Unix epoch.
    pub(crate) began: i64,
    pub(crate) names: [String; 2],
    /// The state before the first tick.
    pub(crate) opening: Snapshot,
}

/// The ticks between two stored snapshots, all played with the rules in `end`. This is usually a whole point,
/// but a rally also ends when the rules change or it reaches [`MAX_RALLY_TICKS`].
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Rally {
    /// Each paddle's commands, run-length encoded as pairs of tick count and command.
    pub(super) runs: [Vec<(u16, PaddleCommand)>; 2],
    /// The state after the last tick.
    pub(super) end: Snapshot,
}

impl Rally {
    /// Both paddles' commands for each tick, in order.
    pub(super) fn commands(&self) -> impl Iterator<Item = [PaddleCommand; 2]> {
        let [left, right] = self
            .runs
            .each_ref()
            .map(|runs| runs.iter().flat_map(|&(ticks, command)| std::iter::repeat_n(command, ticks.into())));
        left.zip(right).map(Into::into)
    }
}

pub(super) enum Chunk {
    Header(Header),
    Rally(Rally),
    End,
}

/// The serialised form of a [`Chunk`], where `S` is the snapshot type of the file's version. Changing this
/// layout would break existing files.
#[derive(Serialize, Deserialize)]
enum StoredChunk<S> {
    Header { began: i64, names: [String; 2], opening: S },
    Rally { runs: [Vec<(u16, v2::Command)>; 2], end: S },
    End,
}

fn map_runs<A, B>(runs: [Vec<(u16, A)>; 2], convert: fn(A) -> B) -> [Vec<(u16, B)>; 2] {
    runs.map(|runs| runs.into_iter().map(|(ticks, command)| (ticks, convert(command))).collect())
}

impl Chunk {
    fn encode<S: From<Snapshot> + Serialize>(self, command: fn(PaddleCommand) -> i8) -> Vec<u8> {
        let stored: StoredChunk<S> = match self {
            Self::Header(Header { began, names, opening }) => {
                StoredChunk::Header { began, names, opening: opening.into() }
            }
            Self::Rally(Rally { runs, end }) => {
                StoredChunk::Rally { runs: map_runs(runs, command), end: end.into() }
            }
            Self::End => StoredChunk::End,
        };
        postcard::to_stdvec(&stored).expect("a chunk is plain data")
    }

    fn decode<S: Into<Snapshot> + DeserializeOwned>(
        payload: &[u8],
        command: fn(i8) -> PaddleCommand,
    ) -> Option<Self> {
        let (stored, []) = postcard::take_from_bytes::<StoredChunk<S>>(payload).ok()? else { return None };
        Some(match stored {
            StoredChunk::Header { began, names, opening } => {
                Self::Header(Header { began, names, opening: opening.into() })
            }
            StoredChunk::Rally { runs, end } => {
                Self::Rally(Rally { runs: map_runs(runs, command), end: end.into() })
            }
            StoredChunk::End => Self::End,
        })
    }
}

/// Builds a replay file in memory, one chunk at a time.
pub(super) struct Encoder {
    pub(super) bytes: Vec<u8>,
    version: u16,
    /// The CRC-32 of all payloads so far. Because it is cumulative, a reordered or missing chunk is detected.
    crc: u32,
}

fn extend_crc(crc: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(crc);
    hasher.update(bytes);
    hasher.finalize()
}

impl Encoder {
    pub(super) fn new(version: u16) -> Self {
        Self { bytes: [&SIGNATURE[..], &version.to_le_bytes()].concat(), version, crc: 0 }
    }

    /// Appends a chunk. The header must come first. If version 3 can store the header's rules, the file's
    /// version is limited to 3.
    pub(super) fn push(&mut self, chunk: Chunk) {
        if let Chunk::Header(header) = &chunk
            && header.opening.rules.fit_version_3()
        {
            *self = Self::new(self.version.min(3));
        }
        self.push_payload(&match self.version {
            1 => chunk.encode::<v1::Snapshot>(PaddleCommand::percent),
            3 => chunk.encode::<v3::Snapshot>(|command| command.0),
            _ => chunk.encode::<v4::Snapshot>(|command| command.0),
        });
    }

    pub(super) fn push_payload(&mut self, payload: &[u8]) {
        let length = payload.len() as u32;
        self.crc = extend_crc(self.crc, payload);
        // The length is stored twice, so that a corrupt length is not mistaken for a truncated file.
        self.bytes.extend([length, !length, self.crc].map(u32::to_le_bytes).as_flattened());
        self.bytes.extend(payload);
    }
}

/// A recorded match.
#[derive(Debug, Clone, PartialEq)]
pub struct Replay {
    pub(crate) header: Header,
    pub(super) rallies: Vec<Rally>,
    complete: bool,
}

/// Reads a file's chunks in order, verifying their checksums.
struct ChunkReader<'a> {
    bytes: &'a [u8],
    version: u16,
    offset: usize,
    crc: u32,
}

impl ChunkReader<'_> {
    /// The next chunk, or `None` at the end of the file, even if the file ends inside a chunk.
    fn next(&mut self) -> Result<Option<Chunk>, ReplayError> {
        let damaged = || ReplayError::Damaged(self.offset);
        let Some((chunk_header, rest)) = self.bytes[self.offset..].split_first_chunk::<12>() else {
            return Ok(None);
        };
        let [length, inverse, crc] =
            [0, 1, 2].map(|word| u32::from_le_bytes(chunk_header.as_chunks().0[word]));
        if length != !inverse || u64::from(length) > MAX_MEGABYTES * 1_000_000 {
            return Err(damaged());
        }
        let Some(payload) = rest.get(..length as usize) else { return Ok(None) };
        if extend_crc(self.crc, payload) != crc {
            return Err(damaged());
        }
        let chunk = match self.version {
            1 => Chunk::decode::<v1::Snapshot>(payload, |percent: v1::Command| {
                PaddleCommand(percent.clamp(-100, 100))
            }),
            2 => Chunk::decode::<v2::Snapshot>(payload, PaddleCommand),
            3 => Chunk::decode::<v3::Snapshot>(payload, PaddleCommand),
            _ => Chunk::decode::<v4::Snapshot>(payload, PaddleCommand),
        };
        let chunk = chunk.ok_or_else(damaged)?;
        (self.offset, self.crc) = (self.offset + chunk_header.len() + payload.len(), crc);
        Ok(Some(chunk))
    }
}

impl Replay {
    /// Reads a replay from its bytes. A truncated replay is read up to its last whole chunk.
    pub fn decode(bytes: &[u8]) -> Result<Self, ReplayError> {
        let version = match bytes.strip_prefix(SIGNATURE) {
            Some(rest) => u16::from_le_bytes(*rest.first_chunk().ok_or(ReplayError::CutShort)?),
            None if bytes.is_empty() => return Err(ReplayError::Empty),
            None if SIGNATURE.starts_with(bytes) => return Err(ReplayError::CutShort),
            None => return Err(ReplayError::NotAReplay),
        };
        match version {
            0 => return Err(ReplayError::Damaged(SIGNATURE.len())),
            1..=VERSION => {}
            _ => return Err(ReplayError::Newer(version)),
        }

        let start = SIGNATURE.len() + size_of_val(&VERSION);
        let mut chunks = ChunkReader { bytes, version, offset: start, crc: 0 };
        let mut replay = match chunks.next()?.ok_or(ReplayError::CutShort)? {
            Chunk::Header(header) if header.is_valid() => {
                Self { header, rallies: Vec::new(), complete: false }
            }
            _ => return Err(ReplayError::Damaged(start)),
        };
        let mut seconds = 0.0;
        loop {
            let offset = chunks.offset;
            match chunks.next()? {
                None => return Ok(replay),
                Some(Chunk::Rally(rally)) if replay.can_be_followed_by(&rally) => {
                    seconds += (rally.end.game.tick - replay.ticks()) as f64
                        / f64::from(rally.end.rules.tick_rate.get());
                    if seconds > MAX_SECONDS {
                        return Err(ReplayError::TooLong);
                    }
                    replay.rallies.push(rally);
                }
                Some(Chunk::End) if chunks.offset == bytes.len() => {
                    return Ok(Self { complete: true, ..replay });
                }
                Some(_) => return Err(ReplayError::Damaged(offset)),
            }
        }
    }

    /// Whether `rally` is a valid continuation of the rallies read so far.
    fn can_be_followed_by(&self, rally: &Rally) -> bool {
        let [ticks, right_ticks]: [u64; 2] =
            rally.runs.each_ref().map(|runs| runs.iter().map(|&(ticks, _)| u64::from(ticks)).sum());
        self.last().game.winner().is_none()
            && ticks == right_ticks
            && rally.runs.iter().flatten().all(|&(ticks, _)| ticks > 0)
            && (1..=MAX_RALLY_TICKS).contains(&ticks)
            && rally.end.game.tick == self.ticks() + ticks
            && rally.end.rules.layout == self.header.opening.rules.layout
            && rally.end.is_playable()
    }

    /// The number of ticks in the replay.
    pub fn ticks(&self) -> u64 {
        self.last().game.tick
    }

    /// False if the file was cut short.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// The state before the rally at `index`.
    pub(super) fn before(&self, index: usize) -> &Snapshot {
        index.checked_sub(1).map_or(&self.header.opening, |earlier| &self.rallies[earlier].end)
    }

    /// The last stored state.
    pub(crate) fn last(&self) -> &Snapshot {
        self.before(self.rallies.len())
    }
}

impl Header {
    fn is_valid(&self) -> bool {
        let is_valid_name = |name: &String| {
            name.len() <= MAX_NAME_BYTES
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b' ')
        };
        self.names.iter().all(is_valid_name) && self.opening.game.tick == 0 && self.opening.is_playable()
    }
}

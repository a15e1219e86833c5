//! The replay file: a signature, a version, and a chain of checked chunks.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::game::{PaddleCommand, Snapshot, v1, v2, v3, v4};

const SIGNATURE: &[u8; 8] = b"PONGRPLY";
/// The newest. A match that version 1 or 3 can hold is still written as that, for older games to read.
pub(super) const VERSION: u16 = 4;

pub(super) const MOST_MEGABYTES: u64 = 16;
pub(super) const MOST_SECONDS: f64 = 24.0 * 3600.0;

/// A longer rally is stored in parts, which bounds the cost of a seek.
pub(super) const MOST_RALLY_TICKS: u64 = u16::MAX as u64;

const LONGEST_NAME: usize = 16;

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
    /// The file is something else.
    #[error("it is not a Pong replay")]
    NotAReplay,
    /// The file has this format version, from a later release.
    #[error("it has format version {0}, from a newer Pong; this one reads up to version {VERSION}")]
    Newer(u16),
    /// The chunk at this byte fails its check, or holds what no match can.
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
    /// Seconds since 1970, UTC.
    pub(crate) began: i64,
    pub(crate) names: [String; 2],
    pub(crate) opening: Snapshot,
}

/// The ticks from one stored state to the next, all played by the rules in `end`.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Rally {
    /// For each paddle: a number of ticks, and its command in each of them.
    pub(super) runs: [Vec<(u16, PaddleCommand)>; 2],
    pub(super) end: Snapshot,
}

impl Rally {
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

/// A chunk as a file lays it out, with that version's snapshots and commands. It is frozen.
#[derive(Serialize, Deserialize)]
enum Stored<S> {
    Header { began: i64, names: [String; 2], opening: S },
    Rally { runs: [Vec<(u16, v2::Command)>; 2], end: S },
    End,
}

fn map_runs<A, B>(runs: [Vec<(u16, A)>; 2], convert: fn(A) -> B) -> [Vec<(u16, B)>; 2] {
    runs.map(|runs| runs.into_iter().map(|(ticks, command)| (ticks, convert(command))).collect())
}

impl Chunk {
    fn encode<S: From<Snapshot> + Serialize>(self, command: fn(PaddleCommand) -> i8) -> Vec<u8> {
        let stored: Stored<S> = match self {
            Self::Header(Header { began, names, opening }) => {
                Stored::Header { began, names, opening: opening.into() }
            }
            Self::Rally(Rally { runs, end }) => {
                Stored::Rally { runs: map_runs(runs, command), end: end.into() }
            }
            Self::End => Stored::End,
        };
        postcard::to_stdvec(&stored).expect("a chunk is plain data")
    }

    fn decode<S: Into<Snapshot> + DeserializeOwned>(
        payload: &[u8],
        command: fn(i8) -> PaddleCommand,
    ) -> Option<Self> {
        let (stored, []) = postcard::take_from_bytes::<Stored<S>>(payload).ok()? else { return None };
        Some(match stored {
            Stored::Header { began, names, opening } => {
                Self::Header(Header { began, names, opening: opening.into() })
            }
            Stored::Rally { runs, end } => {
                Self::Rally(Rally { runs: map_runs(runs, command), end: end.into() })
            }
            Stored::End => Self::End,
        })
    }
}

/// A file's bytes so far.
pub(super) struct Encoder {
    pub(super) bytes: Vec<u8>,
    version: u16,
    /// Each chunk's check continues from the one before, so none can be moved or left out.
    chain: u32,
}

fn check(chain: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(chain);
    hasher.update(bytes);
    hasher.finalize()
}

impl Encoder {
    pub(super) fn new(version: u16) -> Self {
        Self { bytes: [&SIGNATURE[..], &version.to_le_bytes()].concat(), version, chain: 0 }
    }

    /// Appends a chunk. The header comes first, and lowers the file's version to 3 if that can hold the match.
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
        self.chain = check(self.chain, payload);
        // The length is stored twice, so that damage to it is not taken for a file cut short.
        self.bytes.extend([length, !length, self.chain].map(u32::to_le_bytes).as_flattened());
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

struct Chunks<'a> {
    bytes: &'a [u8],
    version: u16,
    at: usize,
    chain: u32,
}

impl Chunks<'_> {
    /// `None` where the file stops, between two chunks or inside one.
    fn next(&mut self) -> Result<Option<Chunk>, ReplayError> {
        let damaged = || ReplayError::Damaged(self.at);
        let Some((frame, rest)) = self.bytes[self.at..].split_first_chunk::<12>() else { return Ok(None) };
        let [length, inverse, chain] = [0, 1, 2].map(|word| u32::from_le_bytes(frame.as_chunks().0[word]));
        if length != !inverse || u64::from(length) > MOST_MEGABYTES * 1_000_000 {
            return Err(damaged());
        }
        let Some(payload) = rest.get(..length as usize) else { return Ok(None) };
        if check(self.chain, payload) != chain {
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
        (self.at, self.chain) = (self.at + frame.len() + payload.len(), chain);
        Ok(Some(chunk))
    }
}

impl Replay {
    /// Reads a replay from its bytes. One that was cut short is read as far as it goes.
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
        let mut chunks = Chunks { bytes, version, at: start, chain: 0 };
        let mut replay = match chunks.next()?.ok_or(ReplayError::CutShort)? {
            Chunk::Header(header) if header.is_sound() => {
                Self { header, rallies: Vec::new(), complete: false }
            }
            _ => return Err(ReplayError::Damaged(start)),
        };
        let mut seconds = 0.0;
        loop {
            let at = chunks.at;
            match chunks.next()? {
                None => return Ok(replay),
                Some(Chunk::Rally(rally)) if replay.can_be_followed_by(&rally) => {
                    seconds += (rally.end.game.tick - replay.ticks()) as f64
                        / f64::from(rally.end.rules.tick_rate.get());
                    if seconds > MOST_SECONDS {
                        return Err(ReplayError::TooLong);
                    }
                    replay.rallies.push(rally);
                }
                Some(Chunk::End) if chunks.at == bytes.len() => return Ok(Self { complete: true, ..replay }),
                Some(_) => return Err(ReplayError::Damaged(at)),
            }
        }
    }

    fn can_be_followed_by(&self, rally: &Rally) -> bool {
        let [ticks, right]: [u64; 2] =
            rally.runs.each_ref().map(|runs| runs.iter().map(|&(ticks, _)| u64::from(ticks)).sum());
        self.last().game.winner().is_none()
            && ticks == right
            && rally.runs.iter().flatten().all(|&(ticks, _)| ticks > 0)
            && (1..=MOST_RALLY_TICKS).contains(&ticks)
            && rally.end.game.tick == self.ticks() + ticks
            && rally.end.rules.layout == self.header.opening.rules.layout
            && rally.end.is_playable()
    }

    /// The ticks that it holds.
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

    pub(crate) fn last(&self) -> &Snapshot {
        self.before(self.rallies.len())
    }
}

impl Header {
    fn is_sound(&self) -> bool {
        let plain = |name: &String| {
            name.len() <= LONGEST_NAME
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b' ')
        };
        self.names.iter().all(plain) && self.opening.game.tick == 0 && self.opening.is_playable()
    }
}

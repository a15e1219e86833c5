//! Share codes: a court encoded as one line of text, to send to a friend. See `docs/workshop.md`.

use data_encoding::BASE32_NOPAD;
use serde::{Deserialize, Serialize};

use super::court::{Piece, Twins};
use crate::game::{Court, MAX_NAME_BYTES, MAX_PIECES};

const START: &str = "pongcourt";
const VERSION: u32 = 1;
const END: &str = "-end";

/// With fewer characters than this before [`END`], the text is an ordinary word such as "dead-end", and not a
/// share code that has lost its start.
const MIN_CODE_LENGTH: usize = 12;

/// The size limit of the text that is searched for a share code.
const MAX_TEXT_BYTES: usize = 64_000;

/// Why a share code cannot be read.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub(crate) enum ShareCodeError {
    #[error("it has no share code; a share code begins with {START}{VERSION}-")]
    Absent,
    #[error("it is over the limit of 64 KB")]
    TooLong,
    #[error("the share code is incomplete: its start, {START}{VERSION}-, is missing")]
    NoStart,
    #[error("the share code is incomplete: its last part, {END}, is missing")]
    NoEnd,
    #[error("the share code is damaged: it does not match its checksum")]
    Damaged,
    #[error("the share code has version {0}, from a newer Pong; this game reads version {VERSION}")]
    Newer(u32),
    #[error("the share code holds an invalid court: {0}")]
    Illegal(String),
}

/// The payload of a share code.
#[derive(Serialize, Deserialize)]
struct Payload<'a> {
    name: &'a str,
    twins: Twins,
    pieces: Vec<Piece>,
}

/// Returns the share code of `court`.
pub(crate) fn write(court: &Court) -> String {
    let pieces = court.originals().map(Into::into).collect();
    let shared = Payload { name: court.name(), twins: Twins::of(court), pieces };
    let mut bytes = postcard::to_stdvec(&shared).expect("a court is plain data");
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    format!("{START}{VERSION}-{}{END}", BASE32_NOPAD.encode(&bytes).to_lowercase())
}

/// Reads the first valid share code in `text`. Tolerates what a chat program may change: letter case, line
/// breaks, quoting and typographic dashes.
pub(crate) fn read(text: &str) -> Result<Court, ShareCodeError> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(ShareCodeError::TooLong);
    }
    let text = text.replace(|letter| matches!(letter, '\u{2010}'..='\u{2015}' | '\u{2212}'), "-");
    let text =
        text.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "").to_lowercase();
    let missing = if text.find(END) >= Some(MIN_CODE_LENGTH) {
        ShareCodeError::NoStart
    } else {
        ShareCodeError::Absent
    };
    // Text that only mentions "pongcourt" also fails to parse, so report the error of the longest candidate.
    let mut candidates =
        Vec::from_iter(text.split(START).skip(1).map(|rest| (rest.len(), read_after_start(rest))));
    candidates.sort_by_key(|(length, read)| read.is_err().then_some(std::cmp::Reverse(*length)));
    candidates.into_iter().next().map_or(Err(missing), |(_, read)| read)
}

fn read_after_start(text: &str) -> Result<Court, ShareCodeError> {
    let (version, rest) = text.split_once('-').ok_or(ShareCodeError::NoEnd)?;
    let version = version.parse().map_err(|_| ShareCodeError::Damaged)?;
    match version {
        0 => return Err(ShareCodeError::Damaged),
        VERSION => {}
        _ => return Err(ShareCodeError::Newer(version)),
    }
    let (letters, _) = rest.split_once(END).ok_or(ShareCodeError::NoEnd)?;
    let bytes =
        BASE32_NOPAD.decode(letters.to_uppercase().as_bytes()).map_err(|_| ShareCodeError::Damaged)?;
    let is_intact = |(payload, check): &(&[u8], &[u8; 4])| crc32fast::hash(payload).to_le_bytes() == **check;
    unpack(bytes.split_last_chunk().filter(is_intact).ok_or(ShareCodeError::Damaged)?.0)
}

/// Decodes and validates a share code's payload, which is untrusted.
pub(crate) fn unpack(payload: &[u8]) -> Result<Court, ShareCodeError> {
    let Payload { name, twins, pieces } = postcard::from_bytes(payload)
        .map_err(|_| ShareCodeError::Illegal("a piece or a look that this Pong does not know".into()))?;
    let ((twins, look), pieces) = (twins.unpack(), Vec::from_iter(pieces.into_iter().map(Into::into)));
    let court = Court::new(name, twins, look, &pieces);
    Err(ShareCodeError::Illegal(match court.check() {
        Err(limit) => limit.to_string(),
        Ok(()) if pieces.len() > MAX_PIECES => format!("more than {MAX_PIECES} pieces"),
        Ok(()) if name.is_empty() || court.name() != name => {
            format!("a name that is not 1 to {MAX_NAME_BYTES} bytes of text")
        }
        Ok(()) => return Ok(court),
    }))
}

//! Checks a peer's message before ggrs sees it.
//!
//! ggrs trusts its peer: a cut-off number, a huge run length or a far-off frame can panic or abort
//! it. Its messages have private fields, so this file mirrors their serialised form.

use serde::{Deserialize, Serialize};

/// ggrs keeps this many inputs, and asserts that it needs no more.
const QUEUE: usize = 128;

/// An input is a two-byte length, always 1, and one byte of command.
const INPUT_BYTES: usize = 3;

/// How many frames old a checksum may be. Older ones would pile up in ggrs, never compared.
const OLDEST_CHECKSUM: i32 = 1000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Message {
    pub(super) magic: u16,
    pub(super) body: Body,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input {
        /// For each player, whether it has disconnected, and its last frame.
        players: Vec<(bool, i32)>,
        disconnect: bool,
        start_frame: i32,
        ack_frame: i32,
        inputs: Vec<u8>,
    },
    InputAck(i32),
    QualityReport(i16, u128),
    QualityReply(u128),
    Checksum(u128, i32),
    KeepAlive,
}

impl Body {
    /// The pulse measures ping and silence itself, so ggrs's reports on them are not exchanged.
    pub(super) fn is_needed(&self) -> bool {
        !matches!(self, Self::QualityReport(..) | Self::QualityReply(_) | Self::KeepAlive)
    }
}

/// Where our own session stands.
#[derive(Debug, Clone, Copy)]
pub(super) struct Frames {
    pub(super) current: i32,
    /// The last frame with both inputs, or -1.
    pub(super) confirmed: i32,
    /// How far either end may run past its confirmed frame.
    pub(super) window: i32,
}

/// Whether `bytes` is a message that an honest peer could have sent just now.
pub(super) fn admits(bytes: &[u8], frames: Frames) -> bool {
    let Ok((Message { body, .. }, [])) = postcard::take_from_bytes(bytes) else { return false };
    let newest = frames.current + frames.window + 1;
    let acknowledges = |frame: i32| (-1..=frames.current).contains(&frame);
    match body {
        Body::Input { players, disconnect, start_frame, ack_frame, inputs } => {
            // ggrs checks that inputs follow on from earlier ones, except for the very first.
            let latest_start = if frames.confirmed < 0 { 0 } else { newest };
            !disconnect
                && players.len() == 2
                && players.iter().all(|&(gone, frame)| !gone && (-1..=newest).contains(&frame))
                && acknowledges(ack_frame)
                && (0..=latest_start).contains(&start_frame)
                && count_inputs(&inputs).is_some_and(|count| start_frame + count as i32 - 1 <= newest)
        }
        Body::InputAck(frame) => acknowledges(frame),
        Body::Checksum(_, frame) => (frames.current - OLDEST_CHECKSUM..=newest).contains(&frame),
        other => other.is_needed(),
    }
}

/// Undoes the run-length coding, within a fixed buffer, and counts the inputs.
fn count_inputs(mut coded: &[u8]) -> Option<usize> {
    let (mut plain, mut length) = ([0; QUEUE * INPUT_BYTES], 0);
    while !coded.is_empty() {
        let (token, rest) = postcard::take_from_bytes::<u16>(coded).ok()?;
        let is_run = token & 1 == 1;
        let count = usize::from(if is_run { token >> 2 } else { token >> 1 });
        let part = plain.get_mut(length..length + count)?;
        if is_run {
            part.fill(if token & 2 == 0 { 0x00 } else { 0xff });
            coded = rest;
        } else {
            part.copy_from_slice(rest.get(..count)?);
            coded = &rest[count..];
        }
        length += count;
    }
    let (inputs, []) = plain[..length].as_chunks::<INPUT_BYTES>() else { return None };
    (length > 0 && inputs.iter().all(|input| input[..2] == [1, 0])).then_some(inputs.len())
}

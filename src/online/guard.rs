//! Validates a peer's message before ggrs sees it.
//!
//! ggrs trusts its peer: a truncated number, a huge run length or a distant frame can make it panic or abort.
//! Its messages have private fields, so this file mirrors their serialised form.

use serde::{Deserialize, Serialize};

/// The length of ggrs's input queue. ggrs panics if the queue overflows.
const INPUT_QUEUE_LENGTH: usize = 128;

/// An input is a two-byte length, always 1, and one byte of command.
const INPUT_BYTES: usize = 3;

/// The maximum age of a checksum, in frames. Older checksums would pile up in ggrs, never compared.
const MAX_CHECKSUM_AGE: i32 = 1000;

/// Mirrors `ggrs::Message`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Message {
    /// A random number that identifies the sender's session.
    pub(super) magic: u16,
    pub(super) body: Body,
}

/// Mirrors ggrs's private `MessageBody`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(strum::EnumDiscriminants))]
#[cfg_attr(test, strum_discriminants(name(BodyKind), derive(strum::VariantArray)))]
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
    /// Whether this kind of message is exchanged at all. The heartbeat measures ping and silence, so ggrs's
    /// own messages for those are dropped.
    pub(super) fn is_needed(&self) -> bool {
        !matches!(self, Self::QualityReport(..) | Self::QualityReply(_) | Self::KeepAlive)
    }
}

/// The progress of the local ggrs session. A ggrs frame is one tick.
#[derive(Debug, Clone, Copy)]
pub(super) struct SessionFrames {
    pub(super) current: i32,
    /// The last frame for which both players' inputs are known, or -1.
    pub(super) confirmed: i32,
    /// The prediction window: how many frames either player may run past their confirmed frame.
    pub(super) window: i32,
}

/// Whether `bytes` is a message that an honest peer could have sent just now.
pub(super) fn is_acceptable(bytes: &[u8], frames: SessionFrames) -> bool {
    let Ok((Message { body, .. }, [])) = postcard::take_from_bytes(bytes) else { return false };
    let newest = frames.current + frames.window + 1;
    let acknowledges = |frame: i32| (-1..=frames.current).contains(&frame);
    match body {
        Body::Input { players, disconnect, start_frame, ack_frame, inputs } => {
            // ggrs checks that inputs follow on from earlier ones, except for the very first.
            let latest_start = if frames.confirmed < 0 { 0 } else { newest };
            !disconnect
                && players.len() == 2
                && players
                    .iter()
                    .all(|&(disconnected, frame)| !disconnected && (-1..=newest).contains(&frame))
                && acknowledges(ack_frame)
                && (0..=latest_start).contains(&start_frame)
                && count_inputs(&inputs).is_some_and(|count| start_frame + count as i32 - 1 <= newest)
        }
        Body::InputAck(frame) => acknowledges(frame),
        Body::Checksum(_, frame) => (frames.current - MAX_CHECKSUM_AGE..=newest).contains(&frame),
        other => other.is_needed(),
    }
}

/// Decodes ggrs's run-length encoding into a fixed buffer, and counts the inputs. Returns `None` if the data
/// is malformed, is empty or has more than [`INPUT_QUEUE_LENGTH`] inputs.
fn count_inputs(mut encoded: &[u8]) -> Option<usize> {
    let (mut decoded, mut length) = ([0; INPUT_QUEUE_LENGTH * INPUT_BYTES], 0);
    while !encoded.is_empty() {
        let (token, rest) = postcard::take_from_bytes::<u16>(encoded).ok()?;
        let is_run = token & 1 == 1;
        let count = usize::from(if is_run { token >> 2 } else { token >> 1 });
        let run = decoded.get_mut(length..length + count)?;
        if is_run {
            run.fill(if token & 2 == 0 { 0x00 } else { 0xff });
            encoded = rest;
        } else {
            run.copy_from_slice(rest.get(..count)?);
            encoded = &rest[count..];
        }
        length += count;
    }
    let (inputs, []) = decoded[..length].as_chunks::<INPUT_BYTES>() else { return None };
    (length > 0 && inputs.iter().all(|input| input[..2] == [1, 0])).then_some(inputs.len())
}

//! The constants and the framing that the host and its guests must agree on.

use std::time::Duration;

use iroh::endpoint::{Connection, RecvStream, SendStream};

/// Peers must have the same version. Raise it with any change to the messages or to the game's arithmetic.
pub const PROTOCOL_VERSION: u16 = 5;

/// A peer that is silent for this long is dropped. This leaves time to reconnect after a ten-second outage.
pub const PEER_TIMEOUT: Duration = Duration::from_secs(15);

/// The size limit of a message. A peer that exceeds it loses its connection.
pub const MAX_MESSAGE_BYTES: usize = 16_000;

/// The ALPN of a guest's first connection, on which the guest proves that it knows the room's code and
/// receives a ticket (a secret that identifies the guest). This ALPN is the same in every protocol version.
pub(crate) const JOIN_ALPN: &[u8] = b"pong";

/// The ALPN of a session: a connection on which a guest proves that it has a ticket, and which then carries
/// the room's traffic.
pub(crate) const SESSION_ALPN: &[u8] = b"pong seat";

// The labels for `connection_secret`, which give each proof a different secret.
pub(crate) const HANDSHAKE_LABEL: &[u8] = b"pong admission";
pub(crate) const HOST_PROOF_LABEL: &[u8] = b"pong host proof";
pub(crate) const TICKET_PROOF_LABEL: &[u8] = b"pong ticket proof";

pub(crate) type Streams = (SendStream, RecvStream);

/// A secret that only the two peers of `connection` have, exported from its TLS session.
pub(crate) fn connection_secret<const N: usize>(connection: &Connection, label: &[u8]) -> Option<[u8; N]> {
    let mut secret = [0; N];
    connection.export_keying_material(&mut secret, label, &[]).ok()?;
    Some(secret)
}

pub(crate) async fn read_array<const N: usize>(stream: &mut RecvStream) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    stream.read_exact(&mut bytes).await.ok().map(|()| bytes)
}

/// Prefixes `message` with its length.
pub(crate) fn encode_message(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u16).to_be_bytes()[..], message].concat()
}

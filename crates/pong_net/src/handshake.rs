//! The handshake, in which the host and a guest prove that they have the room code without revealing it.
//!
//! SPAKE2 turns the code into a key, and each side proves that it has that key. The exchange is bound to
//! the connection's TLS session, so a man in the middle, who has two sessions, fails on both. Captured
//! traffic reveals nothing about the code, and each guess at the code costs a connection.
//!
//! The four messages are the same in every version, so that a version mismatch can always be reported.

use iroh::endpoint::Connection;
use spake2::{Ed25519Group, Identity, Password, Spake2};
use tokio::io::AsyncReadExt;

use crate::code::Code;
use crate::failure::CloseReason;
use crate::protocol::{HANDSHAKE_LABEL, Streams, connection_secret, read_array};

pub(crate) const SPAKE_BYTES: usize = 33;

/// The first message begins with these bytes, which the host ignores.
const RESERVED: [u8; 8] = [0; 8];

/// The result of a handshake in which the peer proved the code.
pub(crate) struct Handshake {
    /// The peer's protocol version. The caller must check that it matches ours.
    pub(crate) version: u16,
    /// The ID under which the room is advertised on the LAN.
    pub(crate) room: u64,
    pub(crate) streams: Streams,
}

fn start(connection: &Connection, code: Code) -> Option<(Spake2<Ed25519Group>, Vec<u8>)> {
    let binding = connection_secret::<32>(connection, HANDSHAKE_LABEL)?;
    Some(Spake2::start_symmetric(&Password::new(code.digits()), &Identity::new(&binding)))
}

/// The guest's and the host's proofs of the SPAKE2 key. They differ, so neither can be echoed as the other.
pub(crate) fn proofs(key: &[u8]) -> Option<[blake3::Hash; 2]> {
    let key = key.try_into().ok()?;
    Some(["guest", "host"].map(|role| blake3::keyed_hash(key, role.as_bytes())))
}

/// The first message, from the guest. The second is the host's SPAKE2 message alone.
pub(crate) fn encode_hello(spake_message: &[u8]) -> Vec<u8> {
    [&RESERVED[..], spake_message].concat()
}

/// The third message, from the guest.
pub(crate) fn encode_guest_proof(proof: blake3::Hash, version: u16) -> Vec<u8> {
    [&proof.as_bytes()[..], &version.to_be_bytes()].concat()
}

/// The fourth message, from the host.
pub(crate) fn encode_host_proof(proof: blake3::Hash, version: u16, room: u64) -> Vec<u8> {
    [&proof.as_bytes()[..], &version.to_be_bytes(), &room.to_be_bytes()].concat()
}

/// Runs the guest's side. After a failure, the connection may hold the host's [`CloseReason`].
pub(crate) async fn initiate(connection: &Connection, code: Code, version: u16) -> Option<Handshake> {
    let (mut send, mut receive) = connection.open_bi().await.ok()?;
    let (spake, ours) = start(connection, code)?;
    send.write_all(&encode_hello(&ours)).await.ok()?;
    let theirs = read_array::<SPAKE_BYTES>(&mut receive).await?;
    let [guest, host] = proofs(&spake.finish(&theirs).ok()?)?;
    send.write_all(&encode_guest_proof(guest, version)).await.ok()?;
    // A `Hash` is compared in constant time.
    (host == read_array::<32>(&mut receive).await?).then_some(())?;
    let version = receive.read_u16().await.ok()?;
    let room = receive.read_u64().await.ok()?;
    Some(Handshake { version, room, streams: (send, receive) })
}

/// Runs the host's side. `code_to_prove` returns the room's code, or `None` if this guest is rate limited.
pub(crate) async fn respond(
    connection: &Connection,
    code_to_prove: impl FnOnce() -> Option<Code>,
    room: u64,
    version: u16,
) -> Option<Handshake> {
    let (mut send, mut receive) = connection.accept_bi().await.ok()?;
    read_array::<{ RESERVED.len() }>(&mut receive).await?;
    let theirs = read_array::<SPAKE_BYTES>(&mut receive).await?;
    let Some(code) = code_to_prove() else {
        CloseReason::TooManyGuesses.close(connection);
        return None;
    };
    let (spake, ours) = start(connection, code)?;
    send.write_all(&ours).await.ok()?;
    let [guest, host] = proofs(&spake.finish(&theirs).ok()?)?;
    if guest != read_array::<32>(&mut receive).await? {
        CloseReason::WrongCode.close(connection);
        return None;
    }
    let guest_version = receive.read_u16().await.ok()?;
    send.write_all(&encode_host_proof(host, version, room)).await.ok()?;
    Some(Handshake { version: guest_version, room, streams: (send, receive) })
}

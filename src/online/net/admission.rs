//! Proves that both ends hold the code, without showing it.
//!
//! SPAKE2 turns the code into a key, and each end then proves that it has that key. A secret of this
//! very connection goes into the exchange, so someone in the middle, who has two connections, fails
//! with both. A recording tells nothing, and each guess costs a connection.
//!
//! These four messages stay the same in every version, so that another version can be told so.

use iroh::endpoint::{Connection, RecvStream};
use spake2::{Ed25519Group, Identity, Password, Spake2};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::identity::Streams;
use super::{Code, Refusal};

const SPAKE_BYTES: usize = 33;

/// The first message begins with these bytes, which the host ignores.
const RESERVED: [u8; 8] = [0; 8];

/// What the other end said of itself, once it had proved that it holds the code.
pub(super) struct Admitted {
    pub(super) version: u16,
    /// The room's name in the LAN's list.
    pub(super) room: u64,
    pub(super) streams: Streams,
}

fn start(connection: &Connection, code: Code) -> Option<(Spake2<Ed25519Group>, Vec<u8>)> {
    let mut binding = [0; 32];
    connection.export_keying_material(&mut binding, b"pong admission", &[]).ok()?;
    Some(Spake2::start_symmetric(&Password::new(code.digits()), &Identity::new(&binding)))
}

/// The guest's proof and the host's. They differ, so that neither can be sent back as the other.
fn proofs(spake: Spake2<Ed25519Group>, theirs: &[u8]) -> Option<[blake3::Hash; 2]> {
    let key = spake.finish(theirs).ok()?.try_into().ok()?;
    Some(["guest", "host"].map(|role| blake3::keyed_hash(&key, role.as_bytes())))
}

pub(super) async fn read<const N: usize>(stream: &mut RecvStream) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    stream.read_exact(&mut bytes).await.ok().map(|()| bytes)
}

/// The guest's part. If it fails, the connection may hold the host's [`Refusal`].
pub(super) async fn ask(connection: &Connection, code: Code, version: u16) -> Option<Admitted> {
    let (mut send, mut receive) = connection.open_bi().await.ok()?;
    let (spake, ours) = start(connection, code)?;
    send.write_all(&[&RESERVED[..], &ours].concat()).await.ok()?;
    let [guest, host] = proofs(spake, &read::<SPAKE_BYTES>(&mut receive).await?)?;
    send.write_all(guest.as_bytes()).await.ok()?;
    send.write_u16(version).await.ok()?;
    // A `Hash` is compared in constant time.
    (host == read::<32>(&mut receive).await?).then_some(())?;
    let version = receive.read_u16().await.ok()?;
    let room = receive.read_u64().await.ok()?;
    Some(Admitted { version, room, streams: (send, receive) })
}

/// The host's part. `code_to_prove` gives the room's code, unless this caller may not guess just now.
pub(super) async fn answer(
    connection: &Connection,
    code_to_prove: impl FnOnce() -> Option<Code>,
    room: u64,
    version: u16,
) -> Option<Admitted> {
    let (mut send, mut receive) = connection.accept_bi().await.ok()?;
    read::<{ RESERVED.len() }>(&mut receive).await?;
    let theirs = read::<SPAKE_BYTES>(&mut receive).await?;
    let Some(code) = code_to_prove() else {
        Refusal::TooManyGuesses.close(connection);
        return None;
    };
    let (spake, ours) = start(connection, code)?;
    send.write_all(&ours).await.ok()?;
    let [guest, host] = proofs(spake, &theirs)?;
    if guest != read::<32>(&mut receive).await? {
        Refusal::WrongCode.close(connection);
        return None;
    }
    let theirs = receive.read_u16().await.ok()?;
    send.write_all(&[&host.as_bytes()[..], &version.to_be_bytes(), &room.to_be_bytes()].concat())
        .await
        .ok()?;
    Some(Admitted { version: theirs, room, streams: (send, receive) })
}

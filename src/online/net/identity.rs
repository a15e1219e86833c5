//! What a host and a guest know each other by, once the code has let the guest in.
//!
//! The host has a random key that never leaves its process, and each guest has a random [`Ticket`]. A guest takes
//! its seat, the first time and after every break, on a connection where both have been proved. Each proof covers a
//! secret of that very connection, so it is useless on any other. Neither depends on the code or the invitation.

use iroh::endpoint::{Connection, RecvStream, SendStream};
use iroh::{PublicKey, SecretKey, Signature};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::admission::read;
use super::entropy::random_bytes;

/// A relay serves one endpoint for each key, so a guest's overlapping attempts to reconnect each need their own.
pub(super) const KEYS_PER_TICKET: usize = 16;

pub(super) type Streams = (SendStream, RecvStream);

/// The secret that keeps a guest's seat. It is sent once, from the host to the guest.
#[derive(Clone, Copy)]
pub(super) struct Ticket([u8; 32]);

impl Ticket {
    pub(super) fn random() -> Self {
        Self(random_bytes())
    }

    /// The key that the guest uses at a relay for this attempt. The host can tell it from a stranger's.
    pub(super) fn relay_key(self, attempt: usize) -> SecretKey {
        let material = [&self.0[..], &[(attempt % KEYS_PER_TICKET) as u8]].concat();
        SecretKey::from_bytes(&blake3::derive_key("pong guest relay key", &material))
    }

    /// A `Hash` is compared in constant time.
    pub(super) fn proof(self, connection: &Connection) -> Option<blake3::Hash> {
        Some(blake3::keyed_hash(&self.0, &binding(connection, "pong ticket proof")?))
    }
}

/// What the host gives a guest who has proved the code.
#[derive(Clone, Copy)]
pub(super) struct Credentials {
    pub(super) host: PublicKey,
    /// With `host`, this makes the invitation's locator, so the guest can check that the key is the host's.
    pub(super) salt: u64,
    pub(super) ticket: Ticket,
}

impl Credentials {
    pub(super) async fn send(self, stream: &mut SendStream) -> Option<()> {
        stream.write_all(self.host.as_bytes()).await.ok()?;
        stream.write_u64(self.salt).await.ok()?;
        stream.write_all(&self.ticket.0).await.ok()
    }

    pub(super) async fn receive(stream: &mut RecvStream) -> Option<Self> {
        let host = PublicKey::from_bytes(&read(stream).await?).ok()?;
        let salt = stream.read_u64().await.ok()?;
        let ticket = Ticket(read(stream).await?);
        Some(Self { host, salt, ticket })
    }
}

/// A secret that only the two ends of `connection` have. Its length is that of nothing else that a host's key signs.
fn binding(connection: &Connection, purpose: &str) -> Option<[u8; 48]> {
    let mut secret = [0; 48];
    connection.export_keying_material(&mut secret, purpose.as_bytes(), &[]).ok()?;
    Some(secret)
}

const HOST_PROOF: &str = "pong host proof";

/// The host speaks first, and then reads the guest's proof of a ticket.
pub(super) async fn prove_host(connection: &Connection, key: &SecretKey) -> Option<(Streams, blake3::Hash)> {
    let (mut send, mut receive) = connection.open_bi().await.ok()?;
    send.write_all(&key.sign(&binding(connection, HOST_PROOF)?).to_bytes()).await.ok()?;
    let proof = blake3::Hash::from_bytes(read(&mut receive).await?);
    Some(((send, receive), proof))
}

/// Until this has succeeded, a guest sends nothing on the connection, and believes no reason for closing it.
pub(super) async fn verify_host(connection: &Connection, host: PublicKey) -> Option<Streams> {
    let (send, mut receive) = connection.accept_bi().await.ok()?;
    let signature = Signature::from_bytes(&read(&mut receive).await?);
    host.verify(&binding(connection, HOST_PROOF)?, &signature).ok()?;
    Some((send, receive))
}

pub(super) async fn prove_ticket(
    connection: &Connection,
    stream: &mut SendStream,
    ticket: Ticket,
) -> Option<()> {
    stream.write_all(ticket.proof(connection)?.as_bytes()).await.ok()
}

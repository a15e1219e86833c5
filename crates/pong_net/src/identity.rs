//! How the host and a guest authenticate each other after the handshake.
//!
//! The host has a random secret key that never leaves its process, and each guest has a random [`Ticket`].
//! On every session connection (one that carries the room's traffic), including each reconnection, the host
//! proves that it has the key and the guest proves that it has the ticket. Each proof is computed from a
//! secret exported from that connection's TLS session, so it cannot be replayed on another connection.
//! Neither proof depends on the room code or the invitation.

use iroh::endpoint::{Connection, RecvStream, SendStream};
use iroh::{PublicKey, SecretKey, Signature};
use tokio::io::AsyncReadExt;

use crate::protocol::{HOST_PROOF_LABEL, Streams, TICKET_PROOF_LABEL, connection_secret, read_array};
use crate::random::random_bytes;

/// How many relay keys are derived from one ticket. A relay serves one endpoint per key, so overlapping
/// attempts to reconnect each need their own key.
pub(crate) const KEYS_PER_TICKET: usize = 16;

/// The length of the connection secret that a proof signs or hashes. Nothing else that the host's key signs
/// has this length, so no other signature can be passed off as a proof.
pub(crate) const SECRET_BYTES: usize = 48;

/// The secret that identifies a guest across reconnections. It is sent once, from the host to the guest.
#[derive(Clone, Copy)]
pub(crate) struct Ticket(pub(crate) [u8; 32]);

impl Ticket {
    pub(crate) fn random() -> Self {
        Self(random_bytes())
    }

    /// The key that identifies the guest to a relay in this connection attempt. The host derives the same
    /// key, to tell guests from strangers.
    pub(crate) fn relay_key(self, attempt: usize) -> SecretKey {
        let material = [&self.0[..], &[(attempt % KEYS_PER_TICKET) as u8]].concat();
        SecretKey::from_bytes(&blake3::derive_key("pong guest relay key", &material))
    }

    /// Proves on `connection` that the sender has this ticket. A `Hash` is compared in constant time.
    pub(crate) fn proof(self, connection: &Connection) -> Option<blake3::Hash> {
        Some(blake3::keyed_hash(&self.0, &connection_secret::<SECRET_BYTES>(connection, TICKET_PROOF_LABEL)?))
    }
}

/// What the host sends to a guest who has proved that they know the room code.
#[derive(Clone, Copy)]
pub(crate) struct Credentials {
    pub(crate) host: PublicKey,
    /// The invitation's locator, which finds the host at its relay, is a hash of this salt and `host`. The
    /// guest recomputes the hash to check that `host` is the key of the host that made the invitation.
    pub(crate) salt: u64,
    pub(crate) ticket: Ticket,
}

impl Credentials {
    pub(crate) fn encode(self) -> Vec<u8> {
        [&self.host.as_bytes()[..], &self.salt.to_be_bytes(), &self.ticket.0].concat()
    }

    pub(crate) async fn receive(stream: &mut RecvStream) -> Option<Self> {
        let host = PublicKey::from_bytes(&read_array(stream).await?).ok()?;
        let salt = stream.read_u64().await.ok()?;
        let ticket = Ticket(read_array(stream).await?);
        Some(Self { host, salt, ticket })
    }
}

/// Sends the host's signature, and then reads the guest's proof of a ticket.
pub(crate) async fn prove_host(connection: &Connection, key: &SecretKey) -> Option<(Streams, blake3::Hash)> {
    let (mut send, mut receive) = connection.open_bi().await.ok()?;
    send.write_all(&key.sign(&connection_secret::<SECRET_BYTES>(connection, HOST_PROOF_LABEL)?).to_bytes())
        .await
        .ok()?;
    let proof = blake3::Hash::from_bytes(read_array(&mut receive).await?);
    Some(((send, receive), proof))
}

/// Checks the host's signature. Until this succeeds, a guest must send nothing on the connection, and must
/// not trust its close reason.
pub(crate) async fn verify_host(connection: &Connection, host: PublicKey) -> Option<Streams> {
    let (send, mut receive) = connection.accept_bi().await.ok()?;
    let signature = Signature::from_bytes(&read_array(&mut receive).await?);
    host.verify(&connection_secret::<SECRET_BYTES>(connection, HOST_PROOF_LABEL)?, &signature).ok()?;
    Some((send, receive))
}

pub(crate) async fn prove_ticket(
    connection: &Connection,
    stream: &mut SendStream,
    ticket: Ticket,
) -> Option<()> {
    stream.write_all(ticket.proof(connection)?.as_bytes()).await.ok()
}

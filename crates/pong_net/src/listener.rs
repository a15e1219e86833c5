//! Accepts connections at one of the host's endpoints: gives new guests a ticket, and ticket holders a
//! session.

use std::net::IpAddr;
use std::time::{Duration, Instant};

use iroh::Endpoint;
use iroh::endpoint::{Connection, Incoming, IncomingAddr};
use tokio::task::spawn_local;
use tokio::time::timeout;

use crate::endpoint::CONNECT_TIMEOUT;
use crate::failure::CloseReason;
use crate::link::DIRECT_SILENCE_TIMEOUT;
use crate::protocol::{PROTOCOL_VERSION, SESSION_ALPN};
use crate::rate_limiter::RateLimiter;
use crate::server_state::SharedServer;
use crate::transport::Event;
use crate::{handshake, identity};

/// Which of the host's endpoints is listening.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Listener {
    /// The only endpoint of a room that is joined by address.
    Address,
    /// The endpoint of an internet room that new guests dial for a ticket.
    Invitation,
    /// An internet room's own endpoint, which has the host's secret key.
    Room,
}

/// The origin of a connection, for rate limiting.
#[derive(Hash, Clone, Copy)]
enum Source {
    Network(u128),
    /// All relayed connections, since a relay does not reveal their addresses.
    Relayed,
}

impl Source {
    fn of(address: &IncomingAddr) -> Self {
        let IncomingAddr::Ip(address) = address else { return Self::Relayed };
        // One IPv6 customer has a whole /64.
        Self::Network(match address.ip().to_canonical() {
            IpAddr::V4(ip) => u128::from(ip.to_bits()) << 64,
            IpAddr::V6(ip) => ip.to_bits() >> 64,
        })
    }
}

/// Listens until `endpoint` is closed, at the latest when the room closes.
pub(crate) fn start(endpoint: &Endpoint, listener: Listener, server: &SharedServer) {
    let endpoints = &mut server.borrow_mut().endpoints;
    endpoints.retain(|endpoint| !endpoint.is_closed());
    endpoints.push(endpoint.clone());
    spawn_local(listen(endpoint.clone(), listener, server.clone()));
}

/// Accepts connections at a limited rate, so that a flood of handshakes cannot occupy the thread. Each
/// endpoint has its own limit, as does each ticket holder who connects through a relay. So a removed player,
/// who still knows the room's endpoint, cannot lock out new or existing guests by flooding it.
async fn listen(endpoint: Endpoint, listener: Listener, server: SharedServer) {
    let mut per_source = RateLimiter::new(256, 20, Duration::from_millis(100));
    let mut all_sources = RateLimiter::new(1, 40, Duration::from_millis(10));
    while let Some(incoming) = endpoint.accept().await {
        let from = incoming.remote_addr();
        let source = Source::of(&from);
        let now = Instant::now();
        let is_guest_allowed = match from {
            IncomingAddr::Ip(_) if !incoming.remote_addr_validated() => {
                // A spoofed address costs one small reply, and counts against no rate limit.
                _ = incoming.retry();
                continue;
            }
            IncomingAddr::Relay { endpoint_id, .. } if listener == Listener::Room => {
                let mut server = server.borrow_mut();
                server.relayed_at = server.relayed_at.max(now + DIRECT_SILENCE_TIMEOUT);
                server.ticket_of(endpoint_id).map(|issued| issued.handshakes.take((), now))
            }
            _ => None,
        };
        if is_guest_allowed.unwrap_or_else(|| per_source.take(source, now) && all_sources.take(source, now)) {
            spawn_local(timeout(CONNECT_TIMEOUT, accept(incoming, source, endpoint.clone(), server.clone())));
        } else {
            incoming.ignore();
        }
    }
}

async fn accept(incoming: Incoming, source: Source, endpoint: Endpoint, server: SharedServer) -> Option<()> {
    let connection = incoming.await.ok()?;
    if connection.alpn() == SESSION_ALPN {
        accept_session(endpoint, connection, server).await
    } else {
        give_ticket(connection, source, server).await
    }
}

async fn give_ticket(connection: Connection, source: Source, server: SharedServer) -> Option<()> {
    let room = server.borrow().room;
    let salt = server.borrow().salt;
    let code_to_prove = || {
        let mut server = server.borrow_mut();
        server.guesses.take(source, Instant::now()).then_some(server.code)
    };
    let mut accepted = handshake::respond(&connection, code_to_prove, room, PROTOCOL_VERSION).await?;
    server.borrow_mut().guesses.refund(source);
    if server.borrow().salt != salt {
        // The salt changed, so a guest was removed during the handshake. This client may be that guest.
        CloseReason::WrongCode.close(&connection);
    } else if accepted.version == PROTOCOL_VERSION {
        let credentials = server.borrow_mut().issue_ticket(connection.remote_id());
        accepted.streams.0.write_all(&credentials.encode()).await.ok()?;
    } else {
        server.borrow().event_sender.send(Event::OtherVersion);
    }
    // Closing now could lose the answer.
    connection.closed().await;
    Some(())
}

async fn accept_session(endpoint: Endpoint, connection: Connection, server: SharedServer) -> Option<()> {
    let key = server.borrow().key.clone();
    let (streams, proof) = identity::prove_host(&connection, &key).await?;
    server.borrow_mut().connect_guest(endpoint, connection, streams, proof);
    Some(())
}

//! Answers the calls to one of the host's endpoints: gives newcomers a ticket, and ticket holders their seat.

use std::net::IpAddr;
use std::time::{Duration, Instant};

use iroh::Endpoint;
use iroh::endpoint::{Connection, Incoming, IncomingAddr};
use tokio::task::spawn_local;
use tokio::time::timeout;

use super::allowance::Allowances;
use super::door::Shared;
use super::endpoint::{ANSWER_WITHIN, SEAT_PROTOCOL};
use super::link::SILENCE;
use super::{Event, Refusal, VERSION, admission, identity};

/// Which of the host's endpoints is listening.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Listener {
    Address,
    Invitation,
    /// An internet room's own endpoint, which has the host's secret key.
    Room,
}

/// Whose handshakes and guesses are counted together.
#[derive(Hash, Clone, Copy)]
enum Source {
    Network(u128),
    /// A relay does not say where from.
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

/// Listens until `endpoint` is closed, which the room's end does at the latest.
pub(super) fn start(endpoint: &Endpoint, listener: Listener, door: &Shared) {
    let endpoints = &mut door.borrow_mut().endpoints;
    endpoints.retain(|endpoint| !endpoint.is_closed());
    endpoints.push(endpoint.clone());
    spawn_local(listen(endpoint.clone(), listener, door.clone()));
}

/// Rate limits keep a flood of handshakes from taking the thread's time. Each endpoint has its own, and so has each
/// guest at a relay. A removed player, who still knows the room's endpoint, can use up neither.
async fn listen(endpoint: Endpoint, listener: Listener, door: Shared) {
    let mut per_source = Allowances::new(256, 20, Duration::from_millis(100));
    let mut all_sources = Allowances::new(1, 40, Duration::from_millis(10));
    while let Some(incoming) = endpoint.accept().await {
        let from = incoming.remote_addr();
        let source = Source::of(&from);
        let now = Instant::now();
        let guest_allowance = match from {
            IncomingAddr::Ip(_) if !incoming.remote_addr_validated() => {
                // A forged address costs one small answer, and uses up nobody's allowance.
                _ = incoming.retry();
                continue;
            }
            IncomingAddr::Relay { endpoint_id, .. } if listener == Listener::Room => {
                let mut door = door.borrow_mut();
                door.relayed_at = door.relayed_at.max(now + SILENCE);
                door.pass_of(endpoint_id).map(|pass| pass.handshakes.take((), now))
            }
            _ => None,
        };
        if guest_allowance.unwrap_or_else(|| per_source.take(source, now) && all_sources.take(source, now)) {
            spawn_local(timeout(ANSWER_WITHIN, answer(incoming, source, endpoint.clone(), door.clone())));
        } else {
            incoming.ignore();
        }
    }
}

async fn answer(incoming: Incoming, source: Source, endpoint: Endpoint, door: Shared) -> Option<()> {
    let connection = incoming.await.ok()?;
    if connection.alpn() == SEAT_PROTOCOL {
        give_seat(endpoint, connection, door).await
    } else {
        give_ticket(connection, source, door).await
    }
}

async fn give_ticket(connection: Connection, source: Source, door: Shared) -> Option<()> {
    let room = door.borrow().room;
    let salt = door.borrow().salt;
    let code_to_prove = || {
        let mut door = door.borrow_mut();
        door.guesses.take(source, Instant::now()).then_some(door.code)
    };
    let mut admitted = admission::answer(&connection, code_to_prove, room, VERSION).await?;
    door.borrow_mut().guesses.give_back(source);
    if door.borrow().salt != salt {
        // Someone was removed during the handshake, and it may have been this caller.
        Refusal::WrongCode.close(&connection);
    } else if admitted.version == VERSION {
        let credentials = door.borrow_mut().issue_pass(connection.remote_id());
        credentials.send(&mut admitted.streams.0).await?;
    } else {
        door.borrow().frames.tell(Event::OtherVersion);
    }
    // Closing now could lose the answer.
    connection.closed().await;
    Some(())
}

async fn give_seat(endpoint: Endpoint, connection: Connection, door: Shared) -> Option<()> {
    let key = door.borrow().key.clone();
    let (streams, proof) = identity::prove_host(&connection, &key).await?;
    door.borrow_mut().seat(endpoint, connection, streams, proof);
    Some(())
}

//! A guest's end: calls the host, and calls again whenever the host goes silent.

use std::cell::{Cell, OnceCell, RefCell};
use std::net::SocketAddr;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use iroh::endpoint::Connection;
use iroh::{Endpoint, EndpointAddr, SecretKey};
use tokio::sync::mpsc;
use tokio::task::{JoinSet, spawn_blocking, spawn_local};
use tokio::time::{sleep, timeout};

use super::admission::{self, Admitted};
use super::endpoint::{self, ANSWER_WITHIN, PROTOCOL, first_of, known_key};
use super::link::{Link, ROUND};
use super::nearby::nearness;
use super::{
    Code, Failure, Frames, Meeting, Nearby, Order, Orders, PATIENCE, Refusal, Relay, Route, Seat, VERSION,
    random,
};

/// Each attempt has a new endpoint, which knows nothing of an address that has stopped working.
const ATTEMPTS: Duration = Duration::from_secs(1);

/// Whom to call.
#[derive(Clone)]
pub(crate) enum Host {
    /// At whichever of these addresses answers. Finding them may take seconds.
    At(Arc<dyn Fn() -> Result<Vec<SocketAddr>, String> + Send + Sync>),
    Internet(Meeting, Relay),
}

struct Caller {
    host: Host,
    code: Code,
    ticket: u64,
    /// The host's name for its room, once this guest has been in it.
    room: Cell<Option<u64>>,
    /// What to report if the first call runs out of time.
    excuse: RefCell<Failure>,
    /// Where a host on the LAN says its new address. It listens from the start, since a host that has just
    /// said so will not again for a second.
    nearby: OnceCell<Nearby>,
}

/// Runs until `orders` is closed.
pub(super) async fn stay(host: Host, code: Code, mut orders: Orders, frames: Frames) -> Result<(), Failure> {
    let excuse = RefCell::new(match &host {
        Host::At(_) => Failure::NoAnswer,
        Host::Internet(_, relay) => relay.silence(),
    });
    let caller =
        Rc::new(Caller { host, code, ticket: random(), room: None.into(), excuse, nearby: OnceCell::new() });
    let ((heard, mut datagrams), mut rounds) = (mpsc::channel(8), tokio::time::interval(ROUND));
    let (mut link, mut calling, began) = (None::<Link>, JoinSet::new(), Instant::now());
    loop {
        tokio::select! {
            order = orders.recv() => match (order, &mut link) {
                (Some(Order::Say(_, message)), Some(link)) => link.say(message),
                (Some(Order::Datagram(datagram)), Some(link)) => link.send(datagram),
                (Some(_), _) => {}
                (None, _) => break,
            },
            Some((_, datagram)) = datagrams.recv() => {
                link.iter_mut().for_each(|link| link.heard_at = Instant::now());
                if !Vec::is_empty(&datagram) {
                    _ = frames.datagrams.try_send(datagram);
                }
            }
            Some(Ok(called)) = calling.join_next() => {
                let (reached, Admitted { streams, .. }) = called?;
                if let Some(old) = link.replace(Link::open(reached, streams, Seat::HOST, &frames, &heard)) {
                    spawn_local(endpoint::close(old.endpoint.clone()));
                }
            }
            _ = rounds.tick() => {
                match &mut link {
                    None if began.elapsed() > ANSWER_WITHIN => return Err(caller.excuse.borrow().clone()),
                    None => {}
                    Some(link) if let Some(refusal) = Refusal::of(&link.connection) => return Err(refusal.into()),
                    Some(link) if link.heard_at.elapsed() > PATIENCE => return Err(Failure::HostSilent),
                    Some(link) => link.look_over(&frames),
                }
                if link.as_ref().is_some_and(|link| link.route != Route::Silent) {
                    calling.abort_all();
                } else if calling.is_empty() {
                    calling.spawn_local(caller.clone().call());
                }
            }
        }
    }
    if let Some(link) = link {
        Refusal::Goodbye.close(&link.connection);
        endpoint::close(link.endpoint.clone()).await;
    }
    Ok(())
}

impl Caller {
    /// Goes on until it is let in or refused.
    async fn call(self: Rc<Self>) -> Result<((Endpoint, Connection), Admitted), Failure> {
        // A host that comes to its relay afresh loses the calls that it was answering, and a match is waiting.
        let mut patience = if self.room.get().is_some() { ATTEMPTS } else { ANSWER_WITHIN / 2 };
        loop {
            let (endpoint, connection) = self.clone().reach().await?;
            let asked = admission::ask(&connection, self.code, self.ticket, VERSION);
            let admitted = timeout(patience, asked).await.ok().flatten();
            patience = (patience * 2).min(ANSWER_WITHIN / 2);
            let failure = match (admitted, Refusal::of(&connection)) {
                (Some(admitted), _) if admitted.version != VERSION => Some(Failure::OtherVersion),
                (Some(admitted), _)
                    if self.room.replace(Some(admitted.id)).is_none_or(|room| room == admitted.id) =>
                {
                    return Ok(((endpoint, connection), admitted));
                }
                (Some(_), _) => Some(Failure::Closed),
                (None, Some(Refusal::TooManyGuesses)) => {
                    self.excuse.replace(Failure::TooManyGuesses);
                    sleep(ATTEMPTS / 2).await;
                    None
                }
                // The code that let this guest in has been changed, and their seat has gone.
                (None, Some(Refusal::WrongCode)) if self.room.get().is_some() => Some(Failure::Removed),
                (None, refusal) => refusal.map(Failure::from),
            };
            spawn_local(endpoint::close(endpoint));
            if let Some(failure) = failure {
                return Err(failure);
            }
            sleep(ROUND).await;
        }
    }

    async fn reach(self: Rc<Self>) -> Result<(Endpoint, Connection), Failure> {
        match self.host.clone() {
            Host::Internet(meeting, relay) => {
                let host = EndpointAddr::new(meeting.key().public()).with_relay_url(meeting.url(&relay)?);
                Ok(first_of(ATTEMPTS, |attempts| {
                    _ = attempts.spawn_local(self.clone().dial_relay(host.clone()))
                })
                .await)
            }
            Host::At(lookup) => {
                let found = spawn_blocking(move || lookup()).await.map_err(Failure::network)?;
                let addresses = match self.room.get() {
                    None => found.map_err(Failure::Unreachable)?,
                    Some(_) => found.unwrap_or_default(),
                };
                let is_near = nearness();
                if addresses.iter().any(|address| is_near(&address.ip())) {
                    self.nearby.get_or_init(Nearby::new);
                }
                let mut is_late = false;
                let attempts = first_of(ATTEMPTS / 2, |attempts| {
                    let known = self.nearby.get().zip(self.room.get());
                    let moved = known.map(|(nearby, room)| nearby.addresses_of(room)).unwrap_or_default();
                    for &address in
                        addresses.iter().chain(moved.iter().filter(|moved| !addresses.contains(moved)))
                    {
                        attempts.spawn_local(async move { dial_address(address).await.map(Ok) });
                        if is_late && self.room.get().is_none() {
                            attempts.spawn_local(async move {
                                is_plain_udp(address).await.then_some(Err(Failure::OtherVersion))
                            });
                        }
                    }
                    is_late = true;
                });
                attempts.await
            }
        }
    }

    async fn dial_relay(self: Rc<Self>, host: EndpointAddr) -> Option<(Endpoint, Connection)> {
        let relays = host.relay_urls().cloned().collect();
        let endpoint = endpoint::relayed(SecretKey::generate(), relays, &[]).await.ok()?;
        let note_the_relay = async {
            endpoint.online().await;
            self.excuse.replace_with(|old| {
                if matches!(old, Failure::NoRelay(_)) { Failure::NotAtRelay } else { old.clone() }
            });
            std::future::pending().await
        };
        tokio::select! {
            never = note_the_relay => never,
            dialled = dial(endpoint.clone(), host) => dialled,
        }
    }
}

async fn dial_address(address: SocketAddr) -> Option<(Endpoint, Connection)> {
    dial(endpoint::facing(address).await.ok()?, EndpointAddr::new(known_key().public()).with_ip_addr(address))
        .await
}

async fn dial(endpoint: Endpoint, host: EndpointAddr) -> Option<(Endpoint, Connection)> {
    let connection = timeout(ANSWER_WITHIN / 2, endpoint.connect(host, PROTOCOL)).await.ok()?.ok()?;
    Some((endpoint, connection))
}

/// Whether the host speaks a protocol before version 4. Those answer an empty hello of their own, with a refusal.
async fn is_plain_udp(address: SocketAddr) -> bool {
    let asked = async {
        let socket = endpoint::socket_to(address).ok()?;
        socket.set_nonblocking(true).ok()?;
        let (socket, mut bytes) = (tokio::net::UdpSocket::from_std(socket).ok()?, [0; 256]);
        bytes[..5].copy_from_slice(b"PONG?");
        socket.send(&bytes).await.ok()?;
        socket.recv(&mut bytes).await.ok().filter(|_| bytes.starts_with(b"PONG!"))
    };
    timeout(ATTEMPTS, asked).await.is_ok_and(|answer| answer.is_some())
}

//! The host's end: lets guests in, keeps their seats, and passes datagrams between the two who play.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::rc::Rc;
use std::time::{Duration, Instant};

use iroh::endpoint::{Incoming, IncomingAddr};
use iroh::{Endpoint, RelayUrl, Watcher};
use tokio::sync::mpsc;
use tokio::task::{JoinSet, spawn_local};
use tokio::time::timeout;

use super::admission;
use super::allowance::Allowances;
use super::endpoint::{self, ANSWER_WITHIN, first_of};
use super::link::{Heard, Link, ROUND, SILENCE};
use super::nearby::Advert;
use super::{
    Code, Event, Failure, Frames, Meeting, Order, Orders, PATIENCE, Place, Refusal, Relay, Route, Seat,
    VERSION, random,
};

/// The least time between two new starts at the relay.
const RENEWAL: Duration = Duration::from_secs(3);

/// Where a room opens.
pub(crate) enum Venue {
    /// At the first of these sets of addresses that is free. The LAN is told, under the host's name.
    At { choices: Vec<Vec<SocketAddr>>, name: String },
    /// With no addresses, any port will do.
    Internet { relay: Relay, addresses: Vec<SocketAddr> },
}

struct Guest {
    link: Link,
    ticket: u64,
    /// The one that they came in with.
    code: Code,
}

/// Whose guesses are counted together.
#[derive(Hash, Clone, Copy)]
enum Guesser {
    Guest(Seat),
    Network(u128),
    /// A relay does not say where from.
    Relayed,
}

impl Guesser {
    fn at(address: &IncomingAddr) -> Self {
        let IncomingAddr::Ip(address) = address else { return Self::Relayed };
        // One IPv6 customer has a whole /64.
        Self::Network(match address.ip().to_canonical() {
            IpAddr::V4(ip) => u128::from(ip.to_bits()) << 64,
            IpAddr::V6(ip) => ip.to_bits() >> 64,
        })
    }
}

struct Door {
    room: u64,
    code: Code,
    guests: BTreeMap<Seat, Guest>,
    last_seat: Seat,
    pair: [Seat; 2],
    /// These keep a flood of handshakes from taking the thread's time.
    handshakes: [Allowances; 2],
    guesses: Allowances,
    /// When the relay was last known to work.
    relayed_at: Instant,
    frames: Frames,
    heard: Heard,
}

type Shared = Rc<RefCell<Door>>;

/// Runs until `orders` is closed.
pub(super) async fn keep(
    venue: Venue,
    code: Code,
    mut orders: Orders,
    frames: Frames,
) -> Result<(), Failure> {
    let room = random();
    let (first, relayed, _advert) = match venue {
        Venue::At { choices, name } => {
            let endpoint = listen(&choices).await?;
            let sockets = endpoint.bound_sockets();
            let advert = Advert::new(room, &name, &sockets);
            frames.tell(Event::Open(Place::At(sockets)));
            (endpoint, None, advert)
        }
        Venue::Internet { relay, addresses } => {
            let (endpoint, meeting, url) = meet(&relay, &addresses).await?;
            frames.tell(Event::Open(Place::Internet(meeting)));
            (endpoint, Some((meeting, url)), None)
        }
    };
    let (heard, mut datagrams) = mpsc::channel(8);
    let door = Rc::new(RefCell::new(Door {
        room,
        code,
        guests: BTreeMap::new(),
        last_seat: Seat::HOST,
        pair: [Seat::HOST; 2],
        handshakes: [
            Allowances::new(256, 20, Duration::from_millis(100)),
            Allowances::new(1, 40, Duration::from_millis(10)),
        ],
        guesses: Allowances::new(256, 10, Duration::from_secs(1)),
        relayed_at: Instant::now(),
        frames,
        heard,
    }));
    spawn_local(accept(first.clone(), door.clone()));
    let (mut endpoints, mut renewing, mut rounds) =
        (vec![first], JoinSet::new(), tokio::time::interval(ROUND));
    loop {
        tokio::select! {
            order = orders.recv() => match order {
                Some(order) => door.borrow_mut().obey(order),
                None => break,
            },
            Some((from, datagram)) = datagrams.recv() => door.borrow_mut().pass(from, datagram),
            // If a call has come meanwhile, dropping the new endpoint gives the old one its place back.
            Some(Ok(endpoint)) = renewing.join_next() => if door.borrow().doubts_the_relay() {
                spawn_local(accept(Endpoint::clone(&endpoint), door.clone()));
                endpoints.push(endpoint);
                door.borrow_mut().relayed_at = Instant::now() + RENEWAL;
            },
            _ = rounds.tick() => {
                let mut door = door.borrow_mut();
                door.look_over();
                match relayed.as_ref().filter(|_| door.doubts_the_relay()) {
                    Some((meeting, url)) if renewing.is_empty() => _ = renewing.spawn_local(renew(*meeting, url.clone())),
                    Some(_) => {}
                    None => renewing.abort_all(),
                }
                let older = ..endpoints.len() - 1;
                for unused in endpoints.extract_if(older, |endpoint| !door.uses(endpoint)) {
                    spawn_local(endpoint::close(unused));
                }
            }
        }
    }
    door.borrow().guests.values().for_each(|guest| Refusal::Goodbye.close(&guest.link.connection));
    for endpoint in endpoints {
        endpoint::close(endpoint).await;
    }
    Ok(())
}

async fn listen(choices: &[Vec<SocketAddr>]) -> Result<Endpoint, Failure> {
    let mut listening = Err(Failure::network("there is no address to listen on"));
    for addresses in choices {
        if listening.is_err() {
            listening = endpoint::listening(addresses).await;
        }
    }
    listening
}

/// Finds the nearest relay, and stays with it, since the invitation names it.
async fn meet(relay: &Relay, addresses: &[SocketAddr]) -> Result<(Endpoint, Meeting, RelayUrl), Failure> {
    let meeting = Meeting::random();
    let endpoint = endpoint::relayed(meeting.key(), relay.urls(), addresses).await?;
    _ = timeout(ANSWER_WITHIN, endpoint.online()).await;
    let home = endpoint.home_relay_status().get().into_iter().find(|status| status.is_connected());
    let home = home.ok_or_else(|| relay.silence())?.url().clone();
    for other in relay.urls().iter().filter(|&url| *url != home) {
        endpoint.remove_relay(other).await;
    }
    Ok((endpoint, meeting.at(&home, relay), home))
}

/// iroh takes 20 seconds to notice that a router has changed its address, so this comes to the relay afresh.
async fn renew(meeting: Meeting, url: RelayUrl) -> Endpoint {
    first_of(RENEWAL, |attempts| {
        let relays = vec![url.clone()];
        attempts.spawn_local(async move {
            let endpoint = endpoint::relayed(meeting.key(), relays, &[]).await.ok()?;
            timeout(ANSWER_WITHIN, endpoint.online()).await.ok().map(|()| endpoint)
        });
    })
    .await
}

async fn accept(endpoint: Endpoint, door: Shared) {
    while let Some(incoming) = endpoint.accept().await {
        let (from, now) = (incoming.remote_addr(), Instant::now());
        if matches!(from, IncomingAddr::Ip(_)) && !incoming.remote_addr_validated() {
            // A forged address costs one small answer, and uses up nobody's allowance.
            _ = incoming.retry();
        } else if door.borrow_mut().handshakes.iter_mut().all(|limit| limit.take(Guesser::at(&from), now)) {
            spawn_local(timeout(ANSWER_WITHIN, admit(incoming, endpoint.clone(), door.clone())));
        } else {
            incoming.ignore();
        }
    }
}

async fn admit(incoming: Incoming, endpoint: Endpoint, door: Shared) -> Option<()> {
    let mut guesser = Guesser::at(&incoming.remote_addr());
    if matches!(guesser, Guesser::Relayed) {
        door.borrow_mut().relayed_at = Instant::now() + SILENCE;
    }
    let connection = incoming.await.ok()?;
    let (room, mut code) = (door.borrow().room, None);
    let code_for = |ticket| {
        let mut door = door.borrow_mut();
        let seat = door.seat_of(ticket);
        guesser = seat.map_or(guesser, Guesser::Guest);
        code = door.guesses.take(guesser, Instant::now()).then(|| door.code_of(seat));
        code
    };
    let admitted = admission::answer(&connection, code_for, room, VERSION).await?;
    door.borrow_mut().guesses.give_back(guesser);
    if admitted.version != VERSION {
        door.borrow().frames.tell(Event::OtherVersion);
        // Closing now could lose the answer that tells them so.
        connection.closed().await;
        return None;
    }
    let (mut door, ticket) = (door.borrow_mut(), admitted.id);
    let known = door.seat_of(ticket);
    // They may have been removed meanwhile.
    let code = code.filter(|&code| code == door.code_of(known))?;
    let seat = known.unwrap_or(Seat(door.last_seat.0 + 1));
    door.last_seat = door.last_seat.max(seat);
    let link = Link::open((endpoint, connection), admitted.streams, seat, &door.frames, &door.heard);
    door.guests.insert(seat, Guest { link, ticket, code });
    Some(())
}

impl Door {
    fn seat_of(&self, ticket: u64) -> Option<Seat> {
        self.guests.iter().find(|(_, guest)| guest.ticket == ticket).map(|(&seat, _)| seat)
    }

    fn code_of(&self, seat: Option<Seat>) -> Code {
        seat.map_or(self.code, |seat| self.guests[&seat].code)
    }

    fn uses(&self, endpoint: &Endpoint) -> bool {
        self.guests.values().any(|guest| guest.link.endpoint.bound_sockets() == endpoint.bound_sockets())
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Say(seat, message) => _ = self.guests.get(&seat).map(|guest| guest.link.say(message)),
            Order::Datagram(datagram) => self.pass(Seat::HOST, datagram),
            Order::Pair(pair) => self.pair = pair,
            Order::Dismiss(seat, refusal) => {
                _ = self.guests.remove(&seat).map(|guest| refusal.close(&guest.link.connection))
            }
            Order::Recode(code) => self.code = code,
        }
    }

    /// Two guests' datagrams never wait for the host's frame.
    fn pass(&mut self, from: Seat, datagram: Vec<u8>) {
        if let Some(Guest { link, .. }) = self.guests.get_mut(&from) {
            link.heard_at = Instant::now();
            if link.route == Route::Relayed {
                self.relayed_at = self.relayed_at.max(link.heard_at);
            }
        }
        let to = self.pair.iter().position(|&seat| seat == from).map(|index| self.pair[1 - index]);
        match to.filter(|_| !datagram.is_empty()) {
            Some(Seat::HOST) => _ = self.frames.datagrams.try_send(datagram),
            Some(to) => _ = self.guests.get_mut(&to).map(|guest| guest.link.send(datagram)),
            None => {}
        }
    }

    fn look_over(&mut self) {
        self.guests.retain(|&seat, Guest { link, .. }| {
            link.look_over(&self.frames);
            let gone = match Refusal::of(&link.connection) {
                Some(_) => Some(Event::Left(seat)),
                None => (link.heard_at.elapsed() > PATIENCE).then_some(Event::Lost(seat)),
            };
            gone.map(|event| self.frames.tell(event)).is_none()
        });
    }

    /// Someone is silent, and nothing has come through the relay. It is said a little before they call again.
    fn doubts_the_relay(&self) -> bool {
        let is_stale = |time: Instant| time.elapsed() > SILENCE * 3 / 4;
        is_stale(self.relayed_at) && self.guests.values().any(|guest| is_stale(guest.link.heard_at))
    }
}

//! The host's end: lets guests in, keeps their seats, and passes datagrams between the two who play.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::convert::Infallible;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::{Duration, Instant};

use iroh::endpoint::Connection;
use iroh::{Endpoint, EndpointId, SecretKey};
use tokio::sync::mpsc;
use tokio::task::{spawn_blocking, spawn_local};

use super::allowance::Allowances;
use super::endpoint::{self, Internet};
use super::identity::{Credentials, KEYS_PER_TICKET, Streams, Ticket};
use super::interfaces::reachable_at;
use super::link::{Heard, Link, ROUND};
use super::listener::{self, Listener};
use super::nearby::Advert;
use super::registration::register;
use super::{
    Code, Event, Failure, Frames, Meeting, Order, Orders, PATIENCE, Place, Refusal, Relay, Route, Seat,
    random,
};

/// How many tickets may be waiting for their first use.
const MAX_UNUSED_PASSES: usize = 32;

/// The host comes to the relay afresh this long before a silent guest calls again.
const RENEWAL_LEAD: Duration = Duration::from_millis(250);

/// Where a room opens.
pub(crate) enum Venue {
    /// At the first of these sets of addresses that is free. The LAN is told, under the host's name.
    At { choices: Vec<Vec<SocketAddr>>, name: String },
    /// With no addresses, any port will do.
    Internet { relay: Relay, addresses: Vec<SocketAddr> },
}

/// The host's record of a ticket that it has issued.
pub(super) struct Pass {
    ticket: Ticket,
    /// Every key that the ticket's holder may have at a relay.
    relay_keys: Vec<EndpointId>,
    pub(super) handshakes: Allowances,
}

struct Guest {
    link: Link,
    pass: Pass,
}

pub(super) struct Door {
    /// The room's name in the LAN's list.
    pub(super) room: u64,
    /// The host's identity. Nothing that a guest is given leads to it.
    pub(super) key: SecretKey,
    pub(super) code: Code,
    /// Changes with the code, and with `key` makes `meeting`.
    pub(super) salt: u64,
    /// An internet room has one, once it is open.
    pub(super) meeting: Option<Meeting>,
    guests: BTreeMap<Seat, Guest>,
    /// The oldest comes first.
    unused_passes: VecDeque<Pass>,
    last_seat: Seat,
    pair: [Seat; 2],
    pub(super) guesses: Allowances,
    /// When the relay was last known to work.
    pub(super) relayed_at: Instant,
    /// They are closed with the room.
    pub(super) endpoints: Vec<Endpoint>,
    pub(super) frames: Frames,
    heard: Heard,
}

pub(super) type Shared = Rc<RefCell<Door>>;

/// Runs until `orders` is closed.
pub(super) async fn keep(
    venue: Venue,
    code: Code,
    internet: Internet,
    mut orders: Orders,
    frames: Frames,
) -> Result<(), Failure> {
    let (heard, mut datagrams) = mpsc::channel(8);
    let door = Rc::new(RefCell::new(Door {
        room: random(),
        key: SecretKey::generate(),
        code,
        salt: random(),
        meeting: None,
        guests: BTreeMap::new(),
        unused_passes: VecDeque::new(),
        last_seat: Seat::HOST,
        pair: [Seat::HOST; 2],
        guesses: Allowances::new(256, 10, Duration::from_secs(1)),
        relayed_at: Instant::now(),
        endpoints: Vec::new(),
        frames,
        heard,
    }));
    let stay_open = async {
        match venue {
            Venue::At { choices, name } => listen(door.clone(), &choices, &name).await,
            Venue::Internet { relay, addresses } => register(door.clone(), internet, relay, addresses).await,
        }
    };
    let serve_guests = async {
        let mut rounds = tokio::time::interval(ROUND);
        loop {
            tokio::select! {
                order = orders.recv() => match order {
                    Some(order) => door.borrow_mut().obey(order),
                    None => break,
                },
                Some((from, datagram)) = datagrams.recv() => door.borrow_mut().pass(from, datagram),
                _ = rounds.tick() => door.borrow_mut().look_over(),
            }
        }
    };
    tokio::select! {
        Err(failure) = stay_open => return Err(failure),
        () = serve_guests => {}
    }
    let mut door = door.borrow_mut();
    for guest in std::mem::take(&mut door.guests).into_values() {
        Refusal::Goodbye.close(&guest.link.connection);
    }
    for endpoint in door.endpoints.drain(..) {
        spawn_local(endpoint::close(endpoint));
    }
    Ok(())
}

/// Opens a room by address, and advertises it for as long as this runs.
async fn listen(door: Shared, choices: &[Vec<SocketAddr>], name: &str) -> Result<Infallible, Failure> {
    let mut listening = Err(Failure::network("there is no address to listen on"));
    for addresses in choices {
        if listening.is_err() {
            listening = endpoint::listening(addresses).await;
        }
    }
    let endpoint = listening?;
    listener::start(&endpoint, Listener::Address, &door);
    let sockets = endpoint.bound_sockets();
    let _advert = Advert::new(door.borrow().room, name, &sockets);
    let addresses = spawn_blocking(move || reachable_at(&sockets)).await.map_err(Failure::network)?;
    door.borrow().frames.tell(Event::Open(Place::At(addresses)));
    std::future::pending().await
}

impl Door {
    /// For a newcomer who has proved the code, from the endpoint `caller`.
    pub(super) fn issue_pass(&mut self, caller: EndpointId) -> Credentials {
        let ticket = Ticket::random();
        let later_keys = (0..KEYS_PER_TICKET).map(|attempt| ticket.relay_key(attempt).public());
        if self.unused_passes.len() == MAX_UNUSED_PASSES {
            self.unused_passes.pop_front();
        }
        self.unused_passes.push_back(Pass {
            ticket,
            relay_keys: later_keys.chain([caller]).collect(),
            handshakes: Allowances::new(1, 20, Duration::from_millis(100)),
        });
        Credentials { host: self.key.public(), salt: self.salt, ticket }
    }

    pub(super) fn pass_of(&mut self, caller: EndpointId) -> Option<&mut Pass> {
        let in_use = self.guests.values_mut().map(|guest| &mut guest.pass);
        in_use.chain(&mut self.unused_passes).find(|pass| pass.relay_keys.contains(&caller))
    }

    /// Connects whoever has sent `proof` to their seat, which is a new one at a ticket's first use.
    pub(super) fn seat(
        &mut self,
        endpoint: Endpoint,
        connection: Connection,
        streams: Streams,
        proof: blake3::Hash,
    ) {
        let is_proved = |pass: &Pass| pass.ticket.proof(&connection) == Some(proof);
        let seated = self.guests.extract_if(.., |_, guest| is_proved(&guest.pass)).next();
        let unused = self.unused_passes.iter().position(is_proved);
        let (seat, pass) = if let Some((seat, guest)) = seated {
            (seat, guest.pass)
        } else if let Some(pass) = unused.and_then(|index| self.unused_passes.remove(index)) {
            self.last_seat.0 += 1;
            (self.last_seat, pass)
        } else {
            return Refusal::Removed.close(&connection);
        };
        let link = Link::open((endpoint, connection), streams, seat, &self.frames, &self.heard);
        self.guests.insert(seat, Guest { link, pass });
    }

    pub(super) fn uses(&self, endpoint: &Endpoint) -> bool {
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
            Order::Recode(code) => self.change_invitation(code),
        }
    }

    /// Nothing that the old invitation gave works after this, except the tickets of those who have a seat.
    fn change_invitation(&mut self, code: Code) {
        self.code = code;
        self.salt = random();
        self.unused_passes.clear();
        if let Some(meeting) = &mut self.meeting {
            *meeting = meeting.with_locator(self.key.public(), self.salt);
            self.frames.tell(Event::Open(Place::Internet(*meeting)));
        }
    }

    /// Two guests' datagrams never wait for the host's frame.
    fn pass(&mut self, from: Seat, datagram: Vec<u8>) {
        if let Some(Guest { link, .. }) = self.guests.get_mut(&from) {
            link.hear();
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

    /// Someone is silent, and nothing has come through the relay for longer than TCP can account for.
    /// Registering again cuts off every relayed guest, so the most patient link sets the limit.
    pub(super) fn doubts_the_relay(&self) -> bool {
        let links = || self.guests.values().map(|guest| &guest.link);
        let Some(timeout) = links().map(|link| link.silence_timeout).max() else { return false };
        let is_stale = |time: Instant| time.elapsed() + RENEWAL_LEAD > timeout;
        is_stale(self.relayed_at) && links().any(|link| is_stale(link.heard_at))
    }
}

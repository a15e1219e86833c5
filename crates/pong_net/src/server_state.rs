//! The server's guests and tickets, shared by the tasks that accept connections and forward traffic.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::time::{Duration, Instant};

use iroh::endpoint::Connection;
use iroh::{Endpoint, EndpointId, SecretKey};
use tokio::task::spawn_local;

use crate::channels::EventSender;
use crate::code::Code;
use crate::endpoint;
use crate::failure::CloseReason;
use crate::identity::{Credentials, KEYS_PER_TICKET, Ticket};
use crate::invitation::Rendezvous;
use crate::link::{DatagramSender, Link};
use crate::protocol::{PEER_TIMEOUT, Streams};
use crate::random::random;
use crate::rate_limiter::RateLimiter;
use crate::router::{Action, Router};
use crate::transport::{Command, Event, PeerId, RoomLocation, Route};

/// How many tickets may be waiting for their first use.
const MAX_UNUSED_TICKETS: usize = 32;

/// The host registers at the relay again this long before a silent guest would try to reconnect.
const RENEWAL_LEAD: Duration = Duration::from_millis(250);

/// The host's record of a ticket that it has issued.
pub(crate) struct IssuedTicket {
    ticket: Ticket,
    /// Every key that the ticket's holder may have at a relay.
    relay_keys: Vec<EndpointId>,
    /// Limits how often the ticket's holder may connect through a relay.
    pub(crate) handshakes: RateLimiter,
}

struct Guest {
    link: Link,
    issued: IssuedTicket,
}

pub(crate) struct ServerState {
    /// The ID under which the room is advertised on the LAN.
    pub(crate) room: u64,
    /// The host's identity. It cannot be derived from anything that a guest receives.
    pub(crate) key: SecretKey,
    pub(crate) code: Code,
    /// Hashed with the public key to make the locator, the part of the invitation that finds the host at the
    /// relay. The salt changes whenever the code does.
    pub(crate) salt: u64,
    /// Where new guests find the host: its relay and locator. Set once an internet room has opened.
    pub(crate) rendezvous: Option<Rendezvous>,
    guests: BTreeMap<PeerId, Guest>,
    /// Tickets that have not yet opened a session, oldest first.
    unused_tickets: VecDeque<IssuedTicket>,
    router: Router,
    /// Limits wrong guesses of the code from each source.
    pub(crate) guesses: RateLimiter,
    /// When the relay was last known to work. Registering again sets this a few seconds into the future, to
    /// delay the next registration.
    pub(crate) relayed_at: Instant,
    /// The endpoints to close when the room closes.
    pub(crate) endpoints: Vec<Endpoint>,
    pub(crate) event_sender: EventSender,
    received: DatagramSender,
}

pub(crate) type SharedServer = Rc<RefCell<ServerState>>;

impl ServerState {
    pub(crate) fn new(code: Code, event_sender: EventSender, received: DatagramSender) -> Self {
        Self {
            room: random(),
            key: SecretKey::generate(),
            code,
            salt: random(),
            rendezvous: None,
            guests: BTreeMap::new(),
            unused_tickets: VecDeque::new(),
            router: Router::default(),
            guesses: RateLimiter::new(256, 10, Duration::from_secs(1)),
            relayed_at: Instant::now(),
            endpoints: Vec::new(),
            event_sender,
            received,
        }
    }

    /// Says goodbye to every guest, and closes the endpoints.
    pub(crate) fn close(&mut self) {
        for guest in std::mem::take(&mut self.guests).into_values() {
            CloseReason::Goodbye.close(&guest.link.connection);
        }
        for endpoint in self.endpoints.drain(..) {
            spawn_local(endpoint::close(endpoint));
        }
    }

    /// Issues a ticket to a new guest who has proved the code from the endpoint `client`.
    pub(crate) fn issue_ticket(&mut self, client: EndpointId) -> Credentials {
        let ticket = Ticket::random();
        let later_keys = (0..KEYS_PER_TICKET).map(|attempt| ticket.relay_key(attempt).public());
        if self.unused_tickets.len() == MAX_UNUSED_TICKETS {
            self.unused_tickets.pop_front();
        }
        self.unused_tickets.push_back(IssuedTicket {
            ticket,
            relay_keys: later_keys.chain([client]).collect(),
            handshakes: RateLimiter::new(1, 20, Duration::from_millis(100)),
        });
        Credentials { host: self.key.public(), salt: self.salt, ticket }
    }

    /// The ticket whose holder may use the relay key `client`.
    pub(crate) fn ticket_of(&mut self, client: EndpointId) -> Option<&mut IssuedTicket> {
        let in_use = self.guests.values_mut().map(|guest| &mut guest.issued);
        in_use.chain(&mut self.unused_tickets).find(|issued| issued.relay_keys.contains(&client))
    }

    /// Starts a session for the guest whose ticket matches `proof`, or closes the connection if none does. A
    /// ticket's first use gets a new peer ID.
    pub(crate) fn connect_guest(
        &mut self,
        endpoint: Endpoint,
        connection: Connection,
        streams: Streams,
        proof: blake3::Hash,
    ) {
        let is_proved = |issued: &IssuedTicket| issued.ticket.proof(&connection) == Some(proof);
        let returning = self.guests.extract_if(.., |_, guest| is_proved(&guest.issued)).next();
        let unused = self.unused_tickets.iter().position(is_proved);
        let (peer, issued) = if let Some((peer, guest)) = returning {
            (peer, guest.issued)
        } else if let Some(issued) = unused.and_then(|index| self.unused_tickets.remove(index)) {
            (self.router.add_guest(), issued)
        } else {
            return CloseReason::Removed.close(&connection);
        };
        let link = Link::open(endpoint, connection, streams, peer, &self.event_sender, &self.received);
        self.guests.insert(peer, Guest { link, issued });
    }

    /// Whether any guest is connected through `endpoint`.
    pub(crate) fn uses(&self, endpoint: &Endpoint) -> bool {
        self.guests.values().any(|guest| guest.link.endpoint.bound_sockets() == endpoint.bound_sockets())
    }

    pub(crate) fn handle_command(&mut self, command: Command) {
        if let Some(action) = self.router.route_command(command) {
            self.perform(action);
        }
    }

    /// Carries out the router's decision. Returns `None` if the guest has gone.
    fn perform(&mut self, action: Action) -> Option<()> {
        match action {
            Action::SendMessage(to, message) => self.guests.get(&to)?.link.send_message(message),
            Action::SendDatagram(PeerId::HOST, datagram) => self.event_sender.send_datagram(datagram),
            Action::SendDatagram(to, datagram) => self.guests.get_mut(&to)?.link.send_datagram(datagram),
            Action::Close(peer, reason) => reason.close(&self.guests.remove(&peer)?.link.connection),
            Action::ChangeInvitation(code) => self.change_invitation(code),
        }
        Some(())
    }

    /// Revokes the old invitation and its unused tickets. Guests who are in the room keep their tickets.
    fn change_invitation(&mut self, code: Code) {
        self.code = code;
        self.salt = random();
        self.unused_tickets.clear();
        if let Some(rendezvous) = &mut self.rendezvous {
            *rendezvous = rendezvous.with_locator(self.key.public(), self.salt);
            self.event_sender.send(Event::Open(RoomLocation::Internet(*rendezvous)));
        }
    }

    /// Forwards a guest's datagram at once, so that traffic between two guests never waits for the host's
    /// frame.
    pub(crate) fn receive_datagram(&mut self, from: PeerId, datagram: Vec<u8>) {
        if let Some(Guest { link, .. }) = self.guests.get_mut(&from) {
            link.mark_received();
            if link.route == Route::Relayed {
                self.relayed_at = self.relayed_at.max(link.received_at);
            }
        }
        if let Some(action) = self.router.route_datagram(from, datagram) {
            self.perform(action);
        }
    }

    /// Updates each link, and removes the guests who have left or timed out.
    pub(crate) fn update(&mut self) {
        self.guests.retain(|&peer, Guest { link, .. }| {
            link.update(&self.event_sender);
            let event = match CloseReason::of(&link.connection) {
                Some(_) => Event::Left(peer),
                None if link.received_at.elapsed() > PEER_TIMEOUT => Event::TimedOut(peer),
                None => return true,
            };
            self.router.remove_guest(peer);
            self.event_sender.send(event);
            false
        });
    }

    /// Whether a guest is silent, and the relay has delivered nothing for longer than a TCP stall explains.
    /// Registering again disconnects every relayed guest, so the longest timeout of any link applies.
    pub(crate) fn is_relay_stale(&self) -> bool {
        let timeout = self.guests.values().map(|guest| guest.link.silence_timeout).max();
        timeout.is_some_and(|timeout| self.is_quiet_for(timeout - RENEWAL_LEAD))
    }

    /// Whether a guest has been silent for longer than `limit`, and the relay has delivered nothing either.
    pub(crate) fn is_quiet_for(&self, limit: Duration) -> bool {
        self.relayed_at.elapsed() > limit
            && self.guests.values().any(|guest| guest.link.received_at.elapsed() > limit)
    }
}

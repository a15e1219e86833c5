//! The connections of a room, on a thread of their own. Nothing here knows of Bevy or of the game.
//!
//! Every guest has one connection, to the host. A frame gives [`Order`]s and takes [`Event`]s, and
//! neither waits. A connection that goes silent is made again, from wherever its ends now are.

mod admission;
mod allowance;
mod caller;
mod certificates;
mod chat;
mod code;
mod dialer;
mod door;
mod endpoint;
mod entropy;
mod failure;
mod identity;
mod interfaces;
mod invitation;
mod link;
mod listener;
mod nearby;
mod port_mapping;
mod registration;
mod relay_check;
mod resolver;

#[cfg(test)]
mod tests;

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio::task::LocalSet;

pub(crate) use caller::Host;
pub(crate) use code::Code;
pub(crate) use door::Venue;
use endpoint::Internet;
pub(crate) use entropy::random;
pub(crate) use failure::{Failure, Refusal};
pub(crate) use invitation::{Invitation, Meeting, Relay};
pub(crate) use nearby::Nearby;

/// Raise it with any change to the messages or to the game's arithmetic.
const VERSION: u16 = 5;

/// Someone who is silent for this long has gone. It leaves time to connect again after ten seconds with no line.
pub(crate) const PATIENCE: Duration = Duration::from_secs(15);

/// The longest message.
pub(crate) const MOST_BYTES: usize = 16_000;

/// The datagrams that may wait for a frame. More are dropped.
const WAITING_DATAGRAMS: usize = 256;

/// How long the end of the process waits for a goodbye to go out, and for the router to remove a port mapping.
const GOODBYE: Duration = Duration::from_millis(200);

/// How long the network thread goes on closing its connections, if the process does not end first.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// Someone in a room. It stays theirs through every new connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Seat(pub(crate) u32);

impl Seat {
    pub(crate) const HOST: Self = Self(0);
}

/// How a guest and the host reach each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Route {
    Direct,
    Relayed,
    Silent,
}

impl fmt::Display for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .write_str(["connected directly", "connected through a relay", "reconnecting"][*self as usize])
    }
}

/// Where a host can be found.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Place {
    /// Its addresses, with the one that the LAN is likeliest to reach first.
    At(Vec<SocketAddr>),
    Internet(Meeting),
}

#[derive(Debug, Clone)]
pub(crate) enum Order {
    /// It arrives whole and in order, unless the connection is made again first.
    Say(Seat, Vec<u8>),
    /// For the other player. It may be lost.
    Datagram(Vec<u8>),
    /// The host names the two whose datagrams go to each other. Anyone else's are dropped.
    Pair([Seat; 2]),
    Dismiss(Seat, Refusal),
    /// Newcomers need this code from now on. An internet room also moves, and says where with [`Event::Open`].
    Recode(Code),
}

#[derive(Debug, PartialEq)]
pub(crate) enum Event {
    Open(Place),
    /// For the first time, or again. Whatever was said before may have been lost.
    Connected(Seat),
    Route(Seat, Route),
    Said(Seat, Vec<u8>),
    Datagram(Vec<u8>),
    Left(Seat),
    /// Silent for all of [`PATIENCE`].
    Lost(Seat),
    /// Someone with the right code was turned away for running another version.
    OtherVersion,
    Failed(Failure),
}

/// One end's connections. Tests have one in memory.
pub(crate) trait Line: Send + Sync + 'static {
    fn order(&mut self, order: Order);
    fn next_event(&mut self) -> Option<Event>;

    /// Hold this, and dropping the line does not wait for its goodbye.
    fn thread(&self) -> Option<&Arc<NetworkThread>> {
        None
    }
}

/// The network thread's way to the frames.
#[derive(Clone)]
struct Frames {
    /// A message holds its sender's permit until it is read, so that nobody can fill this queue.
    events: mpsc::UnboundedSender<(Event, Option<OwnedSemaphorePermit>)>,
    datagrams: mpsc::Sender<Vec<u8>>,
}

impl Frames {
    fn tell(&self, event: Event) {
        _ = self.events.send((event, None));
    }
}

type Orders = mpsc::UnboundedReceiver<Order>;

/// The last owner of a network thread waits briefly for it to finish, since the process may be about to end.
pub(crate) struct NetworkThread(JoinHandle<()>);

impl NetworkThread {
    pub(crate) fn is_finished(&self) -> bool {
        self.0.is_finished()
    }
}

impl Drop for NetworkThread {
    fn drop(&mut self) {
        let began = Instant::now();
        while !self.is_finished() && began.elapsed() < GOODBYE {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// The real network. Dropping it says goodbye.
pub(crate) struct Net {
    /// Closing this ends the thread, so it is declared, and dropped, before `thread`.
    orders: mpsc::UnboundedSender<Order>,
    events: mpsc::UnboundedReceiver<(Event, Option<OwnedSemaphorePermit>)>,
    datagrams: mpsc::Receiver<Vec<u8>>,
    thread: Arc<NetworkThread>,
}

impl Net {
    /// Lets in whoever has `code`.
    pub(crate) fn host(venue: Venue, code: Code) -> Self {
        Self::host_with(venue, code, Internet::system())
    }

    pub(crate) fn join(host: Host, code: Code) -> Self {
        Self::join_with(host, code, Internet::system())
    }

    fn host_with(venue: Venue, code: Code, internet: Internet) -> Self {
        Self::start(move |orders, frames| door::keep(venue, code, internet, orders, frames))
    }

    fn join_with(host: Host, code: Code, internet: Internet) -> Self {
        Self::start(move |orders, frames| caller::stay(host, code, internet, orders, frames))
    }

    fn start<F: Future<Output = Result<(), Failure>>>(
        work: impl FnOnce(Orders, Frames) -> F + Send + 'static,
    ) -> Self {
        let (orders, ordered) = mpsc::unbounded_channel();
        let (told, events) = mpsc::unbounded_channel();
        let (passed, datagrams) = mpsc::channel(WAITING_DATAGRAMS);
        let frames = Frames { events: told, datagrams: passed };
        let thread = std::thread::spawn(move || {
            let fail = |failure| frames.tell(Event::Failed(failure));
            let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => runtime,
                Err(error) => return fail(Failure::network(error)),
            };
            let tasks = LocalSet::new();
            tasks.block_on(&runtime, work(ordered, frames.clone())).unwrap_or_else(fail);
            _ = runtime.block_on(async { tokio::time::timeout(CLOSE_TIMEOUT, tasks).await });
        });
        Self { orders, events, datagrams, thread: Arc::new(NetworkThread(thread)) }
    }
}

impl Line for Net {
    fn order(&mut self, order: Order) {
        // A thread that has ended has said why.
        _ = self.orders.send(order);
    }

    fn next_event(&mut self) -> Option<Event> {
        let event = self.events.try_recv().map(|(event, _permit)| event);
        event.or_else(|_| self.datagrams.try_recv().map(Event::Datagram)).ok()
    }

    fn thread(&self) -> Option<&Arc<NetworkThread>> {
        Some(&self.thread)
    }
}

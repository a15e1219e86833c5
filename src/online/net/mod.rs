//! The connections of a room, on a thread of their own. Nothing here knows of Bevy or of the game.
//!
//! Every guest has one connection, to the host. A frame gives [`Order`]s and takes [`Event`]s, and
//! neither waits. A connection that goes silent is made again, from wherever its ends now are.

mod admission;
mod allowance;
mod caller;
mod code;
mod door;
mod endpoint;
mod entropy;
mod failure;
mod invitation;
mod link;
mod nearby;

#[cfg(test)]
mod tests;

use std::fmt;
use std::net::SocketAddr;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio::task::LocalSet;

pub(crate) use caller::Host;
pub(crate) use code::Code;
pub(crate) use door::Venue;
pub(crate) use entropy::random;
pub(crate) use failure::{Failure, Refusal};
pub(crate) use invitation::{Invitation, Meeting, Relay};
pub(crate) use nearby::Nearby;

/// Raise it with any change to the messages or to the game's arithmetic.
const VERSION: u16 = 4;

/// Someone who is silent for this long has gone. It leaves time to connect again after ten seconds with no line.
pub(crate) const PATIENCE: Duration = Duration::from_secs(15);

/// The longest message.
pub(crate) const MOST_BYTES: usize = 16_000;

/// The datagrams that may wait for a frame. More are dropped.
const WAITING_DATAGRAMS: usize = 256;

/// How long leaving waits for its goodbye to go out, since the process may be about to end.
const GOODBYE: Duration = Duration::from_millis(50);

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
    /// The sockets that it listens on.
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
    /// Newcomers need this code from now on.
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

/// The real network. Dropping it says goodbye.
pub(crate) struct Net {
    orders: Option<mpsc::UnboundedSender<Order>>,
    events: mpsc::UnboundedReceiver<(Event, Option<OwnedSemaphorePermit>)>,
    datagrams: mpsc::Receiver<Vec<u8>>,
    thread: JoinHandle<()>,
}

impl Net {
    /// Lets in whoever has `code`.
    pub(crate) fn host(venue: Venue, code: Code) -> Self {
        Self::start(move |orders, frames| door::keep(venue, code, orders, frames))
    }

    pub(crate) fn join(host: Host, code: Code) -> Self {
        Self::start(move |orders, frames| caller::stay(host, code, orders, frames))
    }

    fn start<F: Future<Output = Result<(), Failure>>>(
        work: impl FnOnce(Orders, Frames) -> F + Send + 'static,
    ) -> Self {
        let (orders, ordered) = mpsc::unbounded_channel();
        let ((told, events), (passed, datagrams)) =
            (mpsc::unbounded_channel(), mpsc::channel(WAITING_DATAGRAMS));
        let frames = Frames { events: told, datagrams: passed };
        let thread = std::thread::spawn(move || {
            let fail = |failure| frames.tell(Event::Failed(failure));
            match tokio::runtime::Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => {
                    LocalSet::new().block_on(&runtime, work(ordered, frames.clone())).unwrap_or_else(fail)
                }
                Err(error) => fail(Failure::network(error)),
            }
        });
        Self { orders: Some(orders), events, datagrams, thread }
    }
}

impl Line for Net {
    fn order(&mut self, order: Order) {
        // A thread that has ended has said why.
        _ = self.orders.as_ref().map(|orders| orders.send(order));
    }

    fn next_event(&mut self) -> Option<Event> {
        let event = self.events.try_recv().map(|(event, _permit)| event);
        event.or_else(|_| self.datagrams.try_recv().map(Event::Datagram)).ok()
    }
}

impl Drop for Net {
    fn drop(&mut self) {
        self.orders = None;
        let began = Instant::now();
        while !self.thread.is_finished() && began.elapsed() < GOODBYE {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

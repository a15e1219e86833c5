//! One authenticated connection: its stream of messages, its datagrams and its heartbeat.

use std::sync::Arc;
use std::time::{Duration, Instant};

use iroh::Endpoint;
use iroh::endpoint::{Connection, RecvStream, SendStream};
use tokio::io::AsyncReadExt;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinSet;

use crate::channels::EventSender;
use crate::protocol::{MAX_MESSAGE_BYTES, Streams, encode_message};
use crate::transport::{Event, PeerId, Route};

/// How often the server and the client check their links.
pub(crate) const UPDATE_INTERVAL: Duration = Duration::from_millis(100);

/// A link that has sent no datagram for this long sends an empty one.
const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(150);

/// A direct link counts as silent after receiving no datagram for this long.
pub(crate) const DIRECT_SILENCE_TIMEOUT: Duration = Duration::from_secs(1);

/// The silence timeout of a relayed link. A relay is reached over TCP, which stalls while it resends a
/// packet. This timeout is longer than two resends in a row at a 150 ms round trip. Reconnecting any earlier
/// would be no quicker than waiting.
const RELAYED_SILENCE_TIMEOUT: Duration = Duration::from_millis(2500);

/// How many received messages may wait for the game to read them.
const MAX_UNREAD_MESSAGES: usize = 16;
/// How many outgoing messages may wait on a slow connection.
const MAX_UNSENT_MESSAGES: usize = 256;

/// The queue of datagrams received on all links. Links take turns, so a flooded link loses only its own
/// datagrams.
pub(crate) type DatagramSender = mpsc::Sender<(PeerId, Vec<u8>)>;

pub(crate) struct Link {
    pub(crate) connection: Connection,
    pub(crate) endpoint: Endpoint,
    peer: PeerId,
    outbox: mpsc::Sender<Vec<u8>>,
    /// When the last datagram arrived.
    pub(crate) received_at: Instant,
    /// The silence timeout for the route on which the last datagram arrived.
    pub(crate) silence_timeout: Duration,
    sent_at: Instant,
    pub(crate) route: Route,
    _tasks: JoinSet<Option<()>>,
}

impl Link {
    /// Tells the game that `peer` has connected, and starts the tasks that read and write `connection`.
    pub(crate) fn open(
        endpoint: Endpoint,
        connection: Connection,
        (send, receive): Streams,
        peer: PeerId,
        event_sender: &EventSender,
        received: &DatagramSender,
    ) -> Self {
        let route = route_of(&connection);
        let now = Instant::now();
        event_sender.send(Event::Connected(peer));
        event_sender.send(Event::Route(peer, route));
        let (outbox, unsent) = mpsc::channel(MAX_UNSENT_MESSAGES);
        let mut tasks = JoinSet::new();
        tasks.spawn_local(write_messages(send, unsent));
        tasks.spawn_local(read_messages(connection.clone(), receive, peer, event_sender.clone()));
        tasks.spawn_local(read_datagrams(connection.clone(), peer, received.clone()));
        Self {
            connection,
            endpoint,
            peer,
            outbox,
            received_at: now,
            silence_timeout: silence_timeout(route),
            sent_at: now,
            route,
            _tasks: tasks,
        }
    }

    /// Call this for each datagram from the peer.
    pub(crate) fn mark_received(&mut self) {
        self.received_at = Instant::now();
        if self.route != Route::Silent {
            self.silence_timeout = silence_timeout(self.route);
        }
    }

    /// Queues a message. If the queue is full the connection is closed; the guest then reconnects, and the
    /// game resends its state.
    pub(crate) fn send_message(&self, message: Vec<u8>) {
        if self.outbox.try_send(message).is_err() {
            close_without_reason(&self.connection);
        }
    }

    pub(crate) fn send_datagram(&mut self, datagram: Vec<u8>) {
        self.sent_at = Instant::now();
        // A failed send is just a lost datagram. Lasting failure shows up as silence.
        _ = self.connection.send_datagram(datagram.into());
    }

    /// Sends a heartbeat if one is due, and reports a change of route. Call this every [`UPDATE_INTERVAL`].
    pub(crate) fn update(&mut self, event_sender: &EventSender) {
        if self.sent_at.elapsed() > HEARTBEAT_INTERVAL {
            self.send_datagram(Vec::new());
        }
        let route = if self.received_at.elapsed() > self.silence_timeout {
            Route::Silent
        } else {
            route_of(&self.connection)
        };
        if std::mem::replace(&mut self.route, route) != route {
            event_sender.send(Event::Route(self.peer, route));
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        close_without_reason(&self.connection);
    }
}

/// Closes `connection`, unless it is already closed. The error code is 0, which matches no
/// [`CloseReason`](crate::CloseReason).
fn close_without_reason(connection: &Connection) {
    if connection.close_reason().is_none() {
        connection.close(0_u8.into(), &[]);
    }
}

fn silence_timeout(route: Route) -> Duration {
    if route == Route::Relayed { RELAYED_SILENCE_TIMEOUT } else { DIRECT_SILENCE_TIMEOUT }
}

fn route_of(connection: &Connection) -> Route {
    let paths = connection.paths();
    let chosen = paths.iter().find(|path| path.is_selected()).or(paths.iter().next());
    if chosen.is_some_and(|path| path.is_relay()) { Route::Relayed } else { Route::Direct }
}

async fn write_messages(mut stream: SendStream, mut unsent: mpsc::Receiver<Vec<u8>>) -> Option<()> {
    loop {
        let message = unsent.recv().await?;
        stream.write_all(&encode_message(&message)).await.ok()?;
    }
}

async fn read_messages(
    connection: Connection,
    mut stream: RecvStream,
    peer: PeerId,
    event_sender: EventSender,
) -> Option<()> {
    let unread = Arc::new(Semaphore::new(MAX_UNREAD_MESSAGES));
    loop {
        let permit = unread.clone().acquire_owned().await.ok()?;
        let length = stream.read_u16().await.ok()?.into();
        if length > MAX_MESSAGE_BYTES {
            close_without_reason(&connection);
            return None;
        }
        let mut message = vec![0; length];
        stream.read_exact(&mut message).await.ok()?;
        event_sender.send_with_permit(Event::Message(peer, message), permit)?;
    }
}

async fn read_datagrams(connection: Connection, peer: PeerId, received: DatagramSender) -> Option<()> {
    loop {
        received.send((peer, connection.read_datagram().await.ok()?.into())).await.ok()?;
    }
}

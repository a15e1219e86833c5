//! One admitted connection: its stream of messages, its datagrams and its heartbeat.

use std::sync::Arc;
use std::time::{Duration, Instant};

use iroh::Endpoint;
use iroh::endpoint::{Connection, RecvStream, SendStream};
use tokio::io::AsyncReadExt;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinSet;

use super::{Event, Frames, MOST_BYTES, Route, Seat};

/// How often each end looks its links over.
pub(super) const ROUND: Duration = Duration::from_millis(100);

/// A link that has had nothing else to send for this long sends an empty datagram.
const HEARTBEAT: Duration = Duration::from_millis(150);

/// A direct link is silent once it has heard nothing for this long.
pub(super) const SILENCE: Duration = Duration::from_secs(1);

/// A relay is reached over TCP, which holds everything up while it resends a packet. This outlasts two resends in a
/// row at 150 ms of round trip, after which a new connection is no quicker than the old.
const RELAYED_SILENCE: Duration = Duration::from_millis(2500);

/// The messages that may wait for a frame, and for a slow line.
const UNREAD: usize = 16;
const UNSENT: usize = 256;

/// Where every link puts its datagrams. They take turns, so a flood on one loses only its own.
pub(super) type Heard = mpsc::Sender<(Seat, Vec<u8>)>;

pub(super) struct Link {
    pub(super) connection: Connection,
    pub(super) endpoint: Endpoint,
    seat: Seat,
    outbox: mpsc::Sender<Vec<u8>>,
    pub(super) heard_at: Instant,
    /// It suits the route that the other end was last heard on.
    pub(super) silence_timeout: Duration,
    sent_at: Instant,
    pub(super) route: Route,
    _tasks: JoinSet<Option<()>>,
}

impl Link {
    /// `seat` is the other end's.
    pub(super) fn open(
        (endpoint, connection): (Endpoint, Connection),
        (send, receive): (SendStream, RecvStream),
        seat: Seat,
        frames: &Frames,
        heard: &Heard,
    ) -> Self {
        let (route, now) = (route_of(&connection), Instant::now());
        frames.tell(Event::Connected(seat));
        frames.tell(Event::Route(seat, route));
        let (mut tasks, (outbox, unsent)) = (JoinSet::new(), mpsc::channel(UNSENT));
        tasks.spawn_local(write_messages(send, unsent));
        tasks.spawn_local(read_messages(connection.clone(), receive, seat, frames.clone()));
        tasks.spawn_local(read_datagrams(connection.clone(), seat, heard.clone()));
        Self {
            connection,
            endpoint,
            seat,
            outbox,
            heard_at: now,
            silence_timeout: silence_timeout(route),
            sent_at: now,
            route,
            _tasks: tasks,
        }
    }

    /// Call it for each datagram from the other end.
    pub(super) fn hear(&mut self) {
        self.heard_at = Instant::now();
        if self.route != Route::Silent {
            self.silence_timeout = silence_timeout(self.route);
        }
    }

    /// An end that has fallen too far behind is cut off. It will call again, and be told afresh.
    pub(super) fn say(&self, message: Vec<u8>) {
        if self.outbox.try_send(message).is_err() {
            cut(&self.connection);
        }
    }

    pub(super) fn send(&mut self, datagram: Vec<u8>) {
        self.sent_at = Instant::now();
        // A failure is one more lost datagram; silence is what gets reported.
        _ = self.connection.send_datagram(datagram.into());
    }

    /// Call it each [`ROUND`].
    pub(super) fn look_over(&mut self, frames: &Frames) {
        if self.sent_at.elapsed() > HEARTBEAT {
            self.send(Vec::new());
        }
        let route = if self.heard_at.elapsed() > self.silence_timeout {
            Route::Silent
        } else {
            route_of(&self.connection)
        };
        if std::mem::replace(&mut self.route, route) != route {
            frames.tell(Event::Route(self.seat, route));
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        cut(&self.connection);
    }
}

/// Closes with no [`Refusal`](super::Refusal), unless one was given first.
fn cut(connection: &Connection) {
    if connection.close_reason().is_none() {
        connection.close(0_u8.into(), &[]);
    }
}

fn silence_timeout(route: Route) -> Duration {
    if route == Route::Relayed { RELAYED_SILENCE } else { SILENCE }
}

fn route_of(connection: &Connection) -> Route {
    let paths = connection.paths();
    let chosen = paths.iter().find(|path| path.is_selected()).or(paths.iter().next());
    if chosen.is_some_and(|path| path.is_relay()) { Route::Relayed } else { Route::Direct }
}

async fn write_messages(mut stream: SendStream, mut unsent: mpsc::Receiver<Vec<u8>>) -> Option<()> {
    loop {
        let message = unsent.recv().await?;
        stream.write_all(&[&(message.len() as u16).to_be_bytes()[..], &message].concat()).await.ok()?;
    }
}

async fn read_messages(
    connection: Connection,
    mut stream: RecvStream,
    seat: Seat,
    frames: Frames,
) -> Option<()> {
    let unread = Arc::new(Semaphore::new(UNREAD));
    loop {
        let (permit, length) =
            (unread.clone().acquire_owned().await.ok()?, stream.read_u16().await.ok()?.into());
        if length > MOST_BYTES {
            cut(&connection);
            return None;
        }
        let mut message = vec![0; length];
        stream.read_exact(&mut message).await.ok()?;
        frames.events.send((Event::Said(seat, message), Some(permit))).ok()?;
    }
}

async fn read_datagrams(connection: Connection, seat: Seat, heard: Heard) -> Option<()> {
    loop {
        heard.send((seat, connection.read_datagram().await.ok()?.into())).await.ok()?;
    }
}

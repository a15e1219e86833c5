//! The real transport, which runs a server or a client on its own thread.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::LocalSet;

use crate::channels::{CommandReceiver, EventSender, QueuedEvent};
use crate::client;
use crate::code::Code;
use crate::dialer::JoinTarget;
use crate::endpoint::RelayContext;
use crate::failure::Failure;
use crate::server::{self, HostMode};
use crate::transport::{Command, Event, NetworkThread, Transport};

/// How many received datagrams may wait for the game. Any more are dropped.
const MAX_QUEUED_DATAGRAMS: usize = 256;

/// The longest that the network thread spends closing its connections, unless the process exits first.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// A transport over QUIC. Dropping it tells the other peers that this peer has left.
pub struct QuicTransport {
    /// Closing this channel ends the thread, so the field must be declared, and dropped, before `thread`.
    commands: mpsc::UnboundedSender<Command>,
    events: mpsc::UnboundedReceiver<QueuedEvent>,
    datagrams: mpsc::Receiver<Vec<u8>>,
    thread: Arc<NetworkThread>,
}

impl QuicTransport {
    /// Opens a room that accepts any guest who has `code`.
    pub fn host(mode: HostMode, code: Code) -> Self {
        Self::host_with(mode, code, RelayContext::system())
    }

    /// Starts joining a room. The outcome arrives as an event.
    pub fn join(host: JoinTarget, code: Code) -> Self {
        Self::join_with(host, code, RelayContext::system())
    }

    pub(crate) fn host_with(mode: HostMode, code: Code, context: RelayContext) -> Self {
        Self::start(move |commands, event_sender| server::run(mode, code, context, commands, event_sender))
    }

    pub(crate) fn join_with(host: JoinTarget, code: Code, context: RelayContext) -> Self {
        Self::start(move |commands, event_sender| client::run(host, code, context, commands, event_sender))
    }

    pub(crate) fn start<F: Future<Output = Result<(), Failure>>>(
        work: impl FnOnce(CommandReceiver, EventSender) -> F + Send + 'static,
    ) -> Self {
        let (commands, command_receiver) = mpsc::unbounded_channel();
        let (queue, events) = mpsc::unbounded_channel();
        let (datagram_sender, datagrams) = mpsc::channel(MAX_QUEUED_DATAGRAMS);
        let event_sender = EventSender { events: queue, datagrams: datagram_sender };
        let thread = std::thread::spawn(move || {
            let fail = |failure| event_sender.send(Event::Failed(failure));
            let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => runtime,
                Err(error) => return fail(Failure::network(error)),
            };
            let tasks = LocalSet::new();
            tasks.block_on(&runtime, work(command_receiver, event_sender.clone())).unwrap_or_else(fail);
            _ = runtime.block_on(async { tokio::time::timeout(CLOSE_TIMEOUT, tasks).await });
        });
        Self { commands, events, datagrams, thread: Arc::new(NetworkThread(thread)) }
    }
}

impl Transport for QuicTransport {
    fn send(&mut self, command: Command) {
        // If the thread has ended, it has already reported the failure.
        _ = self.commands.send(command);
    }

    fn next_event(&mut self) -> Option<Event> {
        let event = self.events.try_recv().map(|(event, _permit)| event);
        event.or_else(|_| self.datagrams.try_recv().map(Event::Datagram)).ok()
    }

    fn thread(&self) -> Option<&Arc<NetworkThread>> {
        Some(&self.thread)
    }
}

//! The network thread's ends of its queues to and from the game.

use tokio::sync::{OwnedSemaphorePermit, mpsc};

use crate::transport::{Command, Event};

pub(crate) type CommandReceiver = mpsc::UnboundedReceiver<Command>;

/// An event that waits for the game to read it. A message event holds one of its link's semaphore permits
/// until then, which limits how many messages one peer can queue.
pub(crate) type QueuedEvent = (Event, Option<OwnedSemaphorePermit>);

/// Sends events to the game.
#[derive(Clone)]
pub(crate) struct EventSender {
    pub(crate) events: mpsc::UnboundedSender<QueuedEvent>,
    pub(crate) datagrams: mpsc::Sender<Vec<u8>>,
}

impl EventSender {
    pub(crate) fn send(&self, event: Event) {
        _ = self.events.send((event, None));
    }

    /// Returns `None` if the game has dropped the transport.
    pub(crate) fn send_with_permit(&self, event: Event, permit: OwnedSemaphorePermit) -> Option<()> {
        self.events.send((event, Some(permit))).ok()
    }

    /// Drops the datagram if the queue is full.
    pub(crate) fn send_datagram(&self, datagram: Vec<u8>) {
        _ = self.datagrams.try_send(datagram);
    }
}

//! The interface between the game and the network: commands go in, and events come out.

use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::code::Code;
use crate::failure::{CloseReason, Failure};
use crate::invitation::Rendezvous;

/// How long an exiting process waits to notify its peers, and for the router to remove a port mapping.
const EXIT_TIMEOUT: Duration = Duration::from_millis(200);

/// One peer's connections. No method blocks.
pub trait Transport: Send + Sync + 'static {
    /// Queues a command.
    fn send(&mut self, command: Command);

    /// Takes the next event, if there is one.
    fn next_event(&mut self) -> Option<Event>;

    /// The transport's thread, if any. Dropping the last handle waits for the thread, so keep a clone to drop
    /// the transport without blocking.
    fn thread(&self) -> Option<&Arc<NetworkThread>> {
        None
    }
}

/// Identifies a peer in a room. A guest keeps the same ID after reconnecting.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PeerId(pub u32);

impl PeerId {
    /// The host's ID.
    pub const HOST: Self = Self(0);
}

/// How a guest and the host reach each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
pub enum Route {
    /// Packets go straight to the peer.
    #[strum(to_string = "connected directly")]
    Direct,
    /// Packets go through a relay.
    #[strum(to_string = "connected through a relay")]
    Relayed,
    /// Nothing has arrived from the peer recently. A guest who finds the host silent tries to reconnect.
    #[strum(to_string = "reconnecting")]
    Silent,
}

/// Where guests can find an open room.
#[derive(Debug, Clone, PartialEq)]
pub enum RoomLocation {
    /// The host's addresses, starting with the address that the LAN is most likely to reach.
    Direct(Vec<SocketAddr>),
    /// The host's location at a relay.
    Internet(Rendezvous),
}

/// A request from the game to its transport. A guest can only send messages and datagrams.
#[derive(Debug, Clone)]
pub enum Command {
    /// Sends a message to a peer. It arrives whole and in order, but may be lost if the guest reconnects. A
    /// guest's messages go to the host, whatever the ID.
    Message(PeerId, Vec<u8>),
    /// Sends an unreliable datagram to the opponent.
    Datagram(Vec<u8>),
    /// Sets the two peers whose datagrams go to each other. Other peers' datagrams are dropped.
    SetPlayers([PeerId; 2]),
    /// Disconnects a guest, and revokes the ticket that lets the guest reconnect.
    Disconnect(PeerId, CloseReason),
    /// Sets the code that new guests need. An internet room also gets a new [`Rendezvous`], and reports
    /// [`Event::Open`] again.
    ChangeCode(Code),
}

/// What a transport reports to the game.
#[derive(Debug, PartialEq)]
pub enum Event {
    /// The host's room has opened, or its location has changed.
    Open(RoomLocation),
    /// A peer has connected or reconnected. Earlier messages may have been lost.
    Connected(PeerId),
    /// The route to a peer has been chosen or has changed.
    Route(PeerId, Route),
    /// A message from a peer.
    Message(PeerId, Vec<u8>),
    /// A datagram from the opponent.
    Datagram(Vec<u8>),
    /// A guest has left on purpose.
    Left(PeerId),
    /// A guest was removed after being silent for [`PEER_TIMEOUT`](crate::PEER_TIMEOUT).
    TimedOut(PeerId),
    /// A guest with the right code was refused for having another protocol version.
    OtherVersion,
    /// The transport has stopped because of an error.
    Failed(Failure),
}

/// A handle to a network thread. Dropping it waits briefly for the thread, in case the process is exiting.
pub struct NetworkThread(pub(crate) JoinHandle<()>);

impl NetworkThread {
    /// Whether the thread has ended.
    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }
}

impl Drop for NetworkThread {
    fn drop(&mut self) {
        let began = Instant::now();
        while !self.is_finished() && began.elapsed() < EXIT_TIMEOUT {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

//! The host's side: opens the room, and runs the loop that serves its guests.

use std::cell::RefCell;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::rc::Rc;

use tokio::sync::mpsc;
use tokio::task::spawn_blocking;

use crate::channels::{CommandReceiver, EventSender};
use crate::code::Code;
use crate::endpoint::{self, RelayContext};
use crate::failure::Failure;
use crate::interfaces::reachable_at;
use crate::invitation::Relay;
use crate::lan::Advert;
use crate::link::UPDATE_INTERVAL;
use crate::listener::{self, Listener};
use crate::registration::register;
use crate::server_state::{ServerState, SharedServer};
use crate::transport::{Event, RoomLocation};

/// How guests reach a new room.
pub enum HostMode {
    /// Guests join by address, and the room is advertised on the LAN.
    Direct {
        /// Alternative sets of addresses. The server listens on the first set that is free.
        choices: Vec<Vec<SocketAddr>>,
        /// The host's name in the advert.
        name: String,
    },
    /// Guests join with an invitation, through a relay.
    Internet {
        /// The relay to register at.
        relay: Relay,
        /// The local addresses to bind. If empty, any free port is used.
        addresses: Vec<SocketAddr>,
    },
}

/// Hosts a room until `commands` is closed.
pub(crate) async fn run(
    mode: HostMode,
    code: Code,
    context: RelayContext,
    mut commands: CommandReceiver,
    event_sender: EventSender,
) -> Result<(), Failure> {
    let (received, mut datagrams) = mpsc::channel(8);
    let server = Rc::new(RefCell::new(ServerState::new(code, event_sender, received)));
    let stay_open = async {
        match mode {
            HostMode::Direct { choices, name } => listen(server.clone(), &choices, &name).await,
            HostMode::Internet { relay, addresses } => {
                register(server.clone(), context, relay, addresses).await
            }
        }
    };
    let serve_guests = async {
        let mut updates = tokio::time::interval(UPDATE_INTERVAL);
        loop {
            tokio::select! {
                command = commands.recv() => match command {
                    Some(command) => server.borrow_mut().handle_command(command),
                    None => break,
                },
                Some((from, datagram)) = datagrams.recv() => server.borrow_mut().receive_datagram(from, datagram),
                _ = updates.tick() => server.borrow_mut().update(),
            }
        }
    };
    tokio::select! {
        Err(failure) = stay_open => return Err(failure),
        () = serve_guests => {}
    }
    server.borrow_mut().close();
    Ok(())
}

/// Opens a room that is joined by address, and advertises it until this future is dropped.
async fn listen(
    server: SharedServer,
    choices: &[Vec<SocketAddr>],
    name: &str,
) -> Result<Infallible, Failure> {
    let mut listening = Err(Failure::network("there is no address to listen on"));
    for addresses in choices {
        if listening.is_err() {
            listening = endpoint::listening(addresses).await;
        }
    }
    let endpoint = listening?;
    listener::start(&endpoint, Listener::Address, &server);
    let sockets = endpoint.bound_sockets();
    let _advert = Advert::new(server.borrow().room, name, &sockets);
    let addresses = spawn_blocking(move || reachable_at(&sockets)).await.map_err(Failure::network)?;
    server.borrow().event_sender.send(Event::Open(RoomLocation::Direct(addresses)));
    std::future::pending().await
}

//! An in-memory network with delay and loss, on a clock that the tests advance. It uses the real [`Router`].

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use pong_net::{Action, Command, Event, Failure, PeerId, RoomLocation, Router, Transport};
use rand::prelude::*;

/// An event on its way to a peer.
pub(crate) struct InFlight {
    due: Duration,
    pub(crate) to: PeerId,
    pub(crate) event: Event,
}

/// The network's conditions and traffic, which a test may change at any time.
pub(crate) struct NetworkState {
    pub(crate) now: Duration,
    /// The length of one tick.
    pub(crate) tick: Duration,
    /// The one-way delay, in ticks.
    pub(crate) delay: RangeInclusive<u32>,
    /// The share of datagrams that are lost. At 1 the network is down, and all other events wait too.
    pub(crate) loss: f64,
    pub(crate) in_flight: Vec<InFlight>,
    random: SmallRng,
    router: Router,
    /// Every peer that has ever connected, starting with the host.
    peers: Vec<PeerId>,
}

impl NetworkState {
    /// Delivers `event` reliably, after everything that is already on its way to the same peer.
    pub(crate) fn send_event(&mut self, to: PeerId, event: Event) {
        let earlier = self.in_flight.iter().filter(|item| item.to == to).map(|item| item.due);
        let due = earlier.fold(self.now + self.tick * *self.delay.end(), Duration::max);
        self.in_flight.push(InFlight { due, to, event });
    }

    /// Sends a datagram that may be lost, duplicated or reordered.
    pub(crate) fn send_datagram(&mut self, to: PeerId, datagram: &[u8]) {
        // The first pass sends the datagram, and the second may send a duplicate.
        for chance in [1.0 - self.loss, self.loss * (1.0 - self.loss)] {
            let due = self.now + self.tick * self.random.random_range(self.delay.clone());
            if self.random.random_bool(chance) {
                self.in_flight.push(InFlight { due, to, event: Event::Datagram(datagram.into()) });
            }
        }
    }
}

/// A handle to the network, from which each peer gets its transport.
#[derive(Clone)]
pub(crate) struct MemoryNetwork(Arc<Mutex<NetworkState>>);

impl MemoryNetwork {
    /// A network with a delay of one tick and no loss.
    pub(crate) fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(NetworkState {
            now: Duration::ZERO,
            tick: Duration::ZERO,
            delay: 1..=1,
            loss: 0.0,
            in_flight: Vec::new(),
            random: SmallRng::seed_from_u64(seed),
            router: Router::default(),
            peers: Vec::new(),
        })))
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, NetworkState> {
        self.0.lock().unwrap()
    }

    /// The first call returns the host's transport, and each later call a new guest's.
    pub(crate) fn connect(&self) -> MemoryTransport {
        let mut state = self.state();
        let peer = if state.peers.is_empty() { PeerId::HOST } else { state.router.add_guest() };
        state.peers.push(peer);
        if peer == PeerId::HOST {
            state.send_event(peer, Event::Open(RoomLocation::Direct(vec![([127, 0, 0, 1], 7664).into()])));
        } else {
            state.send_event(PeerId::HOST, Event::Connected(peer));
            state.send_event(peer, Event::Connected(PeerId::HOST));
        }
        MemoryTransport { network: self.clone(), peer }
    }
}

pub(crate) struct MemoryTransport {
    network: MemoryNetwork,
    peer: PeerId,
}

impl Transport for MemoryTransport {
    fn send(&mut self, command: Command) {
        let mut state = self.network.state();
        let action = match command {
            _ if self.peer == PeerId::HOST => state.router.route_command(command),
            Command::Datagram(datagram) => state.router.route_datagram(self.peer, datagram),
            // A guest's only connection is to the host, so a guest's messages need no routing.
            Command::Message(_, message) if state.router.contains(self.peer) => {
                return state.send_event(PeerId::HOST, Event::Message(self.peer, message));
            }
            _ => None,
        };
        match action {
            Some(Action::SendMessage(to, message)) => {
                state.send_event(to, Event::Message(PeerId::HOST, message))
            }
            Some(Action::SendDatagram(to, datagram)) => state.send_datagram(to, &datagram),
            Some(Action::Close(guest, reason)) => state.send_event(guest, Event::Failed(reason.into())),
            Some(Action::ChangeInvitation(_)) | None => {}
        }
    }

    fn next_event(&mut self) -> Option<Event> {
        let mut state = self.network.state();
        let has_arrived = |item: &InFlight| item.to == self.peer && item.due <= state.now && state.loss < 1.0;
        let index = state.in_flight.iter().position(has_arrived)?;
        Some(state.in_flight.remove(index).event)
    }
}

impl Drop for MemoryTransport {
    fn drop(&mut self) {
        let Ok(mut state) = self.network.0.lock() else { return };
        if self.peer == PeerId::HOST {
            for guest in state.peers.clone() {
                if state.router.remove_guest(guest) {
                    state.send_event(guest, Event::Failed(Failure::Closed));
                }
            }
        } else if state.router.remove_guest(self.peer) {
            state.send_event(PeerId::HOST, Event::Left(self.peer));
        }
    }
}

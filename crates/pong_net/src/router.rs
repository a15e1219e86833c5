//! Decides where the host's commands and the players' datagrams go. It does no I/O.

use std::collections::BTreeSet;

use crate::code::Code;
use crate::failure::CloseReason;
use crate::transport::{Command, PeerId};

/// What a [`Router`] tells the server to do.
#[derive(Debug, PartialEq)]
pub enum Action {
    /// Send a message from the host to this guest.
    SendMessage(PeerId, Vec<u8>),
    /// Deliver a datagram to this peer, who may be the host.
    SendDatagram(PeerId, Vec<u8>),
    /// Close this guest's connection.
    Close(PeerId, CloseReason),
    /// Require this code from new guests.
    ChangeInvitation(Code),
}

/// The host's routing table: which guests are in the room, and which two peers are playing.
#[derive(Default)]
pub struct Router {
    guests: BTreeSet<PeerId>,
    last_id: u32,
    players: Option<[PeerId; 2]>,
}

impl Router {
    /// Adds a guest. IDs count up from 1, and are never reused.
    pub fn add_guest(&mut self) -> PeerId {
        self.last_id += 1;
        let guest = PeerId(self.last_id);
        self.guests.insert(guest);
        guest
    }

    /// Removes a guest, and returns whether the guest was in the room.
    pub fn remove_guest(&mut self, guest: PeerId) -> bool {
        self.guests.remove(&guest)
    }

    /// Whether `peer` is the host, or a guest who is in the room.
    pub fn contains(&self, peer: PeerId) -> bool {
        peer == PeerId::HOST || self.guests.contains(&peer)
    }

    /// Applies a command from the host's game. Commands about a guest who has gone are dropped.
    pub fn route_command(&mut self, command: Command) -> Option<Action> {
        match command {
            Command::Message(to, message) => {
                self.guests.contains(&to).then_some(Action::SendMessage(to, message))
            }
            Command::Datagram(datagram) => self.route_datagram(PeerId::HOST, datagram),
            Command::SetPlayers(players) => {
                self.players = Some(players);
                None
            }
            Command::Disconnect(guest, reason) => {
                self.remove_guest(guest).then_some(Action::Close(guest, reason))
            }
            Command::ChangeCode(code) => Some(Action::ChangeInvitation(code)),
        }
    }

    /// Routes a player's datagram to the opponent. Spectators' datagrams and empty heartbeats are dropped.
    pub fn route_datagram(&self, from: PeerId, datagram: Vec<u8>) -> Option<Action> {
        let players = self.players?;
        let to = players[1 - players.iter().position(|&player| player == from)?];
        let is_deliverable = self.contains(from) && self.contains(to) && !datagram.is_empty();
        is_deliverable.then_some(Action::SendDatagram(to, datagram))
    }
}

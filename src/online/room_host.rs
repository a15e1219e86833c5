//! The host's control of a room: who is in it, who plays next, and how each match ended.

use std::net::SocketAddr;

use super::log::CommandLog;
use super::room::{MAX_MEMBERS, MatchEnd, Member, MemberState, Room, RoomMatch, TICK_RATES};
use super::wire::{self, LogCursor, Message};
use super::{Code, Invitation, Name, PeerId, Route};
use crate::game::{Rules, Side};
use crate::pacing::TickRate;
use pong_net::{CloseReason, Command, Event, RoomLocation, Transport};

/// The host's choices for the next match.
#[derive(Debug, Clone, Copy)]
pub(crate) struct MatchConfig {
    pub(crate) rules: Rules,
    /// The seed of the next match. It goes up by one after each match that was not cancelled.
    pub(crate) seed: u64,
    /// The side that the host takes whenever the host plays.
    pub(crate) side: Side,
}

/// What a guest needs in order to join the room.
pub(crate) enum JoinInfo<'a> {
    Invitation(Invitation),
    /// The host's addresses, with the most likely to be reachable first, and the room's code.
    Addresses(&'a mut Vec<SocketAddr>, Code),
}

/// The host's record of one peer, which may be the host itself.
struct Peer {
    peer_id: PeerId,
    name: Name,
    wins: u16,
    route: Route,
    /// The peer is not listed as a member until this has arrived.
    member_state: Option<MemberState>,
    /// Whether the room has been sent on the current connection.
    has_room: bool,
    /// How much of the command log has been sent on the current connection.
    log_cursor: LogCursor,
}

/// The authority on a room's state. Only the host has one.
pub(crate) struct RoomHost {
    pub(crate) config: MatchConfig,
    /// Whether a guest with the right code was refused for running another version of the game.
    pub(crate) saw_version_mismatch: bool,
    code: Code,
    /// Where guests can reach the room, once it is open.
    place: Option<RoomLocation>,
    /// The peers, in the order in which they will play.
    peers: Vec<Peer>,
    latest_match: Option<RoomMatch>,
}

impl Peer {
    fn new(peer_id: PeerId) -> Self {
        Self {
            peer_id,
            name: Name::default(),
            wins: 0,
            route: Route::Direct,
            member_state: None,
            has_room: false,
            log_cursor: LogCursor::default(),
        }
    }
}

impl RoomHost {
    pub(super) fn new(code: Code, config: MatchConfig) -> Self {
        let peers = vec![Peer::new(PeerId::HOST)];
        Self { config, saw_version_mismatch: false, code, place: None, peers, latest_match: None }
    }

    /// How guests can join. `None` until the room is open.
    pub(crate) fn join_info(&mut self) -> Option<JoinInfo<'_>> {
        Some(match self.place.as_mut()? {
            RoomLocation::Direct(addresses) => JoinInfo::Addresses(addresses, self.code),
            RoomLocation::Internet(rendezvous) => {
                JoinInfo::Invitation(Invitation { rendezvous: *rendezvous, code: self.code })
            }
        })
    }

    /// Whether every peer who is not [silent](Route::Silent) has seen the end of the latest match.
    pub(crate) fn all_saw_match_end(&self) -> bool {
        self.peers.iter().all(|peer| peer.route == Route::Silent || self.saw_match_end(peer))
    }

    fn saw_match_end(&self, peer: &Peer) -> bool {
        peer.member_state
            .as_ref()
            .is_some_and(|member_state| member_state.last_ended_match == self.match_number())
    }

    /// The number of the latest match, or 0 before the first.
    fn match_number(&self) -> u32 {
        self.latest_match.as_ref().map_or(0, |room_match| room_match.number)
    }

    fn peer_mut(&mut self, peer_id: PeerId) -> Option<&mut Peer> {
        self.peers.iter_mut().find(|peer| peer.peer_id == peer_id)
    }

    pub(super) fn handle_event(&mut self, event: Event, transport: &mut dyn Transport, log: &mut CommandLog) {
        match event {
            Event::Open(place) => self.place = Some(place),
            Event::Connected(peer_id) => self.add_peer(peer_id, transport, log),
            Event::Route(peer_id, route) => _ = self.peer_mut(peer_id).map(|peer| peer.route = route),
            Event::Message(peer_id, bytes) => match wire::decode(&bytes) {
                Some(Message::MemberState(member_state)) => self.set_member_state(peer_id, &member_state),
                Some(Message::TickBatch(ticks))
                    if self.latest_match.as_ref().map(RoomMatch::reporter) == Some(peer_id) =>
                {
                    log.add_batch(ticks)
                }
                _ => {}
            },
            // A player who leaves during a match forfeits it.
            Event::Left(peer_id) => self.remove_peer(peer_id, MatchEnd::GaveUp, log),
            Event::TimedOut(peer_id) => self.remove_peer(peer_id, MatchEnd::TimedOut, log),
            Event::OtherVersion => self.saw_version_mismatch = true,
            Event::Datagram(_) | Event::Failed(_) => {}
        }
    }

    /// Adds a new peer, or resends everything to one that has reconnected. If the room is full, a silent peer
    /// who is not playing loses their place; failing that, the newcomer is refused.
    fn add_peer(&mut self, peer_id: PeerId, transport: &mut dyn Transport, log: &CommandLog) {
        if let Some(peer) = self.peer_mut(peer_id) {
            (peer.has_room, peer.log_cursor) = Default::default();
            return;
        }
        let plays = |peer_id| {
            self.latest_match
                .as_ref()
                .is_some_and(|room_match| room_match.end.is_none() && room_match.side_of(peer_id).is_some())
        };
        let absent = self.peers.iter().find(|peer| peer.route == Route::Silent && !plays(peer.peer_id));
        let refused = absent.map_or(peer_id, |peer| peer.peer_id);
        self.peers.push(Peer::new(peer_id));
        if self.peers.len() > MAX_MEMBERS {
            transport.send(Command::Disconnect(refused, CloseReason::Full));
            self.remove_peer(refused, MatchEnd::Left, log);
        }
    }

    /// Stores a peer's state. The first state from a peer also fixes their name, made unique in the room.
    pub(super) fn set_member_state(&mut self, peer_id: PeerId, member_state: &MemberState) {
        let Some(index) = self.peers.iter().position(|peer| peer.peer_id == peer_id) else { return };
        if self.peers[index].member_state.replace(member_state.clone()).is_none() {
            let taken = Vec::from_iter(self.peers.iter().map(|peer| &peer.name));
            self.peers[index].name = member_state.name.unique_among(&taken);
        }
    }

    /// Removes a guest, and changes the code and the invitation so that the guest cannot come back.
    pub(super) fn kick(&mut self, peer_id: PeerId, transport: &mut dyn Transport, log: &CommandLog) {
        self.code = Code::random();
        transport.send(Command::ChangeCode(self.code));
        // Also disconnect every peer who is not yet listed as a member. Such a peer may be the same guest's
        // second connection, which the hosting player cannot see in the list and so cannot remove.
        let unlisted = self.peers.iter().filter(|peer| peer.member_state.is_none()).map(|peer| peer.peer_id);
        for peer_id in Vec::from_iter(unlisted.chain([peer_id])) {
            transport.send(Command::Disconnect(peer_id, CloseReason::Removed));
            self.remove_peer(peer_id, MatchEnd::Left, log);
        }
    }

    /// Forgets a peer, and ends the match if they were playing in it.
    fn remove_peer(&mut self, peer_id: PeerId, end: fn(Side) -> MatchEnd, log: &CommandLog) {
        self.peers.retain(|peer| peer.peer_id != peer_id);
        if let Some(side) = self.latest_match.as_ref().and_then(|room_match| room_match.side_of(peer_id)) {
            self.end_match(if log.commands.is_empty() { MatchEnd::Cancelled } else { end(side) });
        }
    }

    /// Ends the match in progress, if any. The winner goes to the front of the queue, and the loser to the
    /// back. A player who was removed or timed out counts as the loser, but the opponent gains no win.
    fn end_match(&mut self, end: MatchEnd) {
        let Some(room_match) = self.latest_match.as_mut().filter(|room_match| room_match.end.is_none())
        else {
            return;
        };
        room_match.end = Some(end);
        self.config.seed = self.config.seed.wrapping_add((end != MatchEnd::Cancelled).into());
        let (loser, counts_as_win) = match end {
            MatchEnd::Won(finish) => (finish.winner().opposite(), true),
            MatchEnd::GaveUp(side) => (side, true),
            MatchEnd::Left(side) | MatchEnd::TimedOut(side) => (side, false),
            MatchEnd::Desync | MatchEnd::Cancelled => return,
        };
        let (winner, loser) = (room_match.players[loser.opposite()], room_match.players[loser]);
        self.peers.sort_by_key(|peer| (peer.peer_id != winner, peer.peer_id == loser));
        if let Some(peer) = self.peer_mut(winner) {
            peer.wins = peer.wins.saturating_add(counts_as_win.into());
        }
    }

    /// How the match ended, going by the players' reports. A win needs the same report from both. One
    /// player's report alone can only forfeit the match, or stop it with no win counted.
    fn end_from_reports(&self, log: &CommandLog) -> Option<MatchEnd> {
        let room_match = self.latest_match.as_ref()?;
        let players =
            room_match.players.map(|peer_id| self.peers.iter().find(|peer| peer.peer_id == peer_id));
        if log.commands.is_empty() && players.iter().flatten().any(|peer| peer.route == Route::Silent) {
            return Some(MatchEnd::Cancelled);
        }
        let reports = players.map(|peer| {
            peer?.member_state.as_ref()?.reported_end.filter(|report| report.0 == room_match.number)
        });
        match reports.map(|report| report.map(|(_, end)| end)) {
            [Some(MatchEnd::Won(left)), Some(MatchEnd::Won(right))] if left != right => {
                Some(MatchEnd::Desync)
            }
            [Some(MatchEnd::Won(finish)), Some(MatchEnd::Won(_))] => {
                log.has_ticks(finish.ticks).then_some(MatchEnd::Won(finish))
            }
            reports => Side::ALL.into_iter().find_map(|side| match reports[side]? {
                MatchEnd::Won(_) | MatchEnd::Cancelled => None,
                MatchEnd::GaveUp(_) | MatchEnd::Left(_) => Some(MatchEnd::GaveUp(side)),
                MatchEnd::TimedOut(_) => Some(MatchEnd::TimedOut(side.opposite())),
                MatchEnd::Desync => Some(MatchEnd::Desync),
            }),
        }
    }

    /// Ends or starts a match if either is due, and returns the resulting room.
    pub(super) fn update(&mut self, transport: &mut dyn Transport, log: &CommandLog) -> Room {
        if let Some(end) = self.end_from_reports(log) {
            self.end_match(end);
        }
        let room = self.room();
        let Some(mut pair) = room.up_next().filter(|pair| pair.iter().all(|member| member.ready)) else {
            return room;
        };
        let host = pair.iter().position(|member| member.peer_id == PeerId::HOST);
        let previous_side = self.latest_match.as_ref().and_then(|last| last.side_of(pair[0].peer_id));
        if host.map_or(previous_side == Some(Side::Right), |index| index != self.config.side as usize) {
            pair.reverse();
        }
        let (players, names) = (pair.map(|member| member.peer_id), pair.map(|member| member.name.clone()));
        transport.send(Command::SetPlayers(players));
        let (number, seed) = (self.match_number() + 1, self.config.seed);
        self.latest_match = Some(RoomMatch { number, rules: room.rules, seed, players, names, end: None });
        self.room()
    }

    fn room(&self) -> Room {
        let is_in_progress = self.latest_match.as_ref().is_some_and(|room_match| room_match.end.is_none());
        let members = self.peers.iter().filter_map(|peer| {
            let (&Peer { peer_id, wins, route, .. }, member_state) = (peer, peer.member_state.as_ref()?);
            let ready = member_state.ready && (self.saw_match_end(peer) || is_in_progress);
            Some(Member {
                peer_id,
                name: peer.name.clone(),
                wins,
                ready,
                watches: member_state.watches,
                route,
            })
        });
        let tick_rate = TickRate::clamped(
            self.config.rules.tick_rate.get().clamp(*TICK_RATES.start(), *TICK_RATES.end()),
        );
        Room {
            members: members.collect(),
            rules: Rules { tick_rate, ..self.config.rules }.into(),
            latest_match: self.latest_match.clone(),
        }
    }

    /// Sends `room` to each listed guest who has not received it on this connection, or to every listed guest
    /// if `has_changed` is true.
    pub(super) fn send_room(&mut self, room: &Room, has_changed: bool, transport: &mut dyn Transport) {
        for peer in
            self.peers.iter_mut().filter(|peer| peer.peer_id != PeerId::HOST && peer.member_state.is_some())
        {
            if !std::mem::replace(&mut peer.has_room, true) || has_changed {
                transport.send(Command::Message(
                    peer.peer_id,
                    wire::encode(&Message::Room(peer.peer_id, room.clone().into())),
                ));
            }
        }
    }

    /// Sends each spectator the next batch of the command log.
    pub(super) fn send_log(&mut self, transport: &mut dyn Transport, log: &CommandLog) {
        let Some(room_match) = &self.latest_match else { return };
        for peer in self.peers.iter_mut().filter(|peer| peer.peer_id != PeerId::HOST && peer.has_room) {
            let is_watching = peer
                .member_state
                .as_ref()
                .is_some_and(|member_state| member_state.last_ended_match != room_match.number);
            if is_watching
                && room_match.side_of(peer.peer_id).is_none()
                && let Some(message) = log.next_message(&mut peer.log_cursor)
            {
                transport.send(Command::Message(peer.peer_id, message));
            }
        }
    }
}

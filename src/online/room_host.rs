//! The host's control of a room: who is in it, who plays next, and how each match ended.

use std::net::SocketAddr;

use super::log::CommandLog;
use super::net::{Event, Line, Order, Place, Refusal};
use super::room::{Bout, MOST_MEMBERS, MatchEnd, Member, MemberState, Room, TICK_RATES};
use super::wire::{self, LogCursor, Message};
use super::{Code, Invitation, Name, Route, Seat};
use crate::game::{Rules, Side};
use crate::pacing::TickRate;

/// The host's choices for the next match.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Terms {
    pub(crate) rules: Rules,
    /// The seed of the next match. It goes up by one after each match that was not cancelled.
    pub(crate) seed: u64,
    /// The side that the host takes whenever the host plays.
    pub(crate) side: Side,
}

/// What a guest needs in order to join the room.
pub(crate) enum Directions<'a> {
    Invitation(Invitation),
    /// The host's addresses, with the most likely to be reachable first, and the room's code.
    Addresses(&'a mut Vec<SocketAddr>, Code),
}

/// The host's record of one peer, which may be the host itself.
struct Peer {
    seat: Seat,
    name: Name,
    wins: u16,
    route: Route,
    /// The peer is not listed as a member until this has arrived.
    wishes: Option<MemberState>,
    /// Whether the room has been sent on the current connection.
    has_room: bool,
    /// How much of the command log has been sent on the current connection.
    log_cursor: LogCursor,
}

/// The authority on a room's state. Only the host has one.
pub(crate) struct Keeper {
    pub(crate) terms: Terms,
    /// A guest with the right code was refused for running another version of the game.
    pub(crate) met_another_version: bool,
    code: Code,
    /// Where guests can reach the room, once it is open.
    place: Option<Place>,
    /// The peers, in the order in which they will play.
    peers: Vec<Peer>,
    latest_match: Option<Bout>,
}

impl Peer {
    fn new(seat: Seat) -> Self {
        Self {
            seat,
            name: Name::default(),
            wins: 0,
            route: Route::Direct,
            wishes: None,
            has_room: false,
            log_cursor: LogCursor::default(),
        }
    }
}

impl Keeper {
    pub(super) fn new(code: Code, terms: Terms) -> Self {
        let peers = vec![Peer::new(Seat::HOST)];
        Self { terms, met_another_version: false, code, place: None, peers, latest_match: None }
    }

    /// How guests can join. `None` until the room is open.
    pub(crate) fn directions(&mut self) -> Option<Directions<'_>> {
        Some(match self.place.as_mut()? {
            Place::At(addresses) => Directions::Addresses(addresses, self.code),
            Place::Internet(meeting) => {
                Directions::Invitation(Invitation { meeting: *meeting, code: self.code })
            }
        })
    }

    /// Whether every connected peer has seen the end of the latest match.
    pub(crate) fn all_are_done(&self) -> bool {
        self.peers.iter().all(|peer| peer.route == Route::Silent || self.saw_match_end(peer))
    }

    fn saw_match_end(&self, peer: &Peer) -> bool {
        peer.wishes.as_ref().is_some_and(|wishes| wishes.last_ended_match == self.match_number())
    }

    /// The number of the latest match, or 0 before the first.
    fn match_number(&self) -> u32 {
        self.latest_match.as_ref().map_or(0, |bout| bout.number)
    }

    fn peer_mut(&mut self, seat: Seat) -> Option<&mut Peer> {
        self.peers.iter_mut().find(|peer| peer.seat == seat)
    }

    pub(super) fn handle_event(&mut self, event: Event, transport: &mut dyn Line, log: &mut CommandLog) {
        match event {
            Event::Open(place) => self.place = Some(place),
            Event::Connected(seat) => self.add_peer(seat, transport, log),
            Event::Route(seat, route) => _ = self.peer_mut(seat).map(|peer| peer.route = route),
            Event::Said(seat, bytes) => match wire::decode(&bytes) {
                Some(Message::MemberState(wishes)) => self.set_member_state(seat, &wishes),
                Some(Message::TickBatch(ticks))
                    if self.latest_match.as_ref().map(Bout::reporter) == Some(seat) =>
                {
                    log.add_batch(ticks)
                }
                _ => {}
            },
            Event::Left(seat) => self.remove_peer(seat, MatchEnd::Left, log),
            Event::Lost(seat) => self.remove_peer(seat, MatchEnd::TimedOut, log),
            Event::OtherVersion => self.met_another_version = true,
            Event::Datagram(_) | Event::Failed(_) => {}
        }
    }

    /// Adds a new peer, or resends everything to one that has reconnected. If the room is full, a silent peer
    /// who is not playing loses their place; failing that, the newcomer is refused.
    fn add_peer(&mut self, seat: Seat, transport: &mut dyn Line, log: &CommandLog) {
        if let Some(peer) = self.peer_mut(seat) {
            (peer.has_room, peer.log_cursor) = Default::default();
            return;
        }
        let plays = |seat| {
            self.latest_match.as_ref().is_some_and(|bout| bout.end.is_none() && bout.side_of(seat).is_some())
        };
        let absent = self.peers.iter().find(|peer| peer.route == Route::Silent && !plays(peer.seat));
        let refused = absent.map_or(seat, |peer| peer.seat);
        self.peers.push(Peer::new(seat));
        if self.peers.len() > MOST_MEMBERS {
            transport.order(Order::Dismiss(refused, Refusal::Full));
            self.remove_peer(refused, MatchEnd::Left, log);
        }
    }

    /// Stores a peer's state. The first state from a peer also fixes their name, made unique in the room.
    pub(super) fn set_member_state(&mut self, seat: Seat, wishes: &MemberState) {
        let Some(index) = self.peers.iter().position(|peer| peer.seat == seat) else { return };
        if self.peers[index].wishes.replace(wishes.clone()).is_none() {
            let taken = Vec::from_iter(self.peers.iter().map(|peer| &peer.name));
            self.peers[index].name = wishes.name.among(&taken);
        }
    }

    /// Removes a guest, and changes the code and the invitation so that the guest cannot come back.
    pub(super) fn kick(&mut self, seat: Seat, transport: &mut dyn Line, log: &CommandLog) {
        self.code = Code::random();
        transport.order(Order::Recode(self.code));
        // An unlisted connection may be the same guest's second one, which the host cannot see and so cannot
        // remove.
        let unlisted = self.peers.iter().filter(|peer| peer.wishes.is_none()).map(|peer| peer.seat);
        for seat in Vec::from_iter(unlisted.chain([seat])) {
            transport.order(Order::Dismiss(seat, Refusal::Removed));
            self.remove_peer(seat, MatchEnd::Left, log);
        }
    }

    /// Forgets a peer, and ends the match if they were playing in it.
    fn remove_peer(&mut self, seat: Seat, end: fn(Side) -> MatchEnd, log: &CommandLog) {
        self.peers.retain(|peer| peer.seat != seat);
        if let Some(side) = self.latest_match.as_ref().and_then(|bout| bout.side_of(seat)) {
            self.end_match(if log.commands.is_empty() { MatchEnd::Cancelled } else { end(side) });
        }
    }

    /// Ends the match in progress, if any. The winner goes to the front of the queue, and the loser to the
    /// back.
    fn end_match(&mut self, end: MatchEnd) {
        let Some(bout) = self.latest_match.as_mut().filter(|bout| bout.end.is_none()) else { return };
        bout.end = Some(end);
        self.terms.seed = self.terms.seed.wrapping_add((end != MatchEnd::Cancelled).into());
        let (loser, counts_as_win) = match end {
            MatchEnd::Won(finish) => (finish.winner().opposite(), true),
            MatchEnd::GaveUp(side) => (side, true),
            MatchEnd::Left(side) | MatchEnd::TimedOut(side) => (side, false),
            MatchEnd::Desync | MatchEnd::Cancelled => return,
        };
        let (winner, loser) = (bout.players[loser.opposite()], bout.players[loser]);
        self.peers.sort_by_key(|peer| (peer.seat != winner, peer.seat == loser));
        if let Some(peer) = self.peer_mut(winner) {
            peer.wins = peer.wins.saturating_add(counts_as_win.into());
        }
    }

    /// How the match ended, going by the players' reports. A win needs the same report from both. One
    /// player's report alone can only forfeit the match, or stop it with no winner.
    fn end_from_reports(&self, log: &CommandLog) -> Option<MatchEnd> {
        let bout = self.latest_match.as_ref()?;
        let players = bout.players.map(|seat| self.peers.iter().find(|peer| peer.seat == seat));
        if log.commands.is_empty() && players.iter().flatten().any(|peer| peer.route == Route::Silent) {
            return Some(MatchEnd::Cancelled);
        }
        let reports =
            players.map(|peer| peer?.wishes.as_ref()?.reported_end.filter(|report| report.0 == bout.number));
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
    pub(super) fn update(&mut self, transport: &mut dyn Line, log: &CommandLog) -> Room {
        if let Some(end) = self.end_from_reports(log) {
            self.end_match(end);
        }
        let room = self.room();
        let Some(mut pair) = room.up_next().filter(|pair| pair.iter().all(|member| member.ready)) else {
            return room;
        };
        let host = pair.iter().position(|member| member.seat == Seat::HOST);
        let previous_side = self.latest_match.as_ref().and_then(|last| last.side_of(pair[0].seat));
        if host.map_or(previous_side == Some(Side::Right), |index| index != self.terms.side as usize) {
            pair.reverse();
        }
        let (players, names) = (pair.map(|member| member.seat), pair.map(|member| member.name.clone()));
        transport.order(Order::Pair(players));
        let (number, seed) = (self.match_number() + 1, self.terms.seed);
        self.latest_match = Some(Bout { number, rules: room.rules, seed, players, names, end: None });
        self.room()
    }

    fn room(&self) -> Room {
        let is_in_progress = self.latest_match.as_ref().is_some_and(|bout| bout.end.is_none());
        let members = self.peers.iter().filter_map(|peer| {
            let (&Peer { seat, wins, route, .. }, wishes) = (peer, peer.wishes.as_ref()?);
            let ready = wishes.ready && (self.saw_match_end(peer) || is_in_progress);
            Some(Member { seat, name: peer.name.clone(), wins, ready, watches: wishes.watches, route })
        });
        let tick_rate =
            TickRate::clamped(self.terms.rules.tick_rate.get().clamp(*TICK_RATES.start(), *TICK_RATES.end()));
        Room {
            members: members.collect(),
            rules: Rules { tick_rate, ..self.terms.rules }.into(),
            bout: self.latest_match.clone(),
        }
    }

    /// Sends `room` to each listed guest who has not had it on this connection, or to all if it
    /// `has_changed`.
    pub(super) fn send_room(&mut self, room: &Room, has_changed: bool, transport: &mut dyn Line) {
        for peer in self.peers.iter_mut().filter(|peer| peer.seat != Seat::HOST && peer.wishes.is_some()) {
            if !std::mem::replace(&mut peer.has_room, true) || has_changed {
                transport.order(Order::Say(
                    peer.seat,
                    wire::encode(&Message::Room(peer.seat, room.clone().into())),
                ));
            }
        }
    }

    /// Sends each spectator the next batch of the command log.
    pub(super) fn send_log(&mut self, transport: &mut dyn Line, log: &CommandLog) {
        let Some(bout) = &self.latest_match else { return };
        for peer in self.peers.iter_mut().filter(|peer| peer.seat != Seat::HOST && peer.has_room) {
            let is_watching =
                peer.wishes.as_ref().is_some_and(|wishes| wishes.last_ended_match != bout.number);
            if is_watching
                && bout.side_of(peer.seat).is_none()
                && let Some(message) = log.next_message(&mut peer.log_cursor)
            {
                transport.order(Order::Say(peer.seat, message));
            }
        }
    }
}

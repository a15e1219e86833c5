//! This machine's connection to a room: sends and receives messages, and gives the screens the room's state.

use std::time::Duration;

use bevy::prelude::*;

use super::log::CommandLog;
use super::participation::{MatchReport, Participation};
use super::room::MemberState;
use super::room_host::RoomHost;
use super::wire::{self, LogCursor, Message};
use super::{Code, Failure, MatchConfig, Name, PeerId, PlayedMatch, Room, Route};
use crate::game::{Player, Snapshot};
use pong_net::{Command, Event, Transport};

/// Limits the network events handled in one frame, so that a flood cannot stall the frame.
const MAX_EVENTS_PER_FRAME: usize = 512;

/// How often new commands in the log are sent towards the spectators.
const LOG_SEND_INTERVAL: Duration = Duration::from_millis(100);

/// The person or computer player who enters a room from this machine.
pub(crate) struct LocalMember {
    pub(crate) name: Name,
    pub(crate) player: Player,
    /// Whether the member only spectates, and is never picked for a match.
    pub(crate) watches: bool,
}

enum Role {
    Host(Box<RoomHost>),
    /// This machine has joined another's room.
    Guest {
        route: Route,
        /// The state last sent to the host on the current connection.
        sent_state: Option<MemberState>,
        /// How much of the command log has been sent to the host on the current connection.
        log_cursor: LogCursor,
    },
}

/// This machine's membership of a room, as its host or as a guest. Removing the resource tells the other
/// machines and closes the sockets.
#[derive(Resource)]
pub(crate) struct RoomClient {
    pub(super) transport: Box<dyn Transport>,
    role: Role,
    peer_id: PeerId,
    room: Option<Room>,
    pub(super) participation: Participation,
    next_log_send: Duration,
    failure: Option<Failure>,
}

impl RoomClient {
    /// Hosts a room. `transport` must be listening for guests who have `code`.
    pub(crate) fn host(
        transport: impl Transport,
        code: Code,
        config: MatchConfig,
        local_member: LocalMember,
    ) -> Self {
        Self::new(transport, Role::Host(RoomHost::new(code, config).into()), local_member)
    }

    pub(crate) fn join(transport: impl Transport, local_member: LocalMember) -> Self {
        Self::new(
            transport,
            Role::Guest { route: Route::Direct, sent_state: None, log_cursor: default() },
            local_member,
        )
    }

    fn new(
        transport: impl Transport,
        role: Role,
        LocalMember { name, player, watches }: LocalMember,
    ) -> Self {
        let participation = Participation::new(
            player,
            MemberState { name, watches, ready: player != Player::Human, ..default() },
        );
        Self {
            transport: Box::new(transport),
            role,
            peer_id: PeerId::HOST,
            room: None,
            participation,
            next_log_send: default(),
            failure: None,
        }
    }

    /// Blocks until the hosted room can be joined. The command line calls this before the first frame.
    pub(crate) fn wait_until_open(&mut self) -> Result<(), Failure> {
        while self.room_host().is_some_and(|room_host| room_host.join_info().is_none()) {
            std::thread::sleep(Duration::from_millis(2));
            self.handle_events(Duration::ZERO)?;
        }
        Ok(())
    }

    /// The host's side of the room, which manages its members and matches. `None` on a guest.
    pub(crate) fn room_host(&mut self) -> Option<&mut RoomHost> {
        match &mut self.role {
            Role::Host(room_host) => Some(room_host),
            Role::Guest { .. } => None,
        }
    }

    /// The latest state of the room. `None` until the host's first update has arrived.
    pub(crate) fn room(&self) -> Option<&Room> {
        self.room.as_ref()
    }

    /// This machine's own ID in the room.
    pub(crate) fn peer_id(&self) -> PeerId {
        self.peer_id
    }

    /// How this guest is connected to the host. `None` on the host.
    pub(crate) fn route(&self) -> Option<Route> {
        match self.role {
            Role::Guest { route, .. } => Some(route),
            Role::Host(_) => None,
        }
    }

    /// The error that ended this machine's connection to the room, if any.
    pub(crate) fn failure(&self) -> Option<&Failure> {
        self.failure.as_ref()
    }

    /// The match that this machine is playing in, once the other player has answered.
    pub(crate) fn played_match(&self) -> Option<&PlayedMatch> {
        self.participation.game.as_ref().filter(|game| game.has_begun)
    }

    pub(crate) fn is_spectating(&self) -> bool {
        self.participation.spectator.is_some()
    }

    /// The report on the last match played or watched here, until the next match starts.
    pub(crate) fn match_report(&self) -> Option<&MatchReport> {
        self.participation.report.as_ref()
    }

    /// The last state of the match that has just ended, if both players confirmed it.
    pub(crate) fn result(&self) -> Option<&Snapshot> {
        self.match_report()?.result.as_ref()
    }

    /// The win counts of the two players of the match that has just ended, while both are in the room.
    pub(crate) fn wins(&self) -> Option<[u32; 2]> {
        let [left, right] =
            self.match_report()?.room_match.players.map(|peer_id| self.room()?.member(peer_id));
        Some([left?, right?].map(|member| member.wins.into()))
    }

    pub(crate) fn member_state(&self) -> &MemberState {
        &self.participation.member_state
    }

    pub(crate) fn member_state_mut(&mut self) -> &mut MemberState {
        &mut self.participation.member_state
    }

    /// Whether the next match is waiting only for this machine's member to be ready.
    pub(crate) fn is_last_to_be_ready(&self) -> bool {
        let pair = self.room().and_then(Room::up_next).filter(|_| !self.member_state().ready);
        pair.is_some_and(|[a, b]| {
            a.peer_id == self.peer_id && b.ready || b.peer_id == self.peer_id && a.ready
        })
    }

    /// Marks this member as ready to play. A member who was only watching stops being a spectator.
    pub(crate) fn set_ready(&mut self) {
        self.participation.member_state.ready = true;
        self.participation.member_state.watches = false;
    }

    /// Sets whether this member only watches. Either way, the member is no longer ready.
    pub(crate) fn set_watching(&mut self, watches: bool) {
        self.participation.member_state.ready = false;
        self.participation.member_state.watches = watches;
    }

    /// Marks a human player as not ready. A computer player is unaffected.
    pub(crate) fn clear_human_ready(&mut self) {
        self.participation.member_state.ready &= self.participation.player != Player::Human;
    }

    pub(crate) fn give_up(&mut self) {
        self.participation.game.iter_mut().for_each(PlayedMatch::give_up);
    }

    /// Removes a guest from the room. It does nothing unless this machine is the host.
    pub(crate) fn remove(&mut self, peer_id: PeerId) {
        if let Role::Host(room_host) = &mut self.role {
            room_host.kick(peer_id, &mut *self.transport, &self.participation.log);
        }
    }

    /// Stores the room's new state, and starts a new log if the room has a new match.
    fn set_room(&mut self, room: Room) {
        let match_number = room.latest_match.as_ref().map_or(0, |room_match| room_match.number);
        if match_number != self.participation.log.match_number {
            self.participation.log = CommandLog { match_number, ..default() };
            self.participation.spectator = None;
        }
        // Nobody should start a match by rules that they have not agreed to.
        if self.room.as_ref().is_some_and(|old| old.rules != room.rules) {
            self.clear_human_ready();
        }
        self.room = Some(room);
    }

    /// Handles the waiting network events.
    fn handle_events(&mut self, now: Duration) -> Result<(), Failure> {
        for _ in 0..MAX_EVENTS_PER_FRAME {
            let Some(event) = self.transport.next_event() else { break };
            match (event, &mut self.role) {
                (Event::Failed(failure), _) => return Err(failure),
                (Event::Datagram(datagram), _) => {
                    self.participation.game.iter_mut().for_each(|game| game.receive(&datagram, now))
                }
                (event, Role::Host(room_host)) => {
                    room_host.handle_event(event, &mut *self.transport, &mut self.participation.log)
                }
                (Event::Connected(_), Role::Guest { sent_state, log_cursor, .. }) => {
                    (*sent_state, *log_cursor) = default()
                }
                (Event::Route(_, new), Role::Guest { route, .. }) => *route = new,
                (Event::Message(_, bytes), _) => match wire::decode(&bytes) {
                    Some(Message::Room(peer_id, room)) if room.is_valid() && peer_id != PeerId::HOST => {
                        self.peer_id = peer_id;
                        self.set_room(*room);
                    }
                    Some(Message::TickBatch(ticks)) => self.participation.log.add_batch(ticks),
                    _ => return Err(Failure::BadRules),
                },
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn receive(&mut self, world: &mut World, now: Duration) {
        let failure = self.handle_events(now).err();
        if let Role::Host(room_host) = &mut self.role {
            room_host.set_member_state(PeerId::HOST, &self.participation.member_state);
            let room = room_host.update(&mut *self.transport, &self.participation.log);
            room_host.send_room(&room, self.room.as_ref() != Some(&room), &mut *self.transport);
            self.set_room(room);
        }
        // Follow the match even after a failure: its result may have arrived just before the host closed the
        // room.
        if let Some(room_match) = self.room.as_ref().and_then(|room| room.latest_match.as_ref()) {
            self.participation.follow(world, room_match, self.peer_id, now);
        }
        let plays_the_host = self
            .participation
            .game
            .as_ref()
            .is_some_and(|game| game.room_match.side_of(PeerId::HOST).is_some());
        self.failure = failure.map(|failure| match failure {
            Failure::Closed if plays_the_host => Failure::Left,
            other => other,
        });
    }

    pub(super) fn send(&mut self, now: Duration) {
        let is_relayed = self.room().is_some_and(Room::is_match_relayed);
        let (transport, Participation { game, member_state, log, .. }) =
            (&mut *self.transport, &mut self.participation);
        game.iter_mut().for_each(|game| game.send(transport, is_relayed, now));
        let is_log_due = now >= self.next_log_send;
        if is_log_due {
            self.next_log_send = now + LOG_SEND_INTERVAL;
        }
        match &mut self.role {
            Role::Host(room_host) if is_log_due => room_host.send_log(transport, log),
            Role::Host(_) => {}
            Role::Guest { sent_state, log_cursor, .. } => {
                let reports = is_log_due
                    && game.as_ref().is_some_and(|game| game.room_match.reporter() == self.peer_id);
                let ticks = reports.then(|| log.next_message(log_cursor)).flatten();
                let has_changed = sent_state.replace(member_state.clone()).as_ref() != Some(member_state);
                let member_state =
                    has_changed.then(|| wire::encode(&Message::MemberState(member_state.clone())));
                ticks
                    .into_iter()
                    .chain(member_state)
                    .for_each(|message| transport.send(Command::Message(PeerId::HOST, message)));
            }
        }
    }
}

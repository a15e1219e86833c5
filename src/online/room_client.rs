//! This machine's connection to a room: what it receives and sends, and what the screens can ask of it.

use std::time::Duration;

use bevy::prelude::*;

use super::log::CommandLog;
use super::net::{Event, Line, Order};
use super::participation::{MatchReport, Participation};
use super::room::MemberState;
use super::room_host::Keeper;
use super::wire::{self, LogCursor, Message};
use super::{Code, Failure, Game, Name, Room, Route, Seat, Terms};
use crate::game::{Player, Snapshot};

/// Limits the network events handled in one frame, so that a flood cannot stall the frame.
const MAX_EVENTS_PER_FRAME: usize = 512;

/// How often new commands in the log are sent towards the spectators.
const LOG_SEND_INTERVAL: Duration = Duration::from_millis(100);

/// The person or computer player who enters a room from this machine.
pub(crate) struct Entrant {
    pub(crate) name: Name,
    pub(crate) player: Player,
    /// The member only watches, and takes no turn.
    pub(crate) watches: bool,
}

enum Role {
    Host(Box<Keeper>),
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
pub(crate) struct Online {
    pub(super) transport: Box<dyn Line>,
    role: Role,
    seat: Seat,
    room: Option<Room>,
    pub(super) participation: Participation,
    next_log_send: Duration,
    failure: Option<Failure>,
}

impl Online {
    /// Hosts a room. `transport` must be listening for guests who have `code`.
    pub(crate) fn host(transport: impl Line, code: Code, terms: Terms, entrant: Entrant) -> Self {
        Self::new(transport, Role::Host(Keeper::new(code, terms).into()), entrant)
    }

    pub(crate) fn join(transport: impl Line, entrant: Entrant) -> Self {
        Self::new(
            transport,
            Role::Guest { route: Route::Direct, sent_state: None, log_cursor: default() },
            entrant,
        )
    }

    fn new(transport: impl Line, role: Role, Entrant { name, player, watches }: Entrant) -> Self {
        let participation = Participation::new(
            player,
            MemberState { name, watches, ready: player != Player::Human, ..default() },
        );
        Self {
            transport: Box::new(transport),
            role,
            seat: Seat::HOST,
            room: None,
            participation,
            next_log_send: default(),
            failure: None,
        }
    }

    /// Blocks until the hosted room can be joined. The command line calls this before the first frame.
    pub(crate) fn wait_until_open(&mut self) -> Result<(), Failure> {
        while self.keeper().is_some_and(|keeper| keeper.directions().is_none()) {
            std::thread::sleep(Duration::from_millis(2));
            self.handle_events(Duration::ZERO)?;
        }
        Ok(())
    }

    /// The control of the room. `None` on a guest.
    pub(crate) fn keeper(&mut self) -> Option<&mut Keeper> {
        match &mut self.role {
            Role::Host(keeper) => Some(keeper),
            Role::Guest { .. } => None,
        }
    }

    /// The latest state of the room. `None` until the first has arrived.
    pub(crate) fn room(&self) -> Option<&Room> {
        self.room.as_ref()
    }

    /// This machine's own ID in the room.
    pub(crate) fn seat(&self) -> Seat {
        self.seat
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
    pub(crate) fn game(&self) -> Option<&Game> {
        self.participation.game.as_ref().filter(|game| game.has_begun)
    }

    pub(crate) fn is_spectating(&self) -> bool {
        self.participation.spectator.is_some()
    }

    /// The report on the last match played or watched here, until the next match starts.
    pub(crate) fn ending(&self) -> Option<&MatchReport> {
        self.participation.ending.as_ref()
    }

    /// The last state of the match that has just ended, if both players confirmed it.
    pub(crate) fn result(&self) -> Option<&Snapshot> {
        self.ending()?.result.as_ref()
    }

    /// The win counts of the two players of the match that has just ended, while both are in the room.
    pub(crate) fn wins(&self) -> Option<[u32; 2]> {
        let [left, right] = self.ending()?.bout.players.map(|seat| self.room()?.member(seat));
        Some([left?, right?].map(|member| member.wins.into()))
    }

    pub(crate) fn wishes(&self) -> &MemberState {
        &self.participation.wishes
    }

    pub(crate) fn wishes_mut(&mut self) -> &mut MemberState {
        &mut self.participation.wishes
    }

    /// Whether the next match is waiting only for this machine's member to be ready.
    pub(crate) fn is_awaited(&self) -> bool {
        let pair = self.room().and_then(Room::up_next).filter(|_| !self.wishes().ready);
        pair.is_some_and(|[a, b]| a.seat == self.seat && b.ready || b.seat == self.seat && a.ready)
    }

    pub(crate) fn get_ready(&mut self) {
        self.participation.wishes.ready = true;
        self.participation.wishes.watches = false;
    }

    /// Sets whether this member only watches. Either way, the member is no longer ready.
    pub(crate) fn sit_out(&mut self, watches: bool) {
        self.participation.wishes.ready = false;
        self.participation.wishes.watches = watches;
    }

    /// Marks a human player as not ready. A computer player is unaffected.
    pub(crate) fn step_away(&mut self) {
        self.participation.wishes.ready &= self.participation.player != Player::Human;
    }

    pub(crate) fn give_up(&mut self) {
        self.participation.game.iter_mut().for_each(Game::give_up);
    }

    /// Removes a guest from the room. It does nothing unless this machine is the host.
    pub(crate) fn remove(&mut self, seat: Seat) {
        if let Role::Host(keeper) = &mut self.role {
            keeper.kick(seat, &mut *self.transport, &self.participation.log);
        }
    }

    /// Stores the room's new state, and starts a new log if the room has a new match.
    fn set_room(&mut self, room: Room) {
        let match_number = room.bout.as_ref().map_or(0, |bout| bout.number);
        if match_number != self.participation.log.match_number {
            self.participation.log = CommandLog { match_number, ..default() };
            self.participation.spectator = None;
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
                (event, Role::Host(keeper)) => {
                    keeper.handle_event(event, &mut *self.transport, &mut self.participation.log)
                }
                (Event::Connected(_), Role::Guest { sent_state, log_cursor, .. }) => {
                    (*sent_state, *log_cursor) = default()
                }
                (Event::Route(_, new), Role::Guest { route, .. }) => *route = new,
                (Event::Said(_, bytes), _) => match wire::decode(&bytes) {
                    Some(Message::Room(seat, room)) if room.is_valid() && seat != Seat::HOST => {
                        self.seat = seat;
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
        if let Role::Host(keeper) = &mut self.role {
            keeper.set_member_state(Seat::HOST, &self.participation.wishes);
            let room = keeper.update(&mut *self.transport, &self.participation.log);
            keeper.send_room(&room, self.room.as_ref() != Some(&room), &mut *self.transport);
            self.set_room(room);
        }
        // Follow the match even after a failure: its result may have arrived just before the host closed the
        // room.
        if let Some(bout) = self.room.as_ref().and_then(|room| room.bout.as_ref()) {
            self.participation.follow(world, bout, self.seat, now);
        }
        let plays_the_host =
            self.participation.game.as_ref().is_some_and(|game| game.bout.side_of(Seat::HOST).is_some());
        self.failure = failure.map(|failure| match failure {
            Failure::Closed if plays_the_host => Failure::Left,
            other => other,
        });
    }

    pub(super) fn send(&mut self, now: Duration) {
        let (transport, Participation { game, wishes, log, .. }) =
            (&mut *self.transport, &mut self.participation);
        game.iter_mut().for_each(|game| game.send(transport, now));
        let is_log_due = now >= self.next_log_send;
        if is_log_due {
            self.next_log_send = now + LOG_SEND_INTERVAL;
        }
        match &mut self.role {
            Role::Host(keeper) if is_log_due => keeper.send_log(transport, log),
            Role::Host(_) => {}
            Role::Guest { sent_state, log_cursor, .. } => {
                let reports =
                    is_log_due && game.as_ref().is_some_and(|game| game.bout.reporter() == self.seat);
                let ticks = reports.then(|| log.next_message(log_cursor)).flatten();
                let has_changed = sent_state.replace(wishes.clone()).as_ref() != Some(wishes);
                let wishes = has_changed.then(|| wire::encode(&Message::MemberState(wishes.clone())));
                ticks
                    .into_iter()
                    .chain(wishes)
                    .for_each(|message| transport.order(Order::Say(Seat::HOST, message)));
            }
        }
    }
}

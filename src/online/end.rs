//! One end of a room: what it hears and says, and what the screens may ask of it.

use std::time::Duration;

use bevy::prelude::*;

use super::keeper::Keeper;
use super::log::{Cursor, Log};
use super::net::{Event, Line, Order};
use super::part::{Ending, Part};
use super::room::Wishes;
use super::wire::{self, Message};
use super::{Code, Failure, Game, Name, Room, Route, Seat, Terms};
use crate::game::{Player, Snapshot};

/// The events read in one frame, at most, so that a flood cannot hold a frame up.
const MOST_EVENTS: usize = 512;

/// How often the log is sent on.
const FEEDING: Duration = Duration::from_millis(100);

/// Who is at this end.
pub(crate) struct Entrant {
    pub(crate) name: Name,
    pub(crate) player: Player,
    pub(crate) watches: bool,
}

enum Role {
    Host(Box<Keeper>),
    /// With what the host has been sent on this connection.
    Guest {
        route: Route,
        wished: Option<Wishes>,
        reported: Cursor,
    },
}

/// One end of a room. Removing it says goodbye and closes the sockets.
#[derive(Resource)]
pub(crate) struct Online {
    pub(super) line: Box<dyn Line>,
    role: Role,
    seat: Seat,
    room: Option<Room>,
    pub(super) part: Part,
    next_feeding: Duration,
    failure: Option<Failure>,
}

impl Online {
    /// `line` lets in whoever has `code`.
    pub(crate) fn host(line: impl Line, code: Code, terms: Terms, entrant: Entrant) -> Self {
        Self::new(line, Role::Host(Keeper::new(code, terms).into()), entrant)
    }

    pub(crate) fn join(line: impl Line, entrant: Entrant) -> Self {
        Self::new(line, Role::Guest { route: Route::Direct, wished: None, reported: default() }, entrant)
    }

    fn new(line: impl Line, role: Role, Entrant { name, player, watches }: Entrant) -> Self {
        let part = Part::new(player, Wishes { name, watches, ready: player != Player::Human, ..default() });
        Self {
            line: Box::new(line),
            role,
            seat: Seat::HOST,
            room: None,
            part,
            next_feeding: default(),
            failure: None,
        }
    }

    /// Waits until a host can be found. It is for the command line, before any frame.
    pub(crate) fn wait_until_open(&mut self) -> Result<(), Failure> {
        while self.keeper().is_some_and(|keeper| keeper.directions().is_none()) {
            std::thread::sleep(Duration::from_millis(2));
            self.listen(Duration::ZERO)?;
        }
        Ok(())
    }

    /// Only the host has one.
    pub(crate) fn keeper(&mut self) -> Option<&mut Keeper> {
        match &mut self.role {
            Role::Host(keeper) => Some(keeper),
            Role::Guest { .. } => None,
        }
    }

    pub(crate) fn room(&self) -> Option<&Room> {
        self.room.as_ref()
    }

    pub(crate) fn seat(&self) -> Seat {
        self.seat
    }

    /// How a guest reaches the host.
    pub(crate) fn route(&self) -> Option<Route> {
        match self.role {
            Role::Guest { route, .. } => Some(route),
            Role::Host(_) => None,
        }
    }

    /// What has ended this end's time in the room.
    pub(crate) fn failure(&self) -> Option<&Failure> {
        self.failure.as_ref()
    }

    pub(crate) fn game(&self) -> Option<&Game> {
        self.part.game.as_ref().filter(|game| game.has_begun)
    }

    pub(crate) fn is_spectating(&self) -> bool {
        self.part.spectator.is_some()
    }

    pub(crate) fn ending(&self) -> Option<&Ending> {
        self.part.ending.as_ref()
    }

    /// The last state of the match on the court, once both players have confirmed it.
    pub(crate) fn result(&self) -> Option<&Snapshot> {
        self.ending()?.result.as_ref()
    }

    /// The tally of the two who played that match, while both are here.
    pub(crate) fn wins(&self) -> Option<[u32; 2]> {
        let [left, right] = self.ending()?.bout.players.map(|seat| self.room()?.member(seat));
        Some([left?, right?].map(|member| member.wins.into()))
    }

    pub(crate) fn wishes(&self) -> &Wishes {
        &self.part.wishes
    }

    pub(crate) fn wishes_mut(&mut self) -> &mut Wishes {
        &mut self.part.wishes
    }

    /// Whether nothing but a press at this end is lacking for a match.
    pub(crate) fn is_awaited(&self) -> bool {
        let pair = self.room().and_then(Room::up_next).filter(|_| !self.wishes().ready);
        pair.is_some_and(|[a, b]| a.seat == self.seat && b.ready || b.seat == self.seat && a.ready)
    }

    pub(crate) fn get_ready(&mut self) {
        (self.part.wishes.ready, self.part.wishes.watches) = (true, false);
    }

    pub(crate) fn sit_out(&mut self, watches: bool) {
        (self.part.wishes.ready, self.part.wishes.watches) = (false, watches);
    }

    /// Takes a person's readiness back.
    pub(crate) fn step_away(&mut self) {
        self.part.wishes.ready &= self.part.player != Player::Human;
    }

    pub(crate) fn give_up(&mut self) {
        self.part.game.iter_mut().for_each(Game::give_up);
    }

    pub(crate) fn remove(&mut self, seat: Seat) {
        if let Role::Host(keeper) = &mut self.role {
            keeper.remove(seat, &mut *self.line, &self.part.log);
        }
    }

    fn enter(&mut self, room: Room) {
        let bout = room.bout.as_ref().map_or(0, |bout| bout.number);
        if bout != self.part.log.bout {
            (self.part.log, self.part.spectator) = (Log { bout, ..default() }, None);
        }
        self.room = Some(room);
    }

    fn listen(&mut self, now: Duration) -> Result<(), Failure> {
        for _ in 0..MOST_EVENTS {
            let Some(event) = self.line.next_event() else { break };
            match (event, &mut self.role) {
                (Event::Failed(failure), _) => return Err(failure),
                (Event::Datagram(datagram), _) => {
                    self.part.game.iter_mut().for_each(|game| game.take(&datagram, now))
                }
                (event, Role::Host(keeper)) => keeper.hear(event, &mut *self.line, &mut self.part.log),
                (Event::Connected(_), Role::Guest { wished, reported, .. }) => {
                    (*wished, *reported) = default()
                }
                (Event::Route(_, new), Role::Guest { route, .. }) => *route = new,
                (Event::Said(_, bytes), _) => match wire::decode(&bytes) {
                    Some(Message::Room(seat, room)) if room.is_sound() && seat != Seat::HOST => {
                        self.seat = seat;
                        self.enter(*room);
                    }
                    Some(Message::Ticks(ticks)) => self.part.log.add(ticks),
                    _ => return Err(Failure::BadRules),
                },
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn receive(&mut self, world: &mut World, now: Duration) {
        let failure = self.listen(now).err();
        if let Role::Host(keeper) = &mut self.role {
            keeper.take_wishes(Seat::HOST, &self.part.wishes);
            let room = keeper.decide(&mut *self.line, &self.part.log);
            keeper.tell(&room, self.room.as_ref() != Some(&room), &mut *self.line);
            self.enter(room);
        }
        // A result may have come just before a goodbye.
        if let Some(bout) = self.room.as_ref().and_then(|room| room.bout.as_ref()) {
            self.part.follow(world, bout, self.seat, now);
        }
        let plays_the_host =
            self.part.game.as_ref().is_some_and(|game| game.bout.side_of(Seat::HOST).is_some());
        self.failure =
            failure.map(|it| if it == Failure::Closed && plays_the_host { Failure::Left } else { it });
    }

    pub(super) fn send(&mut self, now: Duration) {
        let (line, Part { game, wishes, log, .. }) = (&mut *self.line, &mut self.part);
        game.iter_mut().for_each(|game| game.send(line, now));
        let is_feeding = now >= self.next_feeding;
        if is_feeding {
            self.next_feeding = now + FEEDING;
        }
        match &mut self.role {
            Role::Host(keeper) if is_feeding => keeper.feed(line, log),
            Role::Host(_) => {}
            Role::Guest { wished, reported, .. } => {
                let reports =
                    is_feeding && game.as_ref().is_some_and(|game| game.bout.reporter() == self.seat);
                let ticks = reports.then(|| log.after(reported)).flatten();
                let is_news = wished.replace(wishes.clone()).as_ref() != Some(wishes);
                let wishes = is_news.then(|| wire::encode(&Message::Wishes(wishes.clone())));
                ticks
                    .into_iter()
                    .chain(wishes)
                    .for_each(|message| line.order(Order::Say(Seat::HOST, message)));
            }
        }
    }
}

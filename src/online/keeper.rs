//! The host's part: who is in the room, who plays next, and how each match has ended.

use std::net::SocketAddr;

use super::log::{Cursor, Log};
use super::net::{Event, Line, Order, Place, Refusal};
use super::room::{Bout, End, MOST_MEMBERS, Member, Room, TICK_RATES, Wishes};
use super::wire::{self, Message};
use super::{Code, Invitation, Name, Route, Seat};
use crate::game::{Rules, Side};
use crate::pacing::TickRate;

/// What the host chooses.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Terms {
    pub(crate) rules: Rules,
    /// Of the next match. Each takes the one after the last.
    pub(crate) seed: u64,
    /// The host's, whenever the host plays.
    pub(crate) side: Side,
}

/// How a guest finds the room.
pub(crate) enum Directions<'a> {
    Invitation(Invitation),
    /// The likeliest address comes first.
    Addresses(&'a mut Vec<SocketAddr>, Code),
}

struct Person {
    seat: Seat,
    name: Name,
    wins: u16,
    route: Route,
    /// Nobody is listed until these have come.
    wishes: Option<Wishes>,
    /// Whether they have been sent the room as it is, and how much of the log.
    is_told: bool,
    sent: Cursor,
}

pub(crate) struct Keeper {
    pub(crate) terms: Terms,
    /// Someone with the right code has been turned away for running another version.
    pub(crate) met_another_version: bool,
    code: Code,
    place: Option<Place>,
    /// In the order in which they will play.
    people: Vec<Person>,
    bout: Option<Bout>,
}

impl Person {
    fn new(seat: Seat) -> Self {
        let (name, sent) = Default::default();
        Self { seat, name, wins: 0, route: Route::Direct, wishes: None, is_told: false, sent }
    }
}

impl Keeper {
    pub(super) fn new(code: Code, terms: Terms) -> Self {
        let people = vec![Person::new(Seat::HOST)];
        Self { terms, met_another_version: false, code, place: None, people, bout: None }
    }

    /// There are none until the room is open.
    pub(crate) fn directions(&mut self) -> Option<Directions<'_>> {
        Some(match self.place.as_mut()? {
            Place::At(addresses) => Directions::Addresses(addresses, self.code),
            Place::Internet(meeting) => {
                Directions::Invitation(Invitation { meeting: *meeting, code: self.code })
            }
        })
    }

    /// Whether everyone who can be heard has seen the end of the latest match.
    pub(crate) fn all_are_done(&self) -> bool {
        self.people.iter().all(|person| person.route == Route::Silent || self.is_done(person))
    }

    fn is_done(&self, person: &Person) -> bool {
        person.wishes.as_ref().is_some_and(|wishes| wishes.done == self.number())
    }

    fn number(&self) -> u32 {
        self.bout.as_ref().map_or(0, |bout| bout.number)
    }

    fn person(&mut self, seat: Seat) -> Option<&mut Person> {
        self.people.iter_mut().find(|person| person.seat == seat)
    }

    pub(super) fn hear(&mut self, event: Event, line: &mut dyn Line, log: &mut Log) {
        match event {
            Event::Open(place) => self.place = Some(place),
            Event::Connected(seat) => self.seat(seat, line, log),
            Event::Route(seat, route) => _ = self.person(seat).map(|person| person.route = route),
            Event::Said(seat, bytes) => match wire::decode(&bytes) {
                Some(Message::Wishes(wishes)) => self.take_wishes(seat, &wishes),
                Some(Message::Ticks(ticks)) if self.bout.as_ref().map(Bout::reporter) == Some(seat) => {
                    log.add(ticks)
                }
                _ => {}
            },
            Event::Left(seat) => self.unseat(seat, End::Left, log),
            Event::Lost(seat) => self.unseat(seat, End::Silent, log),
            Event::OtherVersion => self.met_another_version = true,
            Event::Datagram(_) | Event::Failed(_) => {}
        }
    }

    fn seat(&mut self, seat: Seat, line: &mut dyn Line, log: &Log) {
        if let Some(person) = self.person(seat) {
            (person.is_told, person.sent) = Default::default();
            return;
        }
        let plays =
            |seat| self.bout.as_ref().is_some_and(|bout| bout.end.is_none() && bout.side_of(seat).is_some());
        let absent = self.people.iter().find(|person| person.route == Route::Silent && !plays(person.seat));
        let unlucky = absent.map_or(seat, |person| person.seat);
        self.people.push(Person::new(seat));
        if self.people.len() > MOST_MEMBERS {
            line.order(Order::Dismiss(unlucky, Refusal::Full));
            self.unseat(unlucky, End::Left, log);
        }
    }

    pub(super) fn take_wishes(&mut self, seat: Seat, wishes: &Wishes) {
        let Some(index) = self.people.iter().position(|person| person.seat == seat) else { return };
        if self.people[index].wishes.replace(wishes.clone()).is_none() {
            let taken = Vec::from_iter(self.people.iter().map(|person| &person.name));
            self.people[index].name = wishes.name.among(&taken);
        }
    }

    /// The invitation changes, so that they cannot come back.
    pub(super) fn remove(&mut self, seat: Seat, line: &mut dyn Line, log: &Log) {
        self.code = Code::random();
        line.order(Order::Recode(self.code));
        // A connection that is not yet listed may be a second one of theirs, which the host cannot see to remove.
        let unlisted = self.people.iter().filter(|person| person.wishes.is_none()).map(|person| person.seat);
        for seat in Vec::from_iter(unlisted.chain([seat])) {
            line.order(Order::Dismiss(seat, Refusal::Removed));
            self.unseat(seat, End::Left, log);
        }
    }

    fn unseat(&mut self, seat: Seat, end: fn(Side) -> End, log: &Log) {
        self.people.retain(|person| person.seat != seat);
        if let Some(side) = self.bout.as_ref().and_then(|bout| bout.side_of(seat)) {
            self.end_bout(if log.commands.is_empty() { End::Void } else { end(side) });
        }
    }

    /// The winner stays on, and the loser goes to the back.
    fn end_bout(&mut self, end: End) {
        let Some(bout) = self.bout.as_mut().filter(|bout| bout.end.is_none()) else { return };
        bout.end = Some(end);
        self.terms.seed = self.terms.seed.wrapping_add((end != End::Void).into());
        let (loser, counts) = match end {
            End::Won(finish) => (finish.winner().opposite(), true),
            End::GaveUp(side) => (side, true),
            End::Left(side) | End::Silent(side) => (side, false),
            End::Desync | End::Void => return,
        };
        let (winner, loser) = (bout.players[loser.opposite()], bout.players[loser]);
        self.people.sort_by_key(|person| (person.seat != winner, person.seat == loser));
        if let Some(person) = self.person(winner) {
            person.wins = person.wins.saturating_add(counts.into());
        }
    }

    /// A win needs both players' word. One player's can only lose the match, or stop it with no winner.
    fn verdict(&self, log: &Log) -> Option<End> {
        let bout = self.bout.as_ref()?;
        let players = bout.players.map(|seat| self.people.iter().find(|person| person.seat == seat));
        if log.commands.is_empty() && players.iter().flatten().any(|person| person.route == Route::Silent) {
            return Some(End::Void);
        }
        let claims =
            players.map(|person| person?.wishes.as_ref()?.claim.filter(|claim| claim.0 == bout.number));
        match claims.map(|claim| claim.map(|(_, end)| end)) {
            [Some(End::Won(left)), Some(End::Won(right))] if left != right => Some(End::Desync),
            [Some(End::Won(finish)), Some(End::Won(_))] => {
                log.holds(finish.ticks).then_some(End::Won(finish))
            }
            claims => Side::ALL.into_iter().find_map(|side| match claims[side]? {
                End::Won(_) | End::Void => None,
                End::GaveUp(_) | End::Left(_) => Some(End::GaveUp(side)),
                End::Silent(_) => Some(End::Silent(side.opposite())),
                End::Desync => Some(End::Desync),
            }),
        }
    }

    /// Ends a match or begins one if it is time, and returns the room as it then is.
    pub(super) fn decide(&mut self, line: &mut dyn Line, log: &Log) -> Room {
        if let Some(end) = self.verdict(log) {
            self.end_bout(end);
        }
        let room = self.room();
        let Some(mut pair) = room.up_next().filter(|pair| pair.iter().all(|member| member.ready)) else {
            return room;
        };
        let host = pair.iter().position(|member| member.seat == Seat::HOST);
        let kept = self.bout.as_ref().and_then(|last| last.side_of(pair[0].seat));
        if host.map_or(kept == Some(Side::Right), |index| index != self.terms.side as usize) {
            pair.reverse();
        }
        let (players, names) = (pair.map(|member| member.seat), pair.map(|member| member.name.clone()));
        line.order(Order::Pair(players));
        let (number, seed) = (self.number() + 1, self.terms.seed);
        self.bout = Some(Bout { number, rules: room.rules, seed, players, names, end: None });
        self.room()
    }

    fn room(&self) -> Room {
        let is_going_on = self.bout.as_ref().is_some_and(|bout| bout.end.is_none());
        let members = self.people.iter().filter_map(|person| {
            let (&Person { seat, wins, route, .. }, wishes) = (person, person.wishes.as_ref()?);
            let ready = wishes.ready && (self.is_done(person) || is_going_on);
            Some(Member { seat, name: person.name.clone(), wins, ready, watches: wishes.watches, route })
        });
        let tick_rate =
            TickRate::clamped(self.terms.rules.tick_rate.get().clamp(*TICK_RATES.start(), *TICK_RATES.end()));
        Room {
            members: members.collect(),
            rules: Rules { tick_rate, ..self.terms.rules }.into(),
            bout: self.bout.clone(),
        }
    }

    /// Sends `room` to whoever has not had it: to all, if it `is_new`.
    pub(super) fn tell(&mut self, room: &Room, is_new: bool, line: &mut dyn Line) {
        for person in
            self.people.iter_mut().filter(|person| person.seat != Seat::HOST && person.wishes.is_some())
        {
            if !std::mem::replace(&mut person.is_told, true) || is_new {
                line.order(Order::Say(
                    person.seat,
                    wire::encode(&Message::Room(person.seat, room.clone().into())),
                ));
            }
        }
    }

    /// Sends each spectator more of the log.
    pub(super) fn feed(&mut self, line: &mut dyn Line, log: &Log) {
        let Some(bout) = &self.bout else { return };
        for person in self.people.iter_mut().filter(|person| person.seat != Seat::HOST && person.is_told) {
            let follows = person.wishes.as_ref().is_some_and(|wishes| wishes.done != bout.number);
            if follows
                && bout.side_of(person.seat).is_none()
                && let Some(message) = log.after(&mut person.sent)
            {
                line.order(Order::Say(person.seat, message));
            }
        }
    }
}

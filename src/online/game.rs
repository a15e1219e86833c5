//! A match that this end plays in.

use std::time::Duration;

use bevy::prelude::*;

use super::net::Line;
use super::pulse::Pulse;
use super::room::{Bout, End, Finish};
use super::session::Session;
use crate::game::{Ledger, MatchMode, PaddleCommand, Player, Side, Snapshot, Start};

/// How well the line has carried a match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Figures {
    pub(crate) ping: Option<Duration>,
    /// The ticks that ran, and those that waited for the peer instead.
    pub(crate) ticks: u64,
    pub(crate) stalls: u64,
}

pub(crate) struct Game {
    pub(super) bout: Bout,
    side: Side,
    pulse: Pulse,
    session: Session,
    /// It takes the court only once the other player has answered, so one that never was leaves no replay.
    pub(super) has_begun: bool,
    /// Why no more ticks run, if the match is not over.
    stopped: Option<End>,
}

impl Game {
    pub(super) fn new(bout: Bout, side: Side, now: Duration) -> Self {
        let (pulse, session) = (Pulse::new(bout.number, now), Session::new(bout.opening(), side));
        Self { bout, side, pulse, session, has_begun: false, stopped: None }
    }

    pub(crate) fn figures(&self) -> Figures {
        Figures { ping: self.pulse.ping, ticks: self.session.ticks, stalls: self.session.stalls }
    }

    /// How long the peer may stay silent, once it has been silent for long enough to notice.
    pub(crate) fn reconnecting(&self, now: Duration) -> Option<Duration> {
        self.pulse.patience_left(now)
    }

    pub(super) fn give_up(&mut self) {
        self.stopped.get_or_insert(End::GaveUp(self.side));
    }

    /// The last state, once the match is certainly over.
    pub(super) fn outcome(&self) -> Option<Snapshot> {
        self.session.outcome
    }

    /// What to tell the host.
    pub(super) fn claim(&self) -> Option<(u32, End)> {
        let finish = self.session.outcome.as_ref().map(Finish::of);
        Some((self.bout.number, self.stopped.or(finish.map(End::Won))?))
    }

    pub(super) fn take(&mut self, datagram: &[u8], now: Duration) {
        if let Some(message) = self.pulse.take(datagram, now).filter(|_| self.stopped.is_none()) {
            self.session.deliver(message);
        }
    }

    /// Call it each frame, before the ticks.
    pub(super) fn follow_peer(&mut self, world: &mut World, player: Player, now: Duration) {
        let is_silent = self.reconnecting(now) == Some(Duration::ZERO);
        self.stopped = self.stopped.or(is_silent.then_some(End::Silent(self.side.opposite())));
        self.stopped = self.stopped.or_else(|| self.session.poll().err().map(|_| End::Desync));
        if !self.has_begun && self.session.is_running() {
            self.has_begun = true;
            self.start(player).apply(world);
        }
        if !self.has_begun {
            return;
        } else if *world.resource::<MatchMode>() != MatchMode::Online {
            // A mod has put something else on the court.
            return self.give_up();
        }
        let certain = world.resource::<Ledger>().certain;
        self.session.outcome = Some(certain).filter(|certain| certain.game.winner().is_some());
        let speed = self.session.speed(self.pulse.peer.lead, world.resource::<Time<Real>>().delta_secs());
        world.resource_mut::<Time<Virtual>>().set_relative_speed(speed);
    }

    fn start(&self, player: Player) -> Start {
        let (mut players, mut names) =
            ([Player::External; 2], self.bout.names.each_ref().map(ToString::to_string));
        players[self.side] = player;
        if player == Player::Human {
            names[self.side] = "you".into();
        }
        Start { opening: self.bout.opening(), mode: MatchMode::Online, players, names }
    }

    /// The commands of this turn's tick, if one runs.
    pub(super) fn advance(&mut self, world: &mut World) -> Option<[PaddleCommand; 2]> {
        if !self.has_begun || self.stopped.is_some() {
            return None;
        }
        self.session.advance(world).map_err(|_| self.stopped = Some(End::Desync)).ok()?
    }

    pub(super) fn send(&mut self, line: &mut dyn Line, now: Duration) {
        self.pulse.send(line, self.session.lead(), self.session.take_outgoing(), now);
    }
}

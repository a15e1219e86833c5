//! Two ends that have met: readiness, the result that they agree on, and rematches.

use std::time::Duration;

use bevy::prelude::*;

use super::Failure;
use super::link::Link;
use super::session::Session;
use super::wire::{self, Farewell, Status, Terms};
use crate::game::{Player, Purpose, Side, Snapshot, Start};

/// What two ends share once they have met.
pub(crate) struct Game {
    pub(super) link: Link,
    pub(super) terms: Terms,
    side: Side,
    /// Counts the matches, from 0.
    pub(super) round: u16,
    pub(crate) ready: bool,
    pub(crate) wants_rematch: bool,
    pub(super) session: Session,
}

impl Game {
    /// Begins the first match, on `side`.
    pub(super) fn begin(world: &mut World, link: Link, terms: Terms, side: Side, player: Player) -> Self {
        let session = begin_round(world, &terms, 0, (side, player));
        Self { link, terms, side, round: 0, ready: player != Player::Human, wants_rematch: false, session }
    }

    /// The last state of the match, once both ends have confirmed the same one.
    pub(crate) fn result(&self) -> Option<&Snapshot> {
        self.session.outcome.as_ref().filter(|outcome| self.peer().outcome == Some(outcome.checksum()))
    }

    /// Whether the other end has the result too, so that this one can go.
    pub(crate) fn peer_is_done(&self) -> bool {
        self.peer().agreed
    }

    pub(crate) fn peer_wants_rematch(&self) -> bool {
        self.peer().wants_rematch
    }

    pub(crate) fn peer_is_ready(&self) -> bool {
        self.link.peer.ready
    }

    /// Whether nothing but a press at this end is lacking, for a match or a rematch.
    pub(crate) fn is_awaited(&self) -> bool {
        match self.result() {
            Some(_) => self.peer_wants_rematch() && !self.wants_rematch,
            None => self.peer_is_ready() && !self.ready,
        }
    }

    pub(crate) fn ping(&self) -> Option<Duration> {
        self.link.ping
    }

    /// How long the peer may stay silent, once it has been silent for long enough to notice.
    pub(crate) fn reconnecting(&self, now: Duration) -> Option<Duration> {
        self.link.patience_left(now)
    }

    pub(crate) fn has_started(&self) -> bool {
        self.session.ticks > 0
    }

    /// The ticks that ran, and those that waited for the peer instead.
    pub(crate) fn ticks_and_stalls(&self) -> (u64, u64) {
        (self.session.ticks, self.session.stalls)
    }

    /// What the peer last said of this round.
    fn peer(&self) -> Status {
        Some(self.link.peer).filter(|status| status.round == self.round).unwrap_or_default()
    }

    pub(super) fn status(&self) -> Status {
        Status {
            ready: self.ready,
            round: self.round,
            lead: self.session.lead(),
            outcome: self.session.outcome.as_ref().map(Snapshot::checksum),
            agreed: self.result().is_some(),
            wants_rematch: self.wants_rematch,
            ..default()
        }
    }

    pub(super) fn take(&mut self, packet: wire::Packet, now: Duration) {
        match packet {
            wire::Packet::Status(status) => self.link.note(status, now),
            wire::Packet::Rollback { round, message } if round == self.round => self.session.deliver(message),
            wire::Packet::Rollback { .. } => {}
        }
    }

    pub(super) fn follow_peer(
        &mut self,
        world: &mut World,
        player: Player,
        now: Duration,
    ) -> Result<(), Failure> {
        self.session.poll()?;
        let differs =
            self.session.outcome.as_ref().zip(self.peer().outcome).is_some() && self.result().is_none();
        match self.link.peer.farewell {
            _ if differs => return Err(Failure::Desync),
            Some(Farewell::Desync) => return Err(Failure::Desync),
            Some(Farewell::Left) => return Err(Failure::Left),
            None if self.reconnecting(now) == Some(Duration::ZERO) => return Err(Failure::Silent),
            None => {}
        }
        // A peer that is in the next round already has agreed to it.
        let next = self.round.wrapping_add(1);
        if self.wants_rematch && (self.peer_wants_rematch() || self.link.peer.round == next) {
            (self.round, self.wants_rematch) = (next, false);
            self.session = begin_round(world, &self.terms, next, (self.side, player));
        }
        let speed = self.session.speed(self.peer().lead, world.resource::<Time<Real>>().delta_secs());
        world.resource_mut::<Time<Virtual>>().set_relative_speed(speed);
        Ok(())
    }
}

fn begin_round(world: &mut World, terms: &Terms, round: u16, (side, player): (Side, Player)) -> Session {
    let opening = Snapshot::opening(terms.rules.into(), terms.seed.wrapping_add(round.into()));
    let mut players = [Player::External; 2];
    players[side] = player;
    Start::new(opening, Purpose::Online, players).apply(world);
    Session::new(opening, side)
}

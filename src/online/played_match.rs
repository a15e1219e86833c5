//! A match that this machine plays in.

use std::time::Duration;

use bevy::prelude::*;

use super::heartbeat::Heartbeat;
use super::room::{FinalState, MatchEnd, RoomMatch};
use super::session::RollbackSession;
use crate::game::{MatchMode, OWN_NAME, PaddleCommand, Player, Side, Snapshot, Start, TickHistory};
use pong_net::Transport;

/// Through a relay, datagrams go out in batches this far apart. TCP slows down at each lost packet, and a
/// datagram for every tick would then queue up behind the others.
const RELAYED_SEND_INTERVAL: Duration = Duration::from_millis(30);

/// The quality of the connection during a match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct ConnectionStats {
    pub(crate) ping: Option<Duration>,
    /// How many ticks ran.
    pub(crate) ticks: u64,
    /// How many ticks were skipped to wait for the peer.
    pub(crate) stalls: u64,
}

/// The local player's side of a [`RoomMatch`]: its rollback session and its heartbeat.
pub(crate) struct PlayedMatch {
    pub(super) room_match: RoomMatch,
    side: Side,
    heartbeat: Heartbeat,
    session: RollbackSession,
    sent_at: Duration,
    /// Whether the match has started on this machine. It starts only once the other player has answered, so
    /// a cancelled match leaves no replay.
    pub(super) has_begun: bool,
    /// Why the match was stopped early, if it was.
    stopped: Option<MatchEnd>,
}

impl PlayedMatch {
    pub(super) fn new(room_match: RoomMatch, side: Side, now: Duration) -> Self {
        let (heartbeat, session) =
            (Heartbeat::new(room_match.number, now), RollbackSession::new(room_match.opening(), side));
        Self { room_match, side, heartbeat, session, sent_at: now, has_begun: false, stopped: None }
    }

    pub(crate) fn stats(&self) -> ConnectionStats {
        ConnectionStats { ping: self.heartbeat.ping, ticks: self.session.ticks, stalls: self.session.stalls }
    }

    /// The time until the peer times out. `None` unless the peer has been silent for a noticeable time.
    pub(crate) fn time_until_timeout(&self, now: Duration) -> Option<Duration> {
        self.heartbeat.time_until_timeout(now)
    }

    pub(super) fn give_up(&mut self) {
        self.stopped.get_or_insert(MatchEnd::GaveUp(self.side));
    }

    /// The last state, once the end of the match is confirmed.
    pub(super) fn outcome(&self) -> Option<Snapshot> {
        self.session.outcome
    }

    /// The match's number and how it ended, to report to the host. `None` while it is in progress.
    pub(super) fn end_to_report(&self) -> Option<(u32, MatchEnd)> {
        let finish = self.session.outcome.as_ref().map(FinalState::of);
        Some((self.room_match.number, self.stopped.or(finish.map(MatchEnd::Won))?))
    }

    pub(super) fn receive(&mut self, datagram: &[u8], now: Duration) {
        if let Some(message) = self.heartbeat.receive(datagram, now).filter(|_| self.stopped.is_none()) {
            self.session.deliver(message);
        }
    }

    /// Checks the connection, starts the match once the peer has answered, and adjusts the clock's speed to
    /// the peer's. Call it each frame, before the ticks.
    pub(super) fn sync_with_peer(&mut self, world: &mut World, player: Player, now: Duration) {
        let is_silent = self.time_until_timeout(now) == Some(Duration::ZERO);
        self.stopped = self.stopped.or(is_silent.then_some(MatchEnd::TimedOut(self.side.opposite())));
        self.stopped = self.stopped.or_else(|| self.session.poll().err().map(|_| MatchEnd::Desync));
        if !self.has_begun && self.session.is_running() {
            self.has_begun = true;
            self.start(player).apply(world);
        }
        if !self.has_begun {
            return;
        } else if *world.resource::<MatchMode>() != MatchMode::Online {
            // A mod has started another match.
            return self.give_up();
        }
        let state = world.resource::<TickHistory>().confirmed;
        self.session.outcome = Some(state).filter(|state| state.game.winner().is_some());
        let speed = self
            .session
            .clock_speed(self.heartbeat.peer_status.lead, world.resource::<Time<Real>>().delta_secs());
        world.resource_mut::<Time<Virtual>>().set_relative_speed(speed);
    }

    fn start(&self, player: Player) -> Start {
        let (mut players, mut names) =
            ([Player::External; 2], self.room_match.names.each_ref().map(ToString::to_string));
        players[self.side] = player;
        if player == Player::Human {
            names[self.side] = OWN_NAME.into();
        }
        Start { opening: self.room_match.opening(), mode: MatchMode::Online, players, names }
    }

    /// The commands for the next tick, or `None` if no tick should run.
    pub(super) fn advance(&mut self, world: &mut World) -> Option<[PaddleCommand; 2]> {
        if !self.has_begun || self.stopped.is_some() {
            return None;
        }
        self.session.advance(world).map_err(|_| self.stopped = Some(MatchEnd::Desync)).ok()?
    }

    pub(super) fn send(&mut self, transport: &mut dyn Transport, is_relayed: bool, now: Duration) {
        if is_relayed && now < self.sent_at + RELAYED_SEND_INTERVAL {
            return;
        }
        self.sent_at = now;
        self.heartbeat.send(transport, self.session.lead(), self.session.take_outgoing(), now);
    }
}

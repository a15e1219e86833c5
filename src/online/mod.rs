//! A match against another machine, with ggrs rollback driven from our own fixed loop.
//!
//! Each frame reads the socket, then has [`session`] drive its ticks, then sends. No socket
//! exists without an [`Online`] resource.

mod code;
mod guard;
mod link;
mod lobby;
mod session;
mod socket;
mod wire;

#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::time::Duration;

use bevy::prelude::*;

pub(crate) use code::Code;
pub(crate) use socket::{Transport, Udp, resolve, with_port};
pub(crate) use wire::TICK_RATES;

use crate::game::{Driver, DriverSystems, Ledger, MatchBegan, Player, Rules, Side, Snapshot, Start, Tick};
use link::Link;
use lobby::{Door, Knock};
use session::Session;
use wire::{Farewell, Status, Terms};

pub(crate) fn plugin(app: &mut App) {
    let online = resource_exists::<Online>;
    app.add_systems(PreUpdate, receive.run_if(online))
        .add_systems(
            FixedPreUpdate,
            drive.run_if(resource_equals(Driver::Peer)).in_set(DriverSystems).ambiguous_with(DriverSystems),
        )
        .add_systems(Update, send.run_if(online))
        .add_observer(leave_for_another_match);
}

/// The datagrams read in one frame, at most, so that a flood cannot hold a frame up.
const MOST_DATAGRAMS: usize = 512;

/// Why an online game is over, or never began.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Failure {
    #[error("The code is wrong. Ask the host for the one on their screen.")]
    WrongCode,
    #[error("The host has had too many wrong codes from here. Wait a little, and try again.")]
    TooManyGuesses,
    #[error("The host runs another version of Pong. Both of you need the same one.")]
    OtherVersion,
    #[error("That game is full: someone has joined it already.")]
    Full,
    #[error("No answer from the host. Check the address and the port, and that a firewall lets UDP through.")]
    NoAnswer,
    #[error("{0}")]
    Unreachable(String),
    #[error("The host asked for rules that cannot be played.")]
    BadRules,
    #[error("The connection is lost: the other player was silent for 10 seconds.")]
    Silent,
    #[error("The other player has left.")]
    Left,
    #[error("The two games fell out of step (a desync), so the match was stopped.")]
    Desync,
}

enum Role {
    Host(Box<Door>),
    Guest(Knock),
}

/// One end of an online game. Removing it says goodbye and closes the socket.
#[derive(Resource)]
pub(crate) struct Online {
    transport: Box<dyn Transport>,
    role: Role,
    /// Who plays at this end.
    player: Player,
    game: Option<Game>,
    failure: Option<Failure>,
}

/// What two ends share once they have met.
pub(crate) struct Game {
    link: Link,
    terms: Terms,
    side: Side,
    /// Counts the matches, from 0.
    round: u16,
    pub(crate) wants_rematch: bool,
    session: Session,
}

impl Online {
    /// Waits for a guest with `code`. The host plays on `side`.
    pub(crate) fn host(
        transport: impl Transport,
        code: Code,
        (rules, seed): (Rules, u64),
        (side, player): (Side, Player),
    ) -> Self {
        let tick_rate = crate::pacing::TickRate::clamped(
            rules.tick_rate.get().clamp(*TICK_RATES.start(), *TICK_RATES.end()),
        );
        let terms =
            Terms { token: random(), rules: Rules { tick_rate, ..rules }.into(), seed, host_side: side };
        Self::new(transport, Role::Host(Box::new(Door::new(code, terms))), player)
    }

    /// Asks to join at whichever of the addresses from `lookup` answers.
    pub(crate) fn join(
        transport: impl Transport,
        lookup: impl FnOnce() -> Result<Vec<SocketAddr>, String> + Send + 'static,
        code: Code,
        player: Player,
    ) -> Self {
        Self::new(transport, Role::Guest(Knock::new(lookup, code)), player)
    }

    fn new(transport: impl Transport, role: Role, player: Player) -> Self {
        Self { transport: Box::new(transport), role, player, game: None, failure: None }
    }

    pub(crate) fn game(&self) -> Option<&Game> {
        self.game.as_ref()
    }

    pub(crate) fn failure(&self) -> Option<&Failure> {
        self.failure.as_ref()
    }

    /// Whether a guest with the right code has been turned away for running another version.
    pub(crate) fn met_another_version(&self) -> bool {
        matches!(&self.role, Role::Host(door) if door.met_another_version)
    }

    pub(crate) fn ask_for_rematch(&mut self) {
        if let Some(game) = &mut self.game {
            game.wants_rematch = true;
        }
    }

    fn receive(&mut self, world: &mut World, now: Duration) -> Result<(), Failure> {
        let mut buffer = [0; wire::MOST_BYTES + 1];
        for _ in 0..MOST_DATAGRAMS {
            let Some((length, from)) = self.transport.receive(&mut buffer) else { break };
            let datagram = &buffer[..length];
            if let Some(game) = &mut self.game
                && let Some(packet) = game.link.accept(from, datagram, now)
            {
                game.take(packet, now);
                continue;
            }
            let met = match &mut self.role {
                Role::Host(door) => door.answer(&mut *self.transport, from, datagram, now),
                Role::Guest(knock) if self.game.is_none() => knock.hear(datagram)?,
                Role::Guest(_) => None,
            };
            if let Some(terms) = met {
                let side = if matches!(self.role, Role::Host(_)) {
                    terms.host_side
                } else {
                    terms.host_side.opposite()
                };
                let session = begin_round(world, &terms, 0, (side, self.player));
                let link = Link::new(from, terms.token, now);
                self.game = Some(Game { link, terms, side, round: 0, wants_rematch: false, session });
            }
        }
        match (&mut self.game, &mut self.role) {
            (Some(game), _) => game.follow_peer(world, self.player, now),
            (None, Role::Guest(knock)) => knock.knock(&mut *self.transport, now),
            (None, Role::Host(_)) => Ok(()),
        }
    }

    fn fail(&mut self, world: &mut World, failure: Failure) {
        world.resource_mut::<Time<Virtual>>().set_relative_speed(1.0);
        self.failure = Some(failure);
        self.say_farewell();
    }

    fn say_farewell(&mut self) {
        if let Some(game) = &self.game {
            let farewell =
                if self.failure == Some(Failure::Desync) { Farewell::Desync } else { Farewell::Left };
            game.link
                .say_farewell(&mut *self.transport, Status { farewell: Some(farewell), ..game.status() });
        }
    }
}

impl Drop for Online {
    fn drop(&mut self) {
        self.say_farewell();
    }
}

impl Game {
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

    fn status(&self) -> Status {
        Status {
            round: self.round,
            lead: self.session.lead(),
            outcome: self.session.outcome.as_ref().map(Snapshot::checksum),
            agreed: self.result().is_some(),
            wants_rematch: self.wants_rematch,
            ..default()
        }
    }

    fn take(&mut self, packet: wire::Packet, now: Duration) {
        match packet {
            wire::Packet::Status(status) => self.link.note(status, now),
            wire::Packet::Rollback { round, message } if round == self.round => self.session.deliver(message),
            wire::Packet::Rollback { .. } => {}
        }
    }

    fn follow_peer(&mut self, world: &mut World, player: Player, now: Duration) -> Result<(), Failure> {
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
    Start { opening, driver: Driver::Peer, players }.apply(world);
    Session::new(opening, side)
}

/// A number from the operating system's generator, for seeds and secrets.
pub(crate) fn random() -> u64 {
    use rand::TryRng;
    rand::rngs::SysRng.try_next_u64().expect("the operating system has a random generator")
}

fn with_online<T>(
    world: &mut World,
    work: impl FnOnce(&mut Online, &mut World) -> Result<T, Failure>,
) -> Option<T> {
    world.try_resource_scope(|world, mut online: Mut<Online>| match online.failure {
        Some(_) => None,
        None => work(&mut online, world).map_err(|failure| online.fail(world, failure)).ok(),
    })?
}

fn leave_for_another_match(start: On<MatchBegan>, online: Option<Res<Online>>, mut commands: Commands) {
    if start.driver != Driver::Peer && online.is_some_and(|online| online.game.is_some()) {
        commands.remove_resource::<Online>();
    }
}

fn receive(world: &mut World) {
    let now = world.resource::<Time<Real>>().elapsed();
    with_online(world, |online, world| online.receive(world, now));
}

fn drive(world: &mut World) {
    let commands = with_online(world, |online, world| {
        online.game.as_mut().map_or(Ok(None), |game| game.session.advance(world))
    });
    Tick::drive(world, commands.flatten());
}

fn send(mut online: ResMut<Online>, ledger: Res<Ledger>, time: Res<Time<Real>>) {
    if let Online { game: Some(game), failure: None, transport, .. } = &mut *online {
        game.session.outcome = Some(ledger.certain).filter(|certain| certain.game.winner().is_some());
        let (status, messages) = (game.status(), game.session.take_outgoing());
        game.link.send(&mut **transport, status, messages, time.elapsed());
    }
}

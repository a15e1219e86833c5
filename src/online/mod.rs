//! A match against another machine, with ggrs rollback driven from our own fixed loop.
//!
//! Each frame reads the socket, then has [`session`] drive its ticks, then sends. No socket
//! exists without an [`Online`] resource.

mod code;
mod entropy;
mod failure;
mod game;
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
pub(crate) use failure::Failure;
pub(crate) use game::Game;
pub(crate) use socket::{Transport, Udp, resolve, with_port};
pub(crate) use wire::TICK_RATES;

use crate::game::{Driver, DriverSystems, Ledger, MatchBegan, Player, Purpose, Rules, Side, Tick};
pub(crate) use entropy::random;
use link::Link;
use lobby::{Door, Knock};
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

    pub(crate) fn get_ready(&mut self) {
        if let Some(game) = &mut self.game {
            game.ready = true;
        }
    }

    /// Takes a person's readiness back, unless a match is under way.
    pub(crate) fn step_away(&mut self) {
        if let Some(game) = self.game.as_mut().filter(|_| self.player == Player::Human) {
            game.ready &= game.has_started() && game.result().is_none();
        }
    }

    pub(crate) fn ask_for_rematch(&mut self) {
        if let Some(game) = &mut self.game {
            (game.ready, game.wants_rematch) = (true, true);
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
                self.game =
                    Some(Game::begin(world, Link::new(from, terms.token, now), terms, side, self.player));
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
    if start.purpose != Purpose::Online && online.is_some_and(|online| online.game.is_some()) {
        commands.remove_resource::<Online>();
    }
}

fn receive(world: &mut World) {
    let now = world.resource::<Time<Real>>().elapsed();
    with_online(world, |online, world| online.receive(world, now));
}

fn drive(world: &mut World) {
    let commands = with_online(world, |online, world| {
        let game = online.game.as_mut().filter(|game| game.ready && game.peer_is_ready());
        game.map_or(Ok(None), |game| game.session.advance(world))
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

/// Decodes the bytes as each kind of datagram.
#[cfg(any(test, feature = "fuzz"))]
pub fn fuzz(bytes: &[u8]) {
    if let Some(hello) = wire::Hello::decode(bytes) {
        assert_eq!(wire::Hello::decode(&hello.encode()), Some(hello));
    }
    if let Some(wire::Answer::Welcome(terms)) = wire::Answer::decode(bytes, [0; 8])
        && terms.are_playable()
    {
        assert!(crate::game::Snapshot::opening(terms.rules.into(), terms.seed).is_playable());
    }
    if let Some(wire::Packet::Rollback { round, message }) = wire::Packet::decode(bytes, 0) {
        let current = i32::from(round);
        guard::admits(message, guard::Frames { current, confirmed: current - 1, window: 60 });
    }
    _ = String::from_utf8_lossy(bytes).parse::<Code>();
}

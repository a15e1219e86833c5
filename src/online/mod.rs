//! Online play: a room of people on different machines, who take turns to play each other.
//!
//! The `pong_net` crate only carries bytes. Every machine has a [`RoomClient`]. The host's also runs the
//! [`room_host`], which decides the state of the [`room`]. Each machine follows the room's match in
//! [`participation`]: as a player through ggrs rollback, or as a spectator from the command [`log`].
//!
//! Each frame receives messages, runs its ticks, and then sends messages. A room's sockets close soon after
//! its [`RoomClient`] resource is removed. A [`LanBrowser`] has sockets of its own.

mod address;
#[cfg(any(test, feature = "fuzz"))]
pub(crate) mod fuzz;
mod guard;
mod heartbeat;
mod log;
mod name;
mod participation;
mod played_match;
mod room;
mod room_client;
mod room_host;
mod session;
mod spectator;
mod wire;

#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

use bevy::prelude::*;

pub(crate) use address::{join_target, listen_addresses, split_host_port};
pub(crate) use name::Name;
pub(crate) use played_match::PlayedMatch;
use pong_net::NetworkThread;
pub(crate) use pong_net::{
    Code, Failure, HostMode, Invitation, JoinTarget, LanBrowser, PeerId, QuicTransport, Relay, Route,
};
pub(crate) use room::{MAX_MEMBERS, Member, Room, RoomMatch, TICK_RATES};
pub(crate) use room_client::{LocalMember, RoomClient};
pub(crate) use room_host::{JoinInfo, MatchConfig};

use crate::game::{Driver, DriverSystems, MatchBegan, MatchMode, Tick, TickHistory, TickSystems};

pub(crate) fn plugin(app: &mut App) {
    let online = resource_exists::<RoomClient>;
    app.init_resource::<NetworkThreads>()
        .add_systems(PreUpdate, (hold_network_threads, receive.run_if(online)).chain())
        .add_systems(
            FixedPreUpdate,
            drive_tick
                .run_if(resource_equals(Driver::Peer))
                .in_set(DriverSystems)
                .ambiguous_with(DriverSystems),
        )
        .add_systems(
            FixedPostUpdate,
            log_ticks.run_if(resource_equals(MatchMode::Online)).after(TickSystems::Announce),
        )
        .add_systems(Update, send.run_if(online))
        .add_observer(leave_for_another_match);
}

/// Holds each room's network thread until it has finished, so that leaving a room never blocks while its
/// connections close. Only dropping the whole app blocks.
#[derive(Resource, Default)]
struct NetworkThreads(Vec<Arc<NetworkThread>>);

fn hold_network_threads(online: Option<Res<RoomClient>>, mut threads: ResMut<NetworkThreads>) {
    if let Some(thread) = online.as_ref().and_then(|online| online.transport.thread())
        && !threads.0.iter().any(|held| Arc::ptr_eq(held, thread))
    {
        threads.0.push(thread.clone());
    }
    threads.0.retain(|thread| !thread.is_finished());
}

/// Runs `work` on the room client and the world, unless there is no room or its connection has failed.
fn with_room_client<T>(world: &mut World, work: impl FnOnce(&mut RoomClient, &mut World) -> T) -> Option<T> {
    world.try_resource_scope(|world, mut online: Mut<RoomClient>| {
        online.failure().is_none().then(|| work(&mut online, world))
    })?
}

/// Leaves the room when any match starts, except an online match, a replay or the backdrop behind the menus.
fn leave_for_another_match(start: On<MatchBegan>, mut commands: Commands) {
    if !start.mode.info().stays_in_room {
        commands.remove_resource::<RoomClient>();
    }
}

fn receive(world: &mut World) {
    let now = world.resource::<Time<Real>>().elapsed();
    with_room_client(world, |online, world| online.receive(world, now));
}

/// Supplies the next tick's commands from the match being played or watched. With none, the tick is skipped.
fn drive_tick(world: &mut World) {
    let commands = with_room_client(world, |online, world| {
        let is_in_progress = online.room().and_then(Room::match_in_progress).is_some();
        online.participation.advance(world, is_in_progress)
    });
    Tick::drive(world, commands.flatten());
}

/// Appends a player's newly confirmed commands to the log that spectators receive.
fn log_ticks(mut online: If<ResMut<RoomClient>>, history: Res<TickHistory>) {
    if online.played_match().is_some() {
        online.participation.log.extend(history.newly_confirmed.iter().map(|played| played.commands));
    }
}

fn send(mut online: ResMut<RoomClient>, time: Res<Time<Real>>) {
    if online.failure().is_none() {
        online.send(time.elapsed());
    }
}

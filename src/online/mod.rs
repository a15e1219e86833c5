//! A room of people at other machines, who play each other in turns.
//!
//! [`net`] carries bytes, and [`keeper`] runs the [`room`] at the host. At every end, [`part`] follows the room's
//! match: as a player through ggrs rollback, or as a spectator from its [`log`].
//!
//! Each frame reads what has come, drives its ticks, and then sends. No socket exists without an [`Online`] resource.

mod address;
mod end;
#[cfg(any(test, feature = "fuzz"))]
pub(crate) mod fuzz;
mod game;
mod guard;
mod keeper;
mod log;
mod name;
mod net;
mod part;
mod pulse;
mod room;
mod session;
mod spectator;
mod wire;

#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

use bevy::prelude::*;

pub(crate) use address::{sockets, with_port};
pub(crate) use end::{Entrant, Online};
pub(crate) use game::Game;
pub(crate) use keeper::{Directions, Terms};
pub(crate) use name::Name;
use net::NetworkThread;
pub(crate) use net::{Code, Failure, Host, Invitation, Nearby, Net, Relay, Route, Seat, Venue, random};
pub(crate) use room::{Bout, MOST_MEMBERS, Member, Room, TICK_RATES};

use crate::game::{Driver, DriverSystems, Ledger, MatchBegan, MatchMode, Tick, TickSystems};

pub(crate) fn plugin(app: &mut App) {
    let online = resource_exists::<Online>;
    app.init_resource::<NetworkThreads>()
        .add_systems(PreUpdate, (hold_network_threads, receive.run_if(online)).chain())
        .add_systems(
            FixedPreUpdate,
            drive.run_if(resource_equals(Driver::Peer)).in_set(DriverSystems).ambiguous_with(DriverSystems),
        )
        .add_systems(
            FixedPostUpdate,
            log_ticks.run_if(resource_equals(MatchMode::Online)).after(TickSystems::Announce),
        )
        .add_systems(Update, send.run_if(online))
        .add_observer(leave_for_another_match);
}

/// Keeps each room's network thread until it has finished, so that leaving a room never waits for the goodbye.
/// Only dropping the whole app does.
#[derive(Resource, Default)]
struct NetworkThreads(Vec<Arc<NetworkThread>>);

fn hold_network_threads(online: Option<Res<Online>>, mut threads: ResMut<NetworkThreads>) {
    if let Some(thread) = online.as_ref().and_then(|online| online.line.thread())
        && !threads.0.iter().any(|held| Arc::ptr_eq(held, thread))
    {
        threads.0.push(thread.clone());
    }
    threads.0.retain(|thread| !thread.is_finished());
}

fn with_online<T>(world: &mut World, work: impl FnOnce(&mut Online, &mut World) -> T) -> Option<T> {
    world.try_resource_scope(|world, mut online: Mut<Online>| {
        online.failure().is_none().then(|| work(&mut online, world))
    })?
}

/// A room lasts through its own matches, their replays and its preview.
fn leave_for_another_match(start: On<MatchBegan>, mut commands: Commands) {
    if !start.mode.info().stays_in_room {
        commands.remove_resource::<Online>();
    }
}

fn receive(world: &mut World) {
    let now = world.resource::<Time<Real>>().elapsed();
    with_online(world, |online, world| online.receive(world, now));
}

fn drive(world: &mut World) {
    let commands = with_online(world, |online, world| {
        let is_going_on = online.room().and_then(Room::bout_going_on).is_some();
        online.part.advance(world, is_going_on)
    });
    Tick::drive(world, commands.flatten());
}

fn log_ticks(mut online: If<ResMut<Online>>, ledger: Res<Ledger>) {
    if online.game().is_some() {
        online.part.log.extend(ledger.settled.iter().map(|played| played.commands));
    }
}

fn send(mut online: ResMut<Online>, time: Res<Time<Real>>) {
    if online.failure().is_none() {
        online.send(time.elapsed());
    }
}

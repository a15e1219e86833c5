//! Runs whole apps on an in-memory network, with a clock that the tests advance.

mod bad_messages;
mod matches;
mod memory_network;
mod rooms;
mod typed_text;
mod wire_format;

use std::sync::MutexGuard;
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use rand::prelude::*;

use super::{Code, Failure, LocalMember, MatchConfig, Name, PeerId, PlayedMatch, Room, RoomClient, room};
use crate::game::{Player, Points, Rules, Side, Snapshot};
use crate::pacing::TickRate;
use crate::replay::Recordings;
pub(crate) use memory_network::MemoryNetwork;
use memory_network::NetworkState;

fn rules(tick_rate: u16, points: u16) -> Rules {
    Rules { tick_rate: TickRate::clamped(tick_rate), points: Points::clamped(points), ..default() }
}

fn local_member(player: Player) -> LocalMember {
    LocalMember { name: Name::new(player.name()), player, watches: false }
}

/// One app in the room.
#[derive(Deref, DerefMut)]
struct Machine {
    #[deref]
    app: App,
    /// The time between this machine's frames.
    frame: Duration,
    /// When this machine's next frame runs, on the network's clock.
    due: Duration,
}

impl Machine {
    fn online(&self) -> &RoomClient {
        self.world().resource()
    }

    fn online_mut(&mut self) -> Mut<'_, RoomClient> {
        self.world_mut().resource_mut()
    }

    fn game(&self) -> &PlayedMatch {
        self.online().played_match().unwrap()
    }

    fn room(&self) -> &Room {
        self.online().room().unwrap()
    }

    fn failure(&self) -> Option<Failure> {
        self.online().failure().cloned()
    }

    fn result(&self) -> Option<Snapshot> {
        self.online().result().copied()
    }

    /// How this machine's last match ended.
    fn match_end(&self) -> Option<room::MatchEnd> {
        self.online().match_report()?.room_match.end
    }
}

/// A room of machines. The host is first, and each guest's ID is its index.
struct Network {
    memory: MemoryNetwork,
    machines: Vec<Machine>,
}

impl Network {
    fn hosting(seed: u64, rules: Rules, local_member: LocalMember) -> Self {
        let mut network = Self { memory: MemoryNetwork::new(seed), machines: Vec::new() };
        network.link().tick = rules.timestep();
        let config = MatchConfig { rules, seed, side: Side::Left };
        network.add(RoomClient::host(network.memory.connect(), Code::random(), config, local_member));
        network
    }

    fn pair(seed: u64, rules: Rules, players: [Player; 2]) -> Self {
        let mut network = Self::hosting(seed, rules, local_member(players[0]));
        network.join(local_member(players[1]));
        network
    }

    /// The state of the simulated network: its clock, delay, loss and packets in flight.
    fn link(&self) -> MutexGuard<'_, NetworkState> {
        self.memory.state()
    }

    fn add(&mut self, online: RoomClient) {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, crate::PongPlugin, super::plugin))
            .init_resource::<Recordings>()
            .insert_resource(online);
        let due = self.link().now;
        self.machines.push(Machine { app, frame: Duration::from_secs(1) / 60, due });
    }

    fn join(&mut self, local_member: LocalMember) {
        self.add(RoomClient::join(self.memory.connect(), local_member));
    }

    /// Runs the frame that is due next.
    fn step(&mut self) {
        let machine = self.machines.iter_mut().min_by_key(|machine| machine.due).unwrap();
        self.memory.state().now = machine.due;
        machine.due += machine.frame;
        machine.app.insert_resource(TimeUpdateStrategy::ManualDuration(machine.frame)).update();
    }

    fn run_for(&mut self, seconds: f32) {
        let deadline = self.link().now + Duration::from_secs_f32(seconds);
        while self.link().now < deadline {
            self.step();
        }
    }

    /// Plays until the given machines have a result, and checks that they all have the same one.
    #[track_caller]
    fn finish_at(&mut self, machines: &[usize]) -> Snapshot {
        let limit = self.link().now + Duration::from_secs(1200);
        while !machines.iter().all(|&machine| self.machines[machine].online().match_report().is_some()) {
            self.step();
            assert_eq!(machines.iter().find_map(|&machine| self.machines[machine].failure()), None);
            assert!(self.link().now < limit, "the match never ends");
        }
        let result = self.machines[machines[0]].result();
        assert!(machines.iter().all(|&machine| self.machines[machine].result() == result));
        result.unwrap_or_else(|| panic!("it ended as {:?}", self.machines[machines[0]].match_end()))
    }

    /// Plays until the host and the first guest have a result.
    #[track_caller]
    fn finish(&mut self) -> Snapshot {
        self.finish_at(&[0, 1])
    }
}

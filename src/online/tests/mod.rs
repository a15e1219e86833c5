//! Whole apps on a network in memory, whose time the tests step by hand.

mod matches;
mod parsing;
mod rooms;
mod typing;
mod wires;

use std::sync::MutexGuard;
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use rand::prelude::*;

use super::{Code, Entrant, Failure, Game, Name, Online, Room, Seat, Terms, room};
use crate::game::{Player, Points, Rules, Side, Snapshot};
use crate::pacing::TickRate;
use crate::replay::Recordings;
use wires::Air;
pub(crate) use wires::Wires;

fn rules(tick_rate: u16, points: u16) -> Rules {
    Rules { tick_rate: TickRate::clamped(tick_rate), points: Points::clamped(points), ..default() }
}

fn entrant(player: Player) -> Entrant {
    Entrant { name: Name::new(player.name()), player, watches: false }
}

#[derive(Deref, DerefMut)]
struct End {
    #[deref]
    app: App,
    frame: Duration,
    due: Duration,
}

impl End {
    fn online(&self) -> &Online {
        self.world().resource()
    }

    fn online_mut(&mut self) -> Mut<'_, Online> {
        self.world_mut().resource_mut()
    }

    fn game(&self) -> &Game {
        self.online().game().unwrap()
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

    /// How its last match ended.
    fn end(&self) -> Option<room::End> {
        self.online().ending()?.bout.end
    }
}

/// The host is the first end, and each guest's seat is its place here.
struct Network {
    wires: Wires,
    ends: Vec<End>,
}

impl Network {
    fn hosting(seed: u64, rules: Rules, entrant: Entrant) -> Self {
        let mut network = Self { wires: Wires::new(seed), ends: Vec::new() };
        network.line().tick = rules.timestep();
        let terms = Terms { rules, seed, side: Side::Left };
        network.add(Online::host(network.wires.plug(), Code::random(), terms, entrant));
        network
    }

    fn pair(seed: u64, rules: Rules, players: [Player; 2]) -> Self {
        let mut network = Self::hosting(seed, rules, entrant(players[0]));
        network.join(entrant(players[1]));
        network
    }

    fn line(&self) -> MutexGuard<'_, Air> {
        self.wires.air()
    }

    fn add(&mut self, online: Online) {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, crate::PongPlugin, super::plugin))
            .init_resource::<Recordings>()
            .insert_resource(online);
        let due = self.line().now;
        self.ends.push(End { app, frame: Duration::from_secs(1) / 60, due });
    }

    fn join(&mut self, entrant: Entrant) {
        self.add(Online::join(self.wires.plug(), entrant));
    }

    /// Runs the frame that is due next.
    fn step(&mut self) {
        let end = self.ends.iter_mut().min_by_key(|end| end.due).unwrap();
        self.wires.air().now = end.due;
        end.due += end.frame;
        end.app.insert_resource(TimeUpdateStrategy::ManualDuration(end.frame)).update();
    }

    fn run_for(&mut self, seconds: f32) {
        let end = self.line().now + Duration::from_secs_f32(seconds);
        while self.line().now < end {
            self.step();
        }
    }

    /// Plays until these ends have a result, and checks that it is one and the same.
    #[track_caller]
    fn finish_at(&mut self, ends: &[usize]) -> Snapshot {
        let limit = self.line().now + Duration::from_secs(1200);
        while !ends.iter().all(|&end| self.ends[end].online().ending().is_some()) {
            self.step();
            assert_eq!(ends.iter().find_map(|&end| self.ends[end].failure()), None);
            assert!(self.line().now < limit, "the match never ends");
        }
        let result = self.ends[ends[0]].result();
        assert!(ends.iter().all(|&end| self.ends[end].result() == result));
        result.unwrap_or_else(|| panic!("it ended as {:?}", self.ends[ends[0]].end()))
    }

    #[track_caller]
    fn finish(&mut self) -> Snapshot {
        self.finish_at(&[0, 1])
    }
}

//! Whole apps on a network in memory, whose time the tests step by hand.

mod handshake;
mod matches;
mod parsing;

use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use rand::prelude::*;

use super::{Code, Failure, Game, Online, Transport};
use crate::game::{Player, Points, Rules, Side};
use crate::pacing::TickRate;
use crate::replay::Recordings;

const CODE: &str = "K7M2QX";

fn address(machine: u8) -> SocketAddr {
    ([127, 0, 0, machine], 7664).into()
}

fn rules(tick_rate: u16, points: u16) -> Rules {
    Rules { tick_rate: TickRate::clamped(tick_rate), points: Points::clamped(points), ..default() }
}

struct Datagram {
    due: Duration,
    from: SocketAddr,
    to: SocketAddr,
    bytes: Vec<u8>,
}

struct Line {
    now: Duration,
    tick: Duration,
    /// One way, in ticks.
    delay: RangeInclusive<u32>,
    loss: f64,
    random: SmallRng,
    flying: Vec<Datagram>,
    sent: usize,
}

#[derive(Clone)]
struct Port(Arc<Mutex<Line>>, SocketAddr);

impl Transport for Port {
    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        let line = &mut *self.0.lock().unwrap();
        line.sent += 1;
        for chance in [1.0 - line.loss, line.loss * (1.0 - line.loss)] {
            let due = line.now + line.tick * line.random.random_range(line.delay.clone());
            if line.random.random_bool(chance) {
                line.flying.push(Datagram { due, from: self.1, to, bytes: datagram.into() });
            }
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let line = &mut *self.0.lock().unwrap();
        let index = line.flying.iter().position(|it| it.to == self.1 && it.due <= line.now)?;
        let Datagram { from, bytes, .. } = line.flying.remove(index);
        let length = bytes.len().min(buffer.len());
        buffer[..length].copy_from_slice(&bytes[..length]);
        Some((length, from))
    }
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

    fn game(&self) -> &Game {
        self.online().game().unwrap()
    }

    fn failure(&self) -> Option<Failure> {
        self.online().failure().cloned()
    }

    fn has_result(&self) -> bool {
        self.online().game().is_some_and(|game| game.result().is_some())
    }
}

/// The host is the first end, on machine 1.
struct Network {
    line: Arc<Mutex<Line>>,
    ends: Vec<End>,
}

impl Network {
    fn hosting(seed: u64, rules: Rules, player: Player) -> Self {
        let (tick, random) = (rules.timestep(), SmallRng::seed_from_u64(seed));
        let line =
            Line { now: default(), tick, delay: 1..=1, loss: 0.0, random, flying: Vec::new(), sent: 0 };
        let mut network = Self { line: Arc::new(Mutex::new(line)), ends: Vec::new() };
        network.add(Online::host(
            network.port(1),
            CODE.parse().unwrap(),
            (rules, seed),
            (Side::Left, player),
        ));
        network
    }

    fn pair(seed: u64, rules: Rules, players: [Player; 2]) -> Self {
        let mut network = Self::hosting(seed, rules, players[0]);
        network.join(CODE.parse().unwrap(), players[1]);
        network
    }

    fn line(&self) -> MutexGuard<'_, Line> {
        self.line.lock().unwrap()
    }

    fn port(&self, machine: u8) -> Port {
        Port(self.line.clone(), address(machine))
    }

    fn add(&mut self, online: Online) {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, crate::PongPlugin, super::plugin))
            .init_resource::<Recordings>()
            .insert_resource(online);
        let due = self.line().now;
        self.ends.push(End { app, frame: Duration::from_secs(1) / 60, due });
    }

    fn join(&mut self, code: Code, player: Player) {
        let (machine, sent) = (self.ends.len() + 1, self.line().sent);
        self.add(Online::join(self.port(machine as u8), || Ok(vec![address(1)]), code, player));
        // The address is looked up on a real thread, so time stands still until the first knock.
        while self.line().sent == sent {
            self.ends[machine - 1].insert_resource(TimeUpdateStrategy::ManualDuration(default())).update();
        }
    }

    /// Runs the frame that is due next.
    fn step(&mut self) {
        let end = self.ends.iter_mut().min_by_key(|end| end.due).unwrap();
        self.line.lock().unwrap().now = end.due;
        end.due += end.frame;
        end.app.insert_resource(TimeUpdateStrategy::ManualDuration(end.frame)).update();
    }

    fn run_for(&mut self, seconds: f32) {
        let end = self.line().now + Duration::from_secs_f32(seconds);
        while self.line().now < end {
            self.step();
        }
    }

    /// Plays to a result at both ends, and checks that they are one and the same.
    #[track_caller]
    fn finish(&mut self) {
        let limit = self.line().now + Duration::from_secs(1200);
        while !self.ends[..2].iter().all(End::has_result) {
            self.step();
            assert_eq!([self.ends[0].failure(), self.ends[1].failure()], [None, None]);
            assert!(self.line().now < limit, "the match never ends");
        }
        assert_eq!(self.ends[0].game().result(), self.ends[1].game().result());
    }
}

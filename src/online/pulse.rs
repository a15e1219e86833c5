//! The datagrams between the two players: their heartbeat, their ping and their silences.

use std::time::Duration;

use super::net::{Line, Order, PATIENCE};
use super::session::Outgoing;
use super::wire::{self, Packet, Part, Status};

const HEARTBEAT: Duration = Duration::from_millis(50);

/// A silence is shown after this long.
const NOTICEABLE: Duration = Duration::from_millis(600);

pub(super) struct Pulse {
    bout: u32,
    heard_at: Duration,
    /// The peer's latest status, and when it came.
    pub(super) peer: Status,
    peer_at: Option<Duration>,
    pub(super) ping: Option<Duration>,
    next_beat: Duration,
    /// ggrs repeats itself only after 200 ms, which is a long stall. This goes out with each beat.
    repeated: Option<Vec<u8>>,
}

fn milliseconds(time: Duration) -> u64 {
    time.as_millis() as u64
}

impl Pulse {
    pub(super) fn new(bout: u32, now: Duration) -> Self {
        Self {
            bout,
            heard_at: now,
            peer: Status::default(),
            peer_at: None,
            ping: None,
            next_beat: now,
            repeated: None,
        }
    }

    /// Returns the message for ggrs, if the datagram is one, of this match.
    pub(super) fn take<'a>(&mut self, datagram: &'a [u8], now: Duration) -> Option<&'a [u8]> {
        let packet = wire::decode::<Packet>(datagram).filter(|packet| packet.bout == self.bout)?;
        self.heard_at = now;
        match packet.part {
            Part::Rollback(message) => return Some(message),
            Part::Status(status) if self.peer_at.is_none() || status.clock > self.peer.clock => {
                self.note(status, now)
            }
            Part::Status(_) => {}
        }
        None
    }

    fn note(&mut self, status: Status, now: Duration) {
        (self.peer, self.peer_at) = (status, Some(now));
        if let Some(echo) = status.echo {
            let sample = now.saturating_sub(Duration::from_millis(echo)).min(PATIENCE);
            self.ping = Some(self.ping.map_or(sample, |ping| (ping * 15 + sample) / 16));
        }
    }

    pub(super) fn patience_left(&self, now: Duration) -> Option<Duration> {
        let silence = now.saturating_sub(self.heard_at);
        (silence > NOTICEABLE).then(|| PATIENCE.saturating_sub(silence))
    }

    pub(super) fn send(&mut self, line: &mut dyn Line, lead: u8, messages: Vec<Outgoing>, now: Duration) {
        let (bout, mut repeat) = (self.bout, now >= self.next_beat);
        if repeat {
            self.next_beat = now + HEARTBEAT;
            let echo = self.peer_at.map(|then| self.peer.clock.saturating_add(milliseconds(now - then)));
            let part = Part::Status(Status { clock: milliseconds(now), echo, lead });
            line.order(Order::Datagram(wire::encode(&Packet { bout, part })));
        }
        for message in messages {
            let datagram = wire::encode(&Packet { bout, part: Part::Rollback(&message.bytes) });
            if message.needs_answer {
                (self.repeated, repeat) = (Some(datagram.clone()), false);
            }
            line.order(Order::Datagram(datagram));
        }
        if let Some(datagram) = self.repeated.clone().filter(|_| repeat) {
            line.order(Order::Datagram(datagram));
        }
    }
}

//! The line to the peer: who may speak on it, its heartbeat, its ping and its silences.

use std::net::SocketAddr;
use std::time::Duration;

use super::Transport;
use super::session::Outgoing;
use super::wire::{Packet, Status};

const HEARTBEAT: Duration = Duration::from_millis(50);

/// A silence is shown after this long, and ends the game after [`PATIENCE`].
const NOTICEABLE: Duration = Duration::from_millis(600);
const PATIENCE: Duration = Duration::from_secs(10);

/// Nothing follows a farewell, so it is sent this many times.
const FAREWELLS: usize = 6;

pub(super) struct Link {
    address: SocketAddr,
    token: u64,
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

impl Link {
    pub(super) fn new(address: SocketAddr, token: u64, now: Duration) -> Self {
        Self {
            address,
            token,
            heard_at: now,
            peer: Status::default(),
            peer_at: None,
            ping: None,
            next_beat: now,
            repeated: None,
        }
    }

    /// Decodes a datagram only if it has the peer's address and the token.
    pub(super) fn accept<'a>(
        &mut self,
        from: SocketAddr,
        datagram: &'a [u8],
        now: Duration,
    ) -> Option<Packet<'a>> {
        let packet = Packet::decode(Some(datagram).filter(|_| from == self.address)?, self.token)?;
        self.heard_at = now;
        Some(packet)
    }

    pub(super) fn note(&mut self, status: Status, now: Duration) {
        if self.peer_at.is_some() && status.clock <= self.peer.clock {
            return;
        }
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

    pub(super) fn send(
        &mut self,
        transport: &mut dyn Transport,
        status: Status,
        messages: Vec<Outgoing>,
        now: Duration,
    ) {
        let mut repeat = now >= self.next_beat;
        if repeat {
            self.next_beat = now + HEARTBEAT;
            let echo = self.peer_at.map(|then| self.peer.clock.saturating_add(milliseconds(now - then)));
            let status = Status { clock: milliseconds(now), echo, ..status };
            transport.send(self.address, &Packet::Status(status).encode(self.token));
        }
        for message in messages {
            let datagram =
                Packet::Rollback { round: status.round, message: &message.bytes }.encode(self.token);
            transport.send(self.address, &datagram);
            if message.needs_answer {
                (self.repeated, repeat) = (Some(datagram), false);
            }
        }
        if let Some(datagram) = self.repeated.as_ref().filter(|_| repeat) {
            transport.send(self.address, datagram);
        }
    }

    pub(super) fn say_farewell(&self, transport: &mut dyn Transport, status: Status) {
        let datagram = Packet::Status(Status { clock: u64::MAX, ..status }).encode(self.token);
        for _ in 0..FAREWELLS {
            transport.send(self.address, &datagram);
        }
    }
}

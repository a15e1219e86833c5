//! The datagrams between the two players: heartbeats, ping measurement and timeout detection.

use std::time::Duration;

use super::session::Outgoing;
use super::wire::{self, HeartbeatStatus, Packet, Payload};
use pong_net::{Command, PEER_TIMEOUT, Transport};

const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(50);

/// The player is shown "reconnecting" once the peer has been silent for this long.
const SILENCE_WARNING_DELAY: Duration = Duration::from_millis(600);

/// Sends and receives one match's datagrams, and tracks the health of the connection.
pub(super) struct Heartbeat {
    match_number: u32,
    /// When the last datagram of this match arrived.
    last_received_at: Duration,
    /// The peer's latest heartbeat.
    pub(super) peer_status: HeartbeatStatus,
    peer_status_at: Option<Duration>,
    /// The smoothed round-trip time.
    pub(super) ping: Option<Duration>,
    next_heartbeat: Duration,
    /// The latest ggrs datagram that needs an answer, resent with each heartbeat. ggrs itself resends only
    /// after 200 ms, which is a long stall.
    datagram_to_resend: Option<Vec<u8>>,
}

fn milliseconds(time: Duration) -> u64 {
    time.as_millis() as u64
}

impl Heartbeat {
    pub(super) fn new(match_number: u32, now: Duration) -> Self {
        Self {
            match_number,
            last_received_at: now,
            peer_status: HeartbeatStatus::default(),
            peer_status_at: None,
            ping: None,
            next_heartbeat: now,
            datagram_to_resend: None,
        }
    }

    /// Handles a datagram, and returns the ggrs message in it, if any. Other matches' datagrams are ignored.
    pub(super) fn receive<'a>(&mut self, datagram: &'a [u8], now: Duration) -> Option<&'a [u8]> {
        let packet =
            wire::decode::<Packet>(datagram).filter(|packet| packet.match_number == self.match_number)?;
        self.last_received_at = now;
        match packet.payload {
            Payload::Rollback(message) => return Some(message),
            Payload::Heartbeat(status)
                if self.peer_status_at.is_none() || status.clock > self.peer_status.clock =>
            {
                self.record_status(status, now)
            }
            Payload::Heartbeat(_) => {}
        }
        None
    }

    fn record_status(&mut self, status: HeartbeatStatus, now: Duration) {
        (self.peer_status, self.peer_status_at) = (status, Some(now));
        if let Some(echo) = status.echo {
            let sample = now.saturating_sub(Duration::from_millis(echo)).min(PEER_TIMEOUT);
            self.ping = Some(self.ping.map_or(sample, |ping| (ping * 15 + sample) / 16));
        }
    }

    /// The time until the peer times out, once it has been silent for [`SILENCE_WARNING_DELAY`].
    pub(super) fn time_until_timeout(&self, now: Duration) -> Option<Duration> {
        let silence = now.saturating_sub(self.last_received_at);
        (silence > SILENCE_WARNING_DELAY).then(|| PEER_TIMEOUT.saturating_sub(silence))
    }

    /// Sends the ggrs `messages`, and a heartbeat if one is due. `lead` is how many ticks this peer has run
    /// past the last input that it has from the other player.
    pub(super) fn send(
        &mut self,
        transport: &mut dyn Transport,
        lead: u8,
        messages: Vec<Outgoing>,
        now: Duration,
    ) {
        let (match_number, mut should_resend) = (self.match_number, now >= self.next_heartbeat);
        if should_resend {
            self.next_heartbeat = now + HEARTBEAT_INTERVAL;
            let echo = self
                .peer_status_at
                .map(|then| self.peer_status.clock.saturating_add(milliseconds(now - then)));
            let payload = Payload::Heartbeat(HeartbeatStatus { clock: milliseconds(now), echo, lead });
            transport.send(Command::Datagram(wire::encode(&Packet { match_number, payload })));
        }
        for message in messages {
            let datagram = wire::encode(&Packet { match_number, payload: Payload::Rollback(&message.bytes) });
            if message.needs_answer {
                (self.datagram_to_resend, should_resend) = (Some(datagram.clone()), false);
            }
            transport.send(Command::Datagram(datagram));
        }
        if let Some(datagram) = self.datagram_to_resend.clone().filter(|_| should_resend) {
            transport.send(Command::Datagram(datagram));
        }
    }
}

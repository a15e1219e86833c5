//! The fuzz target for bytes that a peer in a room could send.

use super::log::CommandLog;
use super::room_host::RoomHost;
use super::wire::{self, Message, Packet, Payload};
use super::{Code, Invitation, MatchConfig, Name, PeerId, Relay, guard};
use crate::game::Side;
use pong_net::{Command, Event, Transport};

/// A transport that sends and receives nothing.
struct NullTransport;

impl Transport for NullTransport {
    fn send(&mut self, _: Command) {}

    fn next_event(&mut self) -> Option<Event> {
        None
    }
}

/// Parses the bytes as a datagram, as a host's message, as two guests' messages, and as typed text.
pub fn fuzz(bytes: &[u8]) {
    if let Some(Packet { match_number, payload: Payload::Rollback(message) }) = wire::decode(bytes) {
        let current = i32::from(match_number as u16);
        guard::is_acceptable(message, guard::SessionFrames { current, confirmed: current - 1, window: 60 });
    }
    if let Some(Message::Room(_, room)) = wire::decode(bytes)
        && let Some(room_match) = room.latest_match.as_ref().filter(|_| room.is_valid())
    {
        assert!(room_match.opening().is_playable());
        assert!(room_match.summary().is_none_or(|text| !text.contains(char::is_control)));
    }
    fuzz_room_host(bytes);

    let text = String::from_utf8_lossy(bytes);
    if let Some(Ok(invitation)) = Invitation::find(&text) {
        assert_eq!(invitation.to_string().parse(), Ok(invitation));
    }
    for relay in text.parse::<Relay>().into_iter().chain(Relay::find(&text)) {
        assert!(!relay.to_string().contains(char::is_control));
    }
    let name = Name::new(&text).to_string();
    assert!(
        name.len() <= Name::MAX_LENGTH
            && name.chars().all(|letter| letter == ' ' || letter.is_ascii_alphanumeric())
    );
}

/// Gives a room's host the first 64 lines of `bytes` as messages, from two guests alternately.
fn fuzz_room_host(bytes: &[u8]) {
    let config = MatchConfig { rules: Default::default(), seed: u64::MAX, side: Side::Left };
    let (mut room_host, mut log) = (RoomHost::new(Code::random(), config), CommandLog::default());
    let guests = [PeerId(1), PeerId(2)];
    let messages = bytes.split(|&byte| byte == b'\n').take(64).zip(guests.into_iter().cycle());
    let events = messages.map(|(message, peer_id)| Event::Message(peer_id, message.into()));
    for event in guests.map(Event::Connected).into_iter().chain(events) {
        room_host.handle_event(event, &mut NullTransport, &mut log);
        let room = room_host.update(&mut NullTransport, &log);
        log.match_number = room.latest_match.as_ref().map_or(0, |room_match| room_match.number);
        room_host.send_room(&room, true, &mut NullTransport);
        room_host.send_log(&mut NullTransport, &log);
        assert!(room.is_valid());
    }
}

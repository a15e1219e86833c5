//! The fuzz target for bytes that a peer in a room could send.

use super::log::CommandLog;
use super::net::{Event, Line, Order};
use super::room_host::Keeper;
use super::wire::{self, Message, Packet, Payload};
use super::{Code, Invitation, Name, Relay, Seat, Terms, guard};
use crate::game::Side;

/// A transport that sends and receives nothing.
struct NullTransport;

impl Line for NullTransport {
    fn order(&mut self, _: Order) {}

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
        && let Some(bout) = room.bout.as_ref().filter(|_| room.is_valid())
    {
        assert!(bout.opening().is_playable());
        assert!(bout.summary().is_none_or(|text| !text.contains(char::is_control)));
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
        name.len() <= Name::LONGEST
            && name.chars().all(|letter| letter == ' ' || letter.is_ascii_alphanumeric())
    );
}

/// Gives a room's host each line of `bytes` as a message, from two guests alternately.
fn fuzz_room_host(bytes: &[u8]) {
    let terms = Terms { rules: Default::default(), seed: u64::MAX, side: Side::Left };
    let (mut keeper, mut log) = (Keeper::new(Code::random(), terms), CommandLog::default());
    let guests = [Seat(1), Seat(2)];
    let messages = bytes.split(|&byte| byte == b'\n').take(64).zip(guests.into_iter().cycle());
    let events = messages.map(|(message, seat)| Event::Said(seat, message.into()));
    for event in guests.map(Event::Connected).into_iter().chain(events) {
        keeper.handle_event(event, &mut NullTransport, &mut log);
        let room = keeper.update(&mut NullTransport, &log);
        log.match_number = room.bout.as_ref().map_or(0, |bout| bout.number);
        keeper.send_room(&room, true, &mut NullTransport);
        keeper.send_log(&mut NullTransport, &log);
        assert!(room.is_valid());
    }
}

//! What the fuzzer runs, on bytes that someone in a room could send.

use super::keeper::Keeper;
use super::log::Log;
use super::net::{Event, Line, Order};
use super::wire::{self, Message, Packet, Part};
use super::{Code, Invitation, Name, Relay, Seat, Terms, guard};
use crate::game::Side;

struct Nowhere;

impl Line for Nowhere {
    fn order(&mut self, _: Order) {}

    fn next_event(&mut self) -> Option<Event> {
        None
    }
}

/// Reads the bytes as a datagram, as a host's message, as what two guests say in turns, and as typed text.
pub fn fuzz(bytes: &[u8]) {
    if let Some(Packet { bout, part: Part::Rollback(message) }) = wire::decode(bytes) {
        let current = i32::from(bout as u16);
        guard::admits(message, guard::Frames { current, confirmed: current - 1, window: 60 });
    }
    if let Some(Message::Room(_, room)) = wire::decode(bytes)
        && let Some(bout) = room.bout.as_ref().filter(|_| room.is_sound())
    {
        assert!(bout.opening().is_playable());
        assert!(bout.summary().is_none_or(|words| !words.contains(char::is_control)));
    }
    keep_a_room(bytes);

    let text = String::from_utf8_lossy(bytes);
    if let Some(Ok(invitation)) = Invitation::find(&text) {
        assert_eq!(invitation.to_string().parse(), Ok(invitation));
    }
    for relay in text.parse::<Relay>().into_iter().chain(Relay::find(&text)) {
        assert!(!relay.to_string().contains(char::is_control));
    }
    let name = Name::new(&text).to_string();
    assert!(name.len() <= Name::LONGEST && name.chars().all(|it| it == ' ' || it.is_ascii_alphanumeric()));
}

fn keep_a_room(bytes: &[u8]) {
    let terms = Terms { rules: Default::default(), seed: u64::MAX, side: Side::Left };
    let (mut keeper, mut log) = (Keeper::new(Code::random(), terms), Log::default());
    let seats = [Seat(1), Seat(2)];
    let said = bytes.split(|&byte| byte == b'\n').take(64).zip(seats.into_iter().cycle());
    let events = said.map(|(message, seat)| Event::Said(seat, message.into()));
    for event in seats.map(Event::Connected).into_iter().chain(events) {
        keeper.hear(event, &mut Nowhere, &mut log);
        let room = keeper.decide(&mut Nowhere, &log);
        log.bout = room.bout.as_ref().map_or(0, |bout| bout.number);
        keeper.tell(&room, true, &mut Nowhere);
        keeper.feed(&mut Nowhere, &log);
        assert!(room.is_sound());
    }
}

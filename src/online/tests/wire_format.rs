//! Compares the bytes of every kind of online message with the fixture for the current protocol version.

use std::path::Path;

use pong_net::PROTOCOL_VERSION;
use serde::Serialize;
use strum::VariantArray;

use crate::game::{PaddleCommand, Side, Snapshot, v3};
use crate::online::guard::{self, Body, BodyKind};
use crate::online::room::{FinalState, MatchEnd, MatchEndKind, Member, MemberState, Room, RoomMatch};
use crate::online::wire::{
    self, HeartbeatStatus, LogCursor, Message, MessageKind, Packet, Payload, PayloadKind, TickBatch,
};
use crate::online::{Name, PeerId, Route};

/// The source of the examples' rules. Rules are sent with their tuning values, so using stored snapshots
/// keeps the expected bytes the same when the game is retuned.
const SNAPSHOTS: [&str; 3] = [
    include_str!("../../../tests/fixtures/snapshot-v1.json"),
    include_str!("../../../tests/fixtures/snapshot-v2.json"),
    include_str!("../../../tests/fixtures/snapshot-v3.json"),
];

/// One line of the fixture: a name, and the encoded value in hexadecimal.
fn fixture_line(name: &str, value: &impl Serialize) -> String {
    let hex: Vec<_> = wire::encode(value).iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{name} {}\n", hex.concat())
}

fn stored_rules(json: &str) -> v3::Rules {
    serde_json::from_str::<Snapshot>(json).unwrap().rules.into()
}

fn example_member(route: Route) -> Member {
    let (id, name) = match route {
        Route::Direct => (0, "Ann"),
        Route::Relayed => (1, "Bob"),
        Route::Silent => (300, "Cleo"),
    };
    Member { peer_id: PeerId(id), name: Name::new(name), wins: 301, ready: true, watches: false, route }
}

fn example_room() -> Room {
    let room_match = RoomMatch {
        number: 302,
        rules: stored_rules(SNAPSHOTS[2]),
        seed: 0x0123_4567_89ab_cdef,
        players: [PeerId(1), PeerId(300)],
        names: ["Bob", "Cleo"].map(Name::new),
        end: Some(example_match_end(MatchEndKind::Won)),
    };
    Room {
        members: [Route::Direct, Route::Relayed, Route::Silent].map(example_member).into(),
        rules: stored_rules(SNAPSHOTS[1]),
        latest_match: Some(room_match),
    }
}

fn example_match_end(kind: MatchEndKind) -> MatchEnd {
    match kind {
        MatchEndKind::Won => {
            MatchEnd::Won(FinalState { checksum: 0xfedc_ba98_7654_3210, ticks: 7000, score: [11, 9] })
        }
        MatchEndKind::GaveUp => MatchEnd::GaveUp(Side::Left),
        MatchEndKind::Left => MatchEnd::Left(Side::Right),
        MatchEndKind::TimedOut => MatchEnd::TimedOut(Side::Left),
        MatchEndKind::Desync => MatchEnd::Desync,
        MatchEndKind::Cancelled => MatchEnd::Cancelled,
    }
}

fn example_message(kind: MessageKind) -> Message {
    match kind {
        MessageKind::Room => Message::Room(PeerId(300), example_room().into()),
        MessageKind::MemberState => Message::MemberState(MemberState {
            name: Name::new("Bob"),
            watches: false,
            ready: true,
            last_ended_match: 301,
            reported_end: Some((302, example_match_end(MatchEndKind::Won))),
        }),
        MessageKind::TickBatch => Message::TickBatch(TickBatch {
            from: LogCursor { match_number: 302, tick: 4000 },
            commands: [[100, -100], [0, 126], [-101, 1]].map(|tick| tick.map(PaddleCommand)).into(),
        }),
    }
}

/// Builds a real ggrs message. Its fields are private, so this encodes a [`guard::Message`], which has the
/// same serialised form, and decodes the bytes as ggrs's type.
fn example_ggrs_message(kind: BodyKind) -> ggrs::Message {
    let body = match kind {
        BodyKind::SyncRequest => Body::SyncRequest(0x1234_5678),
        BodyKind::SyncReply => Body::SyncReply(0x8765_4321),
        BodyKind::Input => Body::Input {
            players: vec![(false, 400), (true, -1)],
            disconnect: true,
            start_frame: 398,
            ack_frame: 395,
            inputs: vec![6, 1, 0, 50],
        },
        BodyKind::InputAck => Body::InputAck(397),
        BodyKind::QualityReport => Body::QualityReport(-300, 1 << 100),
        BodyKind::QualityReply => Body::QualityReply(1 << 101),
        BodyKind::Checksum => Body::Checksum(1 << 102, 390),
        BodyKind::KeepAlive => Body::KeepAlive,
    };
    let mirrored = wire::encode(&guard::Message { magic: 0xbeef, body });
    let message = wire::decode::<ggrs::Message>(&mirrored).unwrap();
    assert_eq!(wire::encode(&message), mirrored, "the guard no longer mirrors ggrs's {kind:?}");
    message
}

fn packet_lines(kind: PayloadKind) -> String {
    match kind {
        PayloadKind::Heartbeat => {
            let status = HeartbeatStatus { clock: 90_000, echo: Some(80_000), lead: 200 };
            let packet = Packet { match_number: 302, payload: Payload::Heartbeat(status) };
            fixture_line("Packet::Heartbeat", &packet)
        }
        PayloadKind::Rollback => {
            let lines = BodyKind::VARIANTS.iter().map(|&body| {
                let message = wire::encode(&example_ggrs_message(body));
                let packet = Packet { match_number: 302, payload: Payload::Rollback(&message) };
                fixture_line(&format!("Packet::Rollback::{body:?}"), &packet)
            });
            lines.collect()
        }
    }
}

fn all_examples() -> String {
    let mut text = String::new();
    for &kind in MessageKind::VARIANTS {
        text += &fixture_line(&format!("Message::{kind:?}"), &example_message(kind));
    }
    for &kind in MatchEndKind::VARIANTS {
        text += &fixture_line(&format!("MatchEnd::{kind:?}"), &example_match_end(kind));
    }
    for (index, json) in SNAPSHOTS.into_iter().enumerate() {
        text += &fixture_line(&format!("Rules::{}", index + 1), &stored_rules(json));
    }
    for &kind in PayloadKind::VARIANTS {
        text += &packet_lines(kind);
    }
    text
}

#[test]
fn every_message_has_the_bytes_of_the_current_protocol_version() {
    let fixture = format!("tests/fixtures/protocol-v{PROTOCOL_VERSION}.txt");
    let expected = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(&fixture));
    let actual = all_examples();
    let problem = match expected {
        Ok(expected) if expected == actual => return,
        Ok(_) => format!("The online messages differ from {fixture}"),
        Err(error) => format!("Cannot read {fixture}: {error}"),
    };
    panic!(
        "{problem}.\nWhen a message changes, raise pong_net::PROTOCOL_VERSION, and save this text as the \
         new version's fixture:\n\n{actual}"
    );
}

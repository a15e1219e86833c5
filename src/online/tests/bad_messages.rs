//! Malformed and dishonest messages from a peer that has been admitted to the room.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::super::guard::{Body, Message, SessionFrames, is_acceptable};
use super::super::wire::{self, HeartbeatStatus, Packet, Payload};
use super::*;
use crate::game::{Court, Piece, Shape, Twins};
use pong_net::Event;

fn input(start_frame: i32, ack_frame: i32, inputs: &[u8]) -> Body {
    Body::Input {
        players: vec![(false, -1); 2],
        disconnect: false,
        start_frame,
        ack_frame,
        inputs: inputs.into(),
    }
}

/// Encodes `count` inputs in ggrs's run-length encoding, as one literal (uncompressed) run. The run's header
/// is twice its length in bytes. Each input is three bytes: a two-byte length of 1, and a paddle command.
fn literal(count: u16) -> Vec<u8> {
    [postcard::to_stdvec(&(count * 6)).unwrap(), [1, 0, 50].repeat(count.into())].concat()
}

#[test]
fn the_guard_refuses_what_would_panic_or_abort_ggrs() {
    let frames = SessionFrames { current: 10, confirmed: 5, window: 30 };
    let is_accepted =
        |body| is_acceptable(&postcard::to_stdvec(&Message { magic: 1, body }).unwrap(), frames);
    assert!(is_accepted(input(6, 5, &literal(3))));
    for body in [
        input(6, 5, &[0x80]),
        input(6, 5, &[0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f]),
        input(6, 5, &literal(3)[..8]),
        input(6, 5, &literal(129)),
        input(6, 5, &literal(40)),
        input(i32::MAX, 5, &literal(1)),
        input(6, 11, &literal(1)),
        Body::Checksum(0, i32::MAX),
        Body::QualityReply(u128::MAX),
    ] {
        assert!(!is_accepted(body.clone()), "{body:?}");
    }
}

#[test]
fn a_guest_refuses_rules_that_cannot_be_played_and_an_overfull_room() {
    // Rules with a serve speed that is not a number.
    let mut endless = rules(60, 1);
    endless.tuning.serve_speed = f32::NAN;
    let piece =
        Piece { shape: Shape::Bar, at: [0; 2], size: [100, 20], angle: 0, spin: 0, slide: [0; 2], period: 0 };
    let on = |piece| Rules {
        layout: Court::new("odd", Twins::Turned, Default::default(), &[piece]),
        ..rules(60, 1)
    };
    // The guest's failure, if any, after the host sends a room that `change` has altered.
    let failure_at = |change: &dyn Fn(&mut Room)| {
        let mut network = Network::pair(1, rules(60, 1), [Player::Easy; 2]);
        network.run_for(0.3);
        let mut room = network.machines[1].room().clone();
        change(&mut room);
        network.link().send_event(
            PeerId(1),
            Event::Message(PeerId::HOST, wire::encode(&wire::Message::Room(PeerId(1), room.into()))),
        );
        network.run_for(0.1);
        network.machines[1].failure()
    };
    assert_eq!(failure_at(&|_| {}), None);
    for rules in [
        on(piece),
        on(Piece { at: [i16::MIN; 2], period: 1000, ..piece }),
        Rules { anti_stall_disabled: true, ..on(Piece { period: 1000, ..piece }) },
        endless,
        rules(1000, 1),
    ] {
        assert_eq!(failure_at(&|room| room.rules = rules.into()), Some(Failure::BadRules));
        assert_eq!(
            failure_at(&|room| room.latest_match.as_mut().unwrap().rules = rules.into()),
            Some(Failure::BadRules)
        );
    }
    assert_eq!(failure_at(&|room| room.members = vec![room.members[0].clone(); 9]), Some(Failure::BadRules));
}

fn body() -> impl Strategy<Value = Body> {
    let frame = || prop_oneof![4 => -3..90, 1 => any::<i32>()];
    let inputs = prop_oneof![3 => (1..40_u16).prop_map(literal), 1 => vec(any::<u8>(), 0..12)];
    prop_oneof![
        6 => (frame(), frame(), inputs).prop_map(|(start, ack, inputs)| input(start, ack, &inputs)),
        1 => frame().prop_map(Body::InputAck),
        1 => (any::<u128>(), frame()).prop_map(|(sum, frame)| Body::Checksum(sum, frame)),
        1 => any::<u32>().prop_map(Body::SyncRequest),
        1 => any::<u32>().prop_map(Body::SyncReply),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1972), failure_persistence: None, ..default() })]

    #[test]
    fn nothing_that_the_peer_sends_crashes_the_game(
        honest_seconds in 0.3..0.8_f32,
        turns in vec((body(), any::<(u64, Option<u64>, u8)>(), vec(any::<u8>(), 0..40), 0..4), 1..60),
    ) {
        let mut network = Network::pair(1, rules(120, 11), [Player::Easy; 2]);
        network.run_for(honest_seconds);
        let magic = loop {
            network.step();
            let magic = network.link().in_flight.iter().filter(|it| it.to == PeerId::HOST).find_map(|it| {
                let Event::Datagram(datagram) = &it.event else { return None };
                let packet = wire::decode::<Packet>(datagram)?;
                let Payload::Rollback(message) = packet.payload else { return None };
                Some(postcard::from_bytes::<Message>(message).ok()?.magic)
            });
            if let Some(magic) = magic {
                break magic;
            }
        };
        prop_assert!(network.machines[0].game().stats().ticks > 0, "no input would reach ggrs");
        let guest = network.machines.pop();

        for (body, (clock, echo, lead), noise, frames) in turns {
            let message = postcard::to_stdvec(&Message { magic, body }).unwrap();
            let heartbeat = Payload::Heartbeat(HeartbeatStatus { clock, echo, lead });
            for payload in [Payload::Rollback(&message), Payload::Rollback(&noise), heartbeat] {
                network.link().send_datagram(PeerId::HOST, &wire::encode(&Packet { match_number: 1, payload }));
            }
            network.link().send_datagram(PeerId::HOST, &noise);
            network.link().send_event(PeerId::HOST, Event::Message(PeerId(1), noise.clone()));
            super::super::fuzz::fuzz(&noise);
            (0..frames).for_each(|_| network.step());
            prop_assert!(Snapshot::take(network.machines[0].world()).is_playable());
        }
        drop(guest);
    }
}

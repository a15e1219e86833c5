//! A peer that has the token, and sends what no honest one would.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::super::guard::{Body, Frames, Message, admits};
use super::super::wire::{Packet, Status};
use super::*;

fn input(start_frame: i32, ack_frame: i32, inputs: &[u8]) -> Body {
    Body::Input {
        players: vec![(false, -1); 2],
        disconnect: false,
        start_frame,
        ack_frame,
        inputs: inputs.into(),
    }
}

/// `count` inputs as one literal run.
fn literal(count: u16) -> Vec<u8> {
    [postcard::to_stdvec(&(count * 6)).unwrap(), [1, 0, 50].repeat(count.into())].concat()
}

#[test]
fn the_guard_refuses_what_would_panic_or_abort_ggrs() {
    let frames = Frames { current: 10, confirmed: 5, window: 30 };
    let admitted = |body| admits(&postcard::to_stdvec(&Message { magic: 1, body }).unwrap(), frames);
    assert!(admitted(input(6, 5, &literal(3))));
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
        assert!(!admitted(body.clone()), "{body:?}");
    }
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
        let token = network.ends[0].game().terms.token;
        let magic = loop {
            network.step();
            let magic = network.line().flying.iter().find_map(|it| match Packet::decode(&it.bytes, token)? {
                Packet::Rollback { message, .. } if it.from == address(2) => Some(postcard::from_bytes::<Message>(message).ok()?.magic),
                _ => None,
            });
            if let Some(magic) = magic {
                break magic;
            }
        };
        let guest = network.ends.pop();

        for (body, (clock, echo, lead), noise, frames) in turns {
            let message = postcard::to_stdvec(&Message { magic, body }).unwrap();
            for datagram in [
                Packet::Rollback { round: 0, message: &message }.encode(token),
                Packet::Rollback { round: 0, message: &noise }.encode(token),
                Packet::Status(Status { ready: true, clock, echo, lead, ..default() }).encode(token),
                [&token.to_le_bytes()[..], &noise].concat(),
            ] {
                network.port(2).send(address(1), &datagram);
            }
            (0..frames).for_each(|_| network.step());
            prop_assert!(crate::game::Snapshot::take(network.ends[0].world()).is_playable());
        }
        prop_assert!(network.ends[0].game().peer_is_ready(), "its ticks would have stopped");
        drop(guest);
    }
}

//! Who gets in, and what the others are told.

use super::super::wire::{Answer, HELLO_BYTES, Hello, Terms, VERSION};
use super::super::{MOST_DATAGRAMS, with_port};
use super::*;
use crate::game::{Court, Piece, Shape, Twins};

fn host() -> Network {
    Network::hosting(1, rules(60, 1), Player::Easy)
}

fn hello(code: Code) -> Hello {
    Hello { version: VERSION, nonce: [7; 8], code }
}

/// Sends datagrams to the host from `machine`, and returns its answers.
fn knock(network: &mut Network, machine: u8, datagrams: impl IntoIterator<Item = Vec<u8>>) -> Vec<Answer> {
    let (mut port, mut buffer) = (network.port(machine), [0; 2000]);
    datagrams.into_iter().for_each(|datagram| port.send(address(1), &datagram));
    network.run_for(0.1);
    let mut answers = Vec::new();
    while let Some((length, _)) = port.receive(&mut buffer) {
        let welcomed = matches!(answers.last(), Some(Answer::Welcome(_)));
        if !welcomed {
            answers.push(Answer::decode(&buffer[..length], [7; 8]).unwrap());
            assert!(length <= HELLO_BYTES || matches!(answers.last(), Some(Answer::Welcome(_))));
        }
    }
    answers
}

#[test]
fn a_wrong_code_a_full_game_and_no_answer_each_have_their_message_within_ten_seconds() {
    let mut network = host();
    for code in ["AAAAAA", "k7m-2qx", CODE] {
        network.join(code.parse().unwrap(), Player::Easy);
        network.run_for(0.5);
    }
    let failures: Vec<_> = network.ends.iter().map(End::failure).collect();
    assert_eq!(failures, [None, Some(Failure::WrongCode), None, Some(Failure::Full)]);
    assert_eq!(network.ends[2].world().resource::<Rules>(), &rules(60, 1));

    let mut network = host();
    network.line().loss = 1.0;
    network.join(CODE.parse().unwrap(), Player::Easy);
    network.run_for(9.0);
    assert_eq!(network.ends[1].failure(), Some(Failure::NoAnswer));
}

#[test]
fn another_version_is_told_so() {
    let newer = Hello { version: VERSION + 1, ..hello(CODE.parse().unwrap()) };
    let mut network = host();
    for (code, host_is_told) in [(Code::from_random(1), false), (newer.code, true)] {
        assert_eq!(knock(&mut network, 9, [Hello { code, ..newer }.encode()]), [Answer::OtherVersion]);
        assert_eq!(network.ends[0].online().met_another_version(), host_is_told);
    }
}

#[test]
fn a_guest_refuses_another_version_and_rules_that_cannot_be_played() {
    let welcome = |rules: Rules| {
        Answer::Welcome(Terms { token: 1, rules: rules.into(), seed: 1, host_side: Side::Left })
    };
    let mut endless = rules(60, 1);
    endless.tuning.serve_speed = f32::NAN;
    let piece =
        Piece { shape: Shape::Bar, at: [0; 2], size: [100, 20], angle: 0, spin: 0, slide: [0; 2], period: 0 };
    let on = |piece| Rules {
        layout: Court::new("odd", Twins::Turned, Default::default(), &[piece]),
        ..rules(60, 1)
    };
    for (answer, failure) in [
        (welcome(on(piece)), Failure::BadRules),
        (welcome(on(Piece { at: [i16::MIN; 2], period: 1000, ..piece })), Failure::BadRules),
        (welcome(Rules { unguarded: true, ..on(Piece { period: 1000, ..piece }) }), Failure::BadRules),
        (Answer::OtherVersion, Failure::OtherVersion),
        (welcome(endless), Failure::BadRules),
        (welcome(rules(1000, 1)), Failure::BadRules),
    ] {
        let mut network = Network::pair(1, rules(60, 1), [Player::Easy; 2]);
        let hello = Hello::decode(&network.line().flying.remove(0).bytes).unwrap();
        network.port(1).send(address(2), &answer.encode(hello.nonce));
        network.run_for(0.1);
        assert_eq!(network.ends[1].failure(), Some(failure));
    }
}

#[test]
fn guesses_are_rate_limited_but_a_few_lock_nobody_out() {
    let right = || [hello(CODE.parse().unwrap()).encode()];
    let guesses = |count| (0..count).map(|guess| hello(Code::from_random(guess)).encode());
    let mut network = host();
    assert_eq!(knock(&mut network, 9, guesses(5)), [Answer::WrongCode; 5]);
    assert!(matches!(knock(&mut network, 9, right())[..], [Answer::Welcome(_)]));

    let mut network = host();
    let answers = knock(&mut network, 9, guesses(200));
    assert_eq!(answers.iter().filter(|&answer| *answer == Answer::WrongCode).count(), 10);
    assert_eq!(knock(&mut network, 9, right()), [Answer::NotNow], "a right guess gives nothing away");
    network.run_for(1.0);
    assert!(matches!(knock(&mut network, 9, right())[..], [Answer::Welcome(_)]));
}

#[test]
fn anything_but_a_hello_from_a_stranger_is_dropped_with_bounded_work() {
    let (mut network, good) = (host(), hello(CODE.parse().unwrap()).encode());
    let others =
        [Vec::new(), good[..255].into(), [&good[..], &[0]].concat(), vec![0; HELLO_BYTES], vec![255; 9000]];
    assert_eq!(knock(&mut network, 9, others), []);

    network.line().delay = 0..=0;
    (0..2000).for_each(|_| network.port(9).send(address(1), b"noise"));
    network.step();
    assert_eq!(network.line().flying.len(), 2000 - MOST_DATAGRAMS);
}

#[test]
fn addresses_are_read_as_people_type_them() {
    for (typed, host, port) in [
        (" 127.0.0.1:80 ", "127.0.0.1", 80),
        ("localhost", "localhost", 7664),
        ("::1", "::1", 7664),
        ("[::1]", "::1", 7664),
        ("[::1]:9", "::1", 9),
    ] {
        assert_eq!(with_port(typed), Ok((host, port)));
    }
    assert!(["", ":5", "a b", "host:port", "host:65536"].iter().all(|typed| with_port(typed).is_err()));
}

#[test]
fn no_two_characters_of_a_code_look_alike_and_a_misread_one_still_opens() {
    let letters: String = (0..100).map(|number| Code::from_random(number).to_string().remove(0)).collect();
    for pair in ["5S", "8B", "2Z", "6G", "9Q", "UV", "0O", "1I", "1L"] {
        assert!(!pair.chars().all(|letter| letters.contains(letter)), "{pair}");
    }
    let misread = hello("K7MZQX".parse().unwrap());
    assert!(matches!(knock(&mut host(), 9, [misread.encode()])[..], [Answer::Welcome(_)]));
}

#[test]
fn the_address_that_the_lan_can_reach_comes_before_a_vpn_and_a_dead_adapter() {
    use super::super::socket::{Adapter, likeliest_first};
    let adapters = [
        (true, false, "127.0.0.1"),
        (true, false, "10.8.0.2"),
        (false, true, "192.168.7.7"),
        (true, true, "169.254.1.1 fe80::1 fd00::2 192.168.1.20"),
    ];
    let adapters = adapters.map(|(is_connected, is_physical, ips)| Adapter {
        is_connected,
        is_physical,
        ips: ips.split(' ').map(|ip| ip.parse().unwrap()).collect(),
    });
    let listed = likeliest_first(adapters.into_iter(), "[::]:7".parse().unwrap());
    let listed: Vec<_> = listed.iter().map(|address| address.ip().to_string()).collect();
    assert_eq!(listed, ["192.168.1.20", "fd00::2", "10.8.0.2", "192.168.7.7", "127.0.0.1"]);
}

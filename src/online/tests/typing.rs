//! Addresses, names and relays, as people type them.

use super::super::address::{Adapter, likeliest_first};
use super::super::{Name, Relay, with_port};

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
fn the_address_that_the_lan_can_reach_comes_before_a_vpn_and_a_dead_adapter() {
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
    let listed =
        likeliest_first(adapters.into_iter(), &["0.0.0.0:7", "[::]:7"].map(|it| it.parse().unwrap()));
    let listed: Vec<_> = listed.iter().map(|address| address.ip().to_string()).collect();
    assert_eq!(listed, ["192.168.1.20", "fd00::2", "10.8.0.2", "192.168.7.7", "127.0.0.1"]);
}

#[test]
fn any_name_becomes_a_few_plain_letters_and_no_two_are_alike() {
    for (typed, name) in [
        (" Zoë  B. ", "Zoe B"),
        ("Аня", "Ania"),
        ("a\u{1b}[2J\n../b", "a 2J b"),
        (&"x".repeat(9999), "xxxxxxxxxxxx"),
    ] {
        assert_eq!(Name::new(typed).to_string(), name);
        let sent = postcard::to_stdvec(typed).unwrap();
        assert_eq!(postcard::from_bytes::<Name>(&sent).unwrap().to_string(), name);
    }
    let taken = ["Ann", "Player 1", "Bartholomews"].map(Name::new);
    for (typed, name) in
        [("ANN", "ANN 2"), ("", "Player 2"), ("You", "Player 2"), ("Bartholomews", "Bartholome 2")]
    {
        assert_eq!(Name::new(typed).among(&taken.each_ref()).to_string(), name);
    }
}

#[test]
fn a_relay_is_a_url_a_bare_name_or_the_public_ones() {
    for (typed, meant) in [
        ("", "public"),
        (" Public ", "public"),
        ("relay.example.org", "https://relay.example.org"),
        ("HTTP://10.0.0.1:3340/", "http://10.0.0.1:3340"),
    ] {
        assert_eq!(typed.parse::<Relay>().unwrap().to_string(), meant);
    }
    assert!(["file:///etc", "a b", "https://"].iter().all(|typed| typed.parse::<Relay>().is_err()));
}

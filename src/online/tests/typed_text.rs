//! Parsing of typed addresses, names and relays.

use super::super::{Name, Relay, split_host_port};

#[test]
fn addresses_are_read_as_people_type_them() {
    for (typed, host, port) in [
        (" 127.0.0.1:80 ", "127.0.0.1", 80),
        ("localhost", "localhost", 7664),
        ("::1", "::1", 7664),
        ("[::1]", "::1", 7664),
        ("[::1]:9", "::1", 9),
    ] {
        assert_eq!(split_host_port(typed), Ok((host, port)));
    }
    assert!(["", ":5", "a b", "host:port", "host:65536"].iter().all(|typed| split_host_port(typed).is_err()));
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
        assert_eq!(Name::new(typed).unique_among(&taken.each_ref()).to_string(), name);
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

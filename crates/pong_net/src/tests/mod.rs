//! Tests of who can join and what each peer is told, over real connections on loopback.

mod chat;
mod mock_relay;
mod protocol;
mod relays;
mod removal;
mod router;

use std::net::SocketAddr;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use iroh::Endpoint;
use iroh::endpoint::Connection;
use tokio::task::LocalSet;

use crate::client::get_ticket;
use crate::code::ALPHABET;
use crate::dialer::{Dialer, Membership};
use crate::endpoint::RelayContext;
use crate::protocol::{JOIN_ALPN, Streams};
use crate::rate_limiter::RateLimiter;
use crate::*;
use mock_relay::MockRelay;

fn code() -> Code {
    "K7M2QX".parse().unwrap()
}

fn loopback() -> SocketAddr {
    ([127, 0, 0, 1], 0).into()
}

/// Waits for the first event that `pick` maps to a value. The time limit only turns a hang into a failure.
#[track_caller]
fn wait<T>(net: &mut QuicTransport, mut pick: impl FnMut(Event) -> Option<T>) -> T {
    for _ in 0..60_000 {
        match net.next_event().map(&mut pick) {
            Some(Some(picked)) => return picked,
            Some(None) => {}
            None => std::thread::sleep(Duration::from_millis(1)),
        }
    }
    panic!("the event never arrived");
}

/// Waits until a peer connects or the transport fails.
#[track_caller]
fn outcome(net: &mut QuicTransport) -> Result<PeerId, Failure> {
    wait(net, |event| match event {
        Event::Connected(peer) => Some(Ok(peer)),
        Event::Failed(failure) => Some(Err(failure)),
        _ => None,
    })
}

fn host() -> (QuicTransport, SocketAddr) {
    let mut net = QuicTransport::host(
        HostMode::Direct { choices: vec![vec![loopback()]], name: String::new() },
        code(),
    );
    let Event::Open(RoomLocation::Direct(sockets)) = wait(&mut net, Some) else {
        panic!("the room did not open")
    };
    (net, sockets[0])
}

fn join(address: SocketAddr, code: Code) -> QuicTransport {
    QuicTransport::join(JoinTarget::Direct(Arc::new(move || Ok(vec![address]))), code)
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    LocalSet::new().block_on(&runtime, work)
}

fn internet_mode(relay: &Relay) -> HostMode {
    HostMode::Internet { relay: relay.clone(), addresses: vec![loopback()] }
}

/// Waits until an internet room has opened, or has reopened at a new rendezvous.
#[track_caller]
fn wait_until_open(host: &mut QuicTransport) -> Rendezvous {
    wait(host, |event| match event {
        Event::Open(RoomLocation::Internet(rendezvous)) => Some(rendezvous),
        Event::Failed(failure) => panic!("{failure}"),
        _ => None,
    })
}

fn join_at(mock: &MockRelay, rendezvous: Rendezvous, code: Code) -> QuicTransport {
    QuicTransport::join_with(
        JoinTarget::Internet(rendezvous, mock.relay.clone()),
        code,
        mock_relay::relay_context(),
    )
}

async fn connect(address: SocketAddr) -> (Endpoint, Connection) {
    dialer::dial_address(address, JOIN_ALPN).await.unwrap()
}

async fn ticket_from(dialer: &Rc<Dialer>) -> Membership {
    get_ticket(dialer, code(), &mut Failure::NoAnswer).await.unwrap().1
}

async fn present_ticket(dialer: &Dialer, membership: &Membership) -> (Endpoint, Connection, Streams) {
    let mut host = dialer.reach_host(membership, None).await;
    identity::prove_ticket(&host.connection, &mut host.streams.0, membership.credentials.ticket)
        .await
        .unwrap();
    (host.endpoint, host.connection, host.streams)
}

/// Makes a guest connect to a fake host: a bare endpoint that the test controls. Returns the guest, and the
/// fake host's endpoint and connection.
async fn fake_host() -> (QuicTransport, Endpoint, Connection) {
    let endpoint = endpoint::listening(&[loopback()]).await.unwrap();
    let guest = join(endpoint.bound_sockets()[0], code());
    let connection = endpoint.accept().await.unwrap().await.unwrap();
    (guest, endpoint, connection)
}

#[test]
fn joining_needs_the_code_and_only_the_two_players_datagrams_are_forwarded() {
    let (mut host, address) = host();
    assert_eq!(outcome(&mut join(address, "AAAAAA".parse().unwrap())), Err(Failure::WrongCode));
    // A code ignores case and hyphens, and accepts look-alike characters such as Z for 2.
    let [(mut first, one), (mut second, two), (mut third, three)] =
        ["k7m-2qx", "K7MZ9X", "K7M2QX"].map(|code| {
            let mut guest = join(address, code.parse().unwrap());
            assert_eq!(outcome(&mut guest), Ok(PeerId::HOST));
            (guest, outcome(&mut host).unwrap())
        });
    host.send(Command::SetPlayers([one, two]));
    host.send(Command::Message(three, vec![3; MAX_MESSAGE_BYTES]));
    wait(&mut third, |event| {
        (event == Event::Message(PeerId::HOST, vec![3; MAX_MESSAGE_BYTES])).then_some(())
    });
    third.send(Command::Datagram(vec![3]));
    third.send(Command::Message(PeerId::HOST, vec![3]));
    wait(&mut host, |event| (event == Event::Message(three, vec![3])).then_some(()));
    first.send(Command::Datagram(vec![1]));
    assert_eq!(
        wait(&mut second, |event| matches!(event, Event::Datagram(_)).then_some(event)),
        Event::Datagram(vec![1])
    );

    drop(first);
    wait(&mut host, |event| (event == Event::Left(one)).then_some(()));
    drop(host);
    assert_eq!(outcome(&mut second), Err(Failure::Closed));
}

#[test]
fn a_man_in_the_middle_who_forwards_every_byte_is_rejected() {
    let (mut host, address) = host();
    block_on(async {
        let ((_guest, _server, inward), (_client, onward)) = (fake_host().await, connect(address).await);
        let ((to_guest, from_guest), (to_host, from_host)) =
            (inward.accept_bi().await.unwrap(), onward.open_bi().await.unwrap());
        let (mut guest, mut host) =
            (tokio::io::join(from_guest, to_guest), tokio::io::join(from_host, to_host));
        _ = tokio::time::timeout(PEER_TIMEOUT, tokio::io::copy_bidirectional(&mut guest, &mut host)).await;
        assert_eq!(CloseReason::of(&onward), Some(CloseReason::WrongCode));
    });
    assert_eq!(host.next_event(), None);
}

#[test]
fn guesses_are_limited_and_lock_nobody_out_for_long() {
    let (_host, address) = host();
    let wrong = block_on(async {
        let mut count = 0;
        while count < 1000 {
            let (_endpoint, connection) = connect(address).await;
            assert!(
                handshake::initiate(&connection, "AAAAAA".parse().unwrap(), PROTOCOL_VERSION).await.is_none()
            );
            match CloseReason::of(&connection) {
                Some(CloseReason::TooManyGuesses) => break,
                reason => assert_eq!(reason, Some(CloseReason::WrongCode)),
            }
            count += 1;
        }
        count
    });
    assert!((10..1000).contains(&wrong), "{wrong}");
    assert_eq!(outcome(&mut join(address, code())), Ok(PeerId::HOST));
}

#[test]
fn the_rate_limiter_allows_a_burst_and_then_a_steady_rate_for_any_number_of_sources() {
    let (mut limiter, now) = (RateLimiter::new(4, 10, Duration::from_secs(1)), Instant::now());
    let mut granted = |seconds| {
        (0..9000).filter(|&source| limiter.take(source, now + Duration::from_secs(seconds))).count()
    };
    assert_eq!([0, 0, 3, 100].map(&mut granted), [40, 0, 12, 40]);
}

#[test]
fn a_version_mismatch_is_reported_to_both_peers() {
    let (mut host, address) = host();
    block_on(async {
        let (_endpoint, connection) = connect(address).await;
        assert_eq!(
            handshake::initiate(&connection, code(), PROTOCOL_VERSION + 1).await.unwrap().version,
            PROTOCOL_VERSION
        );
        assert_eq!(wait(&mut host, Some), Event::OtherVersion);

        let (mut guest, _endpoint, connection) = fake_host().await;
        let _kept = handshake::respond(&connection, || Some(code()), 1, PROTOCOL_VERSION + 1).await.unwrap();
        connection.closed().await;
        assert_eq!(outcome(&mut guest), Err(Failure::OtherVersion));
    });
}

#[test]
fn after_a_removal_the_old_code_is_rejected_but_a_reconnecting_guest_keeps_their_id() {
    let (mut host, address) = host();
    let [(mut kept, peer), (mut removed, other)] = [(); 2].map(|()| {
        let mut guest = join(address, code());
        outcome(&mut guest).unwrap();
        (guest, outcome(&mut host).unwrap())
    });
    host.send(Command::ChangeCode("AAAAAA".parse().unwrap()));
    host.send(Command::Disconnect(other, CloseReason::Removed));
    assert_eq!(outcome(&mut removed), Err(Failure::Removed));
    assert_eq!(outcome(&mut join(address, code())), Err(Failure::WrongCode));

    // An oversized message is never read, and closes its connection.
    kept.send(Command::Message(PeerId::HOST, vec![0; MAX_MESSAGE_BYTES + 1]));
    assert_eq!(
        wait(&mut host, |event| (!matches!(event, Event::Route(..))).then_some(event)),
        Event::Connected(peer)
    );
}

#[test]
fn an_invitation_is_short_ignores_case_and_detects_any_single_typo() {
    let invitation = "2ACDE-FHJKM-NPRTV-WXY3".to_owned();
    // Exactly one final character gives a valid checksum.
    let whole = ALPHABET.iter().filter_map(|&last| format!("{invitation}{}", char::from(last)).parse().ok());
    let [invitation]: [Invitation; 1] = Vec::from_iter(whole).try_into().unwrap();
    let text = invitation.to_string();
    assert_eq!(text.len(), 23);
    for typed in
        [text.to_lowercase(), text.replace('-', ""), text.replace('-', " – "), text.replace('2', "Z")]
    {
        assert_eq!(typed.parse(), Ok(invitation));
    }
    let letters = text.replace('-', "").into_bytes();
    let is_refused =
        |typo: Vec<u8>| typo == letters || String::from_utf8(typo).unwrap().parse::<Invitation>().is_err();
    for place in 0..letters.len() {
        assert!(
            ALPHABET
                .iter()
                .all(|&wrong| is_refused([&letters[..place], &[wrong], &letters[place + 1..]].concat()))
        );
        let mut swapped = letters.clone();
        swapped.swap(place, place.saturating_sub(1));
        assert!(is_refused(swapped));
    }
}

#[test]
fn an_invitation_leads_only_to_a_relay_that_the_player_has_chosen() {
    let (own, public): (Relay, _) = ("127.0.0.1:1".parse().unwrap(), Relay::default());
    for (hosts, other) in [(&own, &public), (&public, &own)] {
        for url in hosts.urls() {
            let rendezvous = Rendezvous::new(iroh::SecretKey::generate().public(), 0).with_relay(&url, hosts);
            assert!(rendezvous.relay_url(hosts) == Ok(url) && rendezvous.relay_url(other).is_err());
        }
    }
}

#[test]
fn no_two_characters_of_a_code_look_alike() {
    for pair in [b"5S", b"8B", b"2Z", b"6G", b"9Q", b"UV", b"0O", b"1I", b"1L"] {
        assert!(!pair.iter().all(|letter| ALPHABET.contains(letter)), "{pair:?}");
    }
}

//! Real connections, on loopback: who gets in, and what the others are told.

mod chat;
mod mock_relay;
mod relays;
mod removal;

use iroh::Endpoint;
use iroh::endpoint::Connection;

use super::allowance::Allowances;
use super::code::ALPHABET;
use super::*;
use mock_relay::MockRelay;

fn code() -> Code {
    "K7M2QX".parse().unwrap()
}

fn loopback() -> SocketAddr {
    ([127, 0, 0, 1], 0).into()
}

/// The first event that `pick` takes. The limit only turns a hang into a failure.
#[track_caller]
fn wait<T>(net: &mut Net, mut pick: impl FnMut(Event) -> Option<T>) -> T {
    for _ in 0..60_000 {
        match net.next_event().map(&mut pick) {
            Some(Some(picked)) => return picked,
            Some(None) => {}
            None => std::thread::sleep(Duration::from_millis(1)),
        }
    }
    panic!("it never came");
}

/// Waits until someone is in, or the end has failed.
#[track_caller]
fn outcome(net: &mut Net) -> Result<Seat, Failure> {
    wait(net, |event| match event {
        Event::Connected(seat) => Some(Ok(seat)),
        Event::Failed(failure) => Some(Err(failure)),
        _ => None,
    })
}

fn host() -> (Net, SocketAddr) {
    let mut net = Net::host(Venue::At { choices: vec![vec![loopback()]], name: String::new() }, code());
    let Event::Open(Place::At(sockets)) = wait(&mut net, Some) else { panic!("it did not open") };
    (net, sockets[0])
}

fn join(address: SocketAddr, code: Code) -> Net {
    Net::join(Host::At(Arc::new(move || Ok(vec![address]))), code)
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    LocalSet::new().block_on(&runtime, work)
}

fn internet_venue(relay: &Relay) -> Venue {
    Venue::Internet { relay: relay.clone(), addresses: vec![loopback()] }
}

/// Waits until an internet room has opened or moved.
#[track_caller]
fn meeting_of(host: &mut Net) -> Meeting {
    wait(host, |event| match event {
        Event::Open(Place::Internet(meeting)) => Some(meeting),
        Event::Failed(failure) => panic!("{failure}"),
        _ => None,
    })
}

fn join_at(mock: &MockRelay, meeting: Meeting, code: Code) -> Net {
    Net::join_with(Host::Internet(meeting, mock.relay.clone()), code, mock_relay::internet())
}

async fn connect(address: SocketAddr) -> (Endpoint, Connection) {
    dialer::dial_address(address, endpoint::JOIN_PROTOCOL).await.unwrap()
}

/// Anyone can answer to the key that a guest dials. Returns that guest too.
async fn lure() -> (Net, Endpoint, Connection) {
    let endpoint = endpoint::listening(&[loopback()]).await.unwrap();
    let guest = join(endpoint.bound_sockets()[0], code());
    let connection = endpoint.accept().await.unwrap().await.unwrap();
    (guest, endpoint, connection)
}

#[test]
fn only_the_code_admits_and_only_the_two_players_datagrams_pass() {
    let (mut host, address) = host();
    assert_eq!(outcome(&mut join(address, "AAAAAA".parse().unwrap())), Err(Failure::WrongCode));
    let [(mut first, one), (mut second, two), (mut third, three)] =
        ["k7m-2qx", "K7MZ9X", "K7M2QX"].map(|code| {
            let mut guest = join(address, code.parse().unwrap());
            assert_eq!(outcome(&mut guest), Ok(Seat::HOST));
            (guest, outcome(&mut host).unwrap())
        });
    host.order(Order::Pair([one, two]));
    host.order(Order::Say(three, vec![3; MOST_BYTES]));
    wait(&mut third, |event| (event == Event::Said(Seat::HOST, vec![3; MOST_BYTES])).then_some(()));
    third.order(Order::Datagram(vec![3]));
    third.order(Order::Say(Seat::HOST, vec![3]));
    wait(&mut host, |event| (event == Event::Said(three, vec![3])).then_some(()));
    first.order(Order::Datagram(vec![1]));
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
fn someone_in_the_middle_who_passes_every_byte_on_does_not_get_in() {
    let (mut host, address) = host();
    block_on(async {
        let ((_guest, _near, inward), (_far, onward)) = (lure().await, connect(address).await);
        let ((to_guest, from_guest), (to_host, from_host)) =
            (inward.accept_bi().await.unwrap(), onward.open_bi().await.unwrap());
        let (mut guest, mut host) =
            (tokio::io::join(from_guest, to_guest), tokio::io::join(from_host, to_host));
        _ = tokio::time::timeout(PATIENCE, tokio::io::copy_bidirectional(&mut guest, &mut host)).await;
        assert_eq!(Refusal::of(&onward), Some(Refusal::WrongCode));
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
            assert!(admission::ask(&connection, "AAAAAA".parse().unwrap(), VERSION).await.is_none());
            match Refusal::of(&connection) {
                Some(Refusal::TooManyGuesses) => break,
                refusal => assert_eq!(refusal, Some(Refusal::WrongCode)),
            }
            count += 1;
        }
        count
    });
    assert!((10..1000).contains(&wrong), "{wrong}");
    assert_eq!(outcome(&mut join(address, code())), Ok(Seat::HOST));
}

#[test]
fn an_allowance_is_a_burst_and_then_a_steady_rate_however_many_ask() {
    let (mut allowances, now) = (Allowances::new(4, 10, Duration::from_secs(1)), Instant::now());
    let mut granted = |seconds| {
        (0..9000).filter(|&asker| allowances.take(asker, now + Duration::from_secs(seconds))).count()
    };
    assert_eq!([0, 0, 3, 100].map(&mut granted), [40, 0, 12, 40]);
}

#[test]
fn another_version_is_told_so_at_both_ends() {
    let (mut host, address) = host();
    block_on(async {
        let (_endpoint, connection) = connect(address).await;
        assert_eq!(admission::ask(&connection, code(), VERSION + 1).await.unwrap().version, VERSION);
        assert_eq!(wait(&mut host, Some), Event::OtherVersion);

        let (mut guest, _endpoint, connection) = lure().await;
        let _kept = admission::answer(&connection, || Some(code()), 1, VERSION + 1).await.unwrap();
        connection.closed().await;
        assert_eq!(outcome(&mut guest), Err(Failure::OtherVersion));
    });
}

#[test]
fn after_a_removal_the_old_code_admits_nobody_new_but_a_guest_who_is_cut_off_keeps_their_seat() {
    let (mut host, address) = host();
    let [(mut kept, seat), (mut removed, other)] = [(); 2].map(|()| {
        let mut guest = join(address, code());
        outcome(&mut guest).unwrap();
        (guest, outcome(&mut host).unwrap())
    });
    host.order(Order::Recode("AAAAAA".parse().unwrap()));
    host.order(Order::Dismiss(other, Refusal::Removed));
    assert_eq!(outcome(&mut removed), Err(Failure::Removed));
    assert_eq!(outcome(&mut join(address, code())), Err(Failure::WrongCode));

    // A message that is too long is never read, and costs its connection.
    kept.order(Order::Say(Seat::HOST, vec![0; MOST_BYTES + 1]));
    assert_eq!(
        wait(&mut host, |event| (!matches!(event, Event::Route(..))).then_some(event)),
        Event::Connected(seat)
    );
}

#[test]
fn an_invitation_is_short_is_read_in_any_case_and_shows_any_one_slip() {
    let invitation = "2ACDE-FHJKM-NPRTV-WXY3".to_owned();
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
        |slip: Vec<u8>| slip == letters || String::from_utf8(slip).unwrap().parse::<Invitation>().is_err();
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
            let meeting = Meeting::new(iroh::SecretKey::generate().public(), 0).at(&url, hosts);
            assert!(meeting.url(hosts) == Ok(url) && meeting.url(other).is_err());
        }
    }
}

#[test]
fn no_two_characters_of_a_code_look_alike() {
    for pair in [b"5S", b"8B", b"2Z", b"6G", b"9Q", b"UV", b"0O", b"1I", b"1L"] {
        assert!(!pair.iter().all(|letter| ALPHABET.contains(letter)), "{pair:?}");
    }
}

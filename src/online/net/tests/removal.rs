//! What someone can do with an invitation that they have been given: above all, a player who has been removed.

use std::collections::HashMap;
use std::net::UdpSocket;
use std::rc::Rc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use iroh::{EndpointAddr, SecretKey};
use tokio::task::{JoinSet, spawn_local};
use tokio::time::{sleep, timeout};

use super::super::caller::{Membership, get_ticket};
use super::super::dialer::Dialer;
use super::super::endpoint::{JOIN_PROTOCOL, SEAT_PROTOCOL};
use super::super::identity::{Credentials, Ticket};
use super::mock_relay::{self, Behaviour, MockRelay};
use super::*;

fn new_code() -> Code {
    "AAAAAA".parse().unwrap()
}

/// A player with a modified game, who keeps all that they learn. Their tasks run on a thread of their own.
fn rogue<F: Future<Output = ()>>(work: impl FnOnce(Frames) -> F + Send + 'static) -> Net {
    Net::start(|mut orders, frames| async move {
        work(frames).await;
        orders.recv().await;
        Ok(())
    })
}

async fn ticket_from(dialer: &Rc<Dialer>) -> Membership {
    get_ticket(dialer, code(), &mut Failure::NoAnswer).await.unwrap().1
}

async fn present(dialer: &Dialer, membership: &Membership) -> (Endpoint, Connection, identity::Streams) {
    let mut host = dialer.reach_host(membership, None).await;
    identity::prove_ticket(&host.connection, &mut host.streams.0, membership.credentials.ticket)
        .await
        .unwrap();
    (host.endpoint, host.connection, host.streams)
}

/// What a false host has got from those who called it.
#[derive(Default)]
struct Haul {
    calls: AtomicUsize,
    answers: AtomicUsize,
}

/// Answers as a host would, with the old code and a key of its own. Every other call it closes with a refusal.
async fn pose_as_host(endpoint: Endpoint, haul: Arc<Haul>) {
    let key = SecretKey::generate();
    while let Some(incoming) = endpoint.accept().await {
        let key = key.clone();
        let haul = haul.clone();
        spawn_local(async move {
            let connection = incoming.await.ok()?;
            let call = haul.calls.fetch_add(1, Ordering::SeqCst);
            if connection.alpn() == JOIN_PROTOCOL {
                let mut admitted = admission::answer(&connection, || Some(code()), 1, VERSION).await?;
                let credentials = Credentials { host: key.public(), salt: 0, ticket: Ticket::random() };
                credentials.send(&mut admitted.streams.0).await?;
                connection.closed().await;
            } else if call.is_multiple_of(2) {
                Refusal::Removed.close(&connection);
            } else {
                identity::prove_host(&connection, &key).await?;
                haul.answers.fetch_add(1, Ordering::SeqCst);
            }
            Some(())
        });
    }
}

/// Takes the host's place at the relay, with the one private key that an invitation gives.
async fn take_over(meeting: Meeting, relay: &Relay, haul: Arc<Haul>) {
    let endpoint = mock_relay::internet().invitation(meeting, &relay.urls()[0]).await.unwrap();
    endpoint.set_alpns(vec![JOIN_PROTOCOL.into(), SEAT_PROTOCOL.into()]);
    endpoint.online().await;
    spawn_local(pose_as_host(endpoint, haul));
}

/// Starts handshakes with the host's real endpoint, faster than a stranger is allowed to.
async fn flood(host: EndpointAddr, relay: Relay) {
    let endpoint = mock_relay::internet().guest(SecretKey::generate(), &relay.urls()[0]).await.unwrap();
    let mut calls = JoinSet::new();
    loop {
        let endpoint = endpoint.clone();
        let host = host.clone();
        calls.spawn_local(timeout(Duration::from_millis(500), async move {
            endpoint.connect(host, SEAT_PROTOCOL).await.is_ok()
        }));
        while calls.try_join_next().is_some() {}
        sleep(Duration::from_millis(25)).await;
    }
}

/// A message that is too long is never read, and costs its connection.
fn break_connection(guest: &mut Net) {
    guest.order(Order::Say(Seat::HOST, vec![0; MOST_BYTES + 1]));
}

#[track_caller]
fn assert_host_is_heard(host: &mut Net, guest: &mut Net, seat: Seat) {
    host.order(Order::Say(seat, vec![7]));
    let heard = wait(guest, |event| matches!(event, Event::Said(..) | Event::Failed(_)).then_some(event));
    assert_eq!(heard, Event::Said(Seat::HOST, vec![7]));
}

#[test]
fn a_removed_player_with_the_old_invitation_gets_no_seat_or_ticket_and_keeps_nobody_out() {
    let mock = MockRelay::start(Behaviour::Forward);
    let mut host = Net::host_with(internet_venue(&mock.relay), code(), mock_relay::internet());
    let old = meeting_of(&mut host);
    let mut guest = join_at(&mock, old, code());
    let seat = outcome(&mut host).unwrap();

    let haul = Arc::new(Haul::default());
    let mut removed = rogue({
        let relay = mock.relay.clone();
        let haul = haul.clone();
        move |frames| async move {
            let dialer = Dialer::new(Host::Internet(old, relay.clone()), mock_relay::internet()).await;
            let dialer = Rc::new(dialer.unwrap());
            let (used, hoarded) = tokio::join!(ticket_from(&dialer), ticket_from(&dialer));
            assert_ne!(used.credentials.host, old.invitation_key().public());
            let (_endpoint, connection, _streams) = present(&dialer, &used).await;
            connection.closed().await;

            for membership in [&used, &hoarded] {
                let (_endpoint, connection, _streams) = present(&dialer, membership).await;
                connection.closed().await;
                assert_eq!(Refusal::of(&connection), Some(Refusal::Removed));
            }
            take_over(old, &relay, haul).await;
            let real_host = EndpointAddr::new(used.credentials.host).with_relay_url(relay.urls()[0].clone());
            spawn_local(flood(real_host, relay));
            frames.tell(Event::Connected(Seat::HOST));
        }
    });
    let removed_seat = outcome(&mut host).unwrap();
    host.order(Order::Recode(new_code()));
    host.order(Order::Dismiss(removed_seat, Refusal::Removed));
    let new = meeting_of(&mut host);
    assert_ne!(new.invitation_key().public(), old.invitation_key().public());
    outcome(&mut removed).unwrap();

    break_connection(&mut guest);
    assert_eq!(outcome(&mut host), Ok(seat));
    assert_host_is_heard(&mut host, &mut guest, seat);

    let mut newcomer = join_at(&mock, new, new_code());
    assert_eq!(outcome(&mut newcomer), Ok(Seat::HOST));
    let new_seat = outcome(&mut host).unwrap();
    assert_eq!(new_seat, Seat(removed_seat.0 + 1), "nobody else has been seated");
    assert_host_is_heard(&mut host, &mut newcomer, new_seat);
    assert_eq!(haul.calls.load(Ordering::SeqCst), 0, "nobody has called the removed player");
}

#[test]
fn whoever_has_an_invitation_cannot_pose_as_its_host() {
    let mock = MockRelay::start(Behaviour::Forward);
    let meeting = Meeting::new(SecretKey::generate().public(), 0);
    let haul = Arc::new(Haul::default());
    let mut impostor = rogue({
        let relay = mock.relay.clone();
        let haul = haul.clone();
        move |frames| async move {
            take_over(meeting, &relay, haul).await;
            frames.tell(Event::Connected(Seat::HOST));
        }
    });
    outcome(&mut impostor).unwrap();
    block_on(async {
        let dialer = Dialer::new(Host::Internet(meeting, mock.relay.clone()), mock_relay::internet()).await;
        let dialer = Rc::new(dialer.unwrap());
        let called_again = async {
            while haul.calls.load(Ordering::SeqCst) < 3 {
                sleep(Duration::from_millis(10)).await;
            }
        };
        tokio::select! {
            _ = ticket_from(&dialer) => panic!("the guest took the impostor's key for the host's"),
            called = timeout(PATIENCE * 4, called_again) => called.unwrap(),
        }
    });
}

#[test]
fn by_address_a_reconnecting_guest_gives_a_false_host_nothing_and_does_not_believe_it() {
    let (mut host, real) = host();
    let proxy = Proxy::to(real);
    let mut guest = join(proxy.address, code());
    let seat = outcome(&mut host).unwrap();
    host.order(Order::Recode(new_code()));

    let haul = Arc::new(Haul::default());
    let mut impostor = rogue({
        let haul = haul.clone();
        move |frames| async move {
            let endpoint = endpoint::listening(&[loopback()]).await.unwrap();
            frames.tell(Event::Open(Place::At(endpoint.bound_sockets())));
            spawn_local(pose_as_host(endpoint, haul));
        }
    });
    let Event::Open(Place::At(sockets)) = wait(&mut impostor, Some) else { panic!("it did not open") };
    *proxy.target.lock().unwrap() = sockets[0];
    break_connection(&mut guest);
    while haul.calls.load(Ordering::SeqCst) < 4 {
        assert!(!matches!(guest.next_event(), Some(Event::Failed(_))), "the guest gave up");
        std::thread::sleep(Duration::from_millis(1));
    }

    *proxy.target.lock().unwrap() = real;
    assert_eq!(outcome(&mut host), Ok(seat));
    assert_host_is_heard(&mut host, &mut guest, seat);
    assert_eq!(haul.answers.load(Ordering::SeqCst), 0);
}

/// An address whose packets go to `target`, as when another machine takes the host's address.
struct Proxy {
    address: SocketAddr,
    target: Arc<Mutex<SocketAddr>>,
}

impl Proxy {
    fn to(target: SocketAddr) -> Self {
        let socket = || {
            let socket = UdpSocket::bind(loopback()).unwrap();
            socket.set_nonblocking(true).unwrap();
            socket
        };
        let front = socket();
        let proxy = Self { address: front.local_addr().unwrap(), target: Arc::new(target.into()) };
        let target = Arc::downgrade(&proxy.target);
        std::thread::spawn(move || {
            let mut backs = HashMap::new();
            let mut buffer = [0; 2000];
            while let Some(target) = target.upgrade().map(|target| *target.lock().unwrap()) {
                while let Ok((length, guest)) = front.recv_from(&mut buffer) {
                    _ = backs.entry(guest).or_insert_with(socket).send_to(&buffer[..length], target);
                }
                for (guest, back) in &backs {
                    while let Ok(length) = back.recv(&mut buffer) {
                        _ = front.send_to(&buffer[..length], guest);
                    }
                }
                std::thread::sleep(Duration::from_millis(1));
            }
        });
        proxy
    }
}

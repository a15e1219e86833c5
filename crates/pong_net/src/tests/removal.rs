//! Tests that an invitation gives its holder, even a removed player, no way to impersonate or block the host.

use std::collections::HashMap;
use std::net::UdpSocket;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use iroh::{EndpointAddr, SecretKey};
use tokio::task::{JoinSet, spawn_local};
use tokio::time::{sleep, timeout};

use super::mock_relay::{self, Behaviour, MockRelay};
use super::*;
use crate::channels::EventSender;
use crate::identity::{Credentials, Ticket};
use crate::protocol::SESSION_ALPN;

fn new_code() -> Code {
    "AAAAAA".parse().unwrap()
}

/// Runs `work` on its own network thread, as a player with a modified game who keeps every secret received.
fn modified_client<F: Future<Output = ()>>(
    work: impl FnOnce(EventSender) -> F + Send + 'static,
) -> QuicTransport {
    QuicTransport::start(|mut commands, event_sender| async move {
        work(event_sender).await;
        commands.recv().await;
        Ok(())
    })
}

/// Counts the connections that a fake host has received, and the ticket proofs that were sent on them.
#[derive(Default)]
struct FakeHostCounts {
    connections: AtomicUsize,
    answers: AtomicUsize,
}

/// Acts as a host with the old code and its own key. Closes every second session with a close reason.
async fn pose_as_host(endpoint: Endpoint, counts: Arc<FakeHostCounts>) {
    let key = SecretKey::generate();
    while let Some(incoming) = endpoint.accept().await {
        let key = key.clone();
        let counts = counts.clone();
        spawn_local(async move {
            let connection = incoming.await.ok()?;
            let connection_index = counts.connections.fetch_add(1, Ordering::SeqCst);
            if connection.alpn() == JOIN_ALPN {
                let mut accepted =
                    handshake::respond(&connection, || Some(code()), 1, PROTOCOL_VERSION).await?;
                let credentials = Credentials { host: key.public(), salt: 0, ticket: Ticket::random() };
                accepted.streams.0.write_all(&credentials.encode()).await.ok()?;
                connection.closed().await;
            } else if connection_index.is_multiple_of(2) {
                CloseReason::Removed.close(&connection);
            } else {
                identity::prove_host(&connection, &key).await?;
                counts.answers.fetch_add(1, Ordering::SeqCst);
            }
            Some(())
        });
    }
}

/// Takes the host's place at the relay, with the one private key that an invitation gives.
async fn take_over(rendezvous: Rendezvous, relay: &Relay, counts: Arc<FakeHostCounts>) {
    let endpoint = mock_relay::relay_context().bind_invitation(rendezvous, &relay.urls()[0]).await.unwrap();
    endpoint.set_alpns(vec![JOIN_ALPN.into(), SESSION_ALPN.into()]);
    endpoint.online().await;
    spawn_local(pose_as_host(endpoint, counts));
}

/// Starts handshakes with the host's real endpoint, faster than a stranger is allowed to.
async fn flood(host: EndpointAddr, relay: Relay) {
    let endpoint =
        mock_relay::relay_context().bind_guest(SecretKey::generate(), &relay.urls()[0]).await.unwrap();
    let mut connections = JoinSet::new();
    loop {
        let endpoint = endpoint.clone();
        let host = host.clone();
        connections.spawn_local(timeout(Duration::from_millis(500), async move {
            endpoint.connect(host, SESSION_ALPN).await.is_ok()
        }));
        while connections.try_join_next().is_some() {}
        sleep(Duration::from_millis(25)).await;
    }
}

/// Breaks the guest's connection by sending an oversized message.
fn break_connection(guest: &mut QuicTransport) {
    guest.send(Command::Message(PeerId::HOST, vec![0; MAX_MESSAGE_BYTES + 1]));
}

#[track_caller]
fn assert_host_is_heard(host: &mut QuicTransport, guest: &mut QuicTransport, peer: PeerId) {
    host.send(Command::Message(peer, vec![7]));
    let received =
        wait(guest, |event| matches!(event, Event::Message(..) | Event::Failed(_)).then_some(event));
    assert_eq!(received, Event::Message(PeerId::HOST, vec![7]));
}

#[test]
fn a_removed_player_with_the_old_invitation_cannot_rejoin_or_block_others() {
    let mock = MockRelay::start(Behaviour::Forward);
    let mut host = QuicTransport::host_with(internet_mode(&mock.relay), code(), mock_relay::relay_context());
    let old = wait_until_open(&mut host);
    let mut guest = join_at(&mock, old, code());
    let peer = outcome(&mut host).unwrap();

    let counts = Arc::new(FakeHostCounts::default());
    let mut removed = modified_client({
        let relay = mock.relay.clone();
        let counts = counts.clone();
        move |event_sender| async move {
            let dialer =
                Dialer::new(JoinTarget::Internet(old, relay.clone()), mock_relay::relay_context()).await;
            let dialer = Rc::new(dialer.unwrap());
            let (used, unused) = tokio::join!(ticket_from(&dialer), ticket_from(&dialer));
            assert_ne!(used.credentials.host, old.invitation_key().public());
            let (_endpoint, connection, _streams) = present_ticket(&dialer, &used).await;
            connection.closed().await;

            for membership in [&used, &unused] {
                let (_endpoint, connection, _streams) = present_ticket(&dialer, membership).await;
                connection.closed().await;
                assert_eq!(CloseReason::of(&connection), Some(CloseReason::Removed));
            }
            take_over(old, &relay, counts).await;
            let real_host = EndpointAddr::new(used.credentials.host).with_relay_url(relay.urls()[0].clone());
            spawn_local(flood(real_host, relay));
            event_sender.send(Event::Connected(PeerId::HOST));
        }
    });
    let removed_peer = outcome(&mut host).unwrap();
    host.send(Command::ChangeCode(new_code()));
    host.send(Command::Disconnect(removed_peer, CloseReason::Removed));
    let new = wait_until_open(&mut host);
    assert_ne!(new.invitation_key().public(), old.invitation_key().public());
    outcome(&mut removed).unwrap();

    break_connection(&mut guest);
    assert_eq!(outcome(&mut host), Ok(peer));
    assert_host_is_heard(&mut host, &mut guest, peer);

    let mut newcomer = join_at(&mock, new, new_code());
    assert_eq!(outcome(&mut newcomer), Ok(PeerId::HOST));
    let new_peer = outcome(&mut host).unwrap();
    assert_eq!(new_peer, PeerId(removed_peer.0 + 1), "nobody else has joined");
    assert_host_is_heard(&mut host, &mut newcomer, new_peer);
    assert_eq!(counts.connections.load(Ordering::SeqCst), 0, "nobody has connected to the removed player");
}

#[test]
fn whoever_has_an_invitation_cannot_pose_as_its_host() {
    let mock = MockRelay::start(Behaviour::Forward);
    let rendezvous = Rendezvous::new(SecretKey::generate().public(), 0);
    let counts = Arc::new(FakeHostCounts::default());
    let mut impostor = modified_client({
        let relay = mock.relay.clone();
        let counts = counts.clone();
        move |event_sender| async move {
            take_over(rendezvous, &relay, counts).await;
            event_sender.send(Event::Connected(PeerId::HOST));
        }
    });
    outcome(&mut impostor).unwrap();
    block_on(async {
        let dialer =
            Dialer::new(JoinTarget::Internet(rendezvous, mock.relay.clone()), mock_relay::relay_context())
                .await;
        let dialer = Rc::new(dialer.unwrap());
        let reconnected = async {
            while counts.connections.load(Ordering::SeqCst) < 3 {
                sleep(Duration::from_millis(10)).await;
            }
        };
        tokio::select! {
            _ = ticket_from(&dialer) => panic!("the guest took the impostor's key for the host's"),
            result = timeout(PEER_TIMEOUT * 4, reconnected) => result.unwrap(),
        }
    });
}

#[test]
fn by_address_a_reconnecting_guest_gives_a_false_host_nothing_and_does_not_believe_it() {
    let (mut host, real) = host();
    let proxy = Proxy::to(real);
    let mut guest = join(proxy.address, code());
    let peer = outcome(&mut host).unwrap();
    host.send(Command::ChangeCode(new_code()));

    let counts = Arc::new(FakeHostCounts::default());
    let mut impostor = modified_client({
        let counts = counts.clone();
        move |event_sender| async move {
            let endpoint = endpoint::listening(&[loopback()]).await.unwrap();
            event_sender.send(Event::Open(RoomLocation::Direct(endpoint.bound_sockets())));
            spawn_local(pose_as_host(endpoint, counts));
        }
    });
    let Event::Open(RoomLocation::Direct(sockets)) = wait(&mut impostor, Some) else {
        panic!("the room did not open")
    };
    *proxy.target.lock().unwrap() = sockets[0];
    break_connection(&mut guest);
    while counts.connections.load(Ordering::SeqCst) < 4 {
        assert!(!matches!(guest.next_event(), Some(Event::Failed(_))), "the guest gave up");
        std::thread::sleep(Duration::from_millis(1));
    }

    *proxy.target.lock().unwrap() = real;
    assert_eq!(outcome(&mut host), Ok(peer));
    assert_host_is_heard(&mut host, &mut guest, peer);
    assert_eq!(counts.answers.load(Ordering::SeqCst), 0);
}

/// A UDP proxy that forwards packets from `address` to `target`. Changing `target` simulates another machine
/// taking the host's address.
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
                    while let Ok((length, sender)) = back.recv_from(&mut buffer) {
                        // A machine that has lost the address cannot send from it either.
                        if sender == target {
                            _ = front.send_to(&buffer[..length], guest);
                        }
                    }
                }
                std::thread::sleep(Duration::from_millis(1));
            }
        });
        proxy
    }
}

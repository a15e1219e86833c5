//! Tests of the errors for an unusable relay, and of slow or failing relays that must not stop a room.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, channel};

use iroh::SecretKey;
use iroh::tls::CaTlsConfig;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{DigitallySignedStruct, Error, SignatureScheme};

use super::mock_relay::{self, Behaviour, MockRelay};
use super::*;

/// Checks that a host and a guest both fail with a message that contains `expected` and names the relay.
#[track_caller]
fn assert_both_fail_with(relay: &Relay, context: RelayContext, expected: &str) {
    let rendezvous = Rendezvous::new(SecretKey::generate().public(), 0);
    let host = QuicTransport::host_with(internet_mode(relay), code(), context.clone());
    let guest = QuicTransport::join_with(JoinTarget::Internet(rendezvous, relay.clone()), code(), context);
    for mut transport in [host, guest] {
        let message = outcome(&mut transport).unwrap_err().to_string();
        assert!(message.contains(expected) && message.contains(&relay.to_string()), "{message}");
    }
}

#[test]
fn a_relay_whose_name_does_not_resolve_is_a_dns_failure() {
    assert_both_fail_with(
        &"unknown.test".parse().unwrap(),
        mock_relay::relay_context(),
        "does not resolve (DNS)",
    );
}

#[test]
fn a_certificate_that_is_not_trusted_or_is_for_another_name_is_named_as_the_cause() {
    let mock = MockRelay::start(Behaviour::Forward);
    let system = RelayContext::new(mock_relay::lookup, CaTlsConfig::system());
    assert_both_fail_with(&mock.relay, system, "has a certificate that this computer does not accept");

    let renamed = mock.relay.to_string().replace("relay.test", "other.test").parse().unwrap();
    let context = RelayContext::new(|_| mock_relay::lookup("relay.test"), mock_relay::trust());
    assert_both_fail_with(&renamed, context, "it is for another name");
}

#[test]
fn each_refusal_by_a_relay_is_named() {
    for (behaviour, expected) in [
        (Behaviour::HttpStatus(400), "does not accept this version"),
        (Behaviour::NewerProtocol, "does not accept this version"),
        (Behaviour::HttpStatus(429), "rate limit"),
        (Behaviour::HttpStatus(404), "did not answer as a relay does: HTTP status 404"),
        (Behaviour::Deny("over \u{1b}quota\n"), "refused the connection, saying \"over quota\""),
    ] {
        let mock = MockRelay::start(behaviour);
        assert_both_fail_with(&mock.relay, mock_relay::relay_context(), expected);
    }
}

#[test]
fn a_silent_relay_is_a_timeout() {
    let mock = MockRelay::start(Behaviour::Silent);
    assert_both_fail_with(&mock.relay, mock_relay::relay_context(), "timed out");
}

#[test]
fn of_several_relays_one_that_works_is_chosen() {
    let mocks = [Behaviour::HttpStatus(429), Behaviour::Silent, Behaviour::Forward].map(MockRelay::start);
    let urls = Vec::from_iter(mocks.iter().flat_map(|mock| mock.relay.urls()));
    let chosen = block_on(relay_check::nearest(&mock_relay::relay_context(), urls.clone()));
    assert_eq!(chosen, Ok(urls[2].clone()));
}

/// Only the C library's resolver expands `127.1` to `127.0.0.1`, so a successful lookup shows that it was
/// used. The lookup contacts no name server.
#[cfg(unix)]
#[test]
fn an_endpoint_resolves_names_through_the_system() {
    block_on(async {
        let mock = MockRelay::start(Behaviour::Silent);
        let url = mock.relay.to_string().replace("relay.test", "127.0.0.1").parse().unwrap();
        let endpoint =
            RelayContext::system().bind_room(SecretKey::generate(), &url, &[loopback()]).await.unwrap();
        let found = endpoint.dns_resolver().unwrap().lookup_ipv4("127.1", PEER_TIMEOUT).await.unwrap();
        assert_eq!(Vec::from_iter(found), [loopback().ip()]);
    });
}

/// Blocks until it is signalled, and then accepts one certificate.
#[derive(Debug)]
struct SlowVerifier(Mutex<Receiver<()>>);

impl ServerCertVerifier for SlowVerifier {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let signal = self.0.lock().unwrap().recv_timeout(Duration::from_secs(40));
        signal.map(|()| ServerCertVerified::assertion()).map_err(|error| Error::General(error.to_string()))
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        unreachable!("signatures are checked without the system")
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        unreachable!("signatures are checked without the system")
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        unreachable!("signatures are checked without the system")
    }
}

#[test]
fn a_certificate_check_of_ten_seconds_neither_blocks_the_network_thread_nor_fails_the_room() {
    let mock = MockRelay::start(Behaviour::Forward);
    let (release, released) = channel();
    let verifier = Arc::new(SlowVerifier(released.into()));
    let trust = CaTlsConfig::custom_server_cert_verifier(Arc::new(move |_| Ok(verifier.clone())));
    let context = RelayContext::new(mock_relay::lookup, trust);
    let mode = internet_mode(&mock.relay);
    let mut host = QuicTransport::start(move |commands, event_sender| {
        // The network thread itself ends the check, which it could not do if the check blocked it.
        let end_check = async move {
            tokio::time::sleep(Duration::from_secs(10)).await;
            release.send(()).unwrap();
        };
        async { tokio::join!(end_check, server::run(mode, code(), context, commands, event_sender)).1 }
    });
    let rendezvous = wait_until_open(&mut host);
    assert_eq!(outcome(&mut join_at(&mock, rendezvous, code())), Ok(PeerId::HOST));
}

#[test]
fn a_host_whose_relay_works_does_not_register_again_when_a_guest_goes_silent() {
    let mock = MockRelay::start(Behaviour::Forward);
    let mut host = QuicTransport::host_with(internet_mode(&mock.relay), code(), mock_relay::relay_context());
    let target = JoinTarget::Internet(wait_until_open(&mut host), mock.relay.clone());
    block_on(async {
        // This guest presents its ticket, and then sends no heartbeat until the host drops it.
        let dialer = Rc::new(Dialer::new(target, mock_relay::relay_context()).await.unwrap());
        let membership = ticket_from(&dialer).await;
        let (_endpoint, connection, _streams) = present_ticket(&dialer, &membership).await;
        connection.closed().await;
        assert_eq!(mock.registrations(membership.credentials.host), 1);
    });
    wait(&mut host, |event| matches!(event, Event::TimedOut(_)).then_some(()));
}

//! Compares the bytes that this crate puts on the wire with the fixture for the protocol version.

use iroh::SecretKey;
use strum::IntoEnumIterator;

use super::*;
use crate::identity::{Credentials, SECRET_BYTES, Ticket};
use crate::protocol::{HANDSHAKE_LABEL, HOST_PROOF_LABEL, SESSION_ALPN, TICKET_PROOF_LABEL, encode_message};

/// One line for each message or constant: its name, and its bytes in hexadecimal. Random inputs are fixed.
fn wire_samples() -> Vec<String> {
    let mut lines = Vec::new();
    let mut add = |name: &str, bytes: &[u8]| {
        let hex = String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}")));
        lines.push(format!("{name}: {hex}"));
    };
    add("join ALPN", JOIN_ALPN);
    add("session ALPN", SESSION_ALPN);
    add("handshake label", HANDSHAKE_LABEL);
    add("host proof label", HOST_PROOF_LABEL);
    add("ticket proof label", TICKET_PROOF_LABEL);
    add("proof secret length", &[SECRET_BYTES as u8]);
    add("address key", &endpoint::address_key().to_bytes());

    let [guest_proof, host_proof] = handshake::proofs(&[3; 32]).unwrap();
    add("password", &code().digits());
    add("hello", &handshake::encode_hello(&[4; handshake::SPAKE_BYTES]));
    add("guest proof", &handshake::encode_guest_proof(guest_proof, PROTOCOL_VERSION));
    add("host proof", &handshake::encode_host_proof(host_proof, PROTOCOL_VERSION, 0x0102_0304_0506_0708));

    let host = SecretKey::from_bytes(&[1; 32]).public();
    let salt = 0x1112_1314_1516_1718;
    let ticket = Ticket([2; 32]);
    add("credentials", &Credentials { host, salt, ticket }.encode());
    add("guest relay key", &ticket.relay_key(17).to_bytes());
    add("invitation key", &Rendezvous::new(host, salt).invitation_key().to_bytes());
    add("message", &encode_message(b"abc"));
    for reason in CloseReason::iter() {
        add(&format!("close code {reason:?}"), &[reason as u8]);
    }
    lines
}

#[test]
fn the_wire_format_matches_the_fixture_for_this_protocol_version() {
    let path = format!("{}/src/tests/protocol_v{PROTOCOL_VERSION}.txt", env!("CARGO_MANIFEST_DIR"));
    let samples = wire_samples();
    let Ok(fixture) = std::fs::read_to_string(&path) else {
        panic!("a new version needs a fixture. Write this to {path}:\n{}", samples.join("\n"));
    };
    assert_eq!(
        samples,
        Vec::from_iter(fixture.lines()),
        "the wire format changed: raise the protocol version"
    );
}

//! Encrypted connections between a host and its guests, on a LAN or over the internet.
//!
//! Each guest has one QUIC connection, to the host, and needs the room's [`Code`] to open it. If a connection
//! goes silent, the guest reconnects, even if an address has changed. All I/O runs on a separate thread: the
//! game sends [`Command`]s to a [`Transport`] and polls it for [`Event`]s, without blocking. Only dropping
//! the [`NetworkThread`] blocks, briefly, while its connections close.
//!
//! Start with [`QuicTransport::host`] or [`QuicTransport::join`].

mod certificates;
mod channels;
mod chat;
mod client;
mod code;
mod dialer;
mod endpoint;
mod failure;
mod handshake;
mod identity;
mod interfaces;
mod invitation;
mod lan;
mod link;
mod listener;
mod port_mapping;
mod protocol;
mod quic;
mod random;
mod rate_limiter;
mod registration;
mod relay_check;
mod resolver;
mod router;
mod server;
mod server_state;
mod transport;

#[cfg(test)]
mod tests;

pub use code::Code;
pub use dialer::JoinTarget;
pub use failure::{CloseReason, Failure, RelayProblem};
pub use invitation::{Invitation, Relay, Rendezvous};
pub use lan::LanBrowser;
pub use protocol::{MAX_MESSAGE_BYTES, PEER_TIMEOUT, PROTOCOL_VERSION};
pub use quic::QuicTransport;
pub use random::random;
pub use router::{Action, Router};
pub use server::HostMode;
pub use transport::{Command, Event, NetworkThread, PeerId, RoomLocation, Route, Transport};

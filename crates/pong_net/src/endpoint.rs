//! Creates every iroh endpoint, and so decides what iroh may contact.

use std::any::Any;
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use iroh::dns::DnsResolver;
use iroh::endpoint::{
    BindOpts, Builder, Controller, ControllerFactory, PortmapperConfig, QuicTransportConfig, presets,
};
use iroh::tls::CaTlsConfig;
use iroh::{Endpoint, NetReportConfig, RelayMode, RelayUrl, SecretKey};
use tokio::task::JoinSet;

use crate::certificates::BackgroundVerifier;
use crate::failure::Failure;
use crate::invitation::Rendezvous;
use crate::protocol::{JOIN_ALPN, SESSION_ALPN};
use crate::resolver::{CachingResolver, Lookup, system_lookup};

/// How long a relay or a host has to answer a new connection.
pub(crate) const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);

/// The fixed key shared by all hosts that are joined by IP address, needed because iroh can only dial a key.
/// The key is not a secret, and identifies nobody.
pub(crate) fn address_key() -> SecretKey {
    SecretKey::from_bytes(&blake3::derive_key("pong address key", &[]))
}

/// A congestion controller that ignores loss. A match sends only a few kilobytes a second, and must not slow
/// down.
#[derive(Debug, Clone)]
struct FixedWindow;

impl Controller for FixedWindow {
    fn on_congestion_event(&mut self, _: Instant, _: Instant, _: bool, _: bool, _: u64, _: u64) {}

    fn on_mtu_update(&mut self, _: u16) {}

    fn window(&self) -> u64 {
        64_000
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self)
    }

    fn initial_window(&self) -> u64 {
        self.window()
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

impl ControllerFactory for FixedWindow {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        self.clone_box()
    }
}

/// A builder that contacts nobody: iroh's relays, look-ups, port mapping, probes and fallback resolvers are
/// off.
fn isolated_builder(key: SecretKey) -> Builder {
    let transport = QuicTransportConfig::builder()
        .congestion_controller_factory(Arc::new(FixedWindow))
        .initial_rtt(Duration::from_millis(100))
        .datagram_send_buffer_size(4_000)
        .datagram_receive_buffer_size(Some(16_000))
        .max_concurrent_bidi_streams(1_u8.into())
        .max_concurrent_uni_streams(0_u8.into())
        .stream_receive_window(64_000_u16.into())
        .send_window(64_000);
    Endpoint::builder(presets::Minimal)
        .secret_key(key)
        .transport_config(transport.build())
        .relay_mode(RelayMode::Disabled)
        .clear_address_lookup()
        .portmapper_config(PortmapperConfig::Disabled)
        .net_report_config(NetReportConfig::minimal())
        .dns_resolver(DnsResolver::builder().disable_fallback().build())
}

/// Binds `sockets`, failing only if the first cannot be bound. If `sockets` is empty, the builder's own
/// socket configuration is used.
async fn bind(
    mut builder: Builder,
    sockets: impl IntoIterator<Item = (SocketAddr, BindOpts)>,
) -> Result<Endpoint, Failure> {
    let mut first = None;
    for (address, options) in sockets {
        if first.is_none() {
            builder = builder.clear_ip_transports();
        }
        let is_first = *first.get_or_insert(address) == address;
        builder = builder
            .bind_addr_with_opts(address, options.set_is_required(is_first))
            .map_err(Failure::network)?;
    }
    builder.bind().await.map_err(|error| match (first, error) {
        (Some(address), iroh::endpoint::BindError::Sockets { source, .. }) => {
            Failure::Unreachable(match source.kind() {
                std::io::ErrorKind::AddrInUse => {
                    format!("Port {} is in use. Close what uses it, or host on another.", address.port())
                }
                _ => format!("Cannot listen on {address}: {source}"),
            })
        }
        (_, error) => Failure::network(error),
    })
}

/// Options for a socket that sends only replies, and packets to addresses whose first `bits` bits match its
/// own.
///
/// Peers tell each other all their addresses and iroh tries each, including some that lead out of the LAN.
fn subnet_only(bits: u32) -> BindOpts {
    BindOpts::default().set_prefix_len(bits as u8).set_is_default_route(false)
}

/// The endpoint of a host that is joined by address. It sends packets only in reply, except on Windows.
/// Failing to bind an address is an error only for the first of `addresses`.
pub(crate) async fn listening(addresses: &[SocketAddr]) -> Result<Endpoint, Failure> {
    // Under Wine, iroh cannot tell a reply from other packets, so Windows needs a default route.
    let options = |bits| subnet_only(bits).set_is_default_route(cfg!(windows));
    let sockets =
        addresses.iter().map(|&address| (address, options(if address.is_ipv4() { 32 } else { 128 })));
    bind(isolated_builder(address_key()).alpns(vec![JOIN_ALPN.into(), SESSION_ALPN.into()]), sockets).await
}

/// The endpoint of a guest that joins by address, bound to the interface that leads to `host`.
pub(crate) async fn bind_towards(host: SocketAddr) -> Result<Endpoint, Failure> {
    let mut own = socket_to(host).and_then(|socket| socket.local_addr()).map_err(Failure::network)?;
    own.set_port(0);
    let bits = match (own.ip(), host.ip()) {
        (IpAddr::V4(own), IpAddr::V4(host)) => (own.to_bits() ^ host.to_bits()).leading_zeros(),
        (IpAddr::V6(own), IpAddr::V6(host)) => (own.to_bits() ^ host.to_bits()).leading_zeros(),
        _ => 0,
    };
    bind(isolated_builder(SecretKey::generate()), [(own, subnet_only(bits))]).await
}

/// A socket whose local address shows the route to `host`. Connecting a UDP socket sends nothing.
fn socket_to(host: SocketAddr) -> std::io::Result<UdpSocket> {
    let any: IpAddr = if host.is_ipv4() { [0; 4].into() } else { [0_u16; 8].into() };
    let socket = UdpSocket::bind((any, 0))?;
    socket.connect(host).map(|()| socket)
}

/// Creates one peer's endpoints at a relay. The endpoints share a DNS cache and a cache of checked
/// certificates.
#[derive(Clone)]
pub(crate) struct RelayContext {
    pub(crate) resolver: CachingResolver,
    pub(crate) trust: CaTlsConfig,
}

impl RelayContext {
    /// Uses the system's resolver and trusts the system's certificates. Creating the context contacts nobody.
    pub(crate) fn system() -> Self {
        Self::new(system_lookup, CaTlsConfig::system())
    }

    pub(crate) fn new(lookup: Lookup, trust: CaTlsConfig) -> Self {
        Self { resolver: CachingResolver::new(lookup), trust: BackgroundVerifier::wrap(trust) }
    }

    fn builder(&self, key: SecretKey, relay: &RelayUrl) -> Builder {
        let mut probes = NetReportConfig::minimal();
        // Where UDP is blocked, iroh needs HTTPS probes to select a relay.
        probes.https_probes = true;
        isolated_builder(key)
            .relay_mode(RelayMode::custom([relay.clone()]))
            .net_report_config(probes)
            .dns_resolver(DnsResolver::custom(self.resolver.clone()))
            .ca_tls_config(self.trust.clone())
    }

    /// The host's endpoint for the guests' sessions in an internet room. With no `addresses`, it binds any
    /// free port.
    pub(crate) async fn bind_room(
        &self,
        key: SecretKey,
        relay: &RelayUrl,
        addresses: &[SocketAddr],
    ) -> Result<Endpoint, Failure> {
        let builder = self.builder(key, relay).alpns(vec![SESSION_ALPN.into()]);
        bind(builder, addresses.iter().map(|&address| (address, BindOpts::default()))).await
    }

    /// The host's endpoint that new guests dial. It is reached only through the relay, so it reveals no
    /// address to someone without the code.
    pub(crate) async fn bind_invitation(
        &self,
        rendezvous: Rendezvous,
        relay: &RelayUrl,
    ) -> Result<Endpoint, Failure> {
        let builder = self.builder(rendezvous.invitation_key(), relay).alpns(vec![JOIN_ALPN.into()]);
        bind(builder.clear_ip_transports(), []).await
    }

    pub(crate) async fn bind_guest(&self, key: SecretKey, relay: &RelayUrl) -> Result<Endpoint, Failure> {
        bind(self.builder(key, relay), []).await
    }
}

/// Calls `attempts` now and at each `interval`, leaving earlier attempts running, and returns the first
/// success. Has no time limit.
pub(crate) async fn first_success<T: 'static>(
    interval: Duration,
    mut attempts: impl FnMut(&mut JoinSet<Option<T>>),
) -> T {
    let mut running = JoinSet::new();
    let mut retries = tokio::time::interval(interval);
    loop {
        tokio::select! {
            _ = retries.tick() => attempts(&mut running),
            Some(ended) = running.join_next() => if let Ok(Some(found)) = ended {
                return found;
            },
        }
    }
}

/// Closes `endpoint`, and waits up to a second for its peers to receive the close.
pub(crate) async fn close(endpoint: Endpoint) {
    _ = tokio::time::timeout(Duration::from_secs(1), endpoint.close()).await;
}

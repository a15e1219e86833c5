//! The one place where an iroh endpoint is made, and so the one place that decides what may be contacted.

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

use super::certificates::BackgroundVerifier;
use super::resolver::{CachingResolver, Lookup, system_lookup};
use super::{Failure, Meeting};

/// For a connection that proves the code and gets a ticket. The same in every version.
pub(super) const JOIN_PROTOCOL: &[u8] = b"pong";

/// For a connection that proves a ticket, and then carries the room.
pub(super) const SEAT_PROTOCOL: &[u8] = b"pong seat";

/// How long a relay or a host has to answer at first.
pub(super) const ANSWER_WITHIN: Duration = Duration::from_secs(8);

/// iroh can dial only a key, so every host by address answers to this one. It is public and identifies nobody.
pub(super) fn address_key() -> SecretKey {
    SecretKey::from_bytes(&blake3::derive_key("pong address key", &[]))
}

/// A match sends a few kilobytes a second whatever the line does, so loss must not slow it.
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

/// It contacts nobody: iroh's relays, look-ups, port mapping, probes and fallback resolvers are all off.
fn silent(key: SecretKey) -> Builder {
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

/// Sends only to the addresses that share `bits` with its own, or in answer.
///
/// The two ends of a connection tell each other all their addresses, and iroh tries each. Some lead out of the LAN.
fn confined(bits: u32) -> BindOpts {
    BindOpts::default().set_prefix_len(bits as u8).set_is_default_route(false)
}

/// A host by address, which only ever answers. All but the first of `addresses` may fail.
pub(super) async fn listening(addresses: &[SocketAddr]) -> Result<Endpoint, Failure> {
    // Under Wine, iroh cannot tell an answer from anything else.
    let options = |bits| confined(bits).set_is_default_route(cfg!(windows));
    let sockets =
        addresses.iter().map(|&address| (address, options(if address.is_ipv4() { 32 } else { 128 })));
    bind(silent(address_key()).alpns(vec![JOIN_PROTOCOL.into(), SEAT_PROTOCOL.into()]), sockets).await
}

/// A guest by address, on the interface that leads to `host`.
pub(super) async fn facing(host: SocketAddr) -> Result<Endpoint, Failure> {
    let mut own = socket_to(host).and_then(|socket| socket.local_addr()).map_err(Failure::network)?;
    own.set_port(0);
    let bits = match (own.ip(), host.ip()) {
        (IpAddr::V4(own), IpAddr::V4(host)) => (own.to_bits() ^ host.to_bits()).leading_zeros(),
        (IpAddr::V6(own), IpAddr::V6(host)) => (own.to_bits() ^ host.to_bits()).leading_zeros(),
        _ => 0,
    };
    bind(silent(SecretKey::generate()), [(own, confined(bits))]).await
}

/// Making it sends nothing.
fn socket_to(host: SocketAddr) -> std::io::Result<UdpSocket> {
    let any: IpAddr = if host.is_ipv4() { [0; 4].into() } else { [0_u16; 8].into() };
    let socket = UdpSocket::bind((any, 0))?;
    socket.connect(host).map(|()| socket)
}

/// Makes one end's endpoints at a relay. They share the addresses that were found and the certificates that were checked.
#[derive(Clone)]
pub(super) struct Internet {
    pub(super) resolver: CachingResolver,
    pub(super) trust: CaTlsConfig,
}

impl Internet {
    /// Uses the system's resolver, and trusts the system's certificates. Making it contacts nobody.
    pub(super) fn system() -> Self {
        Self::new(system_lookup, CaTlsConfig::system())
    }

    pub(super) fn new(lookup: Lookup, trust: CaTlsConfig) -> Self {
        Self { resolver: CachingResolver::new(lookup), trust: BackgroundVerifier::wrap(trust) }
    }

    fn builder(&self, key: SecretKey, relay: &RelayUrl) -> Builder {
        let mut probes = NetReportConfig::minimal();
        // Where UDP is blocked, iroh does not settle on a relay without these.
        probes.https_probes = true;
        silent(key)
            .relay_mode(RelayMode::custom([relay.clone()]))
            .net_report_config(probes)
            .dns_resolver(DnsResolver::custom(self.resolver.clone()))
            .ca_tls_config(self.trust.clone())
    }

    /// The endpoint that guests play on. With no `addresses`, any port will do.
    pub(super) async fn room(
        &self,
        key: SecretKey,
        relay: &RelayUrl,
        addresses: &[SocketAddr],
    ) -> Result<Endpoint, Failure> {
        let builder = self.builder(key, relay).alpns(vec![SEAT_PROTOCOL.into()]);
        bind(builder, addresses.iter().map(|&address| (address, BindOpts::default()))).await
    }

    /// The endpoint that newcomers dial. It has no socket, so someone without the code learns no address from it.
    pub(super) async fn invitation(&self, meeting: Meeting, relay: &RelayUrl) -> Result<Endpoint, Failure> {
        let builder = self.builder(meeting.invitation_key(), relay).alpns(vec![JOIN_PROTOCOL.into()]);
        bind(builder.clear_ip_transports(), []).await
    }

    pub(super) async fn guest(&self, key: SecretKey, relay: &RelayUrl) -> Result<Endpoint, Failure> {
        bind(self.builder(key, relay), []).await
    }
}

/// Starts `attempts` again at each `interval`, without ending the earlier ones, until one succeeds.
pub(super) async fn first_of<T: 'static>(
    interval: Duration,
    mut attempts: impl FnMut(&mut JoinSet<Option<T>>),
) -> T {
    let (mut running, mut again) = (JoinSet::new(), tokio::time::interval(interval));
    loop {
        tokio::select! {
            _ = again.tick() => attempts(&mut running),
            Some(ended) = running.join_next() => if let Ok(Some(found)) = ended {
                return found;
            },
        }
    }
}

/// Gives the goodbyes of its connections time to be heard.
pub(super) async fn close(endpoint: Endpoint) {
    _ = tokio::time::timeout(Duration::from_secs(1), endpoint.close()).await;
}

//! The addresses that people type, and those that a host shows.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use super::Host;
use crate::storage::quoted;

/// PONG on a telephone's keys.
const DEFAULT_PORT: u16 = 7664;

/// A name may have many addresses. A guest tries this many.
const MOST_ADDRESSES: usize = 4;

/// Where a host may listen: at `address`, or on every interface. Each choice is a set of sockets.
pub(crate) fn sockets(address: Option<&str>) -> Result<Vec<Vec<SocketAddr>>, String> {
    let everywhere = SocketAddr::new(Ipv6Addr::UNSPECIFIED.into(), DEFAULT_PORT);
    let with_ipv4 = |address: SocketAddr| match address.ip() == everywhere.ip() {
        true => vec![(Ipv4Addr::UNSPECIFIED, address.port()).into(), address],
        false => vec![address],
    };
    Ok(address.map_or(Ok(vec![everywhere]), resolve)?.into_iter().map(with_ipv4).collect())
}

impl Host {
    /// The host at an address or a name that someone has typed.
    pub(crate) fn at(address: String) -> Self {
        Self::At(Arc::new(move || resolve(&address)))
    }
}

/// The addresses to give to a guest. It reads the interfaces, and sends nothing.
pub(super) fn reachable_at(sockets: &[SocketAddr]) -> Vec<SocketAddr> {
    let is_everywhere = sockets.iter().all(|socket| socket.ip().is_unspecified());
    let interfaces = if is_everywhere { netdev::get_interfaces() } else { Vec::new() };
    let adapters = interfaces.iter().filter(|interface| interface.is_up()).map(|interface| Adapter {
        is_connected: interface.is_running(),
        is_physical: interface.is_physical() && !interface.is_point_to_point(),
        ips: interface.ip_addrs(),
    });
    likeliest_first(adapters, sockets)
}

pub(super) struct Adapter {
    pub(super) is_connected: bool,
    /// It is no VPN, bridge or virtual machine's.
    pub(super) is_physical: bool,
    pub(super) ips: Vec<IpAddr>,
}

/// The address that the LAN can reach comes first.
pub(super) fn likeliest_first(
    adapters: impl Iterator<Item = Adapter>,
    sockets: &[SocketAddr],
) -> Vec<SocketAddr> {
    let is_usable = |ip: &IpAddr| match ip {
        IpAddr::V4(ip) => !ip.is_link_local(),
        IpAddr::V6(ip) => !ip.is_unicast_link_local(),
    };
    let ranked = adapters.flat_map(|Adapter { is_connected, is_physical, ips }| {
        ips.into_iter().filter(is_usable).filter_map(move |ip| {
            let port = sockets.iter().find(|socket| socket.is_ipv6() == ip.is_ipv6())?.port();
            Some(((ip.is_loopback(), !is_connected, !is_physical, ip.is_ipv6()), SocketAddr::new(ip, port)))
        })
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    if ranked.is_empty() { sockets.into() } else { ranked.into_iter().map(|(_, address)| address).collect() }
}

/// Splits `host`, `host:port`, `[v6]:port` or a bare IPv6 address.
pub(crate) fn with_port(address: &str) -> Result<(&str, u16), String> {
    let address = address.trim();
    let bare = address.parse::<Ipv6Addr>().is_ok() || address.ends_with(']');
    let (host, port) = match address.rsplit_once(':').filter(|_| !bare) {
        Some((host, port)) => (host, port.parse().ok()),
        None => (address, Some(DEFAULT_PORT)),
    };
    let host = host.trim_start_matches('[').trim_end_matches(']');
    let plain = !host.is_empty()
        && host.chars().all(|letter| letter.is_ascii_alphanumeric() || ".-_:%".contains(letter));
    port.filter(|_| plain).map(|port| (host, port)).ok_or_else(|| {
        format!(
            "{} is not an address, such as 192.168.1.20:7664, [fd00::2]:7664 or a name and port",
            quoted(address)
        )
    })
}

/// Looking a name up can take seconds.
fn resolve(address: &str) -> Result<Vec<SocketAddr>, String> {
    let (host, port) = with_port(address)?;
    let found =
        (host, port).to_socket_addrs().map_err(|error| format!("Cannot find {}: {error}", quoted(host)))?;
    let mut found: Vec<_> = found.take(MOST_ADDRESSES).collect();
    found.sort_by_key(SocketAddr::is_ipv6);
    Ok(found)
}

//! The addresses that people type.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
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

//! Parses and resolves the network addresses that people type.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use super::{JoinTarget, Relay};
use crate::settings::Value;
use crate::storage::quoted;

/// PONG on a telephone keypad.
const DEFAULT_PORT: u16 = 7664;

/// A host name may resolve to many addresses. Only this many are tried.
const MAX_ADDRESSES: usize = 4;

/// The addresses at which a host may listen: `address`, or by default every interface. Each item is one
/// alternative, and lists the sockets to bind together.
pub(crate) fn listen_addresses(address: Option<&str>) -> Result<Vec<Vec<SocketAddr>>, String> {
    let everywhere = SocketAddr::new(Ipv6Addr::UNSPECIFIED.into(), DEFAULT_PORT);
    let with_ipv4 = |address: SocketAddr| match address.ip() == everywhere.ip() {
        true => vec![(Ipv4Addr::UNSPECIFIED, address.port()).into(), address],
        false => vec![address],
    };
    Ok(address.map_or(Ok(vec![everywhere]), resolve)?.into_iter().map(with_ipv4).collect())
}

impl Value for Relay {
    fn read(&mut self, text: &str) -> bool {
        text.parse().map(|relay| *self = relay).is_ok()
    }

    fn allowed(&self) -> String {
        "\"public\", or a URL such as \"https://relay.example.org\"".into()
    }

    fn to_toml(&self) -> toml_edit::Value {
        self.to_string().into()
    }
}

/// The host at a typed IP address or host name, which is resolved later.
pub(crate) fn join_target(address: String) -> JoinTarget {
    JoinTarget::Direct(Arc::new(move || resolve(&address)))
}

/// Splits `host`, `host:port`, `[v6]:port` or a bare IPv6 address into a host and a port. The port defaults
/// to [`DEFAULT_PORT`].
pub(crate) fn split_host_port(address: &str) -> Result<(&str, u16), String> {
    let address = address.trim();
    let bare = address.parse::<Ipv6Addr>().is_ok() || address.ends_with(']');
    let (host, port) = match address.rsplit_once(':').filter(|_| !bare) {
        Some((host, port)) => (host, port.parse().ok()),
        None => (address, Some(DEFAULT_PORT)),
    };
    let host = host.trim_start_matches('[').trim_end_matches(']');
    let is_valid_host = !host.is_empty()
        && host.chars().all(|letter| letter.is_ascii_alphanumeric() || ".-_:%".contains(letter));
    port.filter(|_| is_valid_host).map(|port| (host, port)).ok_or_else(|| {
        format!(
            "{} is not an address, such as 192.168.1.20:7664, [fd00::2]:7664 or a name and port",
            quoted(address)
        )
    })
}

/// Resolves an address, keeps the first [`MAX_ADDRESSES`] results, and puts the IPv4 results first. A DNS
/// lookup can block for seconds.
fn resolve(address: &str) -> Result<Vec<SocketAddr>, String> {
    let (host, port) = split_host_port(address)?;
    let found =
        (host, port).to_socket_addrs().map_err(|error| format!("Cannot find {}: {error}", quoted(host)))?;
    let mut found: Vec<_> = found.take(MAX_ADDRESSES).collect();
    found.sort_by_key(SocketAddr::is_ipv6);
    Ok(found)
}

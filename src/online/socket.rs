//! UDP sockets, and the addresses that people type.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use socket2::{Domain, Socket, Type};

use crate::storage::quoted;

/// PONG on a telephone's keys.
const DEFAULT_PORT: u16 = 7664;

/// A name may have many addresses. A guest tries this many.
const MOST_ADDRESSES: usize = 4;

/// Carries datagrams, or loses them. Neither call waits.
pub(crate) trait Transport: Send + Sync + 'static {
    fn send(&mut self, to: SocketAddr, datagram: &[u8]);
    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)>;
}

/// An IPv4 socket and an IPv6 one. A guest opens each as it first needs it.
#[derive(Default)]
pub(crate) struct Udp([Option<UdpSocket>; 2]);

fn bind(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    if address.ip() == Ipv6Addr::UNSPECIFIED {
        socket.set_only_v6(false)?;
    }
    socket.bind(&address.into())?;
    socket.set_nonblocking(true)?;
    Ok(socket.into())
}

impl Udp {
    /// Listens at `address`, or on every interface. Returns the addresses to give to a guest.
    pub(crate) fn listen(address: Option<&str>) -> Result<(Self, Vec<SocketAddr>), String> {
        let everywhere = [Ipv6Addr::UNSPECIFIED.into(), Ipv4Addr::UNSPECIFIED.into()];
        let candidates = match address {
            Some(address) => resolve(address)?,
            None => everywhere.map(|ip: IpAddr| SocketAddr::new(ip, DEFAULT_PORT)).into(),
        };
        let mut failure = String::new();
        for candidate in candidates {
            match bind(candidate).and_then(|socket| Ok((socket.local_addr()?, socket))) {
                Ok((bound, socket)) => {
                    let mut sockets = Self::default();
                    sockets.0[usize::from(bound.is_ipv6())] = Some(socket);
                    return Ok((sockets, reachable_at(bound)));
                }
                Err(error) if error.kind() == io::ErrorKind::AddrInUse => {
                    return Err(format!(
                        "Port {} is in use. Close what uses it, or host on another.",
                        candidate.port()
                    ));
                }
                Err(error) => failure = format!("Cannot listen on {candidate}: {error}"),
            }
        }
        Err(failure)
    }
}

/// Reads the interfaces, and sends nothing.
fn reachable_at(bound: SocketAddr) -> Vec<SocketAddr> {
    let interfaces = if bound.ip().is_unspecified() { netdev::get_interfaces() } else { Vec::new() };
    let adapters = interfaces.iter().filter(|interface| interface.is_up()).map(|interface| Adapter {
        is_connected: interface.is_running(),
        is_physical: interface.is_physical() && !interface.is_point_to_point(),
        ips: interface.ip_addrs(),
    });
    likeliest_first(adapters, bound)
}

pub(super) struct Adapter {
    pub(super) is_connected: bool,
    /// It is no VPN, bridge or virtual machine's.
    pub(super) is_physical: bool,
    pub(super) ips: Vec<IpAddr>,
}

/// The address that the LAN can reach comes first.
pub(super) fn likeliest_first(adapters: impl Iterator<Item = Adapter>, bound: SocketAddr) -> Vec<SocketAddr> {
    let is_usable = |ip: &IpAddr| match ip {
        IpAddr::V4(ip) => !ip.is_link_local(),
        IpAddr::V6(ip) => bound.is_ipv6() && !ip.is_unicast_link_local(),
    };
    let ranked = adapters.flat_map(|Adapter { is_connected, is_physical, ips }| {
        ips.into_iter()
            .filter(is_usable)
            .map(move |ip| ((ip.is_loopback(), !is_connected, !is_physical, ip.is_ipv6()), ip))
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    let ips = ranked.iter().map(|&(_, ip)| ip).chain(ranked.is_empty().then_some(bound.ip()));
    ips.map(|ip| SocketAddr::new(ip, bound.port())).collect()
}

impl Transport for Udp {
    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        let socket = &mut self.0[usize::from(to.is_ipv6())];
        if socket.is_none() {
            let any: IpAddr =
                if to.is_ipv6() { Ipv6Addr::UNSPECIFIED.into() } else { Ipv4Addr::UNSPECIFIED.into() };
            *socket = bind(SocketAddr::new(if to.ip().is_loopback() { to.ip() } else { any }, 0)).ok();
        }
        // A failure is one more lost datagram; silence is what gets reported.
        if let Some(socket) = socket {
            _ = socket.send_to(datagram, to);
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        self.0.iter().flatten().find_map(|socket| match socket.recv_from(buffer) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => None,
            // Windows reports an earlier send's failure here. More may be waiting behind it.
            Err(_) => Some((0, (Ipv4Addr::UNSPECIFIED, 0).into())),
            Ok(received) => Some(received),
        })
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
pub(crate) fn resolve(address: &str) -> Result<Vec<SocketAddr>, String> {
    let (host, port) = with_port(address)?;
    let found =
        (host, port).to_socket_addrs().map_err(|error| format!("Cannot find {}: {error}", quoted(host)))?;
    let mut found: Vec<_> = found.take(MOST_ADDRESSES).collect();
    found.sort_by_key(SocketAddr::is_ipv6);
    Ok(found)
}

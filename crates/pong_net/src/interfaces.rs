//! Lists the local addresses that a host shows to its player.

use std::net::{IpAddr, SocketAddr};

/// The addresses at which guests may be able to reach `sockets`, the likeliest first. Loopback is included.
/// Reading the interfaces can be slow, but sends nothing.
pub(crate) fn reachable_at(sockets: &[SocketAddr]) -> Vec<SocketAddr> {
    let is_wildcard = sockets.iter().all(|socket| socket.ip().is_unspecified());
    let interfaces = if is_wildcard { netdev::get_interfaces() } else { Vec::new() };
    let adapters = interfaces.iter().filter(|interface| interface.is_up()).map(|interface| Adapter {
        is_connected: interface.is_running(),
        is_physical: interface.is_physical() && !interface.is_point_to_point(),
        ips: interface.ip_addrs(),
    });
    likeliest_first(adapters, sockets)
}

struct Adapter {
    is_connected: bool,
    /// False for the adapter of a VPN, a bridge or a virtual machine.
    is_physical: bool,
    ips: Vec<IpAddr>,
}

/// The adapters' addresses, sorted by how likely the LAN is to reach them. Link-local addresses are left out.
/// Returns `sockets` if no address is left.
fn likeliest_first(adapters: impl Iterator<Item = Adapter>, sockets: &[SocketAddr]) -> Vec<SocketAddr> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_address_that_the_lan_can_reach_comes_before_a_vpn_and_a_dead_adapter() {
        let adapters = [
            (true, false, "127.0.0.1"),
            (true, false, "10.8.0.2"),
            (false, true, "192.168.7.7"),
            (true, true, "169.254.1.1 fe80::1 fd00::2 192.168.1.20"),
        ];
        let adapters = adapters.map(|(is_connected, is_physical, ips)| Adapter {
            is_connected,
            is_physical,
            ips: ips.split(' ').map(|ip| ip.parse().unwrap()).collect(),
        });
        let listed =
            likeliest_first(adapters.into_iter(), &["0.0.0.0:7", "[::]:7"].map(|it| it.parse().unwrap()));
        let listed: Vec<_> = listed.iter().map(|address| address.ip().to_string()).collect();
        assert_eq!(listed, ["192.168.1.20", "fd00::2", "10.8.0.2", "192.168.7.7", "127.0.0.1"]);
    }
}

//! Advertises and finds rooms on the LAN by multicast DNS. An advert has a name and addresses, never the
//! room code.

use std::collections::BTreeSet;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};

use mdns_sd::{IfKind, ResolvedService, ServiceDaemon, ServiceEvent, ServiceInfo};

const SERVICE: &str = "_pong._udp.local.";

/// The limit on the number of games listed.
const MAX_GAMES: usize = 32;

/// The limit on the addresses kept for each game.
const MAX_ADDRESSES: usize = 4;

/// An mDNS daemon. Dropping it stops it and withdraws its adverts.
struct Daemon(ServiceDaemon);

impl Daemon {
    fn new() -> Option<Self> {
        let daemon = ServiceDaemon::new().ok()?;
        // Check every second, so that a changed address is advertised before a match times out.
        daemon.set_ip_check_interval(1).ok()?;
        Some(Self(daemon))
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = self.0.shutdown();
    }
}

/// Advertises a room until dropped.
pub(crate) struct Advert {
    _daemon: Daemon,
}

impl Advert {
    /// Returns `None` for a host on loopback, or if multicast fails. Guests can still join by address.
    pub(crate) fn new(room: u64, name: &str, sockets: &[SocketAddr]) -> Option<Self> {
        let socket = sockets.first().filter(|socket| !socket.ip().is_loopback())?;
        let id = format!("{room:x}");
        let machine = format!("{id}.local.");
        let mut service = ServiceInfo::new(SERVICE, &id, &machine, (), socket.port(), &[("name", name)][..])
            .ok()?
            .enable_addr_auto();
        // The service name is random, so there is no need to probe for a conflict.
        service.set_requires_probe(false);
        let listens_on = |other: &SocketAddr| match other.ip() {
            ip if !ip.is_unspecified() => IfKind::Addr(ip),
            IpAddr::V4(_) => IfKind::IPv4,
            IpAddr::V6(_) => IfKind::IPv6,
        };
        service.set_interfaces(
            sockets.iter().filter(|other| other.port() == socket.port()).map(listens_on).collect(),
        );
        let daemon = Daemon::new()?;
        daemon.0.register(service).ok()?;
        Some(Self { _daemon: daemon })
    }
}

#[derive(Clone)]
struct Game {
    id: String,
    name: String,
    /// Never empty. A host that has just changed address may still have its old address here.
    addresses: Vec<SocketAddr>,
}

/// Keeps a list of the games that are advertised on the LAN, until dropped.
pub struct LanBrowser {
    games: Arc<Mutex<Vec<Game>>>,
    _daemon: Option<Daemon>,
}

impl LanBrowser {
    /// Starts listening. If multicast is unavailable, the list stays empty.
    pub fn start() -> Self {
        let games = Arc::<Mutex<Vec<Game>>>::default();
        let daemon = Daemon::new();
        let events = daemon.as_ref().and_then(|daemon| daemon.0.browse(SERVICE).ok());
        let listed = games.clone();
        std::thread::spawn(move || {
            for event in events.into_iter().flatten() {
                let (id, game) = match event {
                    ServiceEvent::ServiceResolved(service) => (service.fullname.clone(), game_of(&service)),
                    ServiceEvent::ServiceRemoved(_, id) => (id, None),
                    _ => continue,
                };
                let mut games = listed.lock().unwrap_or_else(PoisonError::into_inner);
                let place = games
                    .iter()
                    .position(|game| game.id == id)
                    .map_or(games.len()..games.len(), |at| at..at + 1);
                games.splice(place, game);
                games.truncate(MAX_GAMES);
            }
        });
        Self { games, _daemon: daemon }
    }

    fn all(&self) -> Vec<Game> {
        self.games.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Each game's first address and its name, in the order of discovery. The name is untrusted text.
    pub fn games(&self) -> impl Iterator<Item = (SocketAddr, String)> + use<> {
        self.all().into_iter().map(|game| (game.addresses[0], game.name))
    }

    pub(crate) fn addresses_of(&self, room: u64) -> Vec<SocketAddr> {
        let game = self.all().into_iter().find(|game| game.id == format!("{room:x}.{SERVICE}"));
        game.map(|game| game.addresses).unwrap_or_default()
    }
}

/// Returns a test for whether an address is on one of this machine's own networks. Loopback and IPv6
/// link-local addresses fail the test.
pub(crate) fn local_network_filter() -> impl Fn(&IpAddr) -> bool {
    let interfaces = netdev::get_interfaces();
    move |ip| {
        interfaces.iter().filter(|_| !ip.is_loopback()).any(|interface| match ip {
            IpAddr::V4(ip) => interface.ipv4.iter().any(|network| network.contains(ip)),
            IpAddr::V6(ip) => {
                !ip.is_unicast_link_local() && interface.ipv6.iter().any(|network| network.contains(ip))
            }
        })
    }
}

/// Converts an advert to a [`Game`]. Keeps only addresses on local networks, so that an advert cannot direct
/// a guest out of the LAN. Returns `None` if no address is left.
fn game_of(service: &ResolvedService) -> Option<Game> {
    let ips = BTreeSet::from_iter(service.addresses.iter().map(|ip| ip.to_ip_addr()));
    let near = ips.into_iter().filter(local_network_filter()).take(MAX_ADDRESSES);
    let addresses = Vec::from_iter(near.map(|ip| SocketAddr::new(ip, service.port)));
    (!addresses.is_empty()).then(|| Game {
        id: service.fullname.clone(),
        name: service.get_property_val_str("name").unwrap_or_default().into(),
        addresses,
    })
}

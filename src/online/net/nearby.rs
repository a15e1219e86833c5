//! The open games on the LAN, by multicast DNS. An advert holds a name and addresses, and never the code.

use std::collections::BTreeSet;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};

use mdns_sd::{IfKind, ResolvedService, ServiceDaemon, ServiceEvent, ServiceInfo};

const SERVICE: &str = "_pong._udp.local.";

/// More are not listed.
const MOST_GAMES: usize = 32;

/// More of one game's are not called.
const MOST_ADDRESSES: usize = 4;

/// It stops when it is dropped, and takes back whatever it has advertised.
struct Daemon(ServiceDaemon);

impl Daemon {
    fn new() -> Option<Self> {
        let daemon = ServiceDaemon::new().ok()?;
        // So that a new address is known before a match gives up.
        daemon.set_ip_check_interval(1).ok()?;
        Some(Self(daemon))
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = self.0.shutdown();
    }
}

pub(super) struct Advert {
    _daemon: Daemon,
}

impl Advert {
    /// There is none for a host on loopback, or where multicast fails. Its address works all the same.
    pub(super) fn new(room: u64, name: &str, sockets: &[SocketAddr]) -> Option<Self> {
        let socket = sockets.first().filter(|socket| !socket.ip().is_loopback())?;
        let (id, machine) = (format!("{room:x}"), format!("{room:x}.local."));
        let mut service = ServiceInfo::new(SERVICE, &id, &machine, (), socket.port(), &[("name", name)][..])
            .ok()?
            .enable_addr_auto();
        // The name is random, so nobody else has it.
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
    /// At least one. A host that has just moved may still have its old one among them.
    addresses: Vec<SocketAddr>,
}

/// Listens for as long as it lasts.
pub(crate) struct Nearby {
    games: Arc<Mutex<Vec<Game>>>,
    _daemon: Option<Daemon>,
}

impl Nearby {
    pub(crate) fn new() -> Self {
        let (games, daemon) = (Arc::<Mutex<Vec<Game>>>::default(), Daemon::new());
        let (events, kept) =
            (daemon.as_ref().and_then(|daemon| daemon.0.browse(SERVICE).ok()), games.clone());
        std::thread::spawn(move || {
            for event in events.into_iter().flatten() {
                let (id, game) = match event {
                    ServiceEvent::ServiceResolved(service) => (service.fullname.clone(), game_of(&service)),
                    ServiceEvent::ServiceRemoved(_, id) => (id, None),
                    _ => continue,
                };
                let mut games = kept.lock().unwrap_or_else(PoisonError::into_inner);
                let place = games
                    .iter()
                    .position(|game| game.id == id)
                    .map_or(games.len()..games.len(), |at| at..at + 1);
                games.splice(place, game);
                games.truncate(MOST_GAMES);
            }
        });
        Self { games, _daemon: daemon }
    }

    fn all(&self) -> Vec<Game> {
        self.games.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Each host's address and its name, which is unchecked, in the order in which they were found.
    pub(crate) fn games(&self) -> impl Iterator<Item = (SocketAddr, String)> + use<> {
        self.all().into_iter().map(|game| (game.addresses[0], game.name))
    }

    pub(super) fn addresses_of(&self, room: u64) -> Vec<SocketAddr> {
        let game = self.all().into_iter().find(|game| game.id == format!("{room:x}.{SERVICE}"));
        game.map(|game| game.addresses).unwrap_or_default()
    }
}

/// Tells whether an address is on one of this machine's own networks, other than loopback.
pub(super) fn nearness() -> impl Fn(&IpAddr) -> bool {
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

/// Only near addresses are taken, so an advert cannot lead out of the LAN.
fn game_of(service: &ResolvedService) -> Option<Game> {
    let ips = BTreeSet::from_iter(service.addresses.iter().map(|ip| ip.to_ip_addr()));
    let near = ips.into_iter().filter(nearness()).take(MOST_ADDRESSES);
    let addresses = Vec::from_iter(near.map(|ip| SocketAddr::new(ip, service.port)));
    (!addresses.is_empty()).then(|| Game {
        id: service.fullname.clone(),
        name: service.get_property_val_str("name").unwrap_or_default().into(),
        addresses,
    })
}

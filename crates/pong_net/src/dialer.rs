//! Connects a guest to the host with overlapping attempts, at the host's addresses or through its relay.
//!
//! Each retry uses a new endpoint, because an old endpoint remembers addresses that have stopped working.
//! A dialer never gives up, so the caller must set a timeout.

use std::cell::{Cell, RefCell};
use std::net::SocketAddr;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use iroh::endpoint::Connection;
use iroh::{Endpoint, EndpointAddr, EndpointId, RelayUrl, SecretKey};
use tokio::task::{spawn_blocking, spawn_local};
use tokio::time::timeout;

use crate::endpoint::{self, CONNECT_TIMEOUT, RelayContext, address_key, first_success};
use crate::failure::Failure;
use crate::identity::{self, Credentials, Ticket};
use crate::invitation::{Relay, Rendezvous};
use crate::lan::{LanBrowser, local_network_filter};
use crate::protocol::{JOIN_ALPN, SESSION_ALPN, Streams};
use crate::relay_check;

const ADDRESS_ATTEMPT_INTERVAL: Duration = Duration::from_millis(500);
const RELAY_ATTEMPT_INTERVAL: Duration = Duration::from_secs(1);
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(CONNECT_TIMEOUT.as_secs() / 2);

/// Finds a host's addresses, which may take seconds.
pub(crate) type AddressLookup = Arc<dyn Fn() -> Result<Vec<SocketAddr>, String> + Send + Sync>;

/// The host that a guest connects to.
#[derive(Clone)]
pub enum JoinTarget {
    /// A host joined by address. Every address from the look-up is tried, and the first to answer is used.
    Direct(AddressLookup),
    /// The host of an invitation, and the guest's own choice of relay.
    Internet(Rendezvous, Relay),
}

/// What a guest receives once the host has accepted the room's code (its password).
pub(crate) struct Membership {
    /// The ID under which the room is advertised on the LAN.
    pub(crate) room: u64,
    pub(crate) credentials: Credentials,
}

/// A connection on which the host has proved that it holds its secret key.
pub(crate) struct HostConnection {
    pub(crate) endpoint: Endpoint,
    pub(crate) connection: Connection,
    pub(crate) streams: Streams,
}

pub(crate) enum Dialer {
    Address(AddressDialer),
    Relay(RelayDialer),
}

pub(crate) struct AddressDialer {
    lookup: AddressLookup,
    /// The result of the latest look-up that worked.
    addresses: Rc<RefCell<Vec<SocketAddr>>>,
    /// Listens for a LAN host advertising a new address. It starts when the dialer is created, because a host
    /// that has just advertised does not repeat the advert for a second. `None` if the first look-up found no
    /// address on the local network.
    lan: Option<LanBrowser>,
}

pub(crate) struct RelayDialer {
    context: RelayContext,
    url: RelayUrl,
    rendezvous: Rendezvous,
    attempts: Cell<usize>,
    /// The key of the guest's latest connection. An attempt with the same key would displace that connection
    /// at the relay.
    key_in_use: Cell<Option<EndpointId>>,
}

impl Dialer {
    /// Resolves the host's name, or checks the host's relay.
    pub(crate) async fn new(host: JoinTarget, context: RelayContext) -> Result<Self, Failure> {
        Ok(match host {
            JoinTarget::Direct(lookup) => {
                let first_lookup = lookup.clone();
                let found = spawn_blocking(move || {
                    let addresses = first_lookup().map_err(Failure::Unreachable)?;
                    let is_local = local_network_filter();
                    let lan = addresses.iter().any(|address| is_local(&address.ip())).then(LanBrowser::start);
                    Ok::<_, Failure>((addresses, lan))
                });
                let (addresses, lan) = found.await.map_err(Failure::network)??;
                Self::Address(AddressDialer { lookup, addresses: Rc::new(addresses.into()), lan })
            }
            JoinTarget::Internet(rendezvous, relay) => {
                let url = relay_check::nearest(&context, vec![rendezvous.relay_url(&relay)?]).await?;
                Self::Relay(RelayDialer {
                    context,
                    url,
                    rendezvous,
                    attempts: 0.into(),
                    key_in_use: None.into(),
                })
            }
        })
    }

    pub(crate) fn is_internet(&self) -> bool {
        matches!(self, Self::Relay(_))
    }

    /// The failure to report if the host never answers.
    pub(crate) fn no_answer(&self) -> Failure {
        if self.is_internet() { Failure::NotAtRelay } else { Failure::NoAnswer }
    }

    /// Whether the invitation was made from the host key in `credentials`. Always true when joining by
    /// address, where the code is the only evidence.
    pub(crate) fn is_invited_by(&self, credentials: &Credentials) -> bool {
        match self {
            Self::Address(_) => true,
            Self::Relay(RelayDialer { rendezvous, .. }) => {
                rendezvous.with_locator(credentials.host, credentials.salt) == *rendezvous
            }
        }
    }

    /// Connects for the handshake, through the invitation's relay or directly by address. The peer that
    /// answers is not yet verified to be the host.
    pub(crate) async fn reach_invitation(&self) -> (Endpoint, Connection) {
        match self {
            Self::Address(dialer) => {
                first_success(ADDRESS_ATTEMPT_INTERVAL, |attempts| {
                    for &address in dialer.addresses.borrow().iter() {
                        attempts.spawn_local(dial_address(address, JOIN_ALPN));
                    }
                })
                .await
            }
            Self::Relay(dialer) => {
                let host = dialer.rendezvous.invitation_key().public();
                first_success(RELAY_ATTEMPT_INTERVAL, |attempts| {
                    attempts.spawn_local(dialer.dial(host, JOIN_ALPN, SecretKey::generate()));
                })
                .await
            }
        }
    }

    /// Connects to the peer that proves that it holds the host's key, and ignores any other peer.
    ///
    /// `spare` is the endpoint left from the handshake, or `None` when reconnecting. A relay dialer reuses
    /// that endpoint for its first attempt, and an address dialer closes it.
    pub(crate) async fn reach_host(
        &self,
        membership: &Membership,
        mut spare: Option<Endpoint>,
    ) -> HostConnection {
        let Credentials { host, ticket, .. } = membership.credentials;
        match self {
            Self::Address(dialer) => {
                match spare {
                    Some(unneeded) => _ = spawn_local(endpoint::close(unneeded)),
                    None => dialer.look_up_again(),
                }
                first_success(ADDRESS_ATTEMPT_INTERVAL, |attempts| {
                    for address in dialer.addresses_of(membership.room) {
                        attempts.spawn_local(verified(dial_address(address, SESSION_ALPN), host));
                    }
                })
                .await
            }
            Self::Relay(dialer) => {
                let reached = first_success(RELAY_ATTEMPT_INTERVAL, |attempts| {
                    match spare.take() {
                        Some(endpoint) => attempts
                            .spawn_local(verified(dial(endpoint, dialer.address(host), SESSION_ALPN), host)),
                        None => attempts.spawn_local(verified(
                            dialer.dial(host, SESSION_ALPN, dialer.next_key(ticket)),
                            host,
                        )),
                    };
                })
                .await;
                dialer.key_in_use.set(Some(reached.endpoint.id()));
                reached
            }
        }
    }
}

impl AddressDialer {
    /// Resolves the name again in case its address has changed. This runs in the background, because a
    /// look-up hangs while the network is down.
    fn look_up_again(&self) {
        let lookup = self.lookup.clone();
        let addresses = self.addresses.clone();
        spawn_local(async move {
            if let Ok(Ok(found)) = spawn_blocking(move || lookup()).await {
                addresses.replace(found);
            }
        });
    }

    /// The resolved addresses, followed by any others that the room advertises on the LAN.
    fn addresses_of(&self, room: u64) -> Vec<SocketAddr> {
        let mut addresses = self.addresses.borrow().clone();
        let mut moved = self.lan.as_ref().map(|lan| lan.addresses_of(room)).unwrap_or_default();
        moved.retain(|address| !addresses.contains(address));
        addresses.extend(moved);
        addresses
    }
}

impl RelayDialer {
    fn address(&self, host: EndpointId) -> EndpointAddr {
        EndpointAddr::new(host).with_relay_url(self.url.clone())
    }

    /// The key for the next attempt: the ticket's next relay key that is not `key_in_use`.
    fn next_key(&self, ticket: Ticket) -> SecretKey {
        loop {
            let key = ticket.relay_key(self.attempts.replace(self.attempts.get() + 1));
            if Some(key.public()) != self.key_in_use.get() {
                return key;
            }
        }
    }

    fn dial(
        &self,
        host: EndpointId,
        protocol: &'static [u8],
        own_key: SecretKey,
    ) -> impl Future<Output = Option<(Endpoint, Connection)>> + use<> {
        let context = self.context.clone();
        let url = self.url.clone();
        let host = self.address(host);
        async move { dial(context.bind_guest(own_key, &url).await.ok()?, host, protocol).await }
    }
}

pub(crate) async fn dial_address(address: SocketAddr, protocol: &[u8]) -> Option<(Endpoint, Connection)> {
    let host = EndpointAddr::new(address_key().public()).with_ip_addr(address);
    dial(endpoint::bind_towards(address).await.ok()?, host, protocol).await
}

async fn dial(endpoint: Endpoint, host: EndpointAddr, protocol: &[u8]) -> Option<(Endpoint, Connection)> {
    let connection = timeout(ATTEMPT_TIMEOUT, endpoint.connect(host, protocol)).await.ok()?.ok()?;
    Some((endpoint, connection))
}

/// Waits for `dialling` to connect, and then checks that the peer holds the secret key of `host`.
async fn verified(
    dialling: impl Future<Output = Option<(Endpoint, Connection)>>,
    host: EndpointId,
) -> Option<HostConnection> {
    let (endpoint, connection) = dialling.await?;
    let streams = timeout(ATTEMPT_TIMEOUT, identity::verify_host(&connection, host)).await.ok()??;
    Some(HostConnection { endpoint, connection, streams })
}

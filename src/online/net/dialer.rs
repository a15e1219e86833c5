//! How a guest reaches the host: overlapping attempts, at its addresses or through its relay.
//!
//! Each attempt has a new endpoint, which knows nothing of an address that has stopped working.

use std::cell::{Cell, RefCell};
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use iroh::endpoint::Connection;
use iroh::{Endpoint, EndpointAddr, EndpointId, RelayUrl, SecretKey};
use tokio::task::{spawn_blocking, spawn_local};
use tokio::time::timeout;

use super::caller::{AddressLookup, Membership};
use super::endpoint::{self, ANSWER_WITHIN, Internet, JOIN_PROTOCOL, SEAT_PROTOCOL, address_key, first_of};
use super::identity::{self, Credentials, Streams, Ticket};
use super::nearby::nearness;
use super::{Failure, Host, Meeting, Nearby, relay_check};

const ADDRESS_ATTEMPT_INTERVAL: Duration = Duration::from_millis(500);
const RELAY_ATTEMPT_INTERVAL: Duration = Duration::from_secs(1);
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(ANSWER_WITHIN.as_secs() / 2);

/// A connection on which the host has proved its key.
pub(super) struct HostConnection {
    pub(super) endpoint: Endpoint,
    pub(super) connection: Connection,
    pub(super) streams: Streams,
}

pub(super) enum Dialer {
    Address(AddressDialer),
    Relay(RelayDialer),
}

pub(super) struct AddressDialer {
    lookup: AddressLookup,
    /// The result of the latest look-up that worked.
    addresses: Rc<RefCell<Vec<SocketAddr>>>,
    /// Where a host on the LAN says its new address. It listens from the start, since a host that has just
    /// said so will not again for a second.
    nearby: Option<Nearby>,
}

pub(super) struct RelayDialer {
    internet: Internet,
    url: RelayUrl,
    meeting: Meeting,
    attempts: Cell<usize>,
    /// The key of the guest's latest connection. An attempt with the same key would take its place at the relay.
    key_in_use: Cell<Option<EndpointId>>,
}

impl Dialer {
    /// Looks the host's name up, or checks its relay.
    pub(super) async fn new(host: Host, internet: Internet) -> Result<Self, Failure> {
        Ok(match host {
            Host::At(lookup) => {
                let first_lookup = lookup.clone();
                let found = spawn_blocking(move || {
                    let addresses = first_lookup().map_err(Failure::Unreachable)?;
                    let is_near = nearness();
                    let nearby = addresses.iter().any(|address| is_near(&address.ip())).then(Nearby::new);
                    Ok::<_, Failure>((addresses, nearby))
                });
                let (addresses, nearby) = found.await.map_err(Failure::network)??;
                Self::Address(AddressDialer { lookup, addresses: Rc::new(addresses.into()), nearby })
            }
            Host::Internet(meeting, relay) => {
                let url = relay_check::nearest(&internet, vec![meeting.url(&relay)?]).await?;
                Self::Relay(RelayDialer {
                    internet,
                    url,
                    meeting,
                    attempts: 0.into(),
                    key_in_use: None.into(),
                })
            }
        })
    }

    pub(super) fn is_internet(&self) -> bool {
        matches!(self, Self::Relay(_))
    }

    pub(super) fn no_answer(&self) -> Failure {
        if self.is_internet() { Failure::NotAtRelay } else { Failure::NoAnswer }
    }

    /// Whether the invitation was made from this host's key. By address, the code is all that a guest has to go by.
    pub(super) fn is_invited_by(&self, credentials: &Credentials) -> bool {
        match self {
            Self::Address(_) => true,
            Self::Relay(RelayDialer { meeting, .. }) => {
                meeting.with_locator(credentials.host, credentials.salt) == *meeting
            }
        }
    }

    /// Connects to whoever answers at the invitation or the address.
    pub(super) async fn reach_invitation(&self) -> (Endpoint, Connection) {
        match self {
            Self::Address(dialer) => {
                first_of(ADDRESS_ATTEMPT_INTERVAL, |attempts| {
                    for &address in dialer.addresses.borrow().iter() {
                        attempts.spawn_local(dial_address(address, JOIN_PROTOCOL));
                    }
                })
                .await
            }
            Self::Relay(dialer) => {
                let host = dialer.meeting.invitation_key().public();
                first_of(RELAY_ATTEMPT_INTERVAL, |attempts| {
                    attempts.spawn_local(dialer.dial(host, JOIN_PROTOCOL, SecretKey::generate()));
                })
                .await
            }
        }
    }

    /// Connects to the holder of the host's key, whoever else answers. `spare` is an endpoint that is already at the
    /// relay, if the host is.
    pub(super) async fn reach_host(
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
                first_of(ADDRESS_ATTEMPT_INTERVAL, |attempts| {
                    for address in dialer.addresses_of(membership.room) {
                        attempts.spawn_local(verified(dial_address(address, SEAT_PROTOCOL), host));
                    }
                })
                .await
            }
            Self::Relay(dialer) => {
                let reached = first_of(RELAY_ATTEMPT_INTERVAL, |attempts| {
                    match spare.take() {
                        Some(endpoint) => attempts
                            .spawn_local(verified(dial(endpoint, dialer.address(host), SEAT_PROTOCOL), host)),
                        None => attempts.spawn_local(verified(
                            dialer.dial(host, SEAT_PROTOCOL, dialer.next_key(ticket)),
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
    /// A name may lead elsewhere by now. Attempts go on meanwhile, since a look-up hangs when the line is down.
    fn look_up_again(&self) {
        let lookup = self.lookup.clone();
        let addresses = self.addresses.clone();
        spawn_local(async move {
            if let Ok(Ok(found)) = spawn_blocking(move || lookup()).await {
                addresses.replace(found);
            }
        });
    }

    fn addresses_of(&self, room: u64) -> Vec<SocketAddr> {
        let mut addresses = self.addresses.borrow().clone();
        let mut moved = self.nearby.as_ref().map(|nearby| nearby.addresses_of(room)).unwrap_or_default();
        moved.retain(|address| !addresses.contains(address));
        addresses.extend(moved);
        addresses
    }
}

impl RelayDialer {
    fn address(&self, host: EndpointId) -> EndpointAddr {
        EndpointAddr::new(host).with_relay_url(self.url.clone())
    }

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
        let internet = self.internet.clone();
        let url = self.url.clone();
        let host = self.address(host);
        async move { dial(internet.guest(own_key, &url).await.ok()?, host, protocol).await }
    }
}

pub(super) async fn dial_address(address: SocketAddr, protocol: &[u8]) -> Option<(Endpoint, Connection)> {
    let host = EndpointAddr::new(address_key().public()).with_ip_addr(address);
    dial(endpoint::facing(address).await.ok()?, host, protocol).await
}

async fn dial(endpoint: Endpoint, host: EndpointAddr, protocol: &[u8]) -> Option<(Endpoint, Connection)> {
    let connection = timeout(ATTEMPT_TIMEOUT, endpoint.connect(host, protocol)).await.ok()?.ok()?;
    Some((endpoint, connection))
}

async fn verified(
    dialling: impl Future<Output = Option<(Endpoint, Connection)>>,
    host: EndpointId,
) -> Option<HostConnection> {
    let (endpoint, connection) = dialling.await?;
    let streams = timeout(ATTEMPT_TIMEOUT, identity::verify_host(&connection, host)).await.ok()??;
    Some(HostConnection { endpoint, connection, streams })
}

//! Resolves a relay's name with the system's resolver, because iroh's resolver ignores a VPN's DNS settings.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, ToSocketAddrs};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use iroh::dns::{BoxIter, DnsError, Resolver, TxtRecordData};

/// Resolves a host name. A call may block for many seconds.
pub(crate) type Lookup = fn(&str) -> io::Result<Vec<IpAddr>>;

type Records<T> = Pin<Box<dyn Future<Output = Result<BoxIter<T>, DnsError>> + Send>>;

pub(crate) fn system_lookup(name: &str) -> io::Result<Vec<IpAddr>> {
    Ok((name, 0).to_socket_addrs()?.map(|address| address.ip()).collect())
}

/// Caches DNS answers until the network changes, because iroh repeats its look-ups often and gives up on each
/// after three seconds.
#[derive(Debug, Clone)]
pub(crate) struct CachingResolver {
    lookup: Lookup,
    answers: Arc<Mutex<HashMap<String, Vec<IpAddr>>>>,
}

impl CachingResolver {
    pub(crate) fn new(lookup: Lookup) -> Self {
        Self { lookup, answers: Arc::default() }
    }

    fn answers(&self) -> MutexGuard<'_, HashMap<String, Vec<IpAddr>>> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) async fn resolve(self, name: String) -> io::Result<Vec<IpAddr>> {
        if let Some(addresses) = self.answers().get(&name) {
            return Ok(addresses.clone());
        }
        // The answer is stored even if the caller has stopped waiting, so that its next try succeeds.
        tokio::task::spawn_blocking(move || {
            let addresses = (self.lookup)(&name)?;
            self.answers().insert(name, addresses.clone());
            Ok(addresses)
        })
        .await?
    }

    fn records<T: 'static>(&self, name: String, pick: fn(IpAddr) -> Option<T>) -> Records<T> {
        let resolving = self.clone().resolve(name);
        Box::pin(async move {
            let addresses = resolving.await.map_err(n0_error::AnyError::from)?;
            Ok(Box::new(addresses.into_iter().filter_map(pick)) as BoxIter<T>)
        })
    }
}

impl Resolver for CachingResolver {
    fn lookup_ipv4(&self, name: String) -> Records<Ipv4Addr> {
        self.records(name, |address| match address {
            IpAddr::V4(address) => Some(address),
            IpAddr::V6(_) => None,
        })
    }

    fn lookup_ipv6(&self, name: String) -> Records<Ipv6Addr> {
        self.records(name, |address| match address {
            IpAddr::V4(_) => None,
            IpAddr::V6(address) => Some(address),
        })
    }

    /// Only iroh's address look-up reads text records, and that is switched off.
    fn lookup_txt(&self, _: String) -> Records<TxtRecordData> {
        Box::pin(async { Err(n0_error::AnyError::from("text records are not looked up").into()) })
    }

    fn clear_cache(&self) {
        self.answers().clear();
    }

    fn reset(&self) -> Box<dyn Resolver> {
        self.clear_cache();
        Box::new(self.clone())
    }
}

//! Asks the home router to forward a port, by UPnP, NAT-PMP or PCP. Only internet rooms use this.
//!
//! iroh's own port mapping stays off: it never probes the router, so it tries only UPnP, and it would map
//! a port for every attempt to connect.

use std::net::SocketAddr;
use std::num::NonZeroU16;
use std::time::Duration;

use iroh::Endpoint;
use tokio::task::spawn_local;
use tokio::time::sleep;

/// How long to wait for the router to remove a mapping. A mapping that remains expires within two hours.
const RELEASE_TIMEOUT: Duration = Duration::from_millis(500);

/// Keeps a port forwarded to `endpoint` until the endpoint closes, and offers the external address to peers.
/// Does nothing unless the endpoint is bound to `0.0.0.0`.
pub(crate) fn start(endpoint: &Endpoint) {
    // A unit test must never reconfigure the router of whoever runs it.
    if cfg!(test) {
        return;
    }
    let sockets = endpoint.bound_sockets();
    let socket = sockets.iter().find(|socket| socket.is_ipv4() && socket.ip().is_unspecified());
    let Some(port) = socket.and_then(|socket| NonZeroU16::new(socket.port())) else { return };
    let endpoint = endpoint.clone();
    spawn_local(async move {
        let router = portmapper::Client::default();
        endpoint.closed().run_until(keep_mapped(&router, &endpoint, port)).await;
        if router.watch_external_address().borrow().is_some() {
            router.deactivate();
            sleep(RELEASE_TIMEOUT).await;
        }
    });
}

async fn keep_mapped(router: &portmapper::Client, endpoint: &Endpoint, port: NonZeroU16) {
    let mut mapped = router.watch_external_address();
    // The client uses whichever protocol the probe has found.
    _ = router.probe().await;
    router.update_local_port(port);
    let mut offered = None;
    while mapped.changed().await.is_ok() {
        if let Some(old) = offered {
            endpoint.remove_external_addr(&old).await;
        }
        offered = mapped.borrow_and_update().map(SocketAddr::V4);
        if let Some(new) = offered {
            endpoint.add_external_addr(new).await;
        }
    }
}

//! Keeps an internet room reachable at its relay.
//!
//! The host registers two endpoints at the relay. New guests dial the invitation endpoint. Anyone with the
//! invitation can derive that endpoint's key, so the endpoint is used only to issue tickets (the credentials
//! for a session). Guests play on the room endpoint, which has the host's secret key.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use iroh::{Endpoint, EndpointAddr, EndpointId, RelayUrl};
use tokio::task::{JoinSet, spawn_local};
use tokio::time::{interval, timeout};

use crate::endpoint::{self, CONNECT_TIMEOUT, RelayContext, first_success};
use crate::failure::{Failure, RelayProblem};
use crate::invitation::{Relay, Rendezvous};
use crate::link::UPDATE_INTERVAL;
use crate::listener::{self, Listener};
use crate::protocol::SESSION_ALPN;
use crate::server_state::SharedServer;
use crate::transport::{Event, RoomLocation};
use crate::{port_mapping, relay_check};

/// The time between attempts to register an endpoint at the relay. After the room endpoint is replaced, this
/// is also the extra delay before the relay can count as lost again.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(3);

/// After this long without a guest's heartbeat, the host tests its own connection to the relay.
const SELF_TEST_AFTER: Duration = Duration::from_millis(300);

/// Opens the room and keeps it registered. Replaces the invitation endpoint when the invitation changes, and
/// both endpoints when the connection to the relay seems lost. Returns only if the room cannot be opened.
pub(crate) async fn register(
    server: SharedServer,
    context: RelayContext,
    relay: Relay,
    addresses: Vec<SocketAddr>,
) -> Result<Infallible, Failure> {
    let url = relay_check::nearest(&context, relay.urls()).await?;
    let key = server.borrow().key.clone();
    let mut rendezvous = Rendezvous::new(key.public(), server.borrow().salt).with_relay(&url, &relay);
    let room = context.bind_room(key.clone(), &url, &addresses).await?;
    let mut invitation = context.bind_invitation(rendezvous, &url).await?;
    let both_online = async { tokio::join!(room.online(), invitation.online()) };
    timeout(CONNECT_TIMEOUT, both_online).await.map_err(|_| RelayProblem::Timeout.into_failure(&url))?;
    serve_room(&room, &server);
    listener::start(&invitation, Listener::Invitation, &server);
    server.borrow_mut().rendezvous = Some(rendezvous);
    server.borrow().event_sender.send(Event::Open(RoomLocation::Internet(rendezvous)));

    let mut rooms = vec![room];
    let mut next_room = JoinSet::new();
    let mut next_invitation = JoinSet::new();
    let mut self_test = JoinSet::new();
    let mut updates = interval(UPDATE_INTERVAL);
    loop {
        let mut renews_invitation = false;
        tokio::select! {
            // A new room endpoint is online. Use it only if the relay still seems lost. Otherwise drop it, so
            // that the old endpoint is used again.
            Some(Ok(room)) = next_room.join_next() => if server.borrow().is_relay_stale() {
                serve_room(&room, &server);
                rooms.push(room);
                server.borrow_mut().relayed_at = Instant::now() + RENEWAL_INTERVAL;
                renews_invitation = true;
            },
            Some(Ok(next)) = next_invitation.join_next() => {
                listener::start(&next, Listener::Invitation, &server);
                spawn_local(endpoint::close(std::mem::replace(&mut invitation, next)));
            }
            Some(_) = self_test.join_next() => {}
            _ = updates.tick() => {}
        }
        if self_test.is_empty() && server.borrow().is_quiet_for(SELF_TEST_AFTER) {
            self_test.spawn_local(dial_own_room(invitation.clone(), key.public(), url.clone()));
        }
        if let Some(new) = server.borrow().rendezvous.filter(|&new| new != rendezvous) {
            rendezvous = new;
            renews_invitation = true;
        }
        if renews_invitation {
            // Replacing the set also discards any finished but unused endpoint for the old invitation.
            next_invitation = JoinSet::new();
            next_invitation.spawn_local(come_online(&context, &url, move |context, url| async move {
                context.bind_invitation(rendezvous, &url).await
            }));
        }
        if !server.borrow().is_relay_stale() {
            next_room.abort_all();
        } else if next_room.is_empty() {
            // iroh takes 20 seconds to notice that the NAT router's address has changed, so register now.
            let key = key.clone();
            next_room.spawn_local(come_online(&context, &url, move |context, url| {
                let key = key.clone();
                async move { context.bind_room(key, &url, &[]).await }
            }));
        }
        let older = ..rooms.len() - 1;
        for unused in rooms.extract_if(older, |room| !server.borrow().uses(room)) {
            spawn_local(endpoint::close(unused));
        }
    }
}

/// If this connection arrives, the listener notes that the relay works. A silent guest's trouble is then at
/// the guest's end, and registering again would only cut off a connection that may still recover.
async fn dial_own_room(from: Endpoint, room: EndpointId, url: RelayUrl) {
    _ = timeout(RENEWAL_INTERVAL, from.connect(EndpointAddr::new(room).with_relay_url(url), SESSION_ALPN))
        .await;
}

fn serve_room(room: &Endpoint, server: &SharedServer) {
    listener::start(room, Listener::Room, server);
    port_mapping::start(room);
}

/// Makes endpoints with `bind` until one of them has reached the relay.
fn come_online<Bind, Binding>(
    context: &RelayContext,
    url: &RelayUrl,
    bind: Bind,
) -> impl Future<Output = Endpoint> + use<Bind, Binding>
where
    Bind: Fn(RelayContext, RelayUrl) -> Binding,
    Binding: Future<Output = Result<Endpoint, Failure>> + 'static,
{
    let context = context.clone();
    let url = url.clone();
    first_success(RENEWAL_INTERVAL, move |attempts| {
        let binding = bind(context.clone(), url.clone());
        attempts.spawn_local(async move {
            let endpoint = binding.await.ok()?;
            timeout(CONNECT_TIMEOUT, endpoint.online()).await.ok().map(|()| endpoint)
        });
    })
}

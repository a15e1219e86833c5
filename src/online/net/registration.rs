//! Keeps an internet room reachable at its relay.
//!
//! The host has two endpoints there. Newcomers dial the invitation's, whose key anyone with the invitation can
//! compute, so it only hands out credentials. Guests play on the room's, which has the host's secret key.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use iroh::{Endpoint, RelayUrl};
use tokio::task::{JoinSet, spawn_local};
use tokio::time::{interval, timeout};

use super::door::Shared;
use super::endpoint::{self, ANSWER_WITHIN, Internet, first_of};
use super::link::ROUND;
use super::listener::{self, Listener};
use super::relay_check::{self, RelayProblem};
use super::{Event, Failure, Meeting, Place, Relay, port_mapping};

/// The least time between two new starts at the relay.
const RENEWAL: Duration = Duration::from_secs(3);

/// Opens the room, and then replaces its endpoints whenever that is needed.
pub(super) async fn register(
    door: Shared,
    internet: Internet,
    relay: Relay,
    addresses: Vec<SocketAddr>,
) -> Result<Infallible, Failure> {
    let url = relay_check::nearest(&internet, relay.urls()).await?;
    let key = door.borrow().key.clone();
    let mut meeting = Meeting::new(key.public(), door.borrow().salt).at(&url, &relay);
    let room = internet.room(key.clone(), &url, &addresses).await?;
    let mut invitation = internet.invitation(meeting, &url).await?;
    let both_online = async { tokio::join!(room.online(), invitation.online()) };
    timeout(ANSWER_WITHIN, both_online).await.map_err(|_| RelayProblem::Timeout.at(&url))?;
    serve_room(&room, &door);
    listener::start(&invitation, Listener::Invitation, &door);
    door.borrow_mut().meeting = Some(meeting);
    door.borrow().frames.tell(Event::Open(Place::Internet(meeting)));

    let mut rooms = vec![room];
    let mut next_room = JoinSet::new();
    let mut next_invitation = JoinSet::new();
    let mut rounds = interval(ROUND);
    loop {
        let mut renews_invitation = false;
        tokio::select! {
            // If a call has come meanwhile, dropping the new endpoint gives the old one its place back.
            Some(Ok(room)) = next_room.join_next() => if door.borrow().doubts_the_relay() {
                serve_room(&room, &door);
                rooms.push(room);
                door.borrow_mut().relayed_at = Instant::now() + RENEWAL;
                renews_invitation = true;
            },
            Some(Ok(next)) = next_invitation.join_next() => {
                listener::start(&next, Listener::Invitation, &door);
                spawn_local(endpoint::close(std::mem::replace(&mut invitation, next)));
            }
            _ = rounds.tick() => {}
        }
        if let Some(new) = door.borrow().meeting.filter(|&new| new != meeting) {
            meeting = new;
            renews_invitation = true;
        }
        if renews_invitation {
            // Replacing the set also discards an endpoint for the old invitation that is ready but not yet taken.
            next_invitation = JoinSet::new();
            next_invitation.spawn_local(come_online(&internet, &url, move |internet, url| async move {
                internet.invitation(meeting, &url).await
            }));
        }
        if !door.borrow().doubts_the_relay() {
            next_room.abort_all();
        } else if next_room.is_empty() {
            // iroh takes 20 seconds to notice that a router has changed its address, so come to the relay afresh.
            let key = key.clone();
            next_room.spawn_local(come_online(&internet, &url, move |internet, url| {
                let key = key.clone();
                async move { internet.room(key, &url, &[]).await }
            }));
        }
        let older = ..rooms.len() - 1;
        for unused in rooms.extract_if(older, |room| !door.borrow().uses(room)) {
            spawn_local(endpoint::close(unused));
        }
    }
}

fn serve_room(room: &Endpoint, door: &Shared) {
    listener::start(room, Listener::Room, door);
    port_mapping::start(room);
}

/// Makes endpoints with `bind` until one of them has reached the relay.
fn come_online<Bind, Binding>(
    internet: &Internet,
    url: &RelayUrl,
    bind: Bind,
) -> impl Future<Output = Endpoint> + use<Bind, Binding>
where
    Bind: Fn(Internet, RelayUrl) -> Binding,
    Binding: Future<Output = Result<Endpoint, Failure>> + 'static,
{
    let internet = internet.clone();
    let url = url.clone();
    first_of(RENEWAL, move |attempts| {
        let binding = bind(internet.clone(), url.clone());
        attempts.spawn_local(async move {
            let endpoint = binding.await.ok()?;
            timeout(ANSWER_WITHIN, endpoint.online()).await.ok().map(|()| endpoint)
        });
    })
}

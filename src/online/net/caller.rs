//! A guest's end: gets a ticket with the code, takes a seat with the ticket, and takes it again after each silence.

use std::net::SocketAddr;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use iroh::Endpoint;
use iroh::endpoint::Connection;
use tokio::sync::mpsc;
use tokio::task::{JoinSet, spawn_local};
use tokio::time::{sleep, timeout};

use super::dialer::{Dialer, HostConnection};
use super::endpoint::{self, ANSWER_WITHIN, Internet};
use super::identity::{self, Credentials};
use super::link::{Link, ROUND};
use super::{
    Code, Failure, Frames, Meeting, Order, Orders, PATIENCE, Refusal, Relay, Route, Seat, VERSION, admission,
    port_mapping,
};

/// The wait after the host has said that too many codes have been tried.
const GUESS_INTERVAL: Duration = Duration::from_millis(500);

/// Finds a host's addresses, which may take seconds.
pub(super) type AddressLookup = Arc<dyn Fn() -> Result<Vec<SocketAddr>, String> + Send + Sync>;

/// Whom to call.
#[derive(Clone)]
pub(crate) enum Host {
    /// At whichever of these addresses answers.
    At(AddressLookup),
    Internet(Meeting, Relay),
}

/// What a guest has once the code has been accepted.
pub(super) struct Membership {
    /// The room's name in the LAN's list.
    pub(super) room: u64,
    pub(super) credentials: Credentials,
}

/// Runs until `orders` is closed.
pub(super) async fn stay(
    host: Host,
    code: Code,
    internet: Internet,
    mut orders: Orders,
    frames: Frames,
) -> Result<(), Failure> {
    let cancelled = async { while orders.recv().await.is_some() {} };
    let (dialer, membership, first) = tokio::select! {
        entered = enter(host, code, internet) => entered?,
        () = cancelled => return Ok(()),
    };
    let (heard, mut datagrams) = mpsc::channel(8);
    let open = |HostConnection { endpoint, connection, streams }| {
        if dialer.is_internet() {
            port_mapping::start(&endpoint);
        }
        Link::open((endpoint, connection), streams, Seat::HOST, &frames, &heard)
    };
    let mut link = open(first);
    let mut calling = JoinSet::new();
    let mut rounds = tokio::time::interval(ROUND);
    let result = loop {
        tokio::select! {
            order = orders.recv() => match order {
                Some(Order::Say(_, message)) => link.say(message),
                Some(Order::Datagram(datagram)) => link.send(datagram),
                Some(_) => {}
                None => {
                    Refusal::Goodbye.close(&link.connection);
                    break Ok(());
                }
            },
            Some((_, datagram)) = datagrams.recv() => {
                link.hear();
                if !Vec::is_empty(&datagram) {
                    _ = frames.datagrams.try_send(datagram);
                }
            }
            Some(Ok(next)) = calling.join_next() => {
                let old = std::mem::replace(&mut link, open(next));
                spawn_local(endpoint::close(old.endpoint.clone()));
            }
            _ = rounds.tick() => {
                if let Some(refusal) = Refusal::of(&link.connection) {
                    break Err(refusal.into());
                }
                if link.heard_at.elapsed() > PATIENCE {
                    break Err(Failure::HostSilent);
                }
                link.look_over(&frames);
                if link.route != Route::Silent {
                    calling.abort_all();
                } else if calling.is_empty() {
                    calling.spawn_local(take_seat(dialer.clone(), membership.clone(), None));
                }
            }
        }
    };
    spawn_local(endpoint::close(link.endpoint.clone()));
    result
}

async fn enter(
    host: Host,
    code: Code,
    internet: Internet,
) -> Result<(Rc<Dialer>, Rc<Membership>, HostConnection), Failure> {
    let dialer = Rc::new(Dialer::new(host, internet).await?);
    let mut on_timeout = dialer.no_answer();
    let joined = timeout(ANSWER_WITHIN, get_ticket(&dialer, code, &mut on_timeout)).await;
    let (endpoint, membership) = joined.map_err(|_| on_timeout)??;
    let membership = Rc::new(membership);
    let seated = timeout(ANSWER_WITHIN, take_seat(dialer.clone(), membership.clone(), Some(endpoint))).await;
    let connection = seated.map_err(|_| dialer.no_answer())?;
    Ok((dialer, membership, connection))
}

/// Goes on until the code is accepted or refused. It leaves in `on_timeout` what to report if it is stopped sooner.
pub(super) async fn get_ticket(
    dialer: &Rc<Dialer>,
    code: Code,
    on_timeout: &mut Failure,
) -> Result<(Endpoint, Membership), Failure> {
    loop {
        let (endpoint, connection) = dialer.reach_invitation().await;
        let answer = timeout(ANSWER_WITHIN / 2, prove_code(&connection, code)).await.ok().flatten();
        let failure = match (answer, Refusal::of(&connection)) {
            (Some(Ok(membership)), _) if dialer.is_invited_by(&membership.credentials) => {
                return Ok((endpoint, membership));
            }
            // Someone else who has the invitation has answered in the host's place.
            (Some(Ok(_)), _) => None,
            (Some(Err(failure)), _) => Some(failure),
            (None, Some(Refusal::TooManyGuesses)) => {
                *on_timeout = Failure::TooManyGuesses;
                sleep(GUESS_INTERVAL).await;
                None
            }
            (None, refusal) => refusal.map(Failure::from),
        };
        drop(connection);
        spawn_local(endpoint::close(endpoint));
        if let Some(failure) = failure {
            return Err(failure);
        }
        sleep(ROUND).await;
    }
}

async fn prove_code(connection: &Connection, code: Code) -> Option<Result<Membership, Failure>> {
    let mut admitted = admission::ask(connection, code, VERSION).await?;
    if admitted.version != VERSION {
        return Some(Err(Failure::OtherVersion));
    }
    let credentials = Credentials::receive(&mut admitted.streams.1).await?;
    Some(Ok(Membership { room: admitted.room, credentials }))
}

/// Goes on until the real host has answered. A host that has revoked the ticket then closes the connection.
async fn take_seat(
    dialer: Rc<Dialer>,
    membership: Rc<Membership>,
    mut spare: Option<Endpoint>,
) -> HostConnection {
    loop {
        // The host seats the last connection that proves the ticket, so only the winner of the race proves it.
        let mut host = dialer.reach_host(&membership, spare.take()).await;
        let ticket = membership.credentials.ticket;
        if identity::prove_ticket(&host.connection, &mut host.streams.0, ticket).await.is_some() {
            return host;
        }
        sleep(ROUND).await;
    }
}

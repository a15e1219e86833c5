//! The guest's side: trades the code for a ticket, opens a session with the ticket, and reconnects after
//! silence.

use std::rc::Rc;
use std::time::Duration;

use iroh::Endpoint;
use iroh::endpoint::Connection;
use tokio::sync::mpsc;
use tokio::task::{JoinSet, spawn_local};
use tokio::time::{sleep, timeout};

use crate::channels::{CommandReceiver, EventSender};
use crate::code::Code;
use crate::dialer::{Dialer, HostConnection, JoinTarget, Membership};
use crate::endpoint::{self, CONNECT_TIMEOUT, RelayContext};
use crate::failure::{CloseReason, Failure};
use crate::identity::{self, Credentials};
use crate::link::{Link, UPDATE_INTERVAL};
use crate::protocol::{PEER_TIMEOUT, PROTOCOL_VERSION};
use crate::transport::{Command, PeerId, Route};
use crate::{handshake, port_mapping};

/// The wait after the host has said that too many codes have been tried.
const GUESS_INTERVAL: Duration = Duration::from_millis(500);

/// Joins the room, and stays connected until `commands` is closed.
pub(crate) async fn run(
    host: JoinTarget,
    code: Code,
    context: RelayContext,
    mut commands: CommandReceiver,
    event_sender: EventSender,
) -> Result<(), Failure> {
    let cancelled = async { while commands.recv().await.is_some() {} };
    let (dialer, membership, first) = tokio::select! {
        joined = join(host, code, context) => joined?,
        () = cancelled => return Ok(()),
    };
    let (received, mut datagrams) = mpsc::channel(8);
    let open = |HostConnection { endpoint, connection, streams }| {
        if dialer.is_internet() {
            port_mapping::start(&endpoint);
        }
        Link::open(endpoint, connection, streams, PeerId::HOST, &event_sender, &received)
    };
    let mut link = open(first);
    let mut reconnecting = JoinSet::new();
    let mut updates = tokio::time::interval(UPDATE_INTERVAL);
    let result = loop {
        tokio::select! {
            command = commands.recv() => match command {
                Some(Command::Message(_, message)) => link.send_message(message),
                Some(Command::Datagram(datagram)) => link.send_datagram(datagram),
                Some(_) => {}
                None => {
                    CloseReason::Goodbye.close(&link.connection);
                    break Ok(());
                }
            },
            Some((_, datagram)) = datagrams.recv() => {
                link.mark_received();
                // An empty datagram is a heartbeat.
                if !Vec::is_empty(&datagram) {
                    event_sender.send_datagram(datagram);
                }
            }
            Some(Ok(next)) = reconnecting.join_next() => {
                let old = std::mem::replace(&mut link, open(next));
                spawn_local(endpoint::close(old.endpoint.clone()));
            }
            _ = updates.tick() => {
                if let Some(reason) = CloseReason::of(&link.connection) {
                    break Err(reason.into());
                }
                if link.received_at.elapsed() > PEER_TIMEOUT {
                    break Err(Failure::HostSilent);
                }
                link.update(&event_sender);
                if link.route != Route::Silent {
                    reconnecting.abort_all();
                } else if reconnecting.is_empty() {
                    reconnecting.spawn_local(open_session(dialer.clone(), membership.clone(), None));
                }
            }
        }
    };
    spawn_local(endpoint::close(link.endpoint.clone()));
    result
}

async fn join(
    host: JoinTarget,
    code: Code,
    context: RelayContext,
) -> Result<(Rc<Dialer>, Rc<Membership>, HostConnection), Failure> {
    let dialer = Rc::new(Dialer::new(host, context).await?);
    let mut on_timeout = dialer.no_answer();
    let joined = timeout(CONNECT_TIMEOUT, get_ticket(&dialer, code, &mut on_timeout)).await;
    let (endpoint, membership) = joined.map_err(|_| on_timeout)??;
    let membership = Rc::new(membership);
    let session =
        timeout(CONNECT_TIMEOUT, open_session(dialer.clone(), membership.clone(), Some(endpoint))).await;
    let connection = session.map_err(|_| dialer.no_answer())?;
    Ok((dialer, membership, connection))
}

/// Retries until the code is accepted or refused. Sets `on_timeout` to the failure to report if the caller
/// times out first.
pub(crate) async fn get_ticket(
    dialer: &Rc<Dialer>,
    code: Code,
    on_timeout: &mut Failure,
) -> Result<(Endpoint, Membership), Failure> {
    loop {
        let (endpoint, connection) = dialer.reach_invitation().await;
        let answer = timeout(CONNECT_TIMEOUT / 2, prove_code(&connection, code)).await.ok().flatten();
        let failure = match (answer, CloseReason::of(&connection)) {
            (Some(Ok(membership)), _) if dialer.is_invited_by(&membership.credentials) => {
                return Ok((endpoint, membership));
            }
            // Someone else who has the invitation has answered in the host's place.
            (Some(Ok(_)), _) => None,
            (Some(Err(failure)), _) => Some(failure),
            (None, Some(CloseReason::TooManyGuesses)) => {
                *on_timeout = Failure::TooManyGuesses;
                sleep(GUESS_INTERVAL).await;
                None
            }
            (None, reason) => reason.map(Failure::from),
        };
        drop(connection);
        spawn_local(endpoint::close(endpoint));
        if let Some(failure) = failure {
            return Err(failure);
        }
        sleep(UPDATE_INTERVAL).await;
    }
}

async fn prove_code(connection: &Connection, code: Code) -> Option<Result<Membership, Failure>> {
    let mut accepted = handshake::initiate(connection, code, PROTOCOL_VERSION).await?;
    if accepted.version != PROTOCOL_VERSION {
        return Some(Err(Failure::OtherVersion));
    }
    let credentials = Credentials::receive(&mut accepted.streams.1).await?;
    Some(Ok(Membership { room: accepted.room, credentials }))
}

/// Retries until the real host answers. If the ticket has been revoked, the host then closes the connection.
async fn open_session(
    dialer: Rc<Dialer>,
    membership: Rc<Membership>,
    mut spare: Option<Endpoint>,
) -> HostConnection {
    loop {
        // `reach_host` races several connections, and the host keeps the last one that proves the ticket. So
        // prove the ticket only on the connection that won the race.
        let mut host = dialer.reach_host(&membership, spare.take()).await;
        let ticket = membership.credentials.ticket;
        if identity::prove_ticket(&host.connection, &mut host.streams.0, ticket).await.is_some() {
            return host;
        }
        sleep(UPDATE_INTERVAL).await;
    }
}

//! Makes a trial connection to each relay before iroh does, to learn which is nearest or why none works.
//!
//! iroh itself retries a relay for ever, and does not say what went wrong. The trial also caches the DNS
//! lookup and the certificate check, either of which can take longer than iroh's own short timeouts.

use std::fmt;
use std::time::Duration;

use iroh::dns::DnsResolver;
use iroh::{RelayUrl, SecretKey};
use iroh_relay::client::{ClientBuilder, ConnectError, DialError};
use iroh_relay::protos::handshake;
use rustls::CertificateError;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_websockets::upgrade;

use crate::certificates::CheckPending;
use crate::endpoint::{CONNECT_TIMEOUT, RelayContext};
use crate::failure::{Failure, RelayProblem};

/// The DNS timeout. It is long because the OS waits five seconds for a name server before trying the next.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(15);

/// The time limit for the OS's certificate checks. Their time does not count towards [`CONNECT_TIMEOUT`].
const CERTIFICATE_TIMEOUT: Duration = Duration::from_secs(60);

const RETRY_INTERVAL: Duration = Duration::from_millis(500);

/// Text that a relay sent is cut to this many characters.
const MAX_REASON_LENGTH: usize = 100;

/// The first of `urls` to accept a connection.
pub(crate) async fn nearest(context: &RelayContext, urls: Vec<RelayUrl>) -> Result<RelayUrl, Failure> {
    let mut checks = JoinSet::new();
    for url in urls {
        let context = context.clone();
        checks.spawn_local(async move { (check(&context, &url).await, url) });
    }
    let mut problems = Vec::new();
    while let Some(finished) = checks.join_next().await {
        match finished.map_err(Failure::network)? {
            (Ok(()), url) => return Ok(url),
            (Err(problem), url) => problems.push((problem, url)),
        }
    }
    // A relay that gave a reason explains more than one that was silent.
    let clearest = problems.into_iter().min_by_key(|(problem, _)| problem.is_transient());
    Err(clearest
        .map_or_else(|| Failure::network("there is no relay"), |(problem, url)| problem.into_failure(&url)))
}

/// Connects to one relay, and retries transient errors until the timeout.
async fn check(context: &RelayContext, url: &RelayUrl) -> Result<(), RelayProblem> {
    if let Some(name) = url.domain() {
        let lookup = timeout(LOOKUP_TIMEOUT, context.resolver.clone().resolve(name.to_owned())).await;
        lookup.ok().and_then(Result::ok).ok_or(RelayProblem::Dns)?;
    }
    let tls = context.trust.client_config(iroh_relay::tls::default_provider());
    let tls = tls.map_err(|error| RelayProblem::Certificate(printable(error)))?;
    let resolver = DnsResolver::custom(context.resolver.clone());
    let client = ClientBuilder::new(url.clone(), SecretKey::generate(), resolver).tls_client_config(tls);

    let certificate_deadline = Instant::now() + CERTIFICATE_TIMEOUT;
    let mut deadline = Instant::now() + CONNECT_TIMEOUT;
    let mut problem = RelayProblem::Timeout;
    while let Ok(result) = timeout_at(deadline, client.connect()).await {
        let Err(error) = result else { return Ok(()) };
        if let Some(check) = pending_check(&error) {
            let began = Instant::now();
            timeout_at(certificate_deadline, check.finished())
                .await
                .map_err(|_| RelayProblem::Certificate("the check did not finish".into()))?;
            deadline += began.elapsed();
            continue;
        }
        problem = diagnose(&error);
        if !problem.is_transient() {
            break;
        }
        sleep(RETRY_INTERVAL).await;
    }
    Err(problem)
}

fn tls_error(error: &ConnectError) -> Option<&rustls::Error> {
    let ConnectError::Tls { source, .. } = error else { return None };
    source.get_ref()?.downcast_ref()
}

fn pending_check(error: &ConnectError) -> Option<CheckPending> {
    let rustls::Error::Other(other) = tls_error(error)? else { return None };
    other.0.downcast_ref().cloned()
}

fn diagnose(error: &ConnectError) -> RelayProblem {
    match error {
        ConnectError::Dial { source: DialError::Dns { .. }, .. } => RelayProblem::Dns,
        ConnectError::Dial { source: DialError::Timeout { .. }, .. } => RelayProblem::Timeout,
        ConnectError::Dial { source, .. } => RelayProblem::Unreachable(printable(source)),
        ConnectError::Tls { source, .. } => match tls_error(error) {
            Some(rustls::Error::InvalidCertificate(problem)) => RelayProblem::Certificate(describe(problem)),
            // The system's verifier could not run, as when it has no root certificates.
            Some(rustls::Error::General(reason)) => RelayProblem::Certificate(printable(reason)),
            Some(other) => RelayProblem::BadAnswer(printable(other)),
            None => RelayProblem::Unreachable(printable(source)),
        },
        ConnectError::Websocket { source, .. } => match source.downcast_ref() {
            Some(tokio_websockets::Error::Upgrade(upgrade::Error::DidNotSwitchProtocols(status))) => {
                match status {
                    // A relay answers 400 when it supports none of the client's protocol versions.
                    400 | 426 => RelayProblem::Version,
                    429 => RelayProblem::RateLimit,
                    _ => RelayProblem::BadAnswer(format!("HTTP status {status}")),
                }
            }
            Some(tokio_websockets::Error::Io(error)) => RelayProblem::Unreachable(printable(error)),
            _ => RelayProblem::BadAnswer(printable(source)),
        },
        ConnectError::BadVersionHeader { .. } => RelayProblem::Version,
        ConnectError::Handshake { source: handshake::Error::ServerDeniedAuth { reason, .. }, .. } => {
            RelayProblem::Denied(printable(reason))
        }
        other => RelayProblem::BadAnswer(printable(other)),
    }
}

fn describe(problem: &CertificateError) -> String {
    use CertificateError::*;
    match problem {
        UnknownIssuer => "its issuer is not trusted".into(),
        Expired | ExpiredContext { .. } => "it has expired".into(),
        NotValidYet | NotValidYetContext { .. } => "it is not valid yet".into(),
        NotValidForName | NotValidForNameContext { .. } => "it is for another name".into(),
        other => printable(other),
    }
}

/// Keeps only printable ASCII, up to [`MAX_REASON_LENGTH`] characters. Errors can quote the relay, whose
/// control codes must not reach a terminal.
fn printable(text: impl fmt::Display) -> String {
    let is_printable = |letter: &char| letter.is_ascii_graphic() || *letter == ' ';
    text.to_string().chars().filter(is_printable).take(MAX_REASON_LENGTH).collect()
}

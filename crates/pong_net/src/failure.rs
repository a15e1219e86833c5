//! The errors that end an online game. Their messages are shown to the player.

use std::fmt::Display;

use iroh::RelayUrl;
use iroh::endpoint::{Connection, ConnectionError};
use strum::{EnumIter, IntoEnumIterator};

/// Why a room or a match ended early, or never began.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The host rejected the room code.
    #[error("The room code is wrong. Ask the host for the one on their screen.")]
    WrongCode,
    /// The host is rate limiting guesses of the code.
    #[error("Too many wrong room codes. Wait a little, and try again.")]
    TooManyGuesses,
    /// The host has a different protocol version, or its invitation names a public relay that this version
    /// does not know.
    #[error("The host has another version of Pong. You both need the same version.")]
    OtherVersion,
    /// The room has no space for another guest.
    #[error("That room is full. A room holds eight people.")]
    Full,
    /// The host did not answer at its address.
    #[error("No answer from the host. Check the address and the port, and that a firewall lets UDP through.")]
    NoAnswer,
    /// The relay works, but the host did not answer there.
    #[error(
        "No answer from the host. Check that their room is still open, and ask for its invitation again."
    )]
    NotAtRelay,
    /// The relay cannot be used.
    #[error(
        "The relay at {url} {problem}. You can also choose another relay server, or play on a local network."
    )]
    Relay {
        /// The relay's URL.
        url: String,
        /// What went wrong.
        problem: RelayProblem,
    },
    /// A local network or configuration error, with its full message.
    #[error("{0}")]
    Unreachable(String),
    /// The host sent an invalid room or invalid rules, or any other malformed or unexpected message.
    #[error("The host asked for rules that cannot be played.")]
    BadRules,
    /// The opponent timed out.
    #[error("Connection lost: the other player did not respond for 15 seconds.")]
    Silent,
    /// The host timed out.
    #[error("Connection lost: the host did not respond for 15 seconds.")]
    HostSilent,
    /// The opponent left.
    #[error("The other player has left.")]
    Left,
    /// The host closed the room.
    #[error("The host has closed the room.")]
    Closed,
    /// The host removed this guest.
    #[error("The host has removed you from the room.")]
    Removed,
    /// The two players' simulations differ.
    #[error("The two games went out of sync, so the match was stopped.")]
    Desync,
}

impl Failure {
    pub(crate) fn network(error: impl Display) -> Self {
        Self::Unreachable(format!("Cannot use the network: {error}"))
    }
}

/// Why a connection was closed on purpose. The numbers are QUIC close codes, and never change between
/// versions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumIter)]
pub enum CloseReason {
    /// The sender is leaving, or closing the room.
    Goodbye = 1,
    /// The guest did not prove that it knows the room's current code.
    WrongCode = 2,
    /// Too many wrong codes have come from the guest's network.
    TooManyGuesses = 3,
    /// The room has no space for another guest.
    Full = 4,
    /// The host has removed the guest, or does not recognise the guest's ticket (its session credential).
    Removed = 5,
}

impl CloseReason {
    pub(crate) fn close(self, connection: &Connection) {
        connection.close((self as u8).into(), &[]);
    }

    /// The reason that the peer gave, if the peer has closed `connection` on purpose.
    pub(crate) fn of(connection: &Connection) -> Option<Self> {
        let ConnectionError::ApplicationClosed(close) = connection.close_reason()? else { return None };
        Self::iter().find(|&reason| close.error_code == (reason as u8).into())
    }
}

impl From<CloseReason> for Failure {
    fn from(reason: CloseReason) -> Self {
        match reason {
            CloseReason::Goodbye => Self::Closed,
            CloseReason::WrongCode => Self::WrongCode,
            CloseReason::TooManyGuesses => Self::TooManyGuesses,
            CloseReason::Full => Self::Full,
            CloseReason::Removed => Self::Removed,
        }
    }
}

/// Why a relay cannot be used. Each message completes a sentence that begins "The relay at URL".
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RelayProblem {
    /// The relay's name does not resolve.
    #[error("cannot be found: its name does not resolve (DNS). Check the name and your connection")]
    Dns,
    /// The relay's certificate was rejected, for this reason.
    #[error(
        "has a certificate that this computer does not accept: {0}. Check the computer's clock, \
         and whether this network needs you to sign in"
    )]
    Certificate(String),
    /// The relay supports none of our relay protocol versions.
    #[error("does not accept this version of Pong. Update the game")]
    Version,
    /// The relay answered with HTTP status 429.
    #[error("is limiting how often it is used (a rate limit). Wait a few minutes")]
    RateLimit,
    /// The relay denied access, and gave this reason.
    #[error("refused the connection, saying \"{0}\". Ask whoever runs it")]
    Denied(String),
    /// The server's answer does not follow the relay protocol.
    #[error("did not answer as a relay does: {0}. Check its address")]
    BadAnswer(String),
    /// The connection to the relay failed, for this reason.
    #[error("cannot be reached: {0}. Check your connection")]
    Unreachable(String),
    /// The relay did not answer in time.
    #[error("does not answer (timed out). Check your connection")]
    Timeout,
}

impl RelayProblem {
    pub(crate) fn into_failure(self, url: &RelayUrl) -> Failure {
        Failure::Relay { url: url.as_str().trim_end_matches('/').to_owned(), problem: self }
    }

    /// Whether a retry may succeed, because the fault is probably in the network and not in the relay.
    pub(crate) fn is_transient(&self) -> bool {
        matches!(self, Self::Timeout | Self::Unreachable(_))
    }
}

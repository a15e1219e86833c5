//! What can end an online game, in the words that its player is shown.

use std::fmt::Display;

use iroh::endpoint::{Connection, ConnectionError};

use super::relay_check::RelayProblem;

/// Why a room or a match is over, or never began.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Failure {
    #[error("The code is wrong. Ask the host for the one on their screen.")]
    WrongCode,
    #[error("The host has had too many wrong codes from here. Wait a little, and try again.")]
    TooManyGuesses,
    #[error("The host runs another version of Pong. Both of you need the same one.")]
    OtherVersion,
    #[error("That game is full: its room holds eight people.")]
    Full,
    #[error("No answer from the host. Check the address and the port, and that a firewall lets UDP through.")]
    NoAnswer,
    #[error(
        "No answer from the host. Check that their room is still open, and ask for its invitation again."
    )]
    NotAtRelay,
    #[error(
        "The relay at {url} {problem}. You can also name another relay, or play on one network or by address."
    )]
    Relay { url: String, problem: RelayProblem },
    #[error("{0}")]
    Unreachable(String),
    #[error("The host asked for rules that cannot be played.")]
    BadRules,
    #[error("The connection is lost: the other player was silent for 15 seconds.")]
    Silent,
    #[error("The connection is lost: the host was silent for 15 seconds.")]
    HostSilent,
    #[error("The other player has left.")]
    Left,
    #[error("The host has closed the room.")]
    Closed,
    #[error("The host has removed you from the room.")]
    Removed,
    #[error("The two games fell out of step (a desync), so the match was stopped.")]
    Desync,
}

impl Failure {
    pub(super) fn network(error: impl Display) -> Self {
        Self::Unreachable(format!("Cannot use the network: {error}"))
    }
}

/// Why a connection was closed. The numbers are on the wire, and stay the same in every version.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refusal {
    Goodbye = 1,
    WrongCode = 2,
    TooManyGuesses = 3,
    Full = 4,
    Removed = 5,
}

impl Refusal {
    const ALL: [Self; 5] = [Self::Goodbye, Self::WrongCode, Self::TooManyGuesses, Self::Full, Self::Removed];

    pub(super) fn close(self, connection: &Connection) {
        connection.close((self as u8).into(), &[]);
    }

    /// What the other end gave as its reason, if it has closed on purpose.
    pub(super) fn of(connection: &Connection) -> Option<Self> {
        let ConnectionError::ApplicationClosed(close) = connection.close_reason()? else { return None };
        Self::ALL.into_iter().find(|&refusal| close.error_code == (refusal as u8).into())
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Goodbye => Self::Closed,
            Refusal::WrongCode => Self::WrongCode,
            Refusal::TooManyGuesses => Self::TooManyGuesses,
            Refusal::Full => Self::Full,
            Refusal::Removed => Self::Removed,
        }
    }
}

//! What can end an online game, in the words that its player is shown.

/// Why an online game is over, or never began.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Failure {
    #[error("The code is wrong. Ask the host for the one on their screen.")]
    WrongCode,
    #[error("The host has had too many wrong codes from here. Wait a little, and try again.")]
    TooManyGuesses,
    #[error("The host runs another version of Pong. Both of you need the same one.")]
    OtherVersion,
    #[error("That game is full: someone has joined it already.")]
    Full,
    #[error("No answer from the host. Check the address and the port, and that a firewall lets UDP through.")]
    NoAnswer,
    #[error("{0}")]
    Unreachable(String),
    #[error("The host asked for rules that cannot be played.")]
    BadRules,
    #[error("The connection is lost: the other player was silent for 10 seconds.")]
    Silent,
    #[error("The other player has left.")]
    Left,
    #[error("The two games fell out of step (a desync), so the match was stopped.")]
    Desync,
}

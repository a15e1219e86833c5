//! Compares names that a user typed, and prints messages about them.

use std::fmt::Display;
use std::io::{self, Write};

/// A name without its case, and without the spaces, hyphens and underscores between its words.
pub(crate) fn plain(name: &str) -> String {
    name.trim().replace([' ', '-', '_'], "").to_lowercase()
}

/// A user's text, made short and safe to print.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

/// Writes to standard error. Unlike `eprintln!`, it does not panic when that is closed.
pub(crate) fn complain(message: impl Display) {
    _ = writeln!(io::stderr(), "pong: {message}");
}

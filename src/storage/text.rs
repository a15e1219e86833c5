//! Compares names that a user typed, and prints messages about them.

use std::fmt::Display;
use std::io::{self, Write};

/// Lowercases `name` and removes spaces, hyphens and underscores, so that names can be compared loosely.
pub(crate) fn normalize_name(name: &str) -> String {
    name.trim().replace([' ', '-', '_'], "").to_lowercase()
}

/// Quotes and escapes up to 40 characters of a user's text, so that it is safe to print in a message.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

/// Prints "pong: MESSAGE" to standard error. Unlike `eprintln!`, it does not panic if the stream is closed.
pub(crate) fn print_stderr(message: impl Display) {
    _ = writeln!(io::stderr(), "pong: {message}");
}

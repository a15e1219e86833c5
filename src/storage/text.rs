//! Compares names that a user typed, and prints messages about them.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

/// Lowercases `name` and removes spaces, hyphens and underscores, so that names can be compared loosely.
pub(crate) fn normalize_name(name: &str) -> String {
    name.trim().replace([' ', '-', '_'], "").to_lowercase()
}

/// Whether the file's name begins with a dot.
pub(crate) fn is_hidden(path: &Path) -> bool {
    path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
}

/// Quotes and escapes up to 40 characters of a user's text, so that it is safe to print in a message.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

/// Prints "pong: MESSAGE" to standard error. Unlike `eprintln!`, it does not panic if the stream is closed.
pub(crate) fn print_stderr(message: impl Display) {
    _ = writeln!(io::stderr(), "pong: {message}");
}

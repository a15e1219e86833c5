//! Reading what users supply, within limits, and telling them what is wrong with it.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Reads a whole file, or fails once it proves to be over the limit.
pub(crate) fn read_limited(path: &Path, megabytes: u64) -> io::Result<Vec<u8>> {
    let (limit, mut bytes) = (megabytes * 1_000_000, Vec::new());
    if File::open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("it is over the limit of {megabytes} MB")));
    }
    Ok(bytes)
}

/// A text file, however an editor saved it.
#[derive(Default)]
pub(crate) struct TextFile {
    /// Its lines end in `\n`.
    pub(crate) text: String,
    pub(crate) crlf: bool,
}

impl TextFile {
    pub(crate) fn read(path: &Path, megabytes: u64) -> io::Result<Self> {
        let bytes = read_limited(path, megabytes)?;
        let encoding = match bytes[..] {
            [_, 0, ..] => UTF_16LE,
            [0, _, ..] => UTF_16BE,
            _ if Encoding::utf8_valid_up_to(&bytes) == bytes.len() => UTF_8,
            _ => WINDOWS_1252,
        };
        // A byte-order mark outranks the guess.
        let text = encoding.decode(&bytes).0;
        Ok(Self { crlf: text.contains("\r\n"), text: text.replace("\r\n", "\n").replace('\r', "\n") })
    }
}

/// A user's text, made short and safe to print.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

/// Writes to standard error. Unlike `eprintln!`, it does not panic when that is closed.
pub(crate) fn complain(message: impl Display) {
    _ = writeln!(io::stderr(), "pong: {message}");
}

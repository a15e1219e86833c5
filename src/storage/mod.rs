//! The user's folders, reading and saving what is in them, and telling what is wrong with it.

mod atomic;
mod disk;
mod document;
pub(crate) mod folders;
mod lenient;
mod lock;
mod saver;

#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

pub(crate) use atomic::{LockedFolder, behind_links, remove_leftovers, replaceable};
pub(crate) use disk::{Disk, SaveSystems, plugin};
pub(crate) use document::{
    FileError, Flaw, Format, TomlFile, number, set_aside_if_zeroed, spelled, spelling,
};
pub(crate) use lock::Lock;
pub(crate) use saver::Saver;

/// Reads a whole file, or fails once it proves to be over the limit, in bytes.
pub(crate) fn read_limited(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(over_limit(limit));
    }
    Ok(bytes)
}

pub(crate) fn over_limit(bytes: u64) -> io::Error {
    let (amount, unit) = if bytes < 1_000_000 { (bytes / 1000, "KB") } else { (bytes / 1_000_000, "MB") };
    io::Error::other(format!("it is over the limit of {amount} {unit}"))
}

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

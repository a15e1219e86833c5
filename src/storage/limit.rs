//! Reads a file with a limit on its size.

use std::io::{self, Read};
use std::path::Path;

/// Reads a whole file, or fails as soon as it exceeds `limit` bytes.
pub(crate) fn read_limited(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if super::open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(over_limit(limit));
    }
    Ok(bytes)
}

/// The error for a file that is larger than `bytes`.
pub(crate) fn over_limit(bytes: u64) -> io::Error {
    let (amount, unit) = if bytes < 1_000_000 { (bytes / 1000, "KB") } else { (bytes / 1_000_000, "MB") };
    io::Error::other(format!("it is over the limit of {amount} {unit}"))
}

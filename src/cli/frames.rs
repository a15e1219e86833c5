//! Reads a frames file: one frame time in milliseconds a line.

use std::path::Path;
use std::time::Duration;

use super::{Outcome, cannot};
use crate::files::{TextFile, quoted};

const MOST_MEGABYTES: u64 = 64;

/// A day. The game counts 100 ms of any frame at most.
const LONGEST_MILLISECONDS: f64 = 86_400_000.0;

pub(super) fn read(path: &Path) -> Outcome<Vec<Duration>> {
    let text = TextFile::read(path, MOST_MEGABYTES).map_err(cannot("read", path))?.text;
    let mut frames = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let entry = line.split('#').next().unwrap_or_default().trim();
        match entry.trim_matches('"').parse::<f64>() {
            Ok(time) if (0.0..=LONGEST_MILLISECONDS).contains(&time) => {
                frames.push(Duration::from_secs_f64(time.abs() / 1e3))
            }
            _ if entry.is_empty() => {}
            _ => {
                let (line, entry) = (index + 1, quoted(entry));
                let cause = format!(
                    "line {line}: {entry} is not a frame time, in milliseconds from 0 to {LONGEST_MILLISECONDS}"
                );
                return Err(cannot("use", path)(cause));
            }
        }
    }
    if frames.is_empty() {
        return Err(cannot("use", path)("it is empty; it needs one frame time in milliseconds on each line"));
    }
    Ok(frames)
}

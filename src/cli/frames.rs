//! Reads a frames file: one frame time in milliseconds a line. It is streamed, so its size costs no memory.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;
use std::time::Duration;

use encoding_rs_io::DecodeReaderBytes;

use super::{Outcome, cannot};
use crate::storage::{over_limit, quoted};

const MOST_BYTES: u64 = 64_000_000;

/// Only a comment can be longer, and the rest of it is passed over.
const LONGEST_LINE: usize = 200;

/// A day. The game counts 100 ms of any frame at most.
const LONGEST_MILLISECONDS: f64 = 86_400_000.0;

/// A checked copy of the file, which may have been a pipe.
pub(super) struct Frames(File);

impl Frames {
    pub(super) fn open(path: &Path) -> Outcome<Self> {
        let copied = || {
            let mut copy = tempfile::tempfile()?;
            match io::copy(&mut File::open(path)?.take(MOST_BYTES + 1), &mut copy)? {
                ..=MOST_BYTES => Ok(Self(copy)),
                _ => Err(over_limit(MOST_BYTES)),
            }
        };
        let frames = copied().map_err(cannot("read", path))?;
        let count = frames.times().try_fold(0, |count, time| time.map(|_| count + 1));
        match count.map_err(cannot("use", path))? {
            0 => {
                Err(cannot("use", path)("it is empty; it needs one frame time in milliseconds on each line"))
            }
            _ => Ok(frames),
        }
    }

    /// From the start, each time.
    pub(super) fn times(&self) -> impl Iterator<Item = Result<Duration, String>> {
        let mut is_first = true;
        lines(&self.0).zip(1..).filter_map(move |(line, number): (io::Result<String>, u64)| {
            let line = match line {
                Ok(line) => line,
                Err(error) => return Some(Err(error.to_string())),
            };
            let entry = entry(&line)?;
            let may_be_header = std::mem::take(&mut is_first) && entry.starts_with(char::is_alphabetic);
            match entry.replacen(',', ".", 1).parse::<f64>() {
                Ok(time) if (0.0..=LONGEST_MILLISECONDS).contains(&time) => {
                    Some(Ok(Duration::from_secs_f64(time.abs() / 1e3)))
                }
                Err(_) if may_be_header => None,
                _ => Some(Err(format!(
                    "line {number}: {} is not a frame time, in milliseconds from 0 to {LONGEST_MILLISECONDS}",
                    quoted(entry)
                ))),
            }
        })
    }
}

fn lines(mut file: &File) -> impl Iterator<Item = io::Result<String>> {
    let rewound = file.rewind().err().map(Err);
    let mut bytes = BufReader::new(DecodeReaderBytes::new(file)).bytes().peekable();
    rewound.into_iter().chain(std::iter::from_fn(move || {
        bytes.peek()?;
        let mut line = Vec::new();
        while let Some(byte) = bytes.next() {
            match byte {
                Ok(b'\r') if matches!(bytes.peek(), Some(Ok(b'\n'))) => {}
                Ok(b'\r' | b'\n') => break,
                Ok(byte) => line.extend((line.len() < LONGEST_LINE).then_some(byte)),
                Err(error) => return Some(Err(error)),
            }
        }
        Some(Ok(String::from_utf8_lossy(&line).into_owned()))
    }))
}

/// A line without its comment, its quotes and a spreadsheet's empty cells, unless nothing is left.
fn entry(line: &str) -> Option<&str> {
    let is_padding = |letter: char| letter.is_whitespace() || ",;\"\u{feff}".contains(letter);
    let cell =
        line.trim_end_matches(is_padding).trim_start_matches(|letter| letter != ',' && is_padding(letter));
    // Such as #N/A and #DIV/0!, which stand where a time is missing.
    let is_error = cell.starts_with('#')
        && cell.contains(['/', '!', '?'])
        && !cell.contains(|letter: char| letter.is_lowercase() || letter.is_whitespace());
    let entry = if is_error { cell } else { cell.split('#').next()?.trim_end_matches(is_padding) };
    Some(entry).filter(|entry| !entry.is_empty())
}

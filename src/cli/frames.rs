//! Reads the file for `simulate --frames`, which has one frame time in milliseconds on each line.
//! The file is streamed, so only one line is in memory at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::time::Duration;

use encoding_rs_io::DecodeReaderBytes;

use super::{CommandResult, cannot};
use crate::storage::{over_limit, quoted};

const MAX_BYTES: u64 = 64_000_000;

/// One day. The game clamps each frame to 100 ms anyway.
const MAX_FRAME_MILLISECONDS: f64 = 86_400_000.0;

/// A validated temporary copy of a frames file. The original may be a pipe, which can be read only once.
pub(super) struct Frames(File);

impl Frames {
    pub(super) fn open(path: &Path) -> CommandResult<Self> {
        let copied = || {
            let mut copy = tempfile::tempfile()?;
            match io::copy(&mut File::open(path)?.take(MAX_BYTES + 1), &mut copy)? {
                ..=MAX_BYTES => Ok(Self(copy)),
                _ => Err(over_limit(MAX_BYTES)),
            }
        };
        let frames = copied().map_err(cannot("read", path))?;
        let count = frames.times().try_fold(0, |count, time| time.map(|_| count + 1));
        if count.map_err(cannot("use", path))? == 0 {
            return Err(cannot("use", path)(
                "it is empty; it needs one frame time in milliseconds on each line",
            ));
        }
        Ok(frames)
    }

    /// Iterates over the frame times. Each call starts again from the top of the file.
    pub(super) fn times(&self) -> impl Iterator<Item = Result<Duration, String>> {
        let mut file = &self.0;
        let rewind_error = file.rewind().err().map(Err);
        let lines = rewind_error.into_iter().chain(BufReader::new(DecodeReaderBytes::new(file)).split(b'\n'));
        let mut is_first_entry = true;
        lines.zip(1..).filter_map(move |(line, number): (io::Result<Vec<u8>>, u64)| {
            let time = line
                .map_err(|error| error.to_string())
                .and_then(|line| parse_line(String::from_utf8_lossy(&line).trim(), &mut is_first_entry));
            time.map_err(|problem| format!("line {number}: {problem}")).transpose()
        })
    }
}

/// Returns `None` for a blank line, a comment or the header row, which only the first entry can be.
fn parse_line(line: &str, is_first_entry: &mut bool) -> Result<Option<Duration>, String> {
    if line.contains('\r') {
        return Err("a carriage return alone does not end a line; save the file with LF or CRLF".into());
    }
    // A spreadsheet error, such as #N/A or #DIV/0!, stands for a missing time, so it is not a comment.
    let cell = trim_cell(line);
    let is_error = cell.starts_with('#')
        && cell.contains(['/', '!', '?'])
        && !cell.contains(|letter: char| letter.is_lowercase() || letter.is_whitespace());
    let entry = if is_error { cell } else { trim_cell(cell.split('#').next().unwrap_or_default()) };
    if entry.is_empty() {
        return Ok(None);
    }
    let may_be_header = std::mem::take(is_first_entry) && entry.starts_with(char::is_alphabetic);
    match entry.replacen(',', ".", 1).parse::<f64>() {
        Ok(time) if (0.0..=MAX_FRAME_MILLISECONDS).contains(&time) => {
            Ok(Some(Duration::from_secs_f64(time.abs() / 1e3)))
        }
        Err(_) if may_be_header => Ok(None),
        _ => Err(format!(
            "{} is not a frame time, in milliseconds from 0 to {MAX_FRAME_MILLISECONDS}",
            quoted(entry)
        )),
    }
}

/// Removes trailing commas, and the quotes that CSV puts around a cell such as `16,7`.
fn trim_cell(cell: &str) -> &str {
    cell.trim_end_matches([',', ' ', '\t']).trim_matches('"')
}

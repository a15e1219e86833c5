//! Reads and edits versioned TOML files that people also edit by hand, such as settings, courts and ladder
//! progress. Reading is tolerant, and editing keeps comments and unknown keys.

use std::io;
use std::ops::Range;
use std::path::Path;

use toml_edit::{Document, DocumentMut, Item, TableLike};

use super::lenient::{self, line_at};
use super::{LockedFolder, create_dir_all, normalize_name, read_limited, rename, replaceable_path};

/// The version of a file that has no `version` key.
const FIRST_VERSION: i64 = 1;

/// The limits for one kind of TOML file.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    /// The newest format version that this game can read.
    pub(crate) newest_version: i64,
    pub(crate) max_bytes: u64,
}

/// At most this many problems in a file are described. The rest are only counted.
const MAX_PROBLEMS: usize = 20;

/// A problem in a file: its byte range, if known, and a message.
pub(crate) type FileProblem = (Option<Range<usize>>, String);

/// Why a file cannot be read or saved. A file that cannot be read is never overwritten.
#[derive(Debug, thiserror::Error)]
pub(crate) enum FileError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("line {line} is not valid TOML: {cause}")]
    Syntax { line: usize, cause: String },
    #[error("it has version {0}, from a newer Pong; this one reads up to version {1}")]
    Newer(f64, i64),
    #[error("it has bytes that are not UTF-8, and saving would lose them")]
    Lossy,
}

/// A parsed TOML file, with what is needed to write it back faithfully.
pub(crate) struct TomlFile {
    pub(crate) document: Document<String>,
    /// The original contents, from which invalid bytes are restored on saving.
    bytes: Vec<u8>,
    /// Whether the file uses Windows line endings.
    crlf: bool,
    /// Whether decoding replaced any invalid bytes with U+FFFD.
    has_invalid_bytes: bool,
}

/// Converts a string, number or boolean to text, so that `120`, `120.0` and `"120"` are all read alike.
pub(crate) fn value_as_text(value: &toml_edit::Value) -> Option<String> {
    Some(match value {
        toml_edit::Value::String(text) => text.value().clone(),
        toml_edit::Value::Integer(number) => number.value().to_string(),
        toml_edit::Value::Float(number) => number.value().to_string(),
        toml_edit::Value::Boolean(flag) => flag.value().to_string(),
        _ => return None,
    })
}

/// The key in `table` that matches `key`, ignoring case and separators, or `key` itself if there is none.
pub(crate) fn matching_key(table: &dyn TableLike, key: &str) -> String {
    table
        .iter()
        .map(|(existing, _)| existing)
        .find(|existing| normalize_name(existing) == normalize_name(key))
        .unwrap_or(key)
        .into()
}

/// Reads a finite number, which may be written as a string.
pub(crate) fn number(value: &toml_edit::Value) -> Option<f64> {
    value_as_text(value)?.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// A power cut can leave a file full of zero bytes. Renames such a file to `*.damaged`, so that saving can
/// continue, and returns a message for the player.
pub(crate) fn set_aside_if_zeroed(path: &Path) -> Option<String> {
    // Skip anything but a regular file, because reading a pipe would consume its contents.
    let real = path.canonicalize().ok().filter(|real| real.is_file())?;
    read_limited(&real, 1_000_000).ok().filter(|bytes| bytes.iter().max() == Some(&0))?;
    let aside = real.with_added_extension("damaged");
    rename(&real, &aside).ok()?;
    let (path, aside) = (path.display(), aside.file_name()?.display());
    Some(format!(
        "{path} held only zero bytes, as after a power cut. It is now {aside}, and a new one is begun."
    ))
}

impl TomlFile {
    /// Parses UTF-8, or UTF-16 with a byte-order mark. Fails if the version is newer than `format` allows.
    pub(crate) fn decode(bytes: Vec<u8>, format: Format) -> Result<Self, FileError> {
        let (text, _, has_invalid_bytes) = encoding_rs::UTF_8.decode(&bytes);
        let parsed = lenient::parse(&text.replace("\r\n", "\n").replace('\r', "\n"));
        let (crlf, document) =
            (text.contains("\r\n"), parsed.map_err(|(line, cause)| FileError::Syntax { line, cause })?);
        // A later release might write its version as 2, 1.5 or "2.0.1".
        let version =
            document.get("version").and_then(Item::as_value).and_then(value_as_text).unwrap_or_default();
        match version.trim().split('.').take(2).collect::<Vec<_>>().join(".").parse() {
            Ok(version) if version > format.newest_version as f64 => {
                Err(FileError::Newer(version, format.newest_version))
            }
            _ => Ok(Self { document, bytes, crlf, has_invalid_bytes }),
        }
    }

    /// Reads and parses `path`. A missing file is treated as empty.
    pub(crate) fn read(path: &Path, format: Format) -> Result<Self, FileError> {
        let bytes = match read_limited(path, format.max_bytes) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        Self::decode(bytes, format)
    }

    /// The number of the line on which `span` starts, counted from 1.
    pub(crate) fn line(&self, span: Option<Range<usize>>) -> usize {
        line_at(self.document.raw(), span.map_or(0, |span| span.start))
    }

    /// Problems that do not stop the file from being used: invalid bytes, or a version other than 1.
    pub(crate) fn general_problems(&self) -> Vec<FileProblem> {
        let stray = self.document.raw().find(char::REPLACEMENT_CHARACTER).filter(|_| self.has_invalid_bytes);
        let stray = stray.map(|at| (Some(at..at), "a byte here is not UTF-8; save the file as UTF-8".into()));
        let version = self
            .document
            .get("version")
            .filter(|item| item.as_value().and_then(number) != Some(FIRST_VERSION as f64));
        stray
            .into_iter()
            .chain(version.map(|item| (item.span(), format!("version must be {FIRST_VERSION}"))))
            .collect()
    }

    /// Formats a message for each of `problems`, with the file name and the line number.
    pub(crate) fn describe(&self, path: &Path, problems: &[FileProblem]) -> Vec<String> {
        let (name, (described, more)) = (path.display(), problems.split_at(problems.len().min(MAX_PROBLEMS)));
        let described = described
            .iter()
            .map(|(span, problem)| format!("{name}, line {}: {problem}", self.line(span.clone())));
        described
            .chain((!more.is_empty()).then(|| format!("{name}: and {} more problems", more.len())))
            .collect()
    }

    /// A document that has only its version.
    pub(crate) fn blank() -> DocumentMut {
        toml_edit::Table::from_iter([("version", toml_edit::value(FIRST_VERSION))]).into()
    }

    /// Sets `key` in the table `name`, and creates the table if it is missing.
    pub(crate) fn set(
        document: &mut DocumentMut,
        name: &str,
        key: &str,
        value: toml_edit::Value,
    ) -> io::Result<()> {
        let table = document.entry(name).or_insert_with(toml_edit::table).as_table_like_mut();
        let table = table.ok_or_else(|| io::Error::other(format!("its {name} is not a table")))?;
        Self::set_key(table, key, value);
        Ok(())
    }

    /// Sets `key` in `table`, and keeps any comment after the old value.
    pub(crate) fn set_key(table: &mut dyn TableLike, key: &str, mut value: toml_edit::Value) {
        match table.get_mut(key) {
            Some(item) => {
                if let Some(old) = item.as_value() {
                    *value.decor_mut() = old.decor().clone();
                }
                *item = Item::Value(value);
            }
            None => _ = table.insert(key, Item::Value(value)),
        }
    }

    /// Locks and rereads the file, applies `change`, and replaces the file atomically. Everything else in the
    /// file is kept, but it is saved as UTF-8 with no byte-order mark.
    pub(crate) fn edit(
        path: &Path,
        format: Format,
        change: impl FnOnce(&mut DocumentMut) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let path = replaceable_path(path)?;
        create_dir_all(path.parent().unwrap_or(&path))?;
        let folder = LockedFolder::containing(&path)?;

        let Self { document, bytes, crlf, has_invalid_bytes } = Self::read(&path, format)?;
        let mut document = document.into_mut();
        document.entry("version").or_insert(toml_edit::value(FIRST_VERSION));
        change(&mut document)?;
        let text = document.to_string().replace('\n', if crlf { "\r\n" } else { "\n" });
        let new = if has_invalid_bytes {
            restore_invalid_bytes(&text, &bytes).ok_or(FileError::Lossy)?
        } else {
            text.into()
        };

        folder.write(&path, &new)?;
        Ok(())
    }
}

/// Encodes `text`, restoring each U+FFFD to the invalid bytes of `old` that it replaced. Returns `None` if
/// the number of U+FFFD characters differs from the number of invalid sequences.
fn restore_invalid_bytes(text: &str, old: &[u8]) -> Option<Vec<u8>> {
    let strays: Vec<_> =
        old.utf8_chunks().map(|chunk| chunk.invalid()).filter(|bytes| !bytes.is_empty()).collect();
    let parts: Vec<_> = text.split(char::REPLACEMENT_CHARACTER).map(str::as_bytes).collect();
    let joined =
        parts.iter().zip(strays.iter().copied().chain([&[][..]])).flat_map(|(part, stray)| [*part, stray]);
    (parts.len() == strays.len() + 1).then(|| joined.flatten().copied().collect())
}

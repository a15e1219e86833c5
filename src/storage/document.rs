//! A versioned TOML file that people edit: read as they really save it, and changed without losing
//! anything that they wrote. Settings, courts and ladder progress are all of this kind.

use std::fs;
use std::io;
use std::ops::Range;
use std::path::Path;

use toml_edit::{Document, DocumentMut, Item, TableLike};

use super::lenient::{self, line_at};
use super::{LockedFolder, plain, read_limited, replaceable};

/// That of a file which names none.
const FIRST_VERSION: i64 = 1;

/// One kind of such a file.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub(crate) newest: i64,
    pub(crate) most_bytes: u64,
}

/// Past this many, the flaws in one file are only counted.
const MOST_FLAWS: usize = 20;

/// Where in a file something is wrong, and what.
pub(crate) type Flaw = (Option<Range<usize>>, String);

/// Why a file cannot be used at all. Such a file is never overwritten.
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

pub(crate) struct TomlFile {
    pub(crate) document: Document<String>,
    bytes: Vec<u8>,
    crlf: bool,
    /// Some bytes were not text.
    garbled: bool,
}

/// A plain value as text, so that `120`, `120.0` and `"120"` are all read alike.
pub(crate) fn spelling(value: &toml_edit::Value) -> Option<String> {
    Some(match value {
        toml_edit::Value::String(text) => text.value().clone(),
        toml_edit::Value::Integer(number) => number.value().to_string(),
        toml_edit::Value::Float(number) => number.value().to_string(),
        toml_edit::Value::Boolean(flag) => flag.value().to_string(),
        _ => return None,
    })
}

/// `key`, as `table` spells it if it has it.
pub(crate) fn spelled(table: &dyn TableLike, key: &str) -> String {
    table.iter().map(|(own, _)| own).find(|own| plain(own) == plain(key)).unwrap_or(key).into()
}

pub(crate) fn number(value: &toml_edit::Value) -> Option<f64> {
    spelling(value)?.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// A power cut can leave a file as nothing but zero bytes. This moves such a file out of the way, so
/// that saving goes on, and says so.
pub(crate) fn set_aside_if_zeroed(path: &Path) -> Option<String> {
    // Reading a pipe would use it up.
    let real = path.canonicalize().ok().filter(|real| real.is_file())?;
    read_limited(&real, 1_000_000).ok().filter(|bytes| bytes.iter().max() == Some(&0))?;
    let aside = real.with_added_extension("damaged");
    fs::rename(&real, &aside).ok()?;
    let (path, aside) = (path.display(), aside.file_name()?.display());
    Some(format!(
        "{path} held only zero bytes, as after a power cut. It is now {aside}, and a new one is begun."
    ))
}

impl TomlFile {
    pub(crate) fn decode(bytes: Vec<u8>, format: Format) -> Result<Self, FileError> {
        let (text, _, garbled) = encoding_rs::UTF_8.decode(&bytes);
        let parsed = lenient::parse(&text.replace("\r\n", "\n").replace('\r', "\n"));
        let (crlf, document) =
            (text.contains("\r\n"), parsed.map_err(|(line, cause)| FileError::Syntax { line, cause })?);
        // A later release might spell its version 2, 1.5 or "2.0.1".
        let version = document.get("version").and_then(Item::as_value).and_then(spelling).unwrap_or_default();
        match version.trim().split('.').take(2).collect::<Vec<_>>().join(".").parse() {
            Ok(version) if version > format.newest as f64 => Err(FileError::Newer(version, format.newest)),
            _ => Ok(Self { document, bytes, crlf, garbled }),
        }
    }

    /// A missing file reads as an empty one.
    pub(crate) fn read(path: &Path, format: Format) -> Result<Self, FileError> {
        let bytes = match read_limited(path, format.most_bytes) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        Self::decode(bytes, format)
    }

    pub(crate) fn line(&self, span: Option<Range<usize>>) -> usize {
        line_at(self.document.raw(), span.map_or(0, |span| span.start))
    }

    /// What is wrong with the file as a whole, though it can be used, and where.
    pub(crate) fn flaws(&self) -> Vec<Flaw> {
        let stray = self.document.raw().find(char::REPLACEMENT_CHARACTER).filter(|_| self.garbled);
        let stray = stray.map(|at| (Some(at..at), "a byte here is not UTF-8; save the file as UTF-8".into()));
        let version = self
            .document
            .get("version")
            .filter(|it| it.as_value().and_then(number) != Some(FIRST_VERSION as f64));
        stray
            .into_iter()
            .chain(version.map(|it| (it.span(), format!("version must be {FIRST_VERSION}"))))
            .collect()
    }

    /// A message for each of `flaws`, which names the file and the line.
    pub(crate) fn describe(&self, path: &Path, flaws: &[Flaw]) -> Vec<String> {
        let (name, (told, more)) = (path.display(), flaws.split_at(flaws.len().min(MOST_FLAWS)));
        let told =
            told.iter().map(|(span, flaw)| format!("{name}, line {}: {flaw}", self.line(span.clone())));
        told.chain((!more.is_empty()).then(|| format!("{name}: and {} more problems", more.len()))).collect()
    }

    /// A document that has only its version.
    pub(crate) fn blank() -> DocumentMut {
        toml_edit::Table::from_iter([("version", toml_edit::value(FIRST_VERSION))]).into()
    }

    /// Sets a key of the table `name`.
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

    /// The comment after its old value stays.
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

    /// Changes the file as it is on disk now, atomically, and leaves all else in it alone.
    pub(crate) fn edit(
        path: &Path,
        format: Format,
        change: impl FnOnce(&mut DocumentMut) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let path = replaceable(path)?;
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        let folder = LockedFolder::containing(&path)?;

        let Self { document, bytes, crlf, garbled } = Self::read(&path, format)?;
        let mut document = document.into_mut();
        document.entry("version").or_insert(toml_edit::value(FIRST_VERSION));
        change(&mut document)?;
        let text = document.to_string().replace('\n', if crlf { "\r\n" } else { "\n" });
        let new =
            if garbled { with_stray_bytes(&text, &bytes).ok_or(FileError::Lossy)? } else { text.into() };

        folder.write(&path, &new)?;
        Ok(())
    }
}

/// `text`, with each replacement character turned back into the bytes of `old` that it stood for.
fn with_stray_bytes(text: &str, old: &[u8]) -> Option<Vec<u8>> {
    let strays: Vec<_> = old.utf8_chunks().map(|chunk| chunk.invalid()).filter(|it| !it.is_empty()).collect();
    let parts: Vec<_> = text.split(char::REPLACEMENT_CHARACTER).map(str::as_bytes).collect();
    let joined =
        parts.iter().zip(strays.iter().copied().chain([&[][..]])).flat_map(|(part, stray)| [*part, stray]);
    (parts.len() == strays.len() + 1).then(|| joined.flatten().copied().collect())
}

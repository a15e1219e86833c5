//! Parses court files, and embeds the built-in courts. `docs/courts.md` describes the format.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use strum::VariantArray;
use toml_edit::{Item, Table, TableLike, Value};

use crate::game::{Court, Look, MAX_PIECES, Piece, Twins};
use crate::storage::{
    FileError, FileProblem, Format, TomlFile, normalize_name, number, quoted, read_limited, value_as_text,
};

pub(super) const FORMAT: Format = Format { newest_version: 2, max_bytes: 64_000 };

macro_rules! built_in {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../assets/courts/", $name, ".toml")))),+] };
}

#[rustfmt::skip]
const BUILT_IN: [(&str, &str); 14] = built_in!(
    "open", "cushions", "lanes", "bumpers", "keyhole", "windmills", "pinball", "shuttles",
    "speedway", "wormhole", "breakout", "whirlpool", "glacier", "volcano"
);

/// The keys of a `[[piece]]` table.
pub(super) const PIECE_KEYS: [&str; 7] = ["shape", "at", "size", "angle", "spin", "slide", "period"];

/// Why a court file cannot be read. The message includes the line number, if known.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct CourtError(String);

impl From<FileError> for CourtError {
    fn from(error: FileError) -> Self {
        Self(error.to_string())
    }
}

impl Court {
    /// The courts that come with the game.
    pub fn built_in() -> impl Iterator<Item = Self> + Clone {
        static COURTS: LazyLock<[Court; BUILT_IN.len()]> = LazyLock::new(|| {
            BUILT_IN.map(|(name, text)| parse(name, text.into()).expect("the built-in courts are valid"))
        });
        COURTS.iter().copied()
    }

    /// Reads a court file, and names the court after it.
    ///
    /// # Errors
    /// If the file cannot be read, or holds anything but a court within the limits.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, CourtError> {
        let name = path.as_ref().file_stem().unwrap_or_default().to_string_lossy();
        parse(&name, read_limited(path.as_ref(), FORMAT.max_bytes).map_err(FileError::Io)?)
    }
}

fn parse(name: &str, bytes: Vec<u8>) -> Result<Court, CourtError> {
    let file = TomlFile::decode(bytes, FORMAT)?;
    read_court(name, file.document.as_table())
        .map_err(|(span, cause)| CourtError(format!("line {}: {cause}", file.line(span))))
}

pub(super) fn read_court(name: &str, root: &Table) -> Result<Court, FileProblem> {
    reject_unknown_keys(root, &["version", "twins", "palette", "floor", "finish", "piece"])?;
    let twins = choice(root, "twins")?.unwrap_or(Twins::Mirrored);
    let look = Look {
        palette: choice(root, "palette")?.unwrap_or_default(),
        floor: choice(root, "floor")?.unwrap_or_default(),
        finish: choice(root, "finish")?.unwrap_or_default(),
    };
    let tables: Vec<(&dyn TableLike, _)> = match root.get("piece") {
        None => Vec::new(),
        Some(Item::ArrayOfTables(tables)) => tables.iter().map(|table| (table as _, table.span())).collect(),
        Some(Item::Value(Value::Array(list))) if list.iter().all(Value::is_inline_table) => {
            list.iter().filter_map(Value::as_inline_table).map(|table| (table as _, table.span())).collect()
        }
        Some(item) => vec![(
            item.as_table_like().ok_or((item.span(), "each piece must begin with [[piece]]".into()))?,
            item.span(),
        )],
    };
    if let Some((_, span)) = tables.get(MAX_PIECES) {
        return Err((
            span.clone(),
            format!("a court has {MAX_PIECES} pieces at most, and this has {}", tables.len()),
        ));
    }
    let pieces = tables.into_iter().map(|(table, span)| {
        let piece = read_piece(table, span.clone())?;
        let span_of = |key| table.get(key).and_then(Item::span).or(span);
        piece.check(twins).map(|()| piece).map_err(|limit| (span_of(limit.key()), limit.to_string()))
    });
    Ok(Court::new(name, twins, look, &pieces.collect::<Result<Vec<_>, _>>()?))
}

pub(super) fn read_piece(table: &dyn TableLike, span: Option<Range<usize>>) -> Result<Piece, FileProblem> {
    reject_unknown_keys(table, &PIECE_KEYS)?;
    let missing = |key: &str| (span.clone(), format!("this piece needs its {key}"));
    // A number too large for an `i16` saturates, and the piece's limit check then rejects it.
    let to_i16 = |number: f64| number.round() as i16;
    let one = |key| Ok::<_, FileProblem>(numbers(table, key, 1..=1)?.map(|[only, _]| only));
    Ok(Piece {
        shape: choice(table, "shape")?.ok_or_else(|| missing("shape"))?,
        at: numbers(table, "at", 2..=2)?.ok_or_else(|| missing("at"))?.map(to_i16),
        size: numbers(table, "size", 1..=2)?.ok_or_else(|| missing("size"))?.map(to_i16),
        angle: one("angle")?.map_or(0, to_i16),
        spin: one("spin")?.map_or(0, to_i16),
        slide: numbers(table, "slide", 2..=2)?.unwrap_or_default().map(to_i16),
        period: (one("period")?.unwrap_or(4.0) * 1e3).round() as u16,
    })
}

/// Fails on the first key of `table` that is not in `known`.
fn reject_unknown_keys(table: &dyn TableLike, known: &[&str]) -> Result<(), FileProblem> {
    table.iter().find(|(key, _)| !known.contains(key)).map_or(Ok(()), |(key, item)| {
        let span = table.key(key).and_then(toml_edit::Key::span).or(item.span());
        Err((span, format!("there is no key {} here; there are {}", quoted(key), known.join(", "))))
    })
}

/// Reads an enum variant by name. `None` if the key is absent.
fn choice<T: Copy + Display + VariantArray>(
    table: &dyn TableLike,
    key: &str,
) -> Result<Option<T>, FileProblem> {
    let Some(item) = table.get(key) else { return Ok(None) };
    let given = item.as_value().and_then(value_as_text).unwrap_or_default();
    let found = T::VARIANTS
        .iter()
        .find(|choice| choice.to_string() == normalize_name(&given))
        .map(|&choice| Some(choice));
    let names: Vec<_> = T::VARIANTS.iter().map(T::to_string).collect();
    found.ok_or_else(|| {
        (item.span(), format!("{key} must be one of {}, not {}", names.join(", "), quoted(&given)))
    })
}

/// Reads a number or a list of numbers as a pair. A single number fills both elements. `count` is how many
/// numbers are allowed. `None` if the key is absent.
fn numbers(
    table: &dyn TableLike,
    key: &str,
    count: std::ops::RangeInclusive<usize>,
) -> Result<Option<[f64; 2]>, FileProblem> {
    let Some(item) = table.get(key) else { return Ok(None) };
    let read: Option<Vec<_>> = match item.as_array() {
        Some(list) => list.iter().map(number).collect(),
        None => item.as_value().and_then(number).map(|only| vec![only]),
    };
    let wanted = ["a number", "a number, or two as in [200, 20]", "two numbers, as in [0, 250]"]
        [count.start() + count.end() - 2];
    let read = read
        .filter(|read| count.contains(&read.len()))
        .ok_or((item.span(), format!("{key} must be {wanted}")))?;
    Ok(Some([read[0], read[read.len() - 1]]))
}

//! Writes a court to its TOML file, preserving all comments and the formatting of unchanged values.

use std::io;
use std::path::Path;

use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, Value};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::courts::{FORMAT, PIECE_KEYS, read_court, read_piece};
use crate::game::{Court, Look, Piece, Shape, Twins};
use crate::storage::{FileError, TomlFile, normalize_name, value_as_text};

/// Writes `court` to `path`. `may_write` is called while the file is locked against other running copies of
/// the game. If `may_write` returns false, the save fails with `AlreadyExists`.
pub(super) fn save(path: &Path, court: &Court, may_write: impl FnOnce() -> bool) -> Result<(), FileError> {
    TomlFile::edit(path, FORMAT, |document| {
        if !may_write() {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        let before = document.to_string();
        write_top_level_keys(document, court);
        write_pieces(document, court);
        keep_comments(document, &before);
        // Validate the result, because someone may have broken the file by hand since it was read.
        read_court(court.name(), document.as_table()).map(drop).map_err(|(_, cause)| io::Error::other(cause))
    })
}

/// Writes the top-level keys: the version, and each of the twin and look settings that changed.
fn write_top_level_keys(document: &mut DocumentMut, court: &Court) {
    let top_level_values = |twins: Twins, look: Look| {
        [
            ("twins", twins.to_string()),
            ("palette", look.palette.to_string()),
            ("floor", look.floor.to_string()),
            ("finish", look.finish.to_string()),
        ]
    };
    TomlFile::set_key(document.as_table_mut(), "version", FORMAT.newest_version.into());
    let defaults = top_level_values(Twins::Mirrored, Look::default());
    for ((key, new), (_, default)) in top_level_values(court.twins, court.look).into_iter().zip(defaults) {
        if document
            .get(key)
            .and_then(Item::as_value)
            .and_then(value_as_text)
            .map_or(default, |old| normalize_name(&old))
            != new
        {
            TomlFile::set_key(document.as_table_mut(), key, new.into());
        }
    }
}

/// The TOML values of a piece, in the order of [`PIECE_KEYS`].
fn values(piece: &Piece) -> [Value; PIECE_KEYS.len()] {
    let one = |number: i16| Value::from(i64::from(number));
    let pair = |pair: [i16; 2]| Value::from(Array::from_iter(pair.map(one)));
    let size = if piece.shape.is_round() { one(piece.size[0]) } else { pair(piece.size) };
    let period = f64::from(piece.period) / 1e3;
    [
        piece.shape.to_string().into(),
        pair(piece.at),
        size,
        one(piece.angle),
        one(piece.spin),
        pair(piece.slide),
        period.into(),
    ]
}

/// For each of [`PIECE_KEYS`], whether the two pieces have different values.
fn differences(a: &Piece, b: &Piece) -> [bool; PIECE_KEYS.len()] {
    let (a, b) = (values(a), values(b));
    std::array::from_fn(|key| a[key].to_string() != b[key].to_string())
}

fn write_pieces(document: &mut DocumentMut, court: &Court) {
    let old = match document.remove("piece").unwrap_or_default().into_array_of_tables() {
        Ok(tables) => Vec::from_iter(tables),
        Err(other) => Vec::from_iter(other.into_table()),
    };
    let old =
        Vec::from_iter(old.into_iter().filter_map(|table| Some((read_piece(&table, None).ok()?, table))));
    let new = Vec::from_iter(court.originals());

    // Each piece reuses the most similar old table of the same shape. The closest pairs are matched first.
    let mut pairs = Vec::from_iter((0..new.len()).flat_map(|new| (0..old.len()).map(move |old| (new, old))));
    pairs.retain(|&(to, from)| new[to].shape == old[from].0.shape);
    pairs.sort_by_cached_key(|&(to, from)| {
        (differences(&new[to], &old[from].0).iter().filter(|differs| **differs).count(), to.abs_diff(from))
    });
    let mut sources = vec![None; new.len()];
    for (to, from) in pairs {
        if sources[to].is_none() && !sources.contains(&Some(from)) {
            sources[to] = Some(from);
        }
    }

    let mut tables = ArrayOfTables::new();
    for (position, (piece, source)) in new.iter().zip(sources).enumerate() {
        // A new table is compared with a placeholder whose shape, position and size differ from the piece's,
        // so those three keys are always written.
        let shape = if piece.shape == Shape::Box { Shape::Bar } else { Shape::Box };
        let blank = (Piece::new(shape, [i16::MAX; 2], [0; 2]), Table::new());
        let (previous, mut table) = source.map_or(blank, |from| old[from].clone());
        for ((key, value), differs) in
            PIECE_KEYS.into_iter().zip(values(piece)).zip(differences(piece, &previous))
        {
            if differs {
                TomlFile::set_key(&mut table, key, value);
            }
        }
        table.set_position(Some(position as isize + 1));
        table.set_dotted(false);
        tables.push(table);
    }
    document.insert("piece", tables.into());
}

fn comments(text: &str) -> impl Iterator<Item = &str> {
    let tokens = Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
    tokens.map(|token| &text[token.span().start()..token.span().end()])
}

/// Appends each comment of `before` that the edit removed, such as the comments of a deleted piece.
fn keep_comments(document: &mut DocumentMut, before: &str) {
    let (after, mut lost) = (document.to_string(), Vec::from_iter(comments(before)));
    for kept in comments(&after) {
        lost.iter().position(|&comment| comment == kept).map(|index| lost.remove(index));
    }
    if !lost.is_empty() {
        let trailing = document.trailing().as_str().unwrap_or_default();
        document.set_trailing(format!("{trailing}\n{}\n", lost.join("\n")));
    }
}

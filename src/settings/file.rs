//! Reads the settings file as people really save it, and edits it without losing what they wrote.

use std::fs;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use toml_edit::{Document, DocumentMut, Item, TableLike};

use super::value::whole_number;
use super::{FIELDS, Field, Settings};
use crate::files::{TextFile, quoted};

const VERSION: i64 = 1;
const MOST_MEGABYTES: u64 = 1;

/// Past this many, the problems in one file are only counted.
const MOST_PROBLEMS: usize = 20;

pub(crate) fn default_path() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("pong").join("settings.toml"))
}

/// Why a file cannot be used at all. Such a file is never overwritten.
#[derive(Debug, thiserror::Error)]
pub(crate) enum FileError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("line {line} is not valid TOML: {cause}")]
    Syntax { line: usize, cause: String },
    #[error("it has version {0}, from a newer Pong; this one reads version {VERSION}")]
    Newer(f64),
    #[error("it is read-only, or not an ordinary file")]
    ReadOnly,
}

struct Parsed {
    document: Document<String>,
    crlf: bool,
}

fn line_at(text: &str, span: Option<Range<usize>>) -> usize {
    let before = &text.as_bytes()[..span.map_or(0, |span| span.start.min(text.len()))];
    before.split(|&byte| byte == b'\n').count()
}

/// A missing file reads as an empty one.
fn parse(path: &Path) -> Result<Parsed, FileError> {
    let TextFile { text, crlf } = match TextFile::read(path, MOST_MEGABYTES) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => TextFile::default(),
        read => read?,
    };
    let document = Document::parse(text.clone()).map_err(|error| FileError::Syntax {
        line: line_at(&text, error.span()),
        cause: error.message().trim().replace(char::is_control, " "),
    })?;
    // A later release might spell its version 2, 1.5 or "2.0.1".
    let version = document.get("version").and_then(spelling).unwrap_or_default();
    match version.trim().split('.').take(2).collect::<Vec<_>>().join(".").parse() {
        Ok(version) if version > VERSION as f64 => Err(FileError::Newer(version)),
        _ => Ok(Parsed { document, crlf }),
    }
}

/// A plain value as text, so that `120`, `120.0` and `"120"` are all read alike.
fn spelling(item: &Item) -> Option<String> {
    Some(match item.as_value()? {
        toml_edit::Value::String(text) => text.value().clone(),
        toml_edit::Value::Integer(number) => number.value().to_string(),
        toml_edit::Value::Float(number) => number.value().to_string(),
        toml_edit::Value::Boolean(flag) => flag.value().to_string(),
        _ => return None,
    })
}

/// What a file holds: the settings, and a message for each thing in it that could not be used.
pub(crate) struct Loaded {
    pub(crate) settings: Settings,
    pub(crate) problems: Vec<String>,
}

pub(crate) fn load(path: &Path) -> Result<Loaded, FileError> {
    let document = parse(path)?.document;
    let mut settings = Settings::default();
    let mut found = Vec::new();
    let mut tables: Vec<_> = FIELDS.iter().map(|field| field.table.name()).collect();
    tables.dedup();

    for (name, item) in document.iter() {
        let span = document.key(name).and_then(toml_edit::Key::span).or(item.span());
        if name == "version" {
            if spelling(item).as_deref().and_then(whole_number) != Some(VERSION as f64) {
                found.push((span, format!("version must be {VERSION}")));
            }
        } else if let Some(table) = item.as_table_like().filter(|_| tables.iter().any(|known| known == name))
        {
            read_table(name, table, &mut settings, &mut found);
        } else if let Some(field) = FIELDS.iter().find(|field| field.key == name) {
            found.push((span, format!("{name} belongs under [{}]", field.table.name())));
        } else {
            let known = tables.join("], [");
            found.push((span, format!("{} is not a table of settings; there are [{known}]", quoted(name))));
        }
    }

    // Each turn puts one binding back to its default, and the defaults do not clash.
    let defaults = Settings::default();
    while let Some((field, owner)) = FIELDS
        .iter()
        .rev()
        .filter(|field| field.differs(&settings, &defaults))
        .find_map(|field| Some((field, field.taken_by(&settings)?)))
    {
        let span = document.get(&field.table.name()).and_then(|table| table.get(field.key)?.span());
        let (key, taken) = (field.key, field.spelled(&settings));
        found.push((span, format!("{key} cannot be {taken}, which {owner} has; each needs its own")));
        field.copy(&defaults, &mut settings);
    }

    let file = path.display();
    let mut problems: Vec<_> = (found.iter().take(MOST_PROBLEMS))
        .map(|(span, problem)| format!("{file}, line {}: {problem}", line_at(document.raw(), span.clone())))
        .collect();
    if found.len() > MOST_PROBLEMS {
        problems.push(format!("{file}: and {} more problems", found.len() - MOST_PROBLEMS));
    }
    Ok(Loaded { settings, problems })
}

fn read_table(
    name: &str,
    table: &dyn TableLike,
    settings: &mut Settings,
    found: &mut Vec<(Option<Range<usize>>, String)>,
) {
    let fields: Vec<_> = FIELDS.iter().filter(|field| field.table.name() == name).collect();
    for (key, item) in table.iter() {
        let span = table.key(key).and_then(toml_edit::Key::span).or(item.span());
        let Some(field) = fields.iter().find(|field| field.key == key) else {
            let known: Vec<_> = fields.iter().map(|field| field.key).collect();
            found.push((span, format!("[{name}] has no key {}; it has {}", quoted(key), known.join(", "))));
            continue;
        };
        let (value, text) = ((field.get_mut)(settings), spelling(item));
        if !text.as_ref().is_some_and(|text| value.read(text)) {
            let given = text.map_or(format!("a TOML {}", item.type_name()), |text| quoted(&text));
            found.push((span, format!("{key} must be {}, not {given}", value.allowed())));
        }
    }
}

fn set(document: &mut DocumentMut, field: &Field, settings: &Settings) -> Result<(), FileError> {
    let name = field.table.name();
    let table = document.entry(&name).or_insert_with(toml_edit::table).as_table_like_mut();
    let table = table.ok_or_else(|| io::Error::other(format!("its {name} is not a table")))?;
    let mut value = (field.get)(settings).to_toml();
    match table.get_mut(field.key) {
        Some(item) => {
            // The comment after a value belongs to the value.
            if let Some(old) = item.as_value() {
                *value.decor_mut() = old.decor().clone();
            }
            *item = Item::Value(value);
        }
        None => _ = table.insert(field.key, Item::Value(value)),
    }
    Ok(())
}

/// A whole file that holds `settings`.
pub(crate) fn to_toml(settings: &Settings) -> String {
    let mut document = DocumentMut::new();
    document["version"] = toml_edit::value(VERSION);
    for field in FIELDS {
        set(&mut document, field, settings).expect("a new document has only our tables");
    }
    document.to_string()
}

/// Writes `fields` into the file as it is on disk now, and leaves all else in it alone.
pub(super) fn save(path: &Path, settings: &Settings, fields: &[&Field]) -> Result<(), FileError> {
    // Follow a link, so that the rename replaces its target and not the link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let old = fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file() || old.permissions().readonly()) {
        return Err(FileError::ReadOnly);
    }
    let Parsed { document, crlf } = parse(&path)?;
    let mut document = document.into_mut();
    document.entry("version").or_insert(toml_edit::value(VERSION));
    for field in fields {
        set(&mut document, field, settings)?;
    }
    let text = document.to_string().replace('\n', if crlf { "\r\n" } else { "\n" });

    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&path).map_err(io::Error::from)?;
    Ok(())
}

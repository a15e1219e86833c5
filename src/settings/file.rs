//! Reads the settings from their file, and writes changes into it.

use std::io;
use std::path::Path;

use strum::VariantNames;
use toml_edit::{DocumentMut, TableLike};

use super::{FIELDS, Field, Role, Settings, Table};
use crate::game::Style;
use crate::storage::{FileError, FileProblem, Format, TomlFile, number, quoted, value_as_text};

const FORMAT: Format = Format { newest_version: 1, max_bytes: 1_000_000 };

/// The contents of a settings file: the settings, and a message for each entry that could not be used.
pub(crate) struct Loaded {
    pub(crate) settings: Settings,
    pub(crate) problems: Vec<String>,
    /// Whether the file sets `rules` or `points`. If so, the program does not default to the arcade rules.
    pub(crate) has_rules: bool,
}

/// The settings that a game starts with, and any problems with the file. `default_rules` applies unless the
/// file chooses the rules.
pub(crate) fn load_or_default(path: Option<&Path>, default_rules: Option<Style>) -> (Settings, Vec<String>) {
    let defaults = |problems| Loaded { settings: Settings::default(), problems, has_rules: false };
    let Loaded { mut settings, problems, has_rules } = path.map_or(defaults(Vec::new()), |path| {
        load(path).unwrap_or_else(|error| {
            let name = path.display();
            defaults(vec![format!(
                "cannot use {name}: {error}. The defaults apply, and the file is left as it is."
            )])
        })
    });
    settings.style = default_rules.filter(|_| !has_rules).unwrap_or(settings.style);
    (settings, problems)
}

/// Reads a settings file. A missing file gives the defaults, and an invalid value keeps its default.
pub(crate) fn load(path: &Path) -> Result<Loaded, FileError> {
    let file = TomlFile::read(path, FORMAT)?;
    let (document, mut settings, mut problems) =
        (&file.document, Settings::default(), file.general_problems());

    for (name, item) in document.iter().filter(|&(name, _)| name != "version") {
        let span = document.key(name).and_then(toml_edit::Key::span).or(item.span());
        if let (Ok(table), Some(entries)) = (name.parse(), item.as_table_like()) {
            read_table(table, entries, &mut settings, &mut problems);
        } else if let Some(field) = FIELDS.iter().find(|field| field.key == name) {
            problems.push((span, format!("{name} belongs under [{}]", field.table)));
        } else {
            let known = Table::VARIANTS.join("], [");
            problems
                .push((span, format!("{} is not a table of settings; there are [{known}]", quoted(name))));
        }
    }

    // A file from before the smash existed may bind the smash's default button to another action. Give the
    // smash the next free button.
    let smash = Table::Gamepad.fields().find(|field| field.role == Role::SmashButton).expect("it is listed");
    while document.get("gamepad").and_then(|table| table.get("smash")).is_none()
        && smash.conflicting_field(&settings).is_some()
    {
        (smash.get_mut)(&mut settings).step(1, &[]);
    }

    // Reset conflicting bindings to their defaults, one at a time. The loop ends, as no defaults conflict.
    let defaults = Settings::default();
    while let Some((field, owner)) = FIELDS
        .iter()
        .rev()
        .filter(|field| field.differs(&settings, &defaults))
        .find_map(|field| Some((field, field.conflict_name(&settings)?)))
    {
        let span = document.get(&field.table.to_string()).and_then(|table| table.get(field.key)?.span());
        let (key, taken) = (field.key, field.value_text(&settings));
        problems.push((span, format!("{key} cannot be {taken}, because {owner} uses it")));
        field.copy(&defaults, &mut settings);
    }

    let has_rules = ["rules", "points"]
        .iter()
        .any(|key| document.get("match").and_then(|table| table.get(key)).is_some());
    Ok(Loaded { settings, problems: file.describe(path, &problems), has_rules })
}

/// Reads the entries of one table into `settings`, and lists unknown keys and invalid values in `problems`.
fn read_table(
    table: Table,
    entries: &dyn TableLike,
    settings: &mut Settings,
    problems: &mut Vec<FileProblem>,
) {
    for (key, item) in entries.iter() {
        let span = entries.key(key).and_then(toml_edit::Key::span).or(item.span());
        let Some(field) = table.fields().find(|field| field.key == key) else {
            let known: Vec<_> = table.fields().map(|field| field.key).collect();
            problems
                .push((span, format!("[{table}] has no key {}; it has {}", quoted(key), known.join(", "))));
            continue;
        };
        let (value, text) = ((field.get_mut)(settings), item.as_value().and_then(value_as_text));
        if !text.as_ref().is_some_and(|text| value.read(text)) {
            let given = text.map_or(format!("a TOML {}", item.type_name()), |text| quoted(&text));
            problems.push((span, format!("{key} must be {}, not {given}", value.allowed())));
        }
    }
}

/// A new value for one setting.
pub(super) struct Change {
    field: &'static Field,
    value: toml_edit::Value,
}

impl Change {
    pub(super) fn of(field: &'static Field, settings: &Settings) -> Self {
        Self { field, value: (field.get)(settings).to_toml() }
    }

    fn apply(&self, document: &mut DocumentMut) -> io::Result<()> {
        let stored = document.get(&self.field.table.to_string()).and_then(|table| table.get(self.field.key));
        if self.field.role == Role::Record
            && stored.and_then(|item| number(item.as_value()?)) > number(&self.value)
        {
            return Ok(());
        }
        TomlFile::set(document, &self.field.table.to_string(), self.field.key, self.value.clone())
    }
}

/// Formats `settings` as a complete settings file.
pub(crate) fn to_toml(settings: &Settings) -> String {
    let mut document = TomlFile::blank();
    for field in FIELDS {
        Change::of(field, settings).apply(&mut document).expect("a new document has only our tables");
    }
    document.to_string()
}

/// Applies `changes` to the file as it is on disk now, and keeps everything else in the file.
pub(super) fn save(path: &Path, changes: &[Change]) -> Result<(), FileError> {
    TomlFile::edit(path, FORMAT, |document| changes.iter().try_for_each(|change| change.apply(document)))
}

//! Loads and saves a progress file: TOML tables of counters that never decrease. Each change is merged into
//! the file as it is on disk, so two copies of the game can save at once without losing progress.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use bevy::prelude::*;
use toml_edit::{DocumentMut, Item, Key};

use crate::storage::{
    Format, Saver, TomlFile, matching_key, normalize_name, number, quoted, set_aside_if_zeroed,
};

const FORMAT: Format = Format { newest_version: 1, max_bytes: 1_000_000 };
pub(super) const MAX_COUNT: u32 = 999_999_999;

/// The tables that a file may have, each with its allowed keys. An empty list means that the keys are dates.
pub(super) type Schema = Vec<(&'static str, &'static [&'static str])>;

/// An update to one counter: its table name, its key and a value. The value is added to the counter if
/// [`is_cumulative`] is true for the key. Otherwise the higher of the two is kept.
pub(super) type Change = (&'static str, String, u32);

/// Whether new values are added to this counter. Every other counter keeps the highest value seen.
fn is_cumulative(key: &str) -> bool {
    ["wins", "losses"].contains(&normalize_name(key).as_str())
}

fn merged(key: &str, old: u32, value: u32) -> u32 {
    if is_cumulative(key) { old.saturating_add(value) } else { old.max(value) }.min(MAX_COUNT)
}

/// The counters of one progress file, in memory.
#[derive(Default)]
pub(super) struct Counts {
    /// Counters by table name and then key, both normalised with [`normalize_name`].
    tables: BTreeMap<String, BTreeMap<String, u32>>,
    /// Writes changes to the file. If `None`, the counters are kept only in memory.
    pub(super) saver: Option<Arc<Saver<Change>>>,
}

impl Counts {
    /// Reads the file, ignoring case, spaces, hyphens and underscores in names. Also returns messages that
    /// describe any problems with the file or its entries.
    pub(super) fn load(path: &Path, schema: &Schema) -> (Self, Vec<String>) {
        let zeroed_notice = set_aside_if_zeroed(path);
        let saver = saver(path);
        let mut counts = Self { saver: Some(saver.clone()), ..default() };
        let file = match TomlFile::read(path, FORMAT) {
            Ok(file) => file,
            Err(error) => {
                saver.mark_reported();
                return (counts, vec![super::describe_load_error(path, &error)]);
            }
        };
        let mut problems = file.general_problems();
        for (name, item) in file.document.iter().filter(|&(name, _)| name != "version") {
            let keys = schema
                .iter()
                .find(|(known, _)| normalize_name(known) == normalize_name(name))
                .map(|(_, keys)| keys);
            let Some((keys, table)) = keys.zip(item.as_table_like()) else {
                let known = Vec::from_iter(schema.iter().map(|(known, _)| *known)).join("], [");
                let span = file.document.key(name).and_then(Key::span);
                problems.push((
                    span,
                    format!("{} is not a table of this file; there are [{known}]", quoted(name)),
                ));
                continue;
            };
            for (key, item) in table.iter() {
                let count =
                    item.as_value().and_then(number).filter(|count| *count >= 0.0 && count.fract() == 0.0);
                let problem = if keys.is_empty() && normalize_name(key).parse::<jiff::civil::Date>().is_err()
                {
                    format!("{} is not a date, such as 2027-01-31", quoted(key))
                } else if !keys.is_empty()
                    && keys.iter().all(|known| normalize_name(known) != normalize_name(key))
                {
                    format!("there is no key {} here; there are {}", quoted(key), keys.join(", "))
                } else {
                    count.inspect(|&count| counts.merge(name, key, count as u32));
                    if count.is_some_and(|count| count <= MAX_COUNT.into()) {
                        continue;
                    }
                    format!("{key} must be a whole number from 0 to {MAX_COUNT}")
                };
                problems.push((table.key(key).and_then(Key::span), problem));
            }
        }
        (counts, zeroed_notice.into_iter().chain(file.describe(path, &problems)).collect())
    }

    fn merge(&mut self, table: &str, key: &str, value: u32) {
        let count =
            self.tables.entry(normalize_name(table)).or_default().entry(normalize_name(key)).or_default();
        *count = merged(key, *count, value);
    }

    pub(super) fn get(&self, table: &str, key: &str) -> Option<u32> {
        self.tables.get(&normalize_name(table))?.get(&normalize_name(key)).copied()
    }

    pub(super) fn all(&self, table: &str) -> impl Iterator<Item = (&String, &u32)> {
        self.tables.get(&normalize_name(table)).into_iter().flatten()
    }

    /// Applies `changes` in memory, and queues them to be merged into the current contents of the file.
    pub(super) fn change(&mut self, changes: Vec<Change>) {
        changes.iter().for_each(|(table, key, value)| self.merge(table, key, *value));
        if let Some(saver) = &self.saver {
            saver.save(changes);
        }
    }
}

fn saver(path: &Path) -> Arc<Saver<Change>> {
    let path = path.to_owned();
    Saver::new(move |changes: &mut Vec<Change>| {
        TomlFile::edit(&path, FORMAT, |file| changes.iter().try_for_each(|change| write(file, change)))
            .map_err(|error| super::describe_save_error(&path, &error))
    })
}

/// Merges one change into `document`, keeping the spelling of names that the file already has.
fn write(document: &mut DocumentMut, (name, key, value): &Change) -> io::Result<()> {
    let name = matching_key(document.as_table(), name);
    let table = document.get(&name).and_then(Item::as_table_like);
    let key_in_file = table.map_or(key.clone(), |table| matching_key(table, key));
    let old = table.and_then(|table| number(table.get(&key_in_file)?.as_value()?)).unwrap_or(0.0) as u32;
    TomlFile::set(document, &name, &key_in_file, i64::from(merged(key, old, *value)).into())
}

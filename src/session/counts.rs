//! A file of progress: tables of whole numbers that only grow, so that games which save at once lose nothing.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use bevy::prelude::*;
use toml_edit::{DocumentMut, Item, Key};

use crate::storage::{Format, Saver, TomlFile, number, plain, quoted, set_aside_if_zeroed, spelled};

const FORMAT: Format = Format { newest: 1, most_bytes: 1_000_000 };
pub(super) const MOST_COUNT: u32 = 999_999_999;

/// The tables that a file may have, each with its keys. One with none has dates.
pub(super) type Schema = Vec<(&'static str, &'static [&'static str])>;

/// A table, a key, and a count to add to it or to raise it to.
pub(super) type Change = (&'static str, String, u32);

/// Whether a key's counts add up. Any other keeps its highest.
fn adds(key: &str) -> bool {
    ["wins", "losses"].contains(&plain(key).as_str())
}

fn merged(key: &str, old: u32, more: u32) -> u32 {
    if adds(key) { old.saturating_add(more) } else { old.max(more) }.min(MOST_COUNT)
}

#[derive(Default)]
pub(super) struct Counts {
    /// By the [`plain`] names of the table and the key.
    tables: BTreeMap<String, BTreeMap<String, u32>>,
    /// With none, the counts are kept only in memory.
    pub(super) saver: Option<Arc<Saver<Change>>>,
}

impl Counts {
    /// Reads names in any case. Returns a message too for each thing in the file that could not be used.
    pub(super) fn load(path: &Path, schema: &Schema) -> (Self, Vec<String>) {
        let zeroed = set_aside_if_zeroed(path);
        let saver = saver(path);
        let mut counts = Self { saver: Some(saver.clone()), ..default() };
        let file = match TomlFile::read(path, FORMAT) {
            Ok(file) => file,
            Err(error) => {
                saver.mark_reported();
                let then = "The file is left as it is. Repair or remove it, and new progress will be saved.";
                return (counts, vec![format!("cannot use {}: {error}. {then}", path.display())]);
            }
        };
        let mut flaws = file.flaws();
        for (name, item) in file.document.iter().filter(|&(name, _)| name != "version") {
            let keys = schema.iter().find(|(known, _)| plain(known) == plain(name)).map(|(_, keys)| keys);
            let Some((keys, table)) = keys.zip(item.as_table_like()) else {
                let known = Vec::from_iter(schema.iter().map(|(known, _)| *known)).join("], [");
                let span = file.document.key(name).and_then(Key::span);
                flaws.push((
                    span,
                    format!("{} is not a table of this file; there are [{known}]", quoted(name)),
                ));
                continue;
            };
            for (key, item) in table.iter() {
                let count =
                    item.as_value().and_then(number).filter(|count| *count >= 0.0 && count.fract() == 0.0);
                let flaw = if keys.is_empty() && plain(key).parse::<jiff::civil::Date>().is_err() {
                    format!("{} is not a date, such as 2027-01-31", quoted(key))
                } else if !keys.is_empty() && keys.iter().all(|known| plain(known) != plain(key)) {
                    format!("there is no key {} here; there are {}", quoted(key), keys.join(", "))
                } else {
                    count.inspect(|&count| counts.merge(name, key, count as u32));
                    if count.is_some_and(|count| count <= MOST_COUNT.into()) {
                        continue;
                    }
                    format!("{key} must be a whole number from 0 to {MOST_COUNT}")
                };
                flaws.push((table.key(key).and_then(Key::span), flaw));
            }
        }
        (counts, zeroed.into_iter().chain(file.describe(path, &flaws)).collect())
    }

    fn merge(&mut self, table: &str, key: &str, more: u32) {
        let count = self.tables.entry(plain(table)).or_default().entry(plain(key)).or_default();
        *count = merged(key, *count, more);
    }

    pub(super) fn get(&self, table: &str, key: &str) -> Option<u32> {
        self.tables.get(&plain(table))?.get(&plain(key)).copied()
    }

    pub(super) fn all(&self, table: &str) -> impl Iterator<Item = (&String, &u32)> {
        self.tables.get(&plain(table)).into_iter().flatten()
    }

    /// Makes the changes here, and to whatever the file holds by now.
    pub(super) fn change(&mut self, changes: Vec<Change>) {
        changes.iter().for_each(|(table, key, more)| self.merge(table, key, *more));
        if let Some(saver) = &self.saver {
            saver.save(changes);
        }
    }
}

fn saver(path: &Path) -> Arc<Saver<Change>> {
    let path = path.to_owned();
    Saver::new(move |changes: &mut Vec<Change>| {
        TomlFile::edit(&path, FORMAT, |file| changes.iter().try_for_each(|change| write(file, change)))
            .map_err(|error| format!("Progress is not saved to {}: {error}", path.display()))
    })
}

fn write(document: &mut DocumentMut, (name, key, more): &Change) -> io::Result<()> {
    let name = spelled(document.as_table(), name);
    let table = document.get(&name).and_then(Item::as_table_like);
    let own = table.map_or(key.clone(), |table| spelled(table, key));
    let old = table.and_then(|table| number(table.get(&own)?.as_value()?)).unwrap_or(0.0) as u32;
    TomlFile::set(document, &name, &own, i64::from(merged(key, old, *more)).into())
}

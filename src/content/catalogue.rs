//! Every court that can be chosen by name: the built-in ones, and those in the user's folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bevy::prelude::*;

use crate::game::line::{self, LineError};
use crate::game::{Court, NAME_BYTES};
use crate::storage::{folders, plain, quoted};

/// As a resource, it is what the folder held when the game last looked. The default has no folder.
#[derive(Resource)]
pub(crate) struct Catalogue {
    pub(crate) folder: Option<PathBuf>,
    pub(super) entries: Vec<Entry>,
    /// A message for each file that could not be used.
    pub(crate) problems: Vec<String>,
}

pub(super) struct Entry {
    /// All of it. A court may hold only a short form.
    pub(super) name: String,
    /// A built-in court has none.
    pub(super) path: Option<PathBuf>,
    court: Result<Court, String>,
}

impl Entry {
    pub(super) fn is_named(&self, name: &str) -> bool {
        self.name == name || Court::default().named(&self.name).name() == name
    }
}

impl Default for Catalogue {
    fn default() -> Self {
        Self::of(None)
    }
}

impl Catalogue {
    /// With the user's own folder.
    pub(crate) fn read() -> Self {
        Self::of(folders::courts())
    }

    pub(crate) fn of(folder: Option<PathBuf>) -> Self {
        let paths = folder.as_deref().map(court_files).unwrap_or_default();
        let mut names = HashSet::new();
        let mut own = Vec::new();
        let mut problems = Vec::new();
        for path in paths {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().replace(char::is_control, " ");
            if is_kept(&name) || !names.insert(name.clone()) {
                problems.push(format!("{}: another court has its name", path.display()));
            } else {
                let court = read(&path);
                problems.extend(court.clone().err());
                own.push(Entry { name, path: Some(path), court });
            }
        }
        let built_in = Court::built_in().filter(|court| !names.contains(court.name())).map(|court| Entry {
            name: court.name().into(),
            path: None,
            court: Ok(court),
        });
        Self { folder, entries: built_in.chain(own).collect(), problems }
    }

    pub(crate) fn courts(&self) -> impl Iterator<Item = (&str, Court)> {
        self.entries.iter().filter_map(|entry| Some((entry.name.as_str(), *entry.court.as_ref().ok()?)))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.courts().map(|(name, _)| name)
    }

    /// The court with just this name, or else the only one that it fits loosely. `None` if none does.
    pub(crate) fn find(&self, text: &str) -> Option<Result<Court, String>> {
        // Settings from an older release hold the start of a long name.
        let fits = |Entry { name, .. }: &&Entry| {
            [name, &name[..name.floor_char_boundary(NAME_BYTES)]].map(plain).contains(&plain(text))
        };
        let exact = self.entries.iter().find(|entry| entry.is_named(text));
        match exact.map_or_else(|| self.entries.iter().filter(fits).collect(), |exact| vec![exact])[..] {
            [] => None,
            [only] => Some(only.court.clone()),
            [Entry { name: one, .. }, Entry { name: other, .. }, ..] => {
                Some(Err(format!("{} could be {one} or {other}; give the name just as it is", quoted(text))))
            }
        }
    }

    /// The file of the court with this name, if it is one of the user's.
    pub(crate) fn path_of(&self, name: &str) -> Option<&Path> {
        self.entries.iter().find(|entry| entry.is_named(name))?.path.as_deref()
    }

    /// The court that plays and looks as `court` does, by any name. A replay from before
    /// courts had looks holds a built-in one without its own.
    pub(crate) fn same_as(&self, court: &Court) -> Option<Court> {
        self.courts()
            .map(|(_, own)| own)
            .find(|own| own.named(court.name()) == *court || own.undressed() == *court)
    }

    pub(super) fn read_again(&mut self) {
        self.take_courts(Self::of(self.folder.clone()));
    }

    /// Takes the courts of a `newer` scan. Its problems are left for [`Self::refresh`] to report.
    pub(crate) fn take_courts(&mut self, newer: Self) {
        self.entries = newer.entries;
    }

    /// Takes a `newer` scan. Returns the new problems, and what has become of `chosen` if it is from the folder.
    pub(crate) fn refresh(&mut self, newer: Self, chosen: Court) -> (Vec<String>, Option<Court>) {
        let old = std::mem::replace(self, newer);
        let is_listed = old.entries.iter().any(|entry| match &entry.court {
            Ok(court) => *court == chosen,
            Err(_) => entry.is_named(chosen.name()),
        });
        let problems =
            self.problems.iter().filter(|problem| !old.problems.contains(problem)).cloned().collect();
        (
            problems,
            self.courts().map(|(_, court)| court).find(|court| is_listed && court.name() == chosen.name()),
        )
    }
}

/// Whether no file can take this built-in court's name. Users may have had files by the later names first.
fn is_kept(name: &str) -> bool {
    Court::built_in().take(8).any(|court| court.name() == name)
}

fn read(path: &Path) -> Result<Court, String> {
    Court::from_file(path).map_err(|error| format!("cannot use {}: {error}", path.display()))
}

/// The court files in `folder`, by name. An empty file is not a court yet.
pub(crate) fn court_files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    // Editors and macOS leave hidden files beside the real ones.
    let shown = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let is_court = |path: &PathBuf| {
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) && has_contents(path)
    };
    let mut paths: Vec<_> = shown.map(|entry| entry.path()).filter(is_court).collect();
    paths.sort();
    paths
}

pub(super) fn has_contents(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}

#[derive(Clone)]
pub(crate) struct FoundCourt {
    pub(crate) court: Court,
    /// The court's file, if it was named by its path.
    pub(crate) file: Option<PathBuf>,
}

/// The court that a flag names: a built-in one, one in the user's folder, any file, or a shared line.
pub(crate) fn find_court(text: &str) -> Result<FoundCourt, String> {
    let without_file = |court| FoundCourt { court, file: None };
    if let Some(court) = Court::built_in().find(|court| court.name() == text && is_kept(text)) {
        return Ok(without_file(court));
    }
    let catalogue = Catalogue::read();
    if let Some(found) = catalogue.find(text) {
        return found.map(without_file);
    }
    let path = Path::new(text);
    if path.exists() {
        return read(path).map(|court| FoundCourt { court, file: Some(path.into()) });
    }
    line::read(text).map(without_file).map_err(|error| match error {
        LineError::Absent => {
            let names = Vec::from_iter(catalogue.names()).join(", ");
            format!("there is no court or file {}; the courts are {names}", quoted(text))
        }
        error => error.to_string(),
    })
}

//! Every court that can be chosen by name: the built-in courts, and the files in the user's courts folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bevy::prelude::*;

use crate::game::share_code::{self, ShareCodeError};
use crate::game::{Court, MAX_NAME_BYTES};
use crate::storage::{self, folders, normalize_name, quoted};

/// The built-in courts plus the result of the last scan of the courts folder. The default has no folder.
#[derive(Resource)]
pub(crate) struct Catalogue {
    pub(crate) folder: Option<PathBuf>,
    pub(super) entries: Vec<Entry>,
    /// A message for each file that could not be used. [`Self::take_courts`] does not update these.
    pub(crate) problems: Vec<String>,
}

pub(super) struct Entry {
    /// The full name. The `Court` itself holds a shortened form of a long name.
    pub(super) name: String,
    /// `None` for a built-in court.
    pub(super) path: Option<PathBuf>,
    /// The court, or the reason that its file could not be read.
    court: Result<Court, String>,
}

impl Entry {
    /// Whether `name` is this entry's full name or its shortened form.
    pub(super) fn is_named(&self, name: &str) -> bool {
        self.name == name || Court::default().named(&self.name).name() == name
    }
}

impl Default for Catalogue {
    fn default() -> Self {
        Self::scan(None)
    }
}

impl Catalogue {
    /// Scans the user's courts folder.
    pub(crate) fn read() -> Self {
        Self::scan(folders::courts())
    }

    /// Scans `folder`. With `None`, the catalogue has only the built-in courts.
    pub(crate) fn scan(folder: Option<PathBuf>) -> Self {
        let paths = folder.as_deref().map(court_files).unwrap_or_default();
        let mut names = HashSet::new();
        let mut own = Vec::new();
        let mut problems = Vec::new();
        for path in paths {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().replace(char::is_control, " ");
            if is_protected_name(&name) || !names.insert(name.clone()) {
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

    /// Each valid court, with its full name.
    pub(crate) fn courts(&self) -> impl Iterator<Item = (&str, Court)> {
        self.entries.iter().filter_map(|entry| Some((entry.name.as_str(), *entry.court.as_ref().ok()?)))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.courts().map(|(name, _)| name)
    }

    /// Looks up a court by exact name, or else ignoring case and separators. Returns `None` if nothing
    /// matches, and an error if several courts match or the court's file is invalid.
    pub(crate) fn find(&self, text: &str) -> Option<Result<Court, String>> {
        // An older release truncated long names in the settings file, so match that prefix too.
        let matches_loosely = |Entry { name, .. }: &&Entry| {
            [name, &name[..name.floor_char_boundary(MAX_NAME_BYTES)]]
                .map(normalize_name)
                .contains(&normalize_name(text))
        };
        let exact = self.entries.iter().find(|entry| entry.is_named(text));
        match exact.map_or_else(|| self.entries.iter().filter(matches_loosely).collect(), |exact| vec![exact])
            [..]
        {
            [] => None,
            [only] => Some(only.court.clone()),
            [Entry { name: one, .. }, Entry { name: other, .. }, ..] => {
                Some(Err(format!("{} could be {one} or {other}; give the name just as it is", quoted(text))))
            }
        }
    }

    /// The file of the court with this name. `None` for a built-in or unknown court.
    pub(crate) fn path_of(&self, name: &str) -> Option<&Path> {
        self.entries.iter().find(|entry| entry.is_named(name))?.path.as_deref()
    }

    /// Finds a court with the same pieces and look as `court`, under any name. If `court` has the default
    /// look, a court with the same name and pieces also matches, because replays from before courts had
    /// looks store built-in courts that way.
    pub(crate) fn same_as(&self, court: &Court) -> Option<Court> {
        self.courts()
            .map(|(_, own)| own)
            .find(|own| own.named(court.name()) == *court || own.without_look() == *court)
    }

    pub(super) fn rescan(&mut self) {
        self.take_courts(Self::scan(self.folder.clone()));
    }

    /// Adopts the courts of a `newer` scan, leaving its problems for [`Self::refresh`] to report.
    pub(crate) fn take_courts(&mut self, newer: Self) {
        self.entries = newer.entries;
    }

    /// Replaces the catalogue with a `newer` scan. Returns the problems that are new, and the current version
    /// of `chosen` if that court was listed before and is still valid.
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

/// Whether `name` belongs to one of the first eight built-in courts, which a file cannot override. Later
/// built-in courts can be overridden, because users may already have had files with those names.
fn is_protected_name(name: &str) -> bool {
    Court::built_in().take(8).any(|court| court.name() == name)
}

fn read(path: &Path) -> Result<Court, String> {
    Court::from_file(path).map_err(|error| format!("cannot use {}: {error}", path.display()))
}

/// The court files in `folder`, sorted by name. Hidden and empty files are skipped.
pub(crate) fn court_files(folder: &Path) -> Vec<PathBuf> {
    // Text editors and macOS leave hidden files beside the real files.
    let visible = storage::list(folder).into_iter().filter(|path| !storage::is_hidden(path));
    let is_court = |path: &PathBuf| {
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) && has_contents(path)
    };
    let mut paths: Vec<_> = visible.filter(is_court).collect();
    paths.sort();
    paths
}

pub(super) fn has_contents(path: &Path) -> bool {
    storage::file_size(path) > Some(0)
}

/// The court that a command-line argument refers to. [`find_court`] returns it.
#[derive(Clone)]
pub(crate) struct FoundCourt {
    pub(crate) court: Court,
    /// The court's file, if it was named by its path.
    pub(crate) file: Option<PathBuf>,
}

/// Resolves a command-line argument to a court: a built-in name, a name in the user's folder, a file path or
/// a share code.
pub(crate) fn find_court(text: &str) -> Result<FoundCourt, String> {
    let without_file = |court| FoundCourt { court, file: None };
    if let Some(court) = Court::built_in().find(|court| court.name() == text && is_protected_name(text)) {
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
    share_code::read(text).map(without_file).map_err(|error| match error {
        ShareCodeError::Absent => {
            let names = Vec::from_iter(catalogue.names()).join(", ");
            format!("there is no court or file {}; the courts are {names}", quoted(text))
        }
        error => error.to_string(),
    })
}

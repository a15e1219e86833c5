//! Adds, saves, renames and deletes the courts in the user's folder. Each error is a message for the player.
//!
//! These wait for the disk, so the menus call them on a catalogue of their own, in a background job.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::catalogue::{Catalogue, has_contents};
use super::writing::save;
use crate::game::{Court, NAME_BYTES};
use crate::storage::{FileError, LockedFolder, plain};

/// What a court's name may have, so that it is a file's name on any system, and never a path.
pub(crate) fn fits_a_name(letter: char) -> bool {
    letter.is_alphanumeric() || " -_".contains(letter)
}

/// `wish`, with only such letters, and no more than `bytes` of them.
fn safe_name(wish: &str, bytes: usize) -> String {
    let words = Vec::from_iter(
        wish.split(|letter| letter == ' ' || !fits_a_name(letter)).filter(|word| !word.is_empty()),
    );
    let name = words.join(" ");
    let name = name[..name.floor_char_boundary(bytes)].trim_start_matches(['-', '_', ' ']).trim_end();
    if name.is_empty() { "court" } else { name }.into()
}

/// Windows keeps these names for its devices.
fn is_reserved(name: &str) -> bool {
    let name = name.to_lowercase();
    let family = name.trim_end_matches(char::is_numeric);
    ["con", "prn", "aux", "nul"].contains(&name.as_str())
        || family != name && ["com", "lpt"].contains(&family)
}

fn cannot(verb: &str, path: &Path) -> impl FnOnce(FileError) -> String {
    move |error| format!("Cannot {verb} {}: {error}", path.display())
}

impl Catalogue {
    /// A safe name like `wish` that no court could be taken for, but the one named `own`.
    pub(crate) fn free_name(&self, wish: &str, own: Option<&str>) -> String {
        let others = self.entries.iter().filter(|entry| own.is_none_or(|own| !entry.is_named(own)));
        let taken: HashSet<_> = others.map(|entry| plain(&entry.name)).collect();
        let is_free = |name: &String| !is_reserved(name) && !taken.contains(&plain(name));
        let numbered = (2..).map(|number| format!("{} {number}", safe_name(wish, NAME_BYTES - 4)));
        [safe_name(wish, NAME_BYTES)].into_iter().chain(numbered).find(is_free).expect("the numbers go on")
    }

    /// Saves `court` as a new one, never in place of another. Returns it with the name that it got.
    pub(crate) fn add(&mut self, court: Court) -> Result<Court, String> {
        let folder = self.folder.clone().ok_or("This game has no folder to keep courts in")?;
        self.read_again();
        loop {
            let name = self.free_name(court.name(), None);
            let named = court.named(&name);
            let path = folder.join(format!("{name}.toml"));
            let saved = save(&path, &named, || !has_contents(&path));
            self.read_again();
            // Another running game may have just taken the name.
            if saved.is_ok() || self.free_name(court.name(), None) == name {
                return saved.map(|()| named).map_err(cannot("write", &path));
            }
        }
    }

    fn file(&self, name: &str) -> Result<PathBuf, String> {
        self.path_of(name).map(Into::into).ok_or_else(|| format!("There is no longer a file for {name}"))
    }

    /// Saves `court` into the file that has its name, or as a new one unless that still holds `old`.
    pub(crate) fn replace(&mut self, old: Court, court: Court) -> Result<Court, String> {
        self.read_again();
        let is_untouched = self.find(court.name()) == Some(Ok(old));
        let Some(path) = self.file(court.name()).ok().filter(|_| is_untouched) else {
            return self.add(court);
        };
        match save(&path, &court, || Court::from_file(&path).is_ok_and(|current| current == old)) {
            Err(FileError::Io(error)) if error.kind() == ErrorKind::AlreadyExists => self.add(court),
            saved => {
                self.read_again();
                saved.map(|()| court).map_err(cannot("write", &path))
            }
        }
    }

    /// `new` must be a [free name](Self::free_name).
    pub(crate) fn rename(&mut self, old: &str, new: &str) -> Result<(), String> {
        let from = self.file(old)?;
        let to = from.with_file_name(format!("{new}.toml"));
        let renamed = LockedFolder::containing(&to).and_then(|_folder| {
            // On Windows and macOS, a name that differs only in case is this same file.
            if has_contents(&to) && !same_file::is_same_file(&from, &to)? {
                return Err(ErrorKind::AlreadyExists.into());
            }
            fs::rename(&from, &to)
        });
        self.read_again();
        renamed.map_err(Into::into).map_err(cannot("rename", &from))
    }

    pub(crate) fn delete(&mut self, name: &str) -> Result<(), String> {
        let path = self.file(name)?;
        let deleted = fs::remove_file(&path).map_err(Into::into).map_err(cannot("delete", &path));
        self.read_again();
        deleted
    }
}

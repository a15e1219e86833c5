//! Adds, saves, renames and deletes the user's court files. Each error is a message for the player.
//!
//! These operations block on the disk, so the menus run them in a background job, on a separate `Catalogue`.
//! [`Catalogue::free_name`] does not use the disk.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::catalogue::{Catalogue, has_contents};
use super::writing::save;
use crate::game::{Court, MAX_NAME_BYTES};
use crate::storage::{self, FileError, LockedFolder, normalize_name};

/// Whether a court's name may contain this character. The allowed characters are valid in a file name on any
/// system, and cannot form a path.
pub(crate) fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || " -_".contains(character)
}

/// Turns `desired` into a safe file name of at most `bytes` bytes. Each run of disallowed characters becomes
/// a space.
fn sanitize_name(desired: &str, bytes: usize) -> String {
    let words = Vec::from_iter(
        desired
            .split(|character| character == ' ' || !is_name_character(character))
            .filter(|word| !word.is_empty()),
    );
    let name = words.join(" ");
    let name = name[..name.floor_char_boundary(bytes)].trim_start_matches(['-', '_', ' ']).trim_end();
    if name.is_empty() { "court" } else { name }.into()
}

/// Whether Windows reserves this file name for a device.
fn is_windows_device_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let family = name.trim_end_matches(char::is_numeric);
    ["con", "prn", "aux", "nul"].contains(&name.as_str())
        || family != name && ["com", "lpt"].contains(&family)
}

/// Returns a function that formats a file error as a message for the player.
fn describe_error(verb: &str, path: &Path) -> impl FnOnce(FileError) -> String {
    move |error| format!("Cannot {verb} {}: {error}", path.display())
}

impl Catalogue {
    /// A safe name based on `desired`, numbered if needed so that it cannot be confused with another court's
    /// name. The court named `own` is ignored, so that a court being renamed does not conflict with itself.
    pub(crate) fn free_name(&self, desired: &str, own: Option<&str>) -> String {
        let others = self.entries.iter().filter(|entry| own.is_none_or(|own| !entry.is_named(own)));
        let taken: HashSet<_> = others.map(|entry| normalize_name(&entry.name)).collect();
        let is_free = |name: &String| !is_windows_device_name(name) && !taken.contains(&normalize_name(name));
        let numbered = (2..).map(|number| format!("{} {number}", sanitize_name(desired, MAX_NAME_BYTES - 4)));
        [sanitize_name(desired, MAX_NAME_BYTES)]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .expect("the numbers go on")
    }

    /// Saves `court` in a new file, never overwriting another court. Returns the court under its final name.
    pub(crate) fn add(&mut self, court: Court) -> Result<Court, String> {
        let folder = self.folder.clone().ok_or("This game has no folder to keep courts in")?;
        self.rescan();
        loop {
            let name = self.free_name(court.name(), None);
            let named = court.named(&name);
            let path = folder.join(format!("{name}.toml"));
            let saved = save(&path, &named, || !has_contents(&path));
            self.rescan();
            // Retry only if another running game has just taken the name.
            if saved.is_ok() || self.free_name(court.name(), None) == name {
                return saved.map(|()| named).map_err(describe_error("write", &path));
            }
        }
    }

    fn file(&self, name: &str) -> Result<PathBuf, String> {
        self.path_of(name).map(Into::into).ok_or_else(|| format!("There is no longer a file for {name}"))
    }

    /// Overwrites the file named after `court` if that file still holds `old`. Otherwise saves a new court.
    pub(crate) fn replace(&mut self, old: Court, court: Court) -> Result<Court, String> {
        self.rescan();
        let is_unchanged = self.find(court.name()) == Some(Ok(old));
        let Some(path) = self.file(court.name()).ok().filter(|_| is_unchanged) else {
            return self.add(court);
        };
        match save(&path, &court, || Court::from_file(&path).is_ok_and(|current| current == old)) {
            Err(FileError::Io(error)) if error.kind() == ErrorKind::AlreadyExists => self.add(court),
            saved => {
                self.rescan();
                saved.map(|()| court).map_err(describe_error("write", &path))
            }
        }
    }

    /// Renames a court's file. `new` must come from [`Self::free_name`].
    pub(crate) fn rename(&mut self, old: &str, new: &str) -> Result<(), String> {
        let from = self.file(old)?;
        let to = from.with_file_name(format!("{new}.toml"));
        let renamed = LockedFolder::containing(&to).and_then(|_folder| {
            // On Windows and macOS, a name that differs only in case is this same file.
            if has_contents(&to) && !storage::is_same_file(&from, &to)? {
                return Err(ErrorKind::AlreadyExists.into());
            }
            storage::rename(&from, &to)
        });
        self.rescan();
        renamed.map_err(Into::into).map_err(describe_error("rename", &from))
    }

    pub(crate) fn delete(&mut self, name: &str) -> Result<(), String> {
        let path = self.file(name)?;
        let deleted =
            storage::remove_file(&path).map_err(Into::into).map_err(describe_error("delete", &path));
        self.rescan();
        deleted
    }
}

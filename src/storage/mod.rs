//! Finds, reads and safely saves the user's files, and reports problems with them.

mod atomic;
mod disk;
mod document;
pub(crate) mod folders;
mod lenient;
mod limit;
mod lock;
mod saver;
mod text;

#[cfg(test)]
mod tests;

pub(crate) use atomic::{LockedFolder, remove_leftovers, replaceable_path, resolve_links};
pub(crate) use disk::{Disk, SaveSystems, plugin};
pub(crate) use document::{
    FileError, FileProblem, Format, TomlFile, matching_key, number, set_aside_if_zeroed, value_as_text,
};
pub(crate) use limit::{over_limit, read_limited};
pub(crate) use lock::Lock;
pub(crate) use saver::Saver;
pub(crate) use text::{normalize_name, print_stderr, quoted};

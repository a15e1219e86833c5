//! Finds, reads and safely saves the user's files, and reports problems with them.
//!
//! `desktop/` and `web/` export the same file operations, so the rest of the game needs no `cfg`.

#[cfg(not(target_arch = "wasm32"))]
mod desktop;
mod disk;
mod document;
pub(crate) mod folders;
mod lenient;
mod limit;
mod saver;
mod text;
#[cfg(target_arch = "wasm32")]
mod web;

#[cfg(test)]
mod tests;

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use desktop::*;
pub(crate) use disk::{Disk, SaveSystems, plugin};
pub(crate) use document::{
    FileError, FileProblem, Format, TomlFile, matching_key, number, set_aside_if_zeroed, value_as_text,
};
pub(crate) use limit::{over_limit, read_limited};
pub(crate) use saver::Saver;
pub(crate) use text::{is_hidden, normalize_name, print_stderr, quoted};
#[cfg(target_arch = "wasm32")]
pub(crate) use web::*;

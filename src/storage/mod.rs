//! The user's folders, reading and saving what is in them, and telling what is wrong with it.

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

pub(crate) use atomic::{LockedFolder, behind_links, remove_leftovers, replaceable};
pub(crate) use disk::{Disk, SaveSystems, plugin};
pub(crate) use document::{
    FileError, Flaw, Format, TomlFile, number, set_aside_if_zeroed, spelled, spelling,
};
pub(crate) use limit::{over_limit, read_limited};
pub(crate) use lock::Lock;
pub(crate) use saver::Saver;
pub(crate) use text::{complain, plain, quoted};

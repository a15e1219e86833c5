//! The paths of the user's files. Each is `None` on a system with no home folder.

use std::path::PathBuf;

use super::{config_dir, data_dir, picture_dir};

pub(crate) fn settings() -> Option<PathBuf> {
    under(config_dir(), "settings.toml")
}

pub(crate) fn courts() -> Option<PathBuf> {
    under(config_dir(), "courts")
}

pub(crate) fn ladder() -> Option<PathBuf> {
    under(data_dir(), "ladder.toml")
}

pub(crate) fn records() -> Option<PathBuf> {
    under(data_dir(), "records.toml")
}

pub(crate) fn daily() -> Option<PathBuf> {
    under(data_dir(), "daily.toml")
}

pub(crate) fn clips() -> Option<PathBuf> {
    Some(picture_dir()?.join("Pong"))
}

pub(crate) fn replays() -> Option<PathBuf> {
    under(data_dir(), "replays")
}

fn under(base: Option<PathBuf>, name: &str) -> Option<PathBuf> {
    Some(base?.join("pong").join(name))
}

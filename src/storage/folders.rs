//! The paths of the user's files. Each is `None` on a system with no home folder.

use std::path::PathBuf;

pub(crate) fn settings() -> Option<PathBuf> {
    under(dirs::config_dir(), "settings.toml")
}

pub(crate) fn courts() -> Option<PathBuf> {
    under(dirs::config_dir(), "courts")
}

pub(crate) fn ladder() -> Option<PathBuf> {
    under(dirs::data_dir(), "ladder.toml")
}

pub(crate) fn records() -> Option<PathBuf> {
    under(dirs::data_dir(), "records.toml")
}

pub(crate) fn daily() -> Option<PathBuf> {
    under(dirs::data_dir(), "daily.toml")
}

pub(crate) fn clips() -> Option<PathBuf> {
    Some(dirs::picture_dir().or_else(|| Some(dirs::home_dir()?.join("Pictures")))?.join("Pong"))
}

pub(crate) fn replays() -> Option<PathBuf> {
    under(dirs::data_dir(), "replays")
}

fn under(base: Option<PathBuf>, name: &str) -> Option<PathBuf> {
    Some(base?.join("pong").join(name))
}

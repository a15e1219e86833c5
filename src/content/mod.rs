//! Game content loaded from TOML: courts, rivals and difficulty levels.

mod catalogue;
mod court_store;
mod courts;
mod rivals;
mod writing;

pub(crate) use catalogue::{Catalogue, FoundCourt, court_files, find_court};
pub(crate) use court_store::is_name_character;
pub use courts::CourtError;
pub(crate) use rivals::{Feat, Lesson, Mood, Rival, Skill};

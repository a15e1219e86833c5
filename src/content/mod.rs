//! Game content loaded from TOML: courts, rivals and difficulty levels.

mod catalogue;
mod court_store;
mod courts;
mod rivals;
mod writing;

pub(crate) use catalogue::{Catalogue, FoundCourt, court_files, find_court};
pub(crate) use court_store::fits_a_name;
pub use courts::CourtError;
pub(crate) use rivals::{Feat, Lesson, Mood, Rival, Skill};

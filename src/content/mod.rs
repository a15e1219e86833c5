//! What there is to play: courts and rivals.

mod catalogue;
mod courts;
mod rivals;
mod shelf;
mod writing;

pub(crate) use catalogue::{Catalogue, FoundCourt, court_files, find_court};
pub use courts::CourtError;
pub(crate) use rivals::{Feat, Lesson, Mood, Rival, Skill};
pub(crate) use shelf::fits_a_name;

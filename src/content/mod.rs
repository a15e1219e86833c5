//! What there is to play: courts and rivals.

mod catalogue;
mod courts;
mod rivals;

pub(crate) use catalogue::{Catalogue, find_court};
pub use courts::CourtError;
pub(crate) use rivals::{Lesson, Rival, Skill};

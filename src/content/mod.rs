//! What there is to play: courts and rivals.

pub(crate) mod courts;
mod rivals;

pub(crate) use rivals::{Lesson, Rival, Skill};

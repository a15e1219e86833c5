//! What a match is for: how one starts at this machine, and the progress that it adds to.

pub(crate) mod ladder;
pub(crate) mod local;

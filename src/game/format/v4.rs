//! Version 4 of the replay format. It has the fields of version 3, but each shot is boosted at most once.

use serde::{Deserialize, Serialize};

use super::v3;
use crate::game::sim::state;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot(v3::Snapshot);

impl From<state::Snapshot> for Snapshot {
    fn from(snapshot: state::Snapshot) -> Self {
        Self(snapshot.into())
    }
}

impl From<Snapshot> for state::Snapshot {
    fn from(Snapshot(older): Snapshot) -> Self {
        let mut snapshot = Self::from(older);
        snapshot.rules.stacked_boosts = false;
        snapshot
    }
}

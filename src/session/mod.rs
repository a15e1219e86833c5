//! Starting local matches, and single-player progress: the ladder, medals, daily runs and drills.

mod counts;
pub(crate) mod daily;
pub(crate) mod drills;
pub(crate) mod ladder;
pub(crate) mod local;
pub(crate) mod medals;
pub(crate) mod records;
pub(crate) mod tally;

use bevy::prelude::*;

use crate::storage::{Disk, SaveSystems};
use ladder::Ladder;
use records::Records;

pub(crate) fn plugin(app: &mut App) {
    std::sync::LazyLock::force(&daily::TIME_ZONE);
    app.init_resource::<Ladder>()
        .init_resource::<Records>()
        .add_systems(Last, watch_savers.in_set(SaveSystems));
}

/// Registers the progress files' savers with [`Disk`], which reports failed writes.
fn watch_savers(ladder: Res<Ladder>, records: Res<Records>, mut disk: ResMut<Disk>) {
    for saver in ladder.0.saver.iter().chain(&records.0.saver) {
        disk.watch(saver);
    }
}

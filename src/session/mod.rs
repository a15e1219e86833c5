//! Starting local matches, and single-player progress: the ladder, medals, daily runs and drills.

pub(crate) mod attempts;
mod counts;
pub(crate) mod daily;
pub(crate) mod drills;
pub(crate) mod ladder;
pub(crate) mod local;
pub(crate) mod medals;
pub(crate) mod records;
pub(crate) mod swings;
pub(crate) mod tally;

use std::path::Path;

use bevy::prelude::*;

use crate::storage::{Disk, FileError, SaveSystems};
use attempts::Attempts;
use ladder::Ladder;
use records::Records;

pub(crate) fn plugin(app: &mut App) {
    std::sync::LazyLock::force(&daily::TIME_ZONE);
    app.init_resource::<Ladder>()
        .init_resource::<Records>()
        .init_resource::<Attempts>()
        .add_systems(Last, watch_savers.in_set(SaveSystems));
}

/// Registers the progress files' savers with [`Disk`], which reports failed writes.
fn watch_savers(ladder: Res<Ladder>, records: Res<Records>, attempts: Res<Attempts>, mut disk: ResMut<Disk>) {
    for saver in ladder.0.saver.iter().chain(&records.0.saver) {
        disk.watch(saver);
    }
    attempts.saver.iter().for_each(|saver| disk.watch(saver));
}

fn describe_load_error(path: &Path, error: &FileError) -> String {
    let advice = "The file was not changed. Repair or remove it, and new progress will be saved.";
    format!("cannot use {}: {error}. {advice}", path.display())
}

fn describe_save_error(path: &Path, error: &FileError) -> String {
    format!("Progress is not saved to {}: {error}", path.display())
}

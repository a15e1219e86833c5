//! Saves the settings whenever they change.

use std::path::PathBuf;
use std::sync::Arc;

use bevy::prelude::*;

use super::file::{self, Change};
use super::{FIELDS, Settings};
use crate::pacing::Present;
use crate::storage::{Disk, SaveSystems, Saver};
use crate::ui::Notice;

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<Notice>()
        .add_systems(Last, save_changes.run_if(resource_exists::<SettingsFile>).in_set(SaveSystems));
}

/// The file that settings are saved to. Without this resource, nothing is saved.
#[derive(Resource)]
pub(crate) struct SettingsFile {
    /// The settings at start-up, or at the latest save. Only differences from these are written, so a
    /// command-line flag is never saved.
    previous: Settings,
    saver: Arc<Saver<Change>>,
}

impl SettingsFile {
    pub(crate) fn new(path: PathBuf, initial: Settings) -> Self {
        let saver = Saver::new(move |changes: &mut Vec<Change>| {
            file::save(&path, changes)
                .map_err(|error| format!("Settings are not saved to {}: {error}", path.display()))
        });
        Self { previous: initial, saver }
    }

    /// Stops a change of the present mode to `mode` from being saved.
    pub(crate) fn skip_present_mode(&mut self, mode: Present) {
        self.previous.present_mode = mode;
    }
}

fn save_changes(settings: Res<Settings>, mut file: ResMut<SettingsFile>, mut disk: ResMut<Disk>) {
    if *settings != file.previous {
        let changed = FIELDS.iter().filter(|field| field.differs(&settings, &file.previous));
        disk.watch(&file.saver);
        file.saver.save(changed.map(|field| Change::of(field, &settings)).collect());
        file.previous.clone_from(&settings);
    }
}

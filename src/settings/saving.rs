//! Saves each change of the settings.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy::window::ExitSystems;

use super::{FIELDS, Settings, file};
use crate::storage::Saver;
use crate::ui::Notice;

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<Notice>()
        .add_systems(Last, save_changes.run_if(resource_exists::<SettingsFile>).after(ExitSystems));
}

#[derive(Resource)]
pub(crate) struct SettingsFile {
    path: PathBuf,
    /// The settings as the run began, or as last saved. Only what differs from them is written, so
    /// a flag for one run never is.
    saved: Settings,
    /// The settings of a save that failed. It is tried again at the next change.
    refused: Option<Settings>,
    saving: Option<Settings>,
    saver: Saver,
}

impl SettingsFile {
    pub(crate) fn new(path: PathBuf, in_force: Settings) -> Self {
        Self { path, saved: in_force, refused: None, saving: None, saver: default() }
    }

    fn collect(&mut self, wait: bool) -> Option<Notice> {
        let (outcome, settings) = (self.saver.ended(wait).next()?, self.saving.take()?);
        let Err(problem) = outcome else {
            (self.saved, self.refused) = (settings, None);
            return None;
        };
        self.refused.replace(settings).is_none().then(|| Notice::problem(problem))
    }

    fn begin(&mut self, settings: &Settings) {
        if self.saving.is_none() && *settings != self.saved && Some(settings) != self.refused.as_ref() {
            let changed: Vec<_> =
                FIELDS.iter().filter(|field| field.differs(settings, &self.saved)).collect();
            let (path, copy) = (self.path.clone(), settings.clone());
            self.saving = Some(settings.clone());
            self.saver.begin(move || {
                let saved = file::save(&path, &copy, &changed);
                saved.map_err(|error| format!("Settings are not saved to {}: {error}", path.display()))
            });
        }
    }
}

fn save_changes(
    settings: Res<Settings>,
    mut file: ResMut<SettingsFile>,
    exits: MessageReader<AppExit>,
    mut notices: MessageWriter<Notice>,
) {
    let exiting = !exits.is_empty();
    notices.write_batch(file.collect(exiting));
    file.begin(&settings);
    notices.write_batch(file.collect(exiting));
}

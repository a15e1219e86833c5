//! Opens a folder in the file manager.

use std::path::Path;
use std::thread::{JoinHandle, spawn};

use bevy::prelude::*;

use crate::ui::{Menu, Notice};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, report_opening.run_if(resource_exists::<Opening>));
}

/// Says where `file` is, and has a row that opens its folder.
pub(super) fn offer_folder(menu: &mut Menu, file: &Path, commands: &mut Commands) {
    menu.line(file.display().to_string());
    if let Some(folder) = file.parent().filter(|_| menu.button("Open folder", "Show it in the file manager."))
    {
        commands.write_message(Notice::about("folder", format!("Opening {}", folder.display())));
        let folder = folder.to_owned();
        commands.insert_resource(Opening(spawn(move || open::that_detached(folder).is_ok())));
    }
}

/// Whether a file manager started. Finding out takes longer than a frame may.
#[derive(Resource)]
struct Opening(JoinHandle<bool>);

fn report_opening(world: &mut World) {
    if world.resource::<Opening>().0.is_finished()
        && let Some(Opening(thread)) = world.remove_resource()
        && !thread.join().unwrap_or(false)
    {
        world.write_message(Notice::about("folder", "This desktop has no file manager that will open it."));
    }
}

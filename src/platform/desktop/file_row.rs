//! Opens a folder in the file manager.

use std::path::Path;
use std::thread::{JoinHandle, spawn};

use bevy::prelude::*;

use crate::ui::{Menu, Notice};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, report_launch_failure.run_if(resource_exists::<FileManagerLaunch>));
}

/// Adds the path of `file` to the menu, with a button that opens its folder.
pub(crate) fn add_file_row(menu: &mut Menu, file: &Path, commands: &mut Commands) {
    menu.line(file.display().to_string());
    if let Some(folder) = file.parent().filter(|_| menu.button("Open folder", "Show it in the file manager."))
    {
        commands.write_message(Notice::about("folder", format!("Opening {}", folder.display())));
        let folder = folder.to_owned();
        commands.insert_resource(FileManagerLaunch(spawn(move || open::that_detached(folder).is_ok())));
    }
}

/// The thread that launches the file manager, because launching would stall a frame. The thread returns
/// `true` on success.
#[derive(Resource)]
struct FileManagerLaunch(JoinHandle<bool>);

fn report_launch_failure(world: &mut World) {
    if world.resource::<FileManagerLaunch>().0.is_finished()
        && let Some(FileManagerLaunch(thread)) = world.remove_resource()
        && !thread.join().unwrap_or(false)
    {
        world.write_message(Notice::about("folder", "Cannot open the folder: no file manager was found."));
    }
}

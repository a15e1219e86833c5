//! Rescans the user's courts folder whenever the screen or the window's focus changes.

use bevy::prelude::*;
use bevy::window::WindowFocused;

use crate::content::Catalogue;
use crate::screens::Screen;
use crate::settings::Settings;
use crate::storage::{Disk, remove_leftovers};
use crate::ui::Notice;

pub(super) fn plugin(app: &mut App) {
    let may_have_changed = state_changed::<Screen>.or_eager(on_message::<WindowFocused>);
    app.init_resource::<Catalogue>()
        .init_resource::<Rescan>()
        .add_systems(Update, (request_rescan.run_if(may_have_changed), start_rescan).chain());
}

/// One scan runs at a time, so that a slow disk does not build up a queue of them.
#[derive(Resource, Default)]
struct Rescan {
    is_requested: bool,
    is_running: bool,
}

fn request_rescan(mut rescan: ResMut<Rescan>) {
    rescan.is_requested = true;
}

fn start_rescan(catalogue: Res<Catalogue>, mut rescan: ResMut<Rescan>, mut disk: ResMut<Disk>) {
    if rescan.is_running || !std::mem::take(&mut rescan.is_requested) {
        return;
    }
    let Some(folder) = catalogue.folder.clone() else { return };
    rescan.is_running = true;
    let scan = move || {
        remove_leftovers(&folder);
        Catalogue::scan(Some(folder))
    };
    disk.run(scan, finish_rescan);
}

/// Updates the catalogue, reports new problems, and picks up any change to the selected court's file.
fn finish_rescan(world: &mut World, scanned: Catalogue) {
    world.resource_mut::<Rescan>().is_running = false;
    let chosen = world.resource::<Settings>().court;
    let (problems, edited) = world.resource_mut::<Catalogue>().refresh(scanned, chosen);
    world.write_message_batch(problems.into_iter().map(Notice::problem));
    if let Some(court) = edited.filter(|&court| court != chosen) {
        world.resource_mut::<Settings>().court = court;
    }
}

//! Saving a point of a replay as a clip: its progress, and where it went.

use bevy::prelude::*;

use super::open_folder::offer_folder;
use crate::clip::{self, ClipFolder, Clipped, Filming};
use crate::replay::{Playback, seek};
use crate::screens::play::pause::Hold;
use crate::screens::{Screen, Screens, show};
use crate::session::daily::local_time;
use crate::storage::Disk;
use crate::ui::{Layout, Menu, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Clipping, clipping);
}

/// Where the point that is being saved begins.
#[derive(Resource)]
struct Saving(u64);

/// A command that saves the point at this place in the replay that is being watched.
pub(super) fn save_clip(index: usize) -> impl FnOnce(&mut World) {
    move |world| {
        let (folder, playback) = (&world.resource::<ClipFolder>().0, world.resource::<Playback>());
        let began = local_time(playback.replay.header.began).strftime("%Y-%m-%d-%H%M%S");
        let (path, point) =
            (folder.join(format!("pong-{began}-point-{}.gif", index + 1)), playback.points[index].clone());
        let folder = folder.clone();
        // If this fails, so does the clip, and that says why.
        world.resource_mut::<Disk>().run(move || _ = std::fs::create_dir_all(folder), |_, ()| {});
        world.insert_resource(Saving(point.ticks.start));
        world.resource_mut::<Hold>().stopped = false;
        clip::begin(world, point, path);
        show(Screen::Clipping)(world);
    }
}

fn clipping(
    filming: Option<Res<Filming>>,
    clipped: Option<Res<Clipped>>,
    saving: Res<Saving>,
    mut hold: ResMut<Hold>,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    let leaves = match (filming, clipped.as_deref()) {
        (Some(filming), _) => {
            menu.open(Layout::Bar, "saving");
            let help = format!("Saving the clip: {}%", filming.percent());
            menu.button("Cancel", &help) | menu.backed_out()
        }
        (_, Some(Clipped(outcome))) => {
            hold.stopped = true;
            menu.open(Layout::Column, if outcome.is_ok() { "clip saved" } else { "no clip" });
            match outcome {
                Ok((path, bytes)) => {
                    menu.line(format!("A GIF of {:.1} MB:", *bytes as f32 / 1e6));
                    offer_folder(&mut menu, path, &mut commands);
                }
                Err(problem) => menu.line(format!("{}.", capitalised(problem))),
            }
            menu.back("Back")
        }
        (None, None) => {
            hold.stopped = true;
            menu.open(Layout::Bar, "saving");
            menu.button("Back", "Writing the clip's file...") | menu.backed_out()
        }
    };
    if leaves {
        let tick = saving.0;
        hold.stopped = false;
        commands.queue(clip::stop);
        commands.queue(move |world: &mut World| seek(world, tick));
        commands.queue(show(Screen::Watching));
    }
}

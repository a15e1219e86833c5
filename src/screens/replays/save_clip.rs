//! Saves a point of a replay as a GIF clip, and shows the progress and the outcome.

use bevy::prelude::*;

use crate::clip::{self, ClipCapture, ClipFolder, ClipResult};
use crate::platform::{IS_BROWSER, add_file_row};
use crate::replay::{Playback, seek};
use crate::screens::play::pause::PauseState;
use crate::screens::{AddScreen, Screen, show};
use crate::session::daily::local_time;
use crate::storage::Disk;
use crate::ui::{Layout, Menu, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::SavingClip, saving_clip);
}

/// The first tick of the point that is being saved. The viewer returns there afterwards.
#[derive(Resource)]
struct ClipStartTick(u64);

/// A command that saves point number `index`, counted from 0, of the replay that is being watched.
pub(super) fn save_clip(index: usize) -> impl FnOnce(&mut World) {
    move |world| {
        let (folder, playback) = (&world.resource::<ClipFolder>().0, world.resource::<Playback>());
        let began = local_time(playback.replay.header.began).strftime("%Y-%m-%d-%H%M%S");
        let (path, point) =
            (folder.join(format!("pong-{began}-point-{}.gif", index + 1)), playback.points[index].clone());
        let folder = folder.clone();
        // An error is ignored here, because writing the clip then fails too and reports the cause.
        world.resource_mut::<Disk>().run(move || _ = crate::storage::create_dir_all(folder), |_, ()| {});
        world.insert_resource(ClipStartTick(point.ticks.start));
        world.resource_mut::<PauseState>().is_replay_paused = false;
        clip::begin(world, point, path);
        show(Screen::SavingClip)(world);
    }
}

fn saving_clip(
    capture: Option<Res<ClipCapture>>,
    result: Option<Res<ClipResult>>,
    start_tick: Res<ClipStartTick>,
    mut pause: ResMut<PauseState>,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    let should_leave = match (capture, result.as_deref()) {
        (Some(capture), _) => {
            menu.open(Layout::Bar, "saving");
            let help = format!("Saving the clip: {}%", capture.percent());
            menu.button("Cancel", &help) | menu.backed_out()
        }
        (_, Some(ClipResult(outcome))) => {
            pause.is_replay_paused = true;
            menu.open(Layout::Column, if outcome.is_ok() { "clip saved" } else { "clip not saved" });
            match outcome {
                Ok((_, bytes)) if IS_BROWSER => {
                    menu.line(format!("Your GIF ({:.1} MB) is in your downloads.", *bytes as f32 / 1e6));
                }
                Ok((path, bytes)) => {
                    menu.line(format!("Your GIF ({:.1} MB) is here:", *bytes as f32 / 1e6));
                    add_file_row(&mut menu, path, &mut commands);
                }
                Err(problem) => menu.line(format!("{}.", capitalised(problem))),
            }
            menu.back("Back")
        }
        (None, None) => {
            pause.is_replay_paused = true;
            menu.open(Layout::Bar, "saving");
            menu.button("Back", "Saving the clip: 100%") | menu.backed_out()
        }
    };
    if should_leave {
        let tick = start_tick.0;
        pause.is_replay_paused = false;
        commands.queue(clip::stop);
        commands.queue(move |world: &mut World| seek(world, tick));
        commands.queue(show(Screen::ReplayViewer));
    }
}

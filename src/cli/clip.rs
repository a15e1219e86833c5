//! `pong replay FILE --clip OUT`: the real view, drawn with no window.

use std::path::{Path, PathBuf};

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::gilrs::GilrsPlugin;
use bevy::prelude::*;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;

use super::flags::MatchFlags;
use super::window::quiet_log;
use super::{Outcome, Stop, cannot, progress_bar, update};
use crate::clip::{self, Clipped, Filming};
use crate::platform::process::end_on_signals;
use crate::replay::{self, Replay};
use crate::settings::Settings;
use crate::storage::{LockedFolder, complain, folders, replaceable};
use crate::{PongPlugin, ui, view};

/// `wanted` counts from 1.
pub(super) fn run(
    file: &Path,
    replay: Replay,
    wanted: Option<u64>,
    path: PathBuf,
    flags: &MatchFlags,
) -> Outcome {
    let points = replay.points();
    let index = wanted.map(|number| number as usize - 1).or_else(|| replay::best(&points)).unwrap_or(0);
    let number = index + 1;
    let count = points.len();
    let Some(point) = points.get(index).cloned() else {
        return Err(cannot("make a clip of", file)(format!("it has no point {number}; it has {count}")));
    };
    // Drawing takes a while, so find out first whether the file can be written.
    replaceable(&path).and_then(|file| LockedFolder::containing(&file)).map_err(cannot("write", &path))?;
    let in_force = flags.over(flags.config.clone().or_else(folders::settings).as_deref());
    in_force.problems.iter().for_each(complain);
    super::failure::explain_panics();

    let no_window =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let engine =
        DefaultPlugins.set(no_window).set(quiet_log()).disable::<WinitPlugin>().disable::<GilrsPlugin>();
    let mut app = App::new();
    app.insert_resource(Settings { frame_cap: None, ..in_force.settings })
        .add_plugins((engine.disable::<TerminalCtrlCHandlerPlugin>(), PongPlugin))
        .add_plugins((ui::plugin, view::plugin, clip::plugin, end_on_signals));
    app.finish();
    app.cleanup();
    update(&mut app)?;
    replay::watch(app.world_mut(), replay);
    clip::begin(app.world_mut(), point, path);

    let progress = progress_bar(100, "{bar:30} {pos}%, {eta} left; Ctrl+C cancels");
    while !app.world().contains_resource::<Clipped>() {
        if let Some(filming) = app.world().get_resource::<Filming>() {
            progress.set_position(filming.percent().into());
        }
        update(&mut app)?;
    }
    progress.finish_and_clear();
    let (path, bytes) = app.world().resource::<Clipped>().0.clone().map_err(Stop::Failed)?;
    let megabytes = bytes as f32 / 1e6;
    complain(format_args!("point {number} of {count} is in {}, {megabytes:.1} MB", path.display()));
    Ok(())
}

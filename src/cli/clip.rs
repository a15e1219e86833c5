//! `pong replay FILE --clip OUT`: renders one point of a replay to a GIF, without opening a window.

use std::path::{Path, PathBuf};

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::gilrs::GilrsPlugin;
use bevy::prelude::*;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;

use super::flags::MatchFlags;
use super::window::quiet_log;
use super::{CommandResult, EarlyExit, cannot, progress_bar, update};
use crate::clip::{self, ClipCapture, ClipResult};
use crate::platform::process::exit_on_signals;
use crate::replay::{self, Replay};
use crate::settings::Settings;
use crate::storage::{LockedFolder, folders, print_stderr, replaceable_path};
use crate::{PongPlugin, ui, view};

/// Saves a point of `replay`, which was read from `file`, as a GIF at `path`. `point_number` counts from 1,
/// and `None` selects the point that [`replay::best`] rates as the most exciting.
pub(super) fn run(
    file: &Path,
    replay: Replay,
    point_number: Option<u64>,
    path: PathBuf,
    flags: &MatchFlags,
) -> CommandResult {
    let points = replay.points();
    let index = point_number.map(|number| number as usize - 1).or_else(|| replay::best(&points)).unwrap_or(0);
    let number = index + 1;
    let count = points.len();
    let Some(point) = points.get(index).cloned() else {
        return Err(cannot("make a clip of", file)(format!("it has no point {number}; it has {count}")));
    };
    // Rendering is slow, so check first that the output can be written.
    replaceable_path(&path)
        .and_then(|file| LockedFolder::containing(&file))
        .map_err(cannot("write", &path))?;
    let effective = flags.load_settings(flags.config.clone().or_else(folders::settings).as_deref());
    effective.problems.iter().for_each(print_stderr);
    super::failure::explain_panics();

    let no_window =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let engine =
        DefaultPlugins.set(no_window).set(quiet_log()).disable::<WinitPlugin>().disable::<GilrsPlugin>();
    let mut app = App::new();
    app.insert_resource(Settings { frame_cap: None, ..effective.settings })
        .add_plugins((engine.disable::<TerminalCtrlCHandlerPlugin>(), PongPlugin))
        .add_plugins((ui::plugin, view::plugin, clip::plugin, exit_on_signals));
    app.finish();
    app.cleanup();
    update(&mut app)?;
    replay::watch(app.world_mut(), replay);
    clip::begin(app.world_mut(), point, path);

    let progress = progress_bar(100, "{bar:30} {pos}%, {eta} left; Ctrl+C cancels");
    while !app.world().contains_resource::<ClipResult>() {
        if let Some(capture) = app.world().get_resource::<ClipCapture>() {
            progress.set_position(capture.percent().into());
        }
        update(&mut app)?;
    }
    progress.finish_and_clear();
    let (path, bytes) = app.world().resource::<ClipResult>().0.clone().map_err(EarlyExit::Failed)?;
    let megabytes = bytes as f32 / 1e6;
    print_stderr(format_args!("point {number} of {count} is in {}, {megabytes:.1} MB", path.display()));
    Ok(())
}

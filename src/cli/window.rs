//! Puts the windowed game together, and runs it.

use std::path::PathBuf;
use std::time::Duration;

use bevy::log::{DEFAULT_FILTER, Level, LogPlugin};
use bevy::prelude::*;
use bevy::window::ExitSystems;

use super::flags::{InForce, MatchFlags};
use super::trace::Trace;
use super::{Outcome, Stop, recordings};
use crate::DesktopPlugins;
use crate::courts::Catalogue;
use crate::files::complain;
use crate::ladder::Ladder;
use crate::replay::Library;
use crate::settings::{self, Settings, SettingsFile};
use crate::ui::Notice;
use crate::view::primary_window;

/// Bevy and winit report these only by panicking: the words of the panic, and ours.
const STARTUP_FAILURES: [(&str, &str); 4] = [
    (
        "Failed to build event loop",
        "cannot open a window: there is no display to connect to. Check DISPLAY or WAYLAND_DISPLAY, or use `pong simulate`, which needs none",
    ),
    (
        "Unable to find a GPU",
        "cannot draw: no graphics adapter was found. Install a Vulkan driver, such as Mesa's, or use `pong simulate`, which needs none",
    ),
    (
        "Failed to create wgpu surface",
        "cannot draw: no graphics adapter works with this display. Install a Vulkan driver, such as Mesa's",
    ),
    (
        "could not be loaded",
        "cannot open a window: a system library is missing, most likely libxkbcommon-x11",
    ),
];

pub(super) struct Desktop {
    pub(super) settings: Settings,
    /// The settings to start with, if the command changed one that is to be remembered.
    pub(super) changed: Option<Settings>,
    pub(super) file: Option<PathBuf>,
    pub(super) problems: Vec<String>,
    pub(super) trace: Option<PathBuf>,
    pub(super) record: Option<PathBuf>,
    pub(super) quit_after: Option<Duration>,
}

impl Desktop {
    pub(super) fn new(flags: &MatchFlags) -> Self {
        let path = flags.config.clone().or_else(settings::default_path);
        let InForce { settings, problems, usable } = flags.over(path.as_deref());
        Self {
            settings,
            changed: None,
            file: path.filter(|_| usable),
            problems,
            trace: None,
            record: None,
            quit_after: None,
        }
    }

    /// Opens the window, lets `begin` choose the first screen, and returns when the window closes.
    pub(super) fn run(self, begin: impl FnOnce(&mut World)) -> Outcome {
        let (ladder, flaws) = Ladder::default_path().map(|path| Ladder::load(&path)).unwrap_or_default();
        let problems = [self.problems, flaws, Catalogue::read().problems];
        let notices: Vec<_> = problems.into_iter().flatten().map(Notice::problem).collect();
        explain_startup_failures();

        let window = WindowPlugin { primary_window: Some(primary_window(&self.settings)), ..default() };
        let log =
            LogPlugin { level: Level::WARN, filter: format!("{DEFAULT_FILTER},winit=error"), ..default() };
        let mut app = App::new();
        app.insert_resource(self.changed.unwrap_or_else(|| self.settings.clone()))
            .add_plugins((DefaultPlugins.set(window).set(log), DesktopPlugins));

        // After the window is known to work, so that a failure leaves the user's files alone.
        let mut recordings = recordings(self.record.as_deref())?;
        recordings.library = Library::of_user();
        app.insert_resource(recordings).insert_resource(ladder).world_mut().write_message_batch(notices);
        if let Some(path) = self.file {
            app.insert_resource(SettingsFile::new(path, self.settings));
        }
        if let Some(mut trace) = self.trace.as_deref().map(Trace::create).transpose()? {
            app.add_systems(
                Last,
                (move |world: &mut World| trace_frame(&mut trace, world)).before(ExitSystems),
            );
        }
        if let Some(limit) = self.quit_after {
            app.add_systems(Update, move |time: Res<Time<Real>>, mut exit: MessageWriter<AppExit>| {
                exit.write_batch((time.elapsed() >= limit).then_some(AppExit::Success));
            });
        }

        begin(app.world_mut());
        match app.run() {
            AppExit::Success => Ok(()),
            AppExit::Error(_) => Err(Stop::Failed("the game stopped on the error above".into())),
        }
    }
}

/// Flushes each row, so that the trace can be followed live and survives a kill.
fn trace_frame(trace: &mut Trace, world: &mut World) {
    match trace.add(world).and_then(|()| trace.flush()) {
        Ok(()) => {}
        Err(Stop::PipeClosed) => _ = world.write_message(AppExit::Success),
        Err(Stop::Failed(cause) | Stop::Usage(cause)) => {
            complain(cause);
            world.write_message(AppExit::error());
        }
    }
}

fn explain_startup_failures() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let words = panic.payload_as_str().unwrap_or_default();
        match STARTUP_FAILURES.iter().find(|(theirs, _)| words.contains(theirs)) {
            Some((_, ours)) => {
                complain(ours);
                std::process::exit(1);
            }
            None => usual(panic),
        }
    }));
}

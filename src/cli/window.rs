//! Puts the windowed game together, and runs it.

use std::path::PathBuf;
use std::time::Duration;

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::log::{DEFAULT_FILTER, Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;

use super::flags::{InForce, MatchFlags};
use super::trace::Trace;
use super::{Outcome, Stop, recordings};
use crate::DesktopPlugins;
use crate::clip::ClipFolder;
use crate::content::Catalogue;
use crate::platform::process::{INTERRUPTED, end_on_signals};
use crate::platform::{opengl, primary_window};
use crate::replay::Library;
use crate::session::ladder::Ladder;
use crate::session::records::Records;
use crate::settings::{Settings, SettingsFile};
use crate::storage::{Disk, folders, remove_leftovers, set_aside_if_zeroed};
use crate::ui::Notice;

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
        let path = flags.config.clone().or_else(folders::settings);
        let zeroed = path.as_deref().and_then(set_aside_if_zeroed);
        let InForce { settings, mut problems } = flags.over(path.as_deref());
        problems.extend(zeroed);
        Self { settings, changed: None, file: path, problems, trace: None, record: None, quit_after: None }
    }

    /// Opens the window, lets `begin` choose the first screen, and returns when the window closes.
    pub(super) fn run(self, begin: impl FnOnce(&mut World)) -> Outcome {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        crate::platform::allocator::release_large_blocks();
        let (ladder, flaws) = folders::ladder().map(|path| Ladder::load(&path)).unwrap_or_default();
        let (records, more_flaws) = folders::records().map(|path| Records::load(&path)).unwrap_or_default();
        let catalogue = Catalogue::read();
        let problems = [self.problems, flaws, more_flaws, catalogue.problems.clone()];
        let notices: Vec<_> = problems.into_iter().flatten().map(Notice::problem).collect();
        super::failure::explain_panics();

        let window = WindowPlugin { primary_window: Some(primary_window(&self.settings)), ..default() };
        let engine = DefaultPlugins
            .set(window)
            .set(quiet_log())
            .disable::<TerminalCtrlCHandlerPlugin>()
            .disable::<RenderPlugin>()
            .add_before::<RenderPlugin>(opengl::render_plugin);
        let mut app = App::new();
        app.insert_resource(self.changed.unwrap_or_else(|| self.settings.clone())).add_plugins((
            engine,
            DesktopPlugins,
            end_on_signals,
        ));

        // After the window is known to work, so that a failure leaves the user's files alone.
        let mut recordings = recordings(self.record.as_deref())?;
        recordings.library = folders::replays().map(Library);
        app.insert_resource(recordings)
            .insert_resource(ladder)
            .insert_resource(records)
            .insert_resource(catalogue)
            .world_mut()
            .write_message_batch(notices);
        // The folders of courts and replays are cleared whenever they are listed.
        let files = self.file.clone().into_iter().chain(folders::ladder());
        let written = files.filter_map(|file| Some(file.parent()?.to_owned())).chain(folders::clips());
        let clear = move || written.for_each(|folder| remove_leftovers(&folder));
        app.world_mut().resource_mut::<Disk>().run(clear, |_, ()| {});
        if let Some(folder) = folders::clips() {
            app.insert_resource(ClipFolder(folder));
        }
        if let Some(path) = self.file {
            app.insert_resource(SettingsFile::new(path, self.settings));
        }
        if let Some(trace) = self.trace.as_deref().map(Trace::create).transpose()? {
            trace.follow(&mut app);
        }
        if let Some(limit) = self.quit_after {
            app.add_systems(Update, move |time: Res<Time<Real>>, mut exit: MessageWriter<AppExit>| {
                exit.write_batch((time.elapsed() >= limit).then_some(AppExit::Success));
            });
        }

        begin(app.world_mut());
        match app.run() {
            AppExit::Success => Ok(()),
            AppExit::Error(code) if code.get() == INTERRUPTED => Ok(()),
            AppExit::Error(_) => Err(Stop::Failed("the game stopped on the error above".into())),
        }
    }
}

pub(super) fn quiet_log() -> LogPlugin {
    // These speak of what a desktop merely lacks, such as a settings portal, at every start.
    let desktop = "winit=error,arboard=error,sctk_adwaita=off";
    // These speak of each failed try, where the game says what came of them all.
    let network = "iroh=off,noq=off,netwatch=off,rustls=off,hickory=off";
    let filter = format!("{DEFAULT_FILTER},{desktop},{network}");
    LogPlugin { level: Level::WARN, filter, ..default() }
}

//! Builds and runs the windowed game.

use std::path::PathBuf;
use std::time::Duration;

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::log::{DEFAULT_FILTER, Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;

use super::flags::{EffectiveSettings, MatchFlags};
use super::trace::Trace;
use super::{CommandResult, EarlyExit, recordings};
use crate::platform::process::{INTERRUPTED, exit_on_signals};
use crate::platform::{opengl, primary_window};
use crate::settings::{Settings, SettingsFile};
use crate::storage::{Disk, folders, remove_leftovers, set_aside_if_zeroed};
use crate::{DesktopPlugins, user_files};

/// The options for one run of the windowed game.
pub(super) struct WindowedGame {
    /// The settings from the file, with the flags applied. A setting is saved only if it later changes from
    /// its value here, so the flags themselves are not saved.
    pub(super) settings: Settings,
    /// Replaces `settings` at start-up if the command made a change that should be saved, such as the last
    /// address joined.
    pub(super) changed_settings: Option<Settings>,
    /// The settings file, or `None` if the system has no folder for it.
    pub(super) settings_path: Option<PathBuf>,
    /// Problems with the settings file, which are shown as notices.
    pub(super) problems: Vec<String>,
    /// The file from `--trace`.
    pub(super) trace: Option<PathBuf>,
    /// The file from `--record`.
    pub(super) record: Option<PathBuf>,
    pub(super) quit_after: Option<Duration>,
}

impl WindowedGame {
    pub(super) fn new(flags: &MatchFlags) -> Self {
        let path = flags.config.clone().or_else(folders::settings);
        let zeroed = path.as_deref().and_then(set_aside_if_zeroed);
        let EffectiveSettings { settings, mut problems } = flags.load_settings(path.as_deref());
        problems.extend(zeroed);
        Self {
            settings,
            changed_settings: None,
            settings_path: path,
            problems,
            trace: None,
            record: None,
            quit_after: None,
        }
    }

    /// Opens the window, lets `begin` choose the first screen, and returns when the window closes.
    pub(super) fn run(self, begin: impl FnOnce(&mut World)) -> CommandResult {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        crate::platform::allocator::release_large_blocks();
        super::failure::explain_panics();

        let window = WindowPlugin { primary_window: Some(primary_window(&self.settings)), ..default() };
        let engine = DefaultPlugins
            .set(window)
            .set(quiet_log())
            .disable::<TerminalCtrlCHandlerPlugin>()
            .disable::<RenderPlugin>()
            .add_before::<RenderPlugin>(opengl::render_plugin);
        let mut app = App::new();
        app.insert_resource(self.changed_settings.unwrap_or_else(|| self.settings.clone())).add_plugins((
            engine,
            DesktopPlugins,
            exit_on_signals,
        ));

        // Open output files only after the window plugins have started, so that a failure to start leaves the
        // user's files untouched.
        user_files::open(app.world_mut(), recordings(self.record.as_deref())?, self.problems);
        // Remove lock and temporary files left by a killed game. The court and replay folders are cleaned
        // whenever they are listed, so they are not included here.
        let files = self.settings_path.clone().into_iter().chain(folders::ladder());
        let written = files.filter_map(|file| Some(file.parent()?.to_owned())).chain(folders::clips());
        let clear = move || written.for_each(|folder| remove_leftovers(&folder));
        app.world_mut().resource_mut::<Disk>().run(clear, |_, ()| {});
        if let Some(path) = self.settings_path {
            app.insert_resource(SettingsFile::new(path, self.settings));
        }
        if let Some(trace) = self.trace.as_deref().map(Trace::create).transpose()? {
            trace.attach_to(&mut app);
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
            AppExit::Error(_) => Err(EarlyExit::Failed("the game stopped on the error above".into())),
        }
    }
}

/// Logs only warnings and errors, and silences crates whose warnings would not help a player.
pub(super) fn quiet_log() -> LogPlugin {
    // These crates warn at every start about optional desktop features, such as a settings portal.
    let desktop = "winit=error,arboard=error,sctk_adwaita=off";
    // These crates log every failed attempt. The game reports the overall outcome itself.
    let network = "iroh=off,noq=off,netwatch=off,rustls=off,hickory=off";
    let filter = format!("{DEFAULT_FILTER},{desktop},{network}");
    LogPlugin { level: Level::WARN, filter, ..default() }
}

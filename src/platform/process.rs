//! The process itself: its console, and the signals that ask it to end.

use std::time::Duration;

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::prelude::*;

/// The status of a program that a signal has ended, as shells and Bevy give it.
pub(crate) const INTERRUPTED: u8 = 130;

/// No frame runs in a hidden window under Wayland, or while a pipe is full.
const PATIENCE: Duration = Duration::from_secs(3);

/// Makes Ctrl+C, SIGTERM and SIGHUP end `app` as closing its window would, with [`INTERRUPTED`].
pub(crate) fn end_on_signals(app: &mut App) {
    // A later call finds this handler already there.
    _ = ctrlc::try_set_handler(|| {
        TerminalCtrlCHandlerPlugin::gracefully_exit();
        std::thread::sleep(PATIENCE);
        std::process::exit(INTERRUPTED.into());
    });
    app.add_systems(Update, TerminalCtrlCHandlerPlugin::exit_on_flag);
}

/// It is a console program, so that a shell waits for it. Started from an icon, it has the console to
/// itself, and this closes it.
pub(crate) fn close_own_console() {
    #[cfg(windows)]
    {
        use win32console::console::WinConsole;
        // The list is padded with zeros.
        let is_alone = |users: Vec<u32>| users.iter().filter(|&&id| id != 0).count() == 1;
        if std::env::args_os().len() == 1 && WinConsole::get_process_list().is_ok_and(is_alone) {
            _ = WinConsole::free_console();
        }
    }
}

//! Handles termination signals, and closes the unneeded console on Windows.

use std::sync::Once;
use std::time::Duration;

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::prelude::*;

/// The exit status after a signal, by the convention of shells and Bevy. A windowed game that closes cleanly
/// exits with 0 instead.
pub(crate) const INTERRUPTED: u8 = 130;

/// How long a clean exit may take after a signal before the exit is forced. A clean exit needs a frame, and
/// no frame runs in a hidden window under Wayland, or while a write to a full pipe is blocked.
const EXIT_TIMEOUT: Duration = Duration::from_secs(3);

/// Makes Ctrl+C, SIGTERM and SIGHUP end `app` cleanly, with an `AppExit` whose code is [`INTERRUPTED`]. If
/// the process was started with one of them ignored, only SIGTERM does so.
pub(crate) fn exit_on_signals(app: &mut App) {
    static HANDLER_INSTALLED: Once = Once::new();
    HANDLER_INSTALLED.call_once(|| {
        // `ctrlc` fails if one of the signals is set to be ignored, as after `nohup` or `&` in a script.
        // Respect that, and handle only SIGTERM.
        if ctrlc::try_set_handler(handle_signal).is_err() {
            #[cfg(unix)]
            if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
                std::thread::spawn(move || signals.forever().for_each(|_| handle_signal()));
            }
        }
    });
    app.add_systems(Update, TerminalCtrlCHandlerPlugin::exit_on_flag);
}

/// Asks the app to exit, and forces the exit after [`EXIT_TIMEOUT`].
fn handle_signal() {
    TerminalCtrlCHandlerPlugin::gracefully_exit();
    std::thread::sleep(EXIT_TIMEOUT);
    std::process::exit(INTERRUPTED.into());
}

/// On Windows, closes the console if the game was started from its icon, and so is the console's only user.
/// The game is built as a console program so that a shell waits for it.
pub(crate) fn close_own_console() {
    #[cfg(windows)]
    {
        use win32console::console::WinConsole;
        // The list is padded with zeros.
        let is_alone = |process_ids: Vec<u32>| process_ids.iter().filter(|&&id| id != 0).count() == 1;
        if std::env::args_os().len() == 1 && WinConsole::get_process_list().is_ok_and(is_alone) {
            _ = WinConsole::free_console();
        }
    }
}

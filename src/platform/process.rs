//! The process itself: its console, and the signals that ask it to end.

use std::sync::Once;
use std::time::Duration;

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::prelude::*;

/// The status of a program that a signal has ended, as shells and Bevy give it.
pub(crate) const INTERRUPTED: u8 = 130;

/// No frame runs in a hidden window under Wayland, or while a pipe is full.
const PATIENCE: Duration = Duration::from_secs(3);

/// Makes Ctrl+C, SIGTERM and SIGHUP end `app` as closing its window would, with [`INTERRUPTED`].
pub(crate) fn end_on_signals(app: &mut App) {
    static LISTENING: Once = Once::new();
    LISTENING.call_once(|| {
        // It refuses where one of them is to be ignored, as after `nohup` or a script's `&`. That stands.
        if ctrlc::try_set_handler(end).is_err() {
            #[cfg(unix)]
            if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
                std::thread::spawn(move || signals.forever().for_each(|_| end()));
            }
        }
    });
    app.add_systems(Update, TerminalCtrlCHandlerPlugin::exit_on_flag);
}

fn end() {
    TerminalCtrlCHandlerPlugin::gracefully_exit();
    std::thread::sleep(PATIENCE);
    std::process::exit(INTERRUPTED.into());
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

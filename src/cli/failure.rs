//! Explains why the game could not start, with advice for the current operating system.

use std::io::IsTerminal;

use crate::storage::print_stderr;

const DRIVER_ADVICE: &str = if cfg!(windows) {
    "Update your graphics driver: the game needs DirectX 12, Vulkan or OpenGL"
} else if cfg!(target_os = "macos") {
    "The game needs a Mac that has Metal"
} else {
    "Install a Vulkan or OpenGL driver, such as Mesa's"
};

const DISPLAY_ADVICE: &str =
    if cfg!(target_os = "linux") { "Check DISPLAY or WAYLAND_DISPLAY" } else { "Start it from a desktop" };

/// Prints `cause` to standard error. Also shows a message box if the game seems to have been started from its
/// icon: it has no arguments, and standard error is not a terminal.
pub(super) fn report(cause: &str) {
    print_stderr(cause);
    if std::env::args_os().len() == 1 && !std::io::stderr().is_terminal() {
        let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title("Pong");
        dialog.set_description(format!("{}.", crate::ui::capitalised(cause))).show();
    }
}

/// Translates the panic message of a known start-up failure (a missing library, display or GPU) into advice.
/// Bevy and winit report these failures only by panicking.
fn explain(panic: &str) -> Option<String> {
    let is_file_name_char = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    let library = panic
        .split(|letter| !is_file_name_char(letter))
        .find(|word| word.starts_with("lib") && word.contains(".so"));
    Some(if let Some(library) = library {
        format!(
            "cannot open a window: the system library {} is missing or broken. Install it",
            library.trim_end_matches('.')
        )
    } else if panic.contains("Failed to build event loop") {
        format!(
            "cannot open a window: there is no display to connect to. {DISPLAY_ADVICE}, or use `pong simulate`, which needs none"
        )
    } else if panic.contains("Unable to find a GPU") {
        format!(
            "cannot draw: no graphics adapter was found. {DRIVER_ADVICE}, or use `pong simulate`, which needs none"
        )
    } else if panic.contains("Failed to create wgpu surface") {
        format!("cannot draw: no graphics adapter works with this display. {DRIVER_ADVICE}")
    } else {
        return None;
    })
}

/// Installs a panic hook. For a known start-up failure, the hook prints advice and exits with status 1. Any
/// other panic goes to the default hook, and also to [`report`] if it is on the main thread.
pub(super) fn explain_panics() {
    let default_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let message = panic.payload_as_str().unwrap_or_default();
        if let Some(advice) = explain(message) {
            report(&advice);
            std::process::exit(1);
        }
        default_hook(panic);
        if std::thread::current().name() == Some("main") {
            report(&format!("the game stopped on an error: {message}"));
        }
    }));
}

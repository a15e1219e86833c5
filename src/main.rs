//! The `pong` program. All of it is in the library.

// The game gets no console window on Windows. Subcommands attach to the one they were run from.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

fn main() -> std::process::ExitCode {
    pong::run()
}

//! Integration with the operating system: the window, graphics API, clipboard, screen saver, memory
//! allocator, signals and gamepad rumble.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) mod allocator;
mod awake;
pub(crate) mod clipboard;
pub(crate) mod opengl;
pub(crate) mod process;
mod rumble;
mod window;

pub(crate) use window::{ask_for_attention, primary_window};

pub(crate) fn plugin(app: &mut bevy::app::App) {
    app.add_plugins((window::plugin, awake::plugin, clipboard::plugin, rumble::plugin));
}

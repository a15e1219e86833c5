//! Turns keyboard, gamepad, mouse and touch input into paddle commands and shortcuts.

mod bindings;
mod devices;
mod labels;
mod mouse;
mod pointer;
mod touch;
#[cfg(windows)]
mod windows_cursor;

pub(crate) use bindings::{Binding, Bindings, Button, Control, Key, MouseKey, Shortcut};
pub use devices::ControlsPlugin;
pub(crate) use devices::{DeviceSystems, Devices, Pads};
pub(crate) use labels::Labels;

/// Adds steering by mouse and by touch, which need a window and the menus.
pub(crate) fn pointing_plugin(app: &mut bevy::app::App) {
    app.add_plugins((mouse::plugin, touch::plugin));
}

//! Turns keyboard, gamepad and mouse input into paddle commands and shortcuts.

mod bindings;
mod devices;
mod labels;
mod mouse;
mod pointer;
#[cfg(windows)]
mod windows_cursor;

pub(crate) use bindings::{Binding, Bindings, Button, Control, Key, MouseKey, Shortcut};
pub use devices::ControlsPlugin;
pub(crate) use devices::{DeviceSystems, Devices, Pads};
pub(crate) use labels::Labels;
pub(crate) use mouse::plugin as mouse_plugin;

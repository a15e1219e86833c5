//! Whatever decides a paddle's command: a person's devices, or the computer.

mod bindings;
mod computer;
mod devices;
mod labels;
mod mouse;
mod rivals;

pub(crate) use bindings::{Binding, Bindings, Button, Control, Key, MouseKey, Shortcut};
pub(crate) use computer::plugin;
pub use devices::ControlsPlugin;
pub(crate) use devices::{DeviceSystems, Devices, Pads};
pub(crate) use labels::Labels;
pub(crate) use mouse::plugin as mouse_plugin;
pub(crate) use rivals::{Lesson, Rival};

//! Integration with a desktop operating system: the window, graphics API, sound device, clipboard, file
//! manager, screen saver, memory allocator and signals.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) mod allocator;
mod awake;
pub(crate) mod clipboard;
mod file_row;
pub(crate) mod opengl;
pub(crate) mod process;
mod window;

use crate::replay::Replay;
use crate::ui::Menu;
use bevy::prelude::*;
pub(crate) use file_row::add_file_row;
use pong_audio::Speaker;
pub(crate) use pong_net::{Relay, random};
pub(crate) use window::{ask_for_attention, primary_window};

pub(super) fn host_plugin(app: &mut App) {
    app.add_plugins((window::plugin, awake::plugin, clipboard::plugin, file_row::plugin));
}

pub(crate) fn open_speaker() -> Speaker {
    Speaker::open(|message| crate::storage::print_stderr(message))
}

pub(crate) fn can_go_fullscreen() -> bool {
    true
}

/// The address of the page that the game runs in. A desktop game has none.
pub(crate) fn page_address() -> Option<String> {
    None
}

/// Adds a menu row that asks for a replay file. A desktop has none: the player opens the file with `pong
/// replay`, or copies it into the replay folder.
pub(crate) fn add_import_row(_menu: &mut Menu, _watch: fn(&mut World, Replay)) {}

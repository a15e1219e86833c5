//! Hands things to the desktop: text to the clipboard, and a folder to the file manager.

use std::path::Path;

use bevy::clipboard::Clipboard;
use bevy::prelude::*;

use crate::ui::{Menu, Notice};

/// A command that copies `text`, and then says `done`.
pub(super) fn copy(text: String, done: String) -> impl FnOnce(&mut World) {
    move |world| {
        let is_copied = world.get_resource_mut::<Clipboard>().is_some_and(|mut it| it.set_text(text).is_ok());
        let words = if is_copied { done } else { "The clipboard is not available.".into() };
        world.write_message(Notice::about("clipboard", words));
    }
}

/// Says where `file` is, and has a row that opens its folder.
pub(super) fn offer_folder(menu: &mut Menu, file: &Path, commands: &mut Commands) {
    menu.line(file.display().to_string());
    if let Some(folder) = file.parent().filter(|_| menu.button("Open folder", "Show it in the file manager."))
    {
        commands.write_message(Notice::about(
            "folder",
            match open::that_detached(folder) {
                Ok(()) => format!("Opening {}", folder.display()),
                Err(error) => format!("Cannot start a file manager for {}: {error}", folder.display()),
            },
        ));
    }
}

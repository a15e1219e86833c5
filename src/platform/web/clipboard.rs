//! Copies and pastes text with the browser's clipboard.

use std::cell::Cell;

use bevy::prelude::*;

use super::host;
use crate::ui::Notice;

/// A command that copies `text`, and then shows the notice `confirmation`.
pub(crate) fn copy(text: String, confirmation: String) -> impl FnOnce(&mut World) {
    let confirm = move |world: &mut World, is_copied: bool| {
        world.write_message_batch(is_copied.then(|| Notice::about("clipboard", &confirmation)));
    };
    move |_| host::copy(&text, host::callback(confirm))
}

/// A command that passes the clipboard's text to `receive` in a later frame, unless the player declines.
pub(crate) fn paste(receive: impl FnOnce(&mut World, String) + Send + 'static) -> impl FnOnce(&mut World) {
    move |_| {
        let receive = Cell::new(Some(receive));
        host::paste(host::callback(move |world, text| {
            if let Some(receive) = receive.take() {
                receive(world, text);
            }
        }));
    }
}

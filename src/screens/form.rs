//! The two lines of text on the join screen, and their carets.

use bevy::clipboard::Clipboard;
use bevy::prelude::*;

use crate::online::Code;
use crate::ui::{Notice, Press};

pub(super) const ADDRESS: usize = 0;
pub(super) const CODE: usize = 1;

const LONGEST: [usize; 2] = [260, 6];

/// Only this much of a longer text fits its row.
const MOST_SHOWN: usize = 38;

/// It holds ASCII alone, so a caret is both a count of letters and of bytes.
#[derive(Resource, Default)]
pub(super) struct Form {
    texts: [String; 2],
    carets: [usize; 2],
    /// The field that the keypad edits.
    pub(super) editing: usize,
}

impl Form {
    pub(super) fn text(&self, field: usize) -> &str {
        &self.texts[field]
    }

    pub(super) fn set(&mut self, field: usize, text: &str) {
        (self.texts[field], self.carets[field]) = default();
        self.add(field, text);
    }

    pub(super) fn add(&mut self, field: usize, text: &str) {
        let room = LONGEST[field] - self.texts[field].len();
        let text = if field == CODE { text.replace('-', "").to_uppercase() } else { text.to_owned() };
        let added: String = text.chars().filter(char::is_ascii_graphic).take(room).collect();
        self.texts[field].insert_str(self.carets[field], &added);
        self.carets[field] += added.len();
    }

    /// Removes the letter before the caret.
    pub(super) fn erase(&mut self, field: usize) {
        if let Some(before) = self.carets[field].checked_sub(1) {
            self.texts[field].remove(before);
            self.carets[field] = before;
        }
    }

    /// Returns whether `press` was a key that changes the text.
    pub(super) fn edit(&mut self, field: usize, press: &Press) -> bool {
        match press.key {
            Some(KeyCode::Backspace) => self.erase(field),
            Some(KeyCode::Delete) if self.carets[field] < self.texts[field].len() => {
                _ = self.texts[field].remove(self.carets[field])
            }
            _ if let Some(typed) = &press.typed => self.add(field, typed),
            _ => return false,
        }
        true
    }

    pub(super) fn move_caret(&mut self, field: usize, press: &Press) {
        let (caret, end) = (self.carets[field], self.texts[field].len());
        self.carets[field] = match press.key {
            Some(KeyCode::ArrowLeft) => caret.saturating_sub(1),
            Some(KeyCode::ArrowRight) => end.min(caret + 1),
            Some(KeyCode::Home) => 0,
            Some(KeyCode::End) => end,
            _ => caret,
        };
    }

    /// Takes an address, a code, or an invitation with both.
    pub(super) fn paste(&mut self, focused: usize, text: &str) {
        let words: Vec<_> = text.split_whitespace().take(8).collect();
        match words[..] {
            [.., address, code] if code.parse::<Code>().is_ok() => {
                self.set(ADDRESS, address);
                self.set(CODE, code);
            }
            [code] if focused != ADDRESS && code.parse::<Code>().is_ok() => self.set(CODE, code),
            [first, ..] => self.set(if focused == CODE { CODE } else { ADDRESS }, first),
            [] => {}
        }
    }

    /// The part of the text around its caret, which is drawn if the field has the focus.
    pub(super) fn shown(&self, field: usize, has_focus: bool) -> String {
        let (before, after) = self.texts[field].split_at(self.carets[field]);
        let before = &before[before.len().saturating_sub(MOST_SHOWN)..];
        format!(
            "{before}{}{after:.room$}",
            if has_focus { "|" } else { "" },
            room = MOST_SHOWN - before.len()
        )
    }
}

pub(super) fn paste_into(field: usize) -> impl FnOnce(&mut World) {
    move |world| {
        let clipboard = world.get_resource_mut::<Clipboard>();
        match clipboard.and_then(|mut clipboard| clipboard.fetch_text().poll_result()?.ok()) {
            Some(text) => world.resource_mut::<Form>().paste(field, &text),
            None => _ = world.write_message(Notice::about("clipboard", "There is no text to paste")),
        }
    }
}

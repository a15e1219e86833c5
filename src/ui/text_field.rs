//! A one-line text editor, and the on-screen keyboard that fills it in with a gamepad or a mouse.
//!
//! Bevy's `EditableText` does not fit here. It gets its keys from `bevy_ui_widgets` and needs a persistent UI
//! node, but a menu page is respawned whenever it changes.

use bevy::prelude::*;

use super::{Layout, Menu};

/// The keys of the on-screen keyboard. A field shows only the keys that it accepts.
const KEYS: &str = "1234567890abcdefghijklmnopqrstuvwxyz-_.:/[] ";

/// How many characters of a long text fit in a menu row. Text before the caret is counted in bytes.
const MAX_VISIBLE: usize = 30;

/// Why some input was not inserted.
pub(crate) enum Rejection {
    InvalidCharacter,
    TooLong,
}

pub(crate) struct TextField {
    text: String,
    /// A byte offset into `text`.
    caret: usize,
    max_bytes: usize,
    /// Converts input to what the field stores, dropping the characters that it does not accept.
    filter: fn(&str) -> String,
    /// The text is only a suggestion, which the first typed character replaces.
    is_suggestion: bool,
}

impl TextField {
    pub(crate) fn new(max_bytes: usize, filter: fn(&str) -> String) -> Self {
        Self { text: String::new(), caret: 0, max_bytes, filter, is_suggestion: false }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Replaces the text with as much of `text` as the field accepts.
    pub(crate) fn set(&mut self, text: &str) {
        self.text = (self.filter)(text);
        self.caret = self.text.floor_char_boundary(self.max_bytes);
        self.text.truncate(self.caret);
    }

    /// Offers `text`, unfiltered, as a default that the first typed character replaces.
    pub(crate) fn suggest(&mut self, text: &str) {
        self.text = text.to_owned();
        self.caret = text.len();
        self.is_suggestion = true;
    }

    fn insert(&mut self, input: &str) -> Result<(), Rejection> {
        let input = (self.filter)(input);
        if input.is_empty() {
            return Err(Rejection::InvalidCharacter);
        }
        if std::mem::take(&mut self.is_suggestion) {
            self.set("");
        }
        let length = input.floor_char_boundary(self.max_bytes.saturating_sub(self.text.len()));
        self.text.insert_str(self.caret, &input[..length]);
        self.caret += length;
        if length < input.len() { Err(Rejection::TooLong) } else { Ok(()) }
    }

    fn previous_boundary(&self) -> usize {
        self.text.floor_char_boundary(self.caret.saturating_sub(1))
    }

    fn backspace(&mut self) {
        let start = self.previous_boundary();
        self.text.replace_range(start..self.caret, "");
        self.caret = start;
        self.is_suggestion = false;
    }

    /// Applies this frame's key press to the text. Returns `None` if the key is not one that edits.
    fn edit(&mut self, menu: &mut Menu) -> Option<Result<(), Rejection>> {
        match menu.press.key {
            Some(KeyCode::Backspace) => self.backspace(),
            Some(KeyCode::Delete) if self.caret < self.text.len() => _ = self.text.remove(self.caret),
            Some(KeyCode::Space) => {
                // Space would otherwise also activate the focused row.
                menu.activated = None;
                return Some(self.insert(" "));
            }
            _ => return Some(self.insert(menu.press.typed.as_deref()?)),
        }
        Some(Ok(()))
    }

    /// Adds a row that is edited in place while it has the focus. Returns whether the row was activated.
    pub(crate) fn row(&mut self, menu: &mut Menu, label: &str, placeholder: &str, help: &str) -> bool {
        let has_focus = menu.next_has_focus();
        menu.page.takes_text = true;
        if has_focus {
            match menu.press.key {
                Some(KeyCode::ArrowLeft) => self.caret = self.previous_boundary(),
                Some(KeyCode::ArrowRight) => self.caret = self.text.ceil_char_boundary(self.caret + 1),
                Some(KeyCode::Home) => self.caret = 0,
                Some(KeyCode::End) => self.caret = self.text.len(),
                _ => _ = self.edit(menu),
            }
        }
        let visible = self.visible(has_focus);
        menu.entry(label, if visible.is_empty() { placeholder } else { &visible }, help)
    }

    /// Builds this frame's page for the on-screen keyboard, and applies its input or a real keyboard's.
    /// The next row that the caller adds must be its Done button.
    pub(crate) fn keyboard(&mut self, menu: &mut Menu, heading: &str) -> Result<(), Rejection> {
        let keys = Vec::from_iter(KEYS.matches(|_| true).filter(|key| !(self.filter)(key).is_empty()));
        let done_row = keys.len() + 1;
        menu.open_at(Layout::Grid, heading, if self.is_suggestion { done_row } else { 0 });
        menu.page.takes_text = true;
        let mut result = self.edit(menu);
        if result.is_some() || menu.press.is_command('v') {
            // A player who types or pastes will finish with Enter, which must press Done.
            menu.page.focus = done_row;
        }
        for key in keys {
            let label = if key == " " { "Space".into() } else { key.to_uppercase() };
            if menu.button(&label, "") {
                result = Some(self.insert(key));
            }
        }
        if menu.button("Erase", "Delete the last character.") {
            self.backspace();
        }
        result.unwrap_or(Ok(()))
    }

    /// The part of the text around the caret that fits in a row.
    pub(crate) fn visible(&self, shows_caret: bool) -> String {
        let (before, after) = self.text.split_at(self.caret);
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(MAX_VISIBLE))..];
        let caret = if shows_caret { "|" } else { "" };
        format!("{before}{caret}{after:.room$}", room = MAX_VISIBLE - before.len())
    }
}

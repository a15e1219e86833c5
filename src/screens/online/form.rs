//! The lines of text on the online screens, and their carets.

use bevy::prelude::*;

use crate::online::{Code, Invitation, Name, Relay};
use crate::platform::clipboard;
use crate::settings::Settings;
use crate::ui::{Notice, Press, capitalised};

pub(crate) const ADDRESS: usize = 0;
pub(crate) const CODE: usize = 1;
pub(super) const NAME: usize = 2;
pub(super) const RELAY: usize = 3;

const LONGEST: [usize; 4] = [260, 6, Name::LONGEST, 200];

/// A paste is searched for an address and a code among this many words.
const MOST_WORDS: usize = 100;

/// Only this much of a longer text fits its row.
const MOST_SHOWN: usize = 30;

/// It holds ASCII alone, so a caret is both a count of letters and of bytes.
#[derive(Resource, Default)]
pub(crate) struct Form {
    texts: [String; 4],
    carets: [usize; 4],
    /// The relay that came with this invitation.
    pasted: Option<(Invitation, Relay)>,
    /// The field that the keypad edits.
    pub(super) editing: usize,
}

impl Form {
    pub(crate) fn text(&self, field: usize) -> &str {
        &self.texts[field]
    }

    pub(crate) fn set(&mut self, field: usize, text: &str) {
        (self.texts[field], self.carets[field]) = default();
        self.add(field, text);
    }

    pub(crate) fn add(&mut self, field: usize, text: &str) {
        let room = LONGEST[field] - self.texts[field].len();
        let text = match field {
            CODE => text.replace('-', "").to_uppercase(),
            NAME => deunicode::deunicode(text),
            _ => text.to_owned(),
        };
        let fits = |&letter: &char| match field {
            NAME => letter == ' ' || letter.is_ascii_alphanumeric(),
            _ => letter.is_ascii_graphic(),
        };
        let added: String = text.chars().filter(fits).take(room).collect();
        self.texts[field].insert_str(self.carets[field], &added);
        self.carets[field] += added.len();
    }

    /// Removes the letter before the caret.
    pub(crate) fn erase(&mut self, field: usize) {
        if let Some(before) = self.carets[field].checked_sub(1) {
            self.texts[field].remove(before);
            self.carets[field] = before;
        }
    }

    /// Returns whether `press` was a key that changes the text.
    pub(crate) fn edit(&mut self, field: usize, press: &Press) -> bool {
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

    /// Fills in the fields that are settings.
    pub(crate) fn recall(&mut self, Settings { name, relay, .. }: &Settings) {
        self.set(NAME, &Name::new(name).to_string());
        self.set(RELAY, &if relay.is_public() { String::new() } else { relay.to_string() });
    }

    /// Call it when the player has changed a field.
    pub(crate) fn keep(&self, field: usize, settings: &mut Settings) {
        match field {
            NAME => self.text(NAME).trim().clone_into(&mut settings.name),
            RELAY if let Ok(relay) = self.text(RELAY).parse() => settings.relay = relay,
            _ => {}
        }
    }

    pub(crate) fn pasted_relay(&self) -> Option<&Relay> {
        let pasted =
            self.pasted.as_ref().filter(|(invitation, _)| self.text(ADDRESS).parse() == Ok(*invitation));
        pasted.map(|(_, relay)| relay)
    }

    /// Takes an invitation from among other words, or an address, a code, or both.
    /// An invitation that is cut short or mistyped is kept for editing, and what is wrong with it is returned.
    pub(crate) fn paste(&mut self, focused: usize, text: &str) -> Result<(), &'static str> {
        let words = text.split_whitespace().take(MOST_WORDS).filter(|&word| word != "--code");
        let words = Vec::from_iter(words.map(|word| word.trim_matches(|it| "\"'`“”*()<>,.!?".contains(it))));
        let found = Invitation::extract(text);
        let invitation = found.as_deref().map(str::parse::<Invitation>);
        // Chat around a broken invitation can end in a word that reads as a code, such as "thanks".
        let is_address = |word: &str| found.is_none() || word.contains(['.', ':']) || text.contains("--code");
        match words[..] {
            _ if [NAME, RELAY].contains(&focused) => self.set(focused, &words.join(" ")),
            _ if let Some(Ok(invitation)) = invitation => {
                self.pasted = Relay::find(text).map(|relay| (invitation, relay));
                self.set(ADDRESS, &invitation.to_string());
                self.set(CODE, "");
            }
            [.., address, code] if code.parse::<Code>().is_ok() && is_address(address) => {
                self.set(ADDRESS, address);
                self.set(CODE, code);
            }
            [code] if focused != ADDRESS && code.parse::<Code>().is_ok() => self.set(CODE, code),
            _ if let Some((fragment, Err(problem))) = found.as_deref().zip(invitation) => {
                self.set(ADDRESS, fragment);
                self.set(CODE, "");
                return Err(problem);
            }
            [first, ..] => self.set(focused, first),
            [] => {}
        }
        Ok(())
    }

    /// The part of the text around its caret, which is drawn if the field has the focus.
    pub(crate) fn shown(&self, field: usize, has_focus: bool) -> String {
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
    clipboard::paste(move |world, text| {
        world.resource_scope(|world, mut form: Mut<Form>| {
            if let Err(problem) = form.paste(field, &text) {
                world.write_message(Notice::about("join", capitalised(problem)));
            }
            form.keep(field, &mut world.resource_mut());
        });
    })
}

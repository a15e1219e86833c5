//! How each kind of setting is read from text, written to the file and stepped in a menu.

use crate::content::Catalogue;
use crate::game::{Court, Player, Side, Style};
use crate::input::{Button, Control, Key, MouseKey};
use crate::pacing::{Bounded, FrameCap, LowLag, Present};
use crate::storage::normalize_name;
use crate::ui::{Theme, capitalised, cycled, readable};

/// A setting's value. Flags, the file and the menus all use this trait, so they accept the same values.
pub(crate) trait Value {
    /// Parses `text`, ignoring case, and stores the value. Returns `false` and changes nothing if it is
    /// invalid.
    fn read(&mut self, text: &str) -> bool;
    /// Describes the valid values, to complete the sentence "it must be ...".
    fn allowed(&self) -> String;
    fn to_toml(&self) -> toml_edit::Value;
    /// The value as the file has it, without quotes.
    fn to_text(&self) -> String {
        let value = self.to_toml();
        value.as_str().map_or_else(|| value.to_string(), str::to_owned)
    }
    /// The value as a menu shows it.
    fn label(&self) -> String {
        self.to_text()
    }
    /// Moves to the next value if `step` is positive, or else the previous. A number cycles through
    /// `menu_values`. Does nothing for free text, such as a name or a relay.
    fn step(&mut self, _step: i32, _menu_values: &[u16]) {}
}

/// A value that is one of a list of names.
pub(crate) trait Named: Clone + PartialEq {
    /// Every value, with its name.
    fn choices() -> Vec<(String, Self)>;

    /// Finds a value by name, ignoring case, spaces, hyphens and underscores.
    fn from_name(text: &str) -> Option<Self> {
        let text = normalize_name(text);
        Self::choices().into_iter().find(|(name, _)| normalize_name(name) == text).map(|(_, value)| value)
    }

    fn to_name(&self) -> String {
        let found = Self::choices().into_iter().find(|(_, value)| value == self);
        found.map(|(name, _)| name).unwrap_or_default()
    }

    /// Describes the valid names, for an error message.
    fn names() -> String {
        let names: Vec<_> = Self::choices().into_iter().map(|(name, _)| name).collect();
        format!("one of {}", names.join(", "))
    }
}

/// Implements [`Named`] for types that have a `name` method, given a list of all their values.
macro_rules! named {
    ($($kind:ty: $all:expr;)*) => {$(
        impl Named for $kind {
            fn choices() -> Vec<(String, Self)> {
                $all.into_iter().map(|value| (value.name().into(), value)).collect()
            }
        }
    )*};
}

pub(crate) use named;

named! {
    Style: <Style as strum::VariantArray>::VARIANTS.iter().copied();
    Side: Side::ALL;
    Player: [&[Player::Human][..], &Player::LEVELS, &Player::RIVALS].concat();
    MouseKey: MouseKey::all();
    Button: Button::all();
}

impl Named for Key {
    fn choices() -> Vec<(String, Self)> {
        Self::all().map(|key| (key.name(), key)).collect()
    }

    fn names() -> String {
        "a letter, a digit, F1 to F12 or a key's name, such as Up, Esc, Space, PageDown, Comma, ShiftLeft or Numpad8"
            .into()
    }
}

impl Named for Present {
    fn choices() -> Vec<(String, Self)> {
        let modes = [Self::Vsync, Self::Adaptive, Self::Mailbox, Self::Immediate];
        modes.map(|mode| (mode.to_string(), mode)).into()
    }
}

impl Named for LowLag {
    fn choices() -> Vec<(String, Self)> {
        vec![("automatic".into(), Self::Automatic), ("off".into(), Self::Off)]
    }

    /// Also accepts "auto" and any boolean, such as "on" or "false".
    fn from_name(text: &str) -> Option<Self> {
        let mut on = true;
        let known = on.read(text) || ["auto", "automatic"].contains(&text.trim().to_lowercase().as_str());
        known.then_some(if on { Self::Automatic } else { Self::Off })
    }
}

impl Named for Court {
    fn choices() -> Vec<(String, Self)> {
        Catalogue::read().courts().map(|(name, court)| (name.into(), court)).collect()
    }

    fn from_name(text: &str) -> Option<Self> {
        Catalogue::read().find(text)?.ok()
    }

    /// Menus call this in every frame, so it must not read the courts folder as `choices` does.
    fn to_name(&self) -> String {
        self.name().into()
    }
}

impl Named for Theme {
    fn choices() -> Vec<(String, Self)> {
        Self::all().iter().map(|theme| (theme.name.clone(), theme.clone())).collect()
    }
}

impl<T: Named> Value for T {
    fn read(&mut self, text: &str) -> bool {
        T::from_name(text).map(|value| *self = value).is_some()
    }

    fn allowed(&self) -> String {
        T::names()
    }

    fn to_toml(&self) -> toml_edit::Value {
        self.to_name().into()
    }

    fn label(&self) -> String {
        capitalised(&readable(&self.to_name()))
    }

    fn step(&mut self, step: i32, _: &[u16]) {
        let all: Vec<_> = T::choices().into_iter().map(|(_, value)| value).collect();
        *self = cycled(&all, self, step);
    }
}

impl Value for bool {
    fn read(&mut self, text: &str) -> bool {
        match text.trim().to_lowercase().as_str() {
            "true" | "on" | "yes" | "1" => *self = true,
            "false" | "off" | "no" | "0" => *self = false,
            _ => return false,
        }
        true
    }

    fn allowed(&self) -> String {
        "true or false".into()
    }

    fn to_toml(&self) -> toml_edit::Value {
        (*self).into()
    }

    fn label(&self) -> String {
        if *self { "On" } else { "Off" }.into()
    }

    fn step(&mut self, _: i32, _: &[u16]) {
        *self = !*self;
    }
}

/// Parses a whole number, written as `120`, `120.0` or `80%`.
fn whole_number(text: &str) -> Option<f64> {
    text.trim().trim_end_matches('%').trim_end().parse().ok().filter(|number: &f64| number.fract() == 0.0)
}

/// The entry of `menu_values` after or before `current`, wrapping at the ends. `current` need not be an
/// entry.
fn next_menu_value(current: u16, step: i32, menu_values: &[u16]) -> u16 {
    let next = match step > 0 {
        true => menu_values.iter().find(|&&value| value > current).or(menu_values.first()),
        false => menu_values.iter().rfind(|&&value| value < current).or(menu_values.last()),
    };
    next.copied().unwrap_or(current)
}

impl<const MIN: u16, const MAX: u16> Value for Bounded<MIN, MAX> {
    fn read(&mut self, text: &str) -> bool {
        let number = whole_number(text).filter(|number| (f64::from(MIN)..=f64::from(MAX)).contains(number));
        number.map(|number| *self = Self::clamped(number as u16)).is_some()
    }

    fn allowed(&self) -> String {
        format!("a whole number from {MIN} to {MAX}")
    }

    fn to_toml(&self) -> toml_edit::Value {
        i64::from(self.get()).into()
    }

    fn step(&mut self, step: i32, menu_values: &[u16]) {
        *self = Self::clamped(next_menu_value(self.get(), step, menu_values));
    }
}

impl Value for Option<FrameCap> {
    fn read(&mut self, text: &str) -> bool {
        let (mut cap, mut on) = (FrameCap::clamped(0), true);
        let off = text.trim().eq_ignore_ascii_case("none") || (on.read(text) && !on);
        let read = off || cap.read(text);
        if read {
            *self = (!off).then_some(cap);
        }
        read
    }

    fn allowed(&self) -> String {
        format!("\"off\" or {}", FrameCap::clamped(0).allowed())
    }

    fn to_toml(&self) -> toml_edit::Value {
        self.map_or("off".into(), |cap| cap.to_toml())
    }

    fn label(&self) -> String {
        self.map_or("Off".into(), |cap| cap.label())
    }

    fn step(&mut self, step: i32, menu_values: &[u16]) {
        *self = next_menu_value(self.map_or(0, FrameCap::get), step, menu_values).try_into().ok();
    }
}

/// The limit for a text setting, which is enough for the longest host name and a port.
const MAX_TEXT_BYTES: usize = 260;

impl Value for String {
    fn read(&mut self, text: &str) -> bool {
        let fits = text.len() <= MAX_TEXT_BYTES && !text.contains(char::is_control);
        if fits {
            text.trim().clone_into(self);
        }
        fits
    }

    fn allowed(&self) -> String {
        format!("one line of at most {MAX_TEXT_BYTES} bytes")
    }

    fn to_toml(&self) -> toml_edit::Value {
        self.as_str().into()
    }
}

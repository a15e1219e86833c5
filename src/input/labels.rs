//! What is printed on the keys. Bindings are stored by position, and shown by label.

use std::collections::HashMap;

use bevy::input::InputSystems;
use bevy::input::keyboard::{Key as Logical, KeyboardInput};
use bevy::prelude::*;

use super::{Binding, Bindings, Control, Key};
use crate::ui::{is_label, label_of};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Labels>().add_systems(PreUpdate, read_labels.before(InputSystems));
    #[cfg(target_os = "linux")]
    app.add_systems(PostStartup, ask_x11.run_if(resource_exists::<bevy::winit::DisplayHandleWrapper>));
}

/// The labels that are known. No window system that winit has tells them, so most are learned as each
/// key is pressed.
#[derive(Resource, Default)]
pub(crate) struct Labels(HashMap<KeyCode, char>);

impl Labels {
    pub(crate) fn of_key(&self, key: Key) -> String {
        // The number row is known by its digits, whatever it types without Shift.
        let name = key.name();
        let is_fixed = name.contains(char::is_numeric) || name.starts_with("Numpad");
        self.0.get(&key.0).filter(|_| !is_fixed).map_or(name, |&label| capital(label))
    }

    fn learn(&mut self, key: KeyCode, label: char) {
        // The layout may have changed, and a letter is on one key only.
        self.0.retain(|_, old| *old != label || !label.is_alphabetic());
        self.0.insert(key, label);
    }

    /// The bound keys whose labels are not their names, as in `Q:a Quote:ù`, for the next start.
    pub(crate) fn noted(&self, bindings: &Bindings) -> String {
        let keys = Bindings::all().map(|binding| bindings.key(binding));
        let unlike = keys.filter(|&key| self.of_key(key) != key.name());
        unlike.map(|key| format!("{}:{}", key.name(), self.0[&key.0])).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn recall(&mut self, noted: &str) {
        for (name, label) in noted.split_whitespace().filter_map(|word| word.split_once(':')) {
            let label = label.parse().ok().filter(|&label| is_label(label));
            if let Some((key, label)) = Key::all().find(|key| key.name() == name).zip(label) {
                self.learn(key.0, label);
            }
        }
    }

    /// The key that bears the letter which `key` has on a US keyboard, unless it is bound itself.
    fn namesake(&self, key: Key, bindings: &Bindings) -> Option<KeyCode> {
        let letter: char = key.name().parse().ok()?;
        let mut named = self.0.iter().filter(|(_, label)| label.to_ascii_uppercase() == letter);
        named
            .find(|&(&position, _)| position == key.0 || !bindings.has(Key(position)))
            .map(|(&position, _)| position)
    }

    /// The keys that do `binding`. One that the player chose stays where it is. A default hot key goes by
    /// its letter, and a default paddle key by both, so that a hint is true before any label is known.
    pub(super) fn keys(&self, binding: Binding, bindings: &Bindings) -> [KeyCode; 2] {
        let key = bindings.key(binding);
        let namesake = self.namesake(key, bindings).filter(|_| key == Bindings::default().key(binding));
        match (binding, namesake) {
            (Binding::Shortcut(_), Some(namesake)) => [namesake; 2],
            _ => [key.0, namesake.unwrap_or(key.0)],
        }
    }

    pub(crate) fn of(&self, binding: Binding, bindings: &Bindings) -> String {
        self.of_key(Key(self.keys(binding, bindings)[0]))
    }
}

/// The capitals of ß and of a dotless i are other keys' labels.
fn capital(label: char) -> String {
    let capital = label.to_uppercase().to_string();
    if capital.is_ascii() == label.is_ascii() { capital } else { label.into() }
}

fn read_labels(
    mut input: bevy::ecs::message::MessageMutator<KeyboardInput>,
    held: Res<ButtonInput<KeyCode>>,
    mut labels: ResMut<Labels>,
) {
    use KeyCode::{AltLeft, AltRight, Backspace, CapsLock, ControlLeft, Escape, ShiftLeft, ShiftRight};

    for event in input.read() {
        // Layouts swap these among themselves, and then the label is what a player means.
        event.key_code = match (event.key_code, &event.logical_key) {
            (CapsLock, Logical::Escape) => Escape,
            (CapsLock, Logical::Backspace) => Backspace,
            (CapsLock, Logical::Control) => ControlLeft,
            (Escape | ControlLeft, Logical::CapsLock) => CapsLock,
            (key, _) => key,
        };
        let is_shifted = held.any_pressed([ShiftLeft, ShiftRight, AltLeft, AltRight]);
        if let Some(label) = label_of(event).filter(|label| label.is_ascii_alphabetic() || !is_shifted) {
            labels.learn(event.key_code, label);
        }
    }
}

/// An X server does tell them, and under Wayland Xwayland has the same layout.
#[cfg(target_os = "linux")]
fn ask_x11(mut labels: ResMut<Labels>) {
    use winit::platform::scancode::PhysicalKeyExtScancode;
    use x11rb::protocol::xproto::ConnectionExt;

    // X numbers the keys from 8, and the main block ends before the 90th.
    let asked = x11rb::connect(None)
        .ok()
        .and_then(|(server, _)| server.get_keyboard_mapping(8, 90).ok()?.reply().ok());
    let Some(mapping) = asked else { return };
    for (symbols, scancode) in
        mapping.keysyms.chunks(usize::from(mapping.keysyms_per_keycode).max(1)).zip(0..)
    {
        let key = bevy::winit::converters::convert_physical_key_code(
            winit::keyboard::PhysicalKey::from_scancode(scancode),
        );
        if let Some(label) = xkeysym::Keysym::new(symbols[0]).key_char().filter(|&label| is_label(label)) {
            labels.learn(key, label);
        }
    }
}

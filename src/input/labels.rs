//! Tracks the character printed on each key in the player's keyboard layout. Bindings are stored by physical
//! position, but displayed by label.

use std::collections::HashMap;

use bevy::input::InputSystems;
use bevy::input::keyboard::{Key as Logical, KeyboardInput};
use bevy::prelude::*;
use bevy::winit::RawWinitWindowEvent;
use winit::event::WindowEvent;

use super::{Binding, Bindings, Control, Key};
use crate::ui::{is_label, label_of};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Labels>()
        .init_resource::<CapsLockState>()
        .add_message::<RawWinitWindowEvent>()
        .add_systems(PreUpdate, (watch_caps_lock, read_labels).chain().before(InputSystems));
    #[cfg(target_os = "linux")]
    app.add_systems(
        PostStartup,
        read_x11_labels.run_if(resource_exists::<bevy::winit::DisplayHandleWrapper>),
    );
}

/// The key labels known so far. winit cannot query the layout on any platform, so most labels are learned
/// when the key is pressed.
#[derive(Resource, Default)]
pub(crate) struct Labels(HashMap<KeyCode, char>);

impl Labels {
    /// The text to display for `key`: its label if known, or else its US name.
    pub(crate) fn of_key(&self, key: Key) -> String {
        // Number keys are displayed as digits, even in layouts where they type something else without Shift.
        let name = key.name();
        let is_fixed = name.contains(char::is_numeric) || name.starts_with("Numpad");
        self.0.get(&key.0).filter(|_| !is_fixed).map_or(name, |&label| upper_case(label))
    }

    fn learn(&mut self, key: KeyCode, label: char) {
        // A letter is on only one key, so forget its old position in case the layout has changed.
        self.0.retain(|_, old| *old != label || !label.is_alphabetic());
        self.0.insert(key, label);
    }

    /// Lists the bound keys whose labels differ from their US names, as in `Q:a Quote:ù`. The settings store
    /// this text so that the labels are known at the next start.
    pub(crate) fn to_saved_text(&self, bindings: &Bindings) -> String {
        let keys = Bindings::all().map(|binding| bindings.key(binding));
        let relabelled = keys.filter(|&key| self.of_key(key) != key.name());
        relabelled.map(|key| format!("{}:{}", key.name(), self.0[&key.0])).collect::<Vec<_>>().join(" ")
    }

    /// Learns the labels in text from [`Self::to_saved_text`], ignoring invalid entries.
    pub(crate) fn load_saved_text(&mut self, saved_text: &str) {
        for (name, label) in saved_text.split_whitespace().filter_map(|word| word.split_once(':')) {
            let label = label.parse().ok().filter(|&label| is_label(label));
            if let Some((key, label)) = Key::all().find(|key| key.name() == name).zip(label) {
                self.learn(key.0, label);
            }
        }
    }

    /// Finds the key in the player's layout that types the letter that `key` types in the US layout. Returns
    /// `None` if there is none, or if it is a different key that already has a binding.
    fn key_with_same_letter(&self, key: Key, bindings: &Bindings) -> Option<KeyCode> {
        let letter: char = key.name().parse().ok()?;
        let mut matching = self.0.iter().filter(|(_, label)| label.to_ascii_uppercase() == letter);
        matching
            .find(|&(&position, _)| position == key.0 || !bindings.is_bound(Key(position)))
            .map(|(&position, _)| position)
    }

    /// The keys that trigger `binding`, which may be the same key twice. A key that the player chose works by
    /// position. A default shortcut works by its letter if a free key is known to type that letter, and
    /// otherwise by position. A default paddle key works by both position and letter, so that on-screen hints
    /// are correct before any label is known.
    pub(super) fn keys(&self, binding: Binding, bindings: &Bindings) -> [KeyCode; 2] {
        let key = bindings.key(binding);
        let key_with_same_letter =
            self.key_with_same_letter(key, bindings).filter(|_| key == Bindings::default().key(binding));
        match (binding, key_with_same_letter) {
            (Binding::Shortcut(_), Some(key_with_same_letter)) => [key_with_same_letter; 2],
            _ => [key.0, key_with_same_letter.unwrap_or(key.0)],
        }
    }

    /// The text to display for the key that triggers `binding`.
    pub(crate) fn of(&self, binding: Binding, bindings: &Bindings) -> String {
        self.of_key(Key(self.keys(binding, bindings)[0]))
    }
}

/// `label` in upper case. ß and the dotless i are left unchanged, because their capitals (SS and I) would
/// look like other keys.
fn upper_case(label: char) -> String {
    let upper_case = label.to_uppercase().to_string();
    if upper_case.is_ascii() == label.is_ascii() { upper_case } else { label.into() }
}

/// Some layouts make Caps Lock act as Ctrl but keep its name, so only the modifier state shows the change.
#[derive(Resource, Default)]
struct CapsLockState {
    is_control: bool,
    /// Whether the latest key event was a press of Caps Lock.
    was_just_pressed: bool,
    was_control_down: bool,
}

fn watch_caps_lock(mut events: MessageReader<RawWinitWindowEvent>, mut state: ResMut<CapsLockState>) {
    for RawWinitWindowEvent { event, .. } in events.read() {
        match event {
            WindowEvent::KeyboardInput { event, .. } => {
                state.was_just_pressed =
                    event.state.is_pressed() && event.physical_key == winit::keyboard::KeyCode::CapsLock;
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                let is_down = modifiers.state().control_key();
                if !std::mem::replace(&mut state.was_control_down, is_down) && state.was_just_pressed {
                    state.is_control = is_down;
                }
            }
            _ => {}
        }
    }
}

/// Learns labels from key presses, and applies Caps Lock remapping to the events before Bevy reads them.
fn read_labels(
    mut input: bevy::ecs::message::MessageMutator<KeyboardInput>,
    held: Res<ButtonInput<KeyCode>>,
    caps_lock: Res<CapsLockState>,
    mut labels: ResMut<Labels>,
) {
    use KeyCode::{AltLeft, AltRight, Backspace, CapsLock, ControlLeft, Escape, ShiftLeft, ShiftRight};

    for event in input.read() {
        // Some layouts swap Caps Lock with Escape, Backspace or Control. The player then means the remapped
        // key, not the physical position.
        event.key_code = match (event.key_code, &event.logical_key) {
            (CapsLock, Logical::Escape) => Escape,
            (CapsLock, Logical::Backspace) => Backspace,
            (CapsLock, Logical::Control) => ControlLeft,
            (CapsLock, _) if caps_lock.is_control => ControlLeft,
            (Escape | ControlLeft, Logical::CapsLock) => CapsLock,
            (key, _) => key,
        };
        let is_shifted = held.any_pressed([ShiftLeft, ShiftRight, AltLeft, AltRight]);
        if let Some(label) = label_of(event).filter(|label| label.is_ascii_alphabetic() || !is_shifted) {
            labels.learn(event.key_code, label);
        }
    }
}

/// Reads all the labels from the X server. This also works under Wayland, where Xwayland has the same layout.
#[cfg(target_os = "linux")]
fn read_x11_labels(mut labels: ResMut<Labels>) {
    use winit::platform::scancode::PhysicalKeyExtScancode;
    use x11rb::protocol::xproto::ConnectionExt;

    // X key codes start at 8, and the first 90 cover the main block of keys.
    let reply = x11rb::connect(None)
        .ok()
        .and_then(|(server, _)| server.get_keyboard_mapping(8, 90).ok()?.reply().ok());
    let Some(mapping) = reply else { return };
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

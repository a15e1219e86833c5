//! The key and button bindings, and the names of keys and buttons in the settings file.

use bevy::prelude::*;
use strum::VariantArray;

use crate::game::Side;

/// An app-wide action that a hot key or a gamepad button triggers, as opposed to a paddle command.
#[derive(Message, Debug, Clone, Copy, PartialEq, Eq, VariantArray)]
pub(crate) enum Shortcut {
    Pause,
    Vsync,
    Statistics,
    Fullscreen,
    Mute,
}

/// A key, gamepad button or mouse button, with a name that people can type in the settings file.
pub(crate) trait Control: Copy + PartialEq + 'static {
    /// Every control of this type that can be bound.
    fn all() -> impl Iterator<Item = Self>;
    fn name(self) -> String;
}

/// A physical key position, named after the key in that position on a US keyboard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Key(pub(crate) KeyCode);

impl Control for Key {
    fn all() -> impl Iterator<Item = Self> {
        #[allow(clippy::enum_glob_use, reason = "a plain list of keys")]
        use KeyCode::*;
        #[rustfmt::skip]
        let keys = [
            KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM, KeyN, KeyO,
            KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
            Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9,
            F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12,
            ArrowUp, ArrowDown, ArrowLeft, ArrowRight, Home, End, PageUp, PageDown, Insert, Delete,
            Space, Enter, Escape, Tab, Backspace, CapsLock, Pause, ShiftLeft, ShiftRight, ControlLeft, ControlRight,
            AltLeft, AltRight, Backquote, Minus, Equal, BracketLeft, BracketRight, Backslash,
            IntlBackslash, Semicolon, Quote, Comma, Period, Slash,
            Numpad0, Numpad1, Numpad2, Numpad3, Numpad4, Numpad5, Numpad6, Numpad7, Numpad8, Numpad9,
            NumpadAdd, NumpadSubtract, NumpadMultiply, NumpadDivide, NumpadDecimal,
        ];
        keys.into_iter().map(Self)
    }

    fn name(self) -> String {
        let name = format!("{:?}", self.0).replace("Escape", "Esc");
        let short = ["Key", "Digit", "Arrow"].iter().find_map(|prefix| name.strip_prefix(prefix));
        short.unwrap_or(&name).to_owned()
    }
}

/// A gamepad button, named as on an Xbox pad.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Button(pub(crate) GamepadButton);

const BUTTONS: [(GamepadButton, &str); 16] = [
    (GamepadButton::South, "A"),
    (GamepadButton::East, "B"),
    (GamepadButton::West, "X"),
    (GamepadButton::North, "Y"),
    (GamepadButton::LeftTrigger, "LB"),
    (GamepadButton::RightTrigger, "RB"),
    (GamepadButton::LeftTrigger2, "LT"),
    (GamepadButton::RightTrigger2, "RT"),
    (GamepadButton::LeftThumb, "LS"),
    (GamepadButton::RightThumb, "RS"),
    (GamepadButton::Select, "Select"),
    (GamepadButton::Start, "Start"),
    (GamepadButton::DPadUp, "Up"),
    (GamepadButton::DPadDown, "Down"),
    (GamepadButton::DPadLeft, "Left"),
    (GamepadButton::DPadRight, "Right"),
];

impl Control for Button {
    fn all() -> impl Iterator<Item = Self> {
        BUTTONS.into_iter().map(|(button, _)| Self(button))
    }

    fn name(self) -> String {
        let named = BUTTONS.iter().find(|(button, _)| *button == self.0);
        named.map_or("?", |(_, name)| name).to_owned()
    }
}

/// A mouse button. The right button cannot be bound, because it means "back", which pauses a match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct MouseKey(pub(crate) MouseButton);

impl Control for MouseKey {
    fn all() -> impl Iterator<Item = Self> {
        [MouseButton::Left, MouseButton::Middle, MouseButton::Back, MouseButton::Forward]
            .into_iter()
            .map(Self)
    }

    fn name(self) -> String {
        format!("{:?}", self.0).to_lowercase()
    }
}

/// An action that a key can be bound to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Binding {
    Up(Side),
    Down(Side),
    Smash(Side),
    Shortcut(Shortcut),
}

/// The control bound to each action. Menu keys are fixed and not listed here, so that no binding can lock a
/// player out of the menus. Arrays of two are indexed by [`Side`].
#[derive(Resource, Debug, Clone, PartialEq)]
pub(crate) struct Bindings {
    pub(crate) up: [Key; 2],
    pub(crate) down: [Key; 2],
    pub(crate) smash: [Key; 2],
    /// In the order of [`Shortcut`]'s variants.
    pub(crate) shortcuts: [Key; 5],
    pub(crate) pad_up: Button,
    pub(crate) pad_down: Button,
    pub(crate) pad_smash: Button,
    pub(crate) pad_pause: Button,
    pub(crate) mouse_smash: MouseKey,
}

impl Default for Bindings {
    fn default() -> Self {
        Self {
            up: [KeyCode::KeyW, KeyCode::ArrowUp].map(Key),
            down: [KeyCode::KeyS, KeyCode::ArrowDown].map(Key),
            smash: [KeyCode::Space, KeyCode::Enter].map(Key),
            shortcuts: [KeyCode::Escape, KeyCode::KeyV, KeyCode::F3, KeyCode::F11, KeyCode::KeyM].map(Key),
            pad_up: Button(GamepadButton::DPadUp),
            pad_down: Button(GamepadButton::DPadDown),
            pad_smash: Button(GamepadButton::South),
            pad_pause: Button(GamepadButton::Start),
            mouse_smash: MouseKey(MouseButton::Left),
        }
    }
}

impl Bindings {
    pub(crate) fn all() -> impl Iterator<Item = Binding> {
        let paddles = Side::ALL
            .into_iter()
            .flat_map(|side| [Binding::Up(side), Binding::Down(side), Binding::Smash(side)]);
        paddles.chain(Shortcut::VARIANTS.iter().copied().map(Binding::Shortcut))
    }

    /// Whether `key` is bound to any action.
    pub(super) fn is_bound(&self, key: Key) -> bool {
        Self::all().any(|binding| self.key(binding) == key)
    }

    pub(crate) fn key(&self, binding: Binding) -> Key {
        match binding {
            Binding::Up(side) => self.up[side],
            Binding::Down(side) => self.down[side],
            Binding::Smash(side) => self.smash[side],
            Binding::Shortcut(shortcut) => self.shortcuts[shortcut as usize],
        }
    }
}

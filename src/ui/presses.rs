//! Queues menu input from the keyboard, gamepads and the mouse.
//!
//! A menu handles one press per frame, so quick presses keep their order, and each acts on the page that
//! the previous press opened.

use std::collections::VecDeque;

use bevy::input::gamepad::GamepadButtonStateChangedEvent;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::input::mouse::{MouseScrollUnit, MouseWheel};
use bevy::prelude::*;
use bevy::ui::UiSystems;
use bevy::window::CursorMoved;

use super::taps::read_taps;
use super::{Stick, StickPlugin, StickSystems};

pub(super) fn plugin(app: &mut App) {
    if !app.is_plugin_added::<StickPlugin>() {
        app.add_plugins(StickPlugin);
    }
    app.init_resource::<Presses>().add_message::<CursorMoved>().add_systems(
        PreUpdate,
        (read_keyboard, read_gamepads, read_mouse, read_taps)
            .chain()
            .after(StickSystems)
            .after(UiSystems::Focus),
    );
}

/// The most presses that can wait in the queue. Further presses are dropped, so that a menu never keeps
/// moving for long after the input stops.
const MAX_QUEUED: usize = 64;

/// How many pixels of trackpad scrolling move the focus by one row.
const SCROLL_PIXELS_PER_ROW: f32 = 50.0;

/// How far a stick must be pushed, from 0 to 1, to count as a direction.
const STICK_THRESHOLD: f32 = 0.6;

/// Seconds until a direction that is held on a gamepad first repeats.
const REPEAT_DELAY: f32 = 0.4;

/// Seconds between later repeats.
const REPEAT_INTERVAL: f32 = 0.1;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Device {
    #[default]
    Keyboard,
    Gamepad,
    Mouse,
    Touch,
}

/// The menu action that a press stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    /// A direction, in which positive y is down.
    Move(IVec2),
    Confirm,
    Back,
    /// The pointer has moved over the row at this index.
    Hover(usize),
    Click(ClickTarget),
    /// A click outside every row.
    ClickOutside,
}

impl Intent {
    pub(super) fn of_key(key: KeyCode) -> Option<Self> {
        Some(match key {
            KeyCode::ArrowUp | KeyCode::KeyW => Self::Move(IVec2::NEG_Y),
            KeyCode::ArrowDown | KeyCode::KeyS | KeyCode::Tab => Self::Move(IVec2::Y),
            KeyCode::ArrowLeft | KeyCode::KeyA => Self::Move(IVec2::NEG_X),
            KeyCode::ArrowRight | KeyCode::KeyD => Self::Move(IVec2::X),
            KeyCode::Enter | KeyCode::NumpadEnter | KeyCode::Space => Self::Confirm,
            KeyCode::Escape => Self::Back,
            _ => return None,
        })
    }
}

/// A clickable row or one of its arrows, and the step (1 or -1) that a click applies to the row's value.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
#[require(Interaction)]
pub(super) struct ClickTarget {
    pub(super) row: usize,
    pub(super) step: i32,
}

/// One input event, from any device.
#[derive(Debug, Default, Clone)]
pub(crate) struct Press {
    pub(super) intent: Option<Intent>,
    pub(super) device: Device,
    /// The press is an automatic repeat of a key or direction that is held down.
    pub(crate) repeat: bool,
    pub(crate) key: Option<KeyCode>,
    /// The key's character in the player's layout, in lower case, if it is ASCII.
    pub(super) label: Option<char>,
    pub(crate) button: Option<GamepadButton>,
    /// The text that the key types, if it is all letters or visible ASCII. `None` for a Ctrl shortcut.
    pub(super) typed: Option<String>,
    /// The letter that was pressed with Ctrl or Super (Cmd or the Windows key).
    pub(super) command: Option<char>,
    /// Whether Shift was down.
    pub(crate) shift: bool,
}

impl Press {
    /// Whether the press is Ctrl or Super with `letter`.
    pub(crate) fn is_command(&self, letter: char) -> bool {
        self.command == Some(letter)
    }

    /// The direction pressed, in which positive y is down. The mouse wheel does not count.
    pub(crate) fn direction(&self) -> Option<IVec2> {
        match self.intent {
            Some(Intent::Move(direction)) if self.device != Device::Mouse => Some(direction),
            _ => None,
        }
    }

    /// Whether the press is Enter, Space, a gamepad's A or a click on a row.
    pub(crate) fn confirms(&self) -> bool {
        matches!(self.intent, Some(Intent::Confirm | Intent::Click(_)))
    }

    pub(crate) fn cancels(&self) -> bool {
        self.intent == Some(Intent::Back)
    }

    /// Whether the key could be part of Alt+Tab or Super+Tab.
    pub(crate) fn switches_window(&self) -> bool {
        use KeyCode::{AltLeft, AltRight, SuperLeft, SuperRight, Tab};
        matches!(self.key, Some(AltLeft | AltRight | SuperLeft | SuperRight | Tab))
    }
}

/// The queue of presses, and the input state that is needed to produce them.
#[derive(Resource, Default)]
pub(super) struct Presses {
    pub(super) queue: VecDeque<Press>,
    /// The direction that is held on a gamepad.
    held_direction: IVec2,
    seconds_until_repeat: f32,
    modifiers: Modifiers,
    /// Scrolling that has not yet added up to a whole row, in rows.
    scrolled: f32,
}

/// The modifier keys that are down. They are tracked event by event, because a quick key combination can be
/// pressed and released within one frame.
#[derive(Default)]
pub(crate) struct Modifiers {
    /// The Ctrl or Super key that is down.
    pub(crate) command: Option<KeyCode>,
    pub(crate) alt: Option<KeyCode>,
    shift: bool,
}

impl Modifiers {
    pub(crate) fn update(&mut self, event: &KeyboardInput) {
        use KeyCode::{AltLeft, AltRight, ControlLeft, ControlRight, SuperLeft, SuperRight};
        let held = event.state.is_pressed().then_some(event.key_code);
        match event.key_code {
            ControlLeft | ControlRight | SuperLeft | SuperRight => self.command = held,
            AltLeft | AltRight => self.alt = held,
            KeyCode::ShiftLeft | KeyCode::ShiftRight => self.shift = held.is_some(),
            _ => {}
        }
    }
}

/// The letter that a US keyboard has at `key`'s position, in lower case.
pub(super) fn letter_of(key: KeyCode) -> Option<char> {
    format!("{key:?}").strip_prefix("Key")?.to_lowercase().parse().ok()
}

/// The character that the player's layout gives the key, in lower case, if [`is_label`] accepts it.
pub(crate) fn label_of(event: &KeyboardInput) -> Option<char> {
    let label = match &event.logical_key {
        Key::Character(text) => text.parse().ok()?,
        Key::Dead(accent) => (*accent)?,
        _ => return None,
    };
    label.to_lowercase().next().filter(|&label| is_label(label))
}

/// Whether `character` can be shown as a key's name. The font has only Latin letters, and keyboards for other
/// alphabets also carry the US labels.
pub(crate) fn is_label(character: char) -> bool {
    character.is_ascii_graphic()
        || ('À'..='ž').contains(&character) && character.is_alphabetic()
        || "¡§¨°²´º½".contains(character)
}

/// Whether the game's window has the focus, or there is no window. Gamepads send input whichever window has
/// the focus, so systems that read them must check.
pub(crate) fn window_has_focus(windows: &Query<&Window>) -> bool {
    windows.is_empty() || windows.iter().any(|window| window.focused)
}

impl Presses {
    /// Queues `press`. A repeat is dropped if other presses are waiting.
    pub(super) fn push(&mut self, press: Press) {
        if self.queue.len() < MAX_QUEUED && (!press.repeat || self.queue.is_empty()) {
            self.queue.push_back(press);
        }
    }
}

fn read_keyboard(mut input: MessageReader<KeyboardInput>, mut presses: ResMut<Presses>) {
    for event in input.read() {
        presses.modifiers.update(event);
        if event.state.is_pressed() {
            let (key, label) = (event.key_code, label_of(event).filter(char::is_ascii));
            let Modifiers { command, alt, shift } = presses.modifiers;
            // Windows reports AltGr as Ctrl+Alt, which types a character and is not a shortcut.
            let is_shortcut = command.is_some() != alt.is_some();
            let is_command = is_shortcut && command.is_some();
            // On a non-Latin layout, shortcuts use the letter that a US keyboard has in that position.
            let letter = || label.or_else(|| letter_of(key));
            let intent = Intent::of_key(key)
                .filter(|intent| !is_shortcut && (!event.repeat || matches!(intent, Intent::Move(_))));
            let is_text =
                |text: &&str| !is_command && text.chars().all(|c| c.is_ascii_graphic() || c.is_alphabetic());
            let typed = event.text.as_deref().filter(is_text).map(str::to_owned);
            presses.push(Press {
                intent,
                repeat: event.repeat,
                key: Some(key),
                label,
                typed,
                command: is_command.then(letter).flatten(),
                shift,
                ..default()
            });
        }
    }
}

fn read_gamepads(
    mut input: MessageReader<GamepadButtonStateChangedEvent>,
    pads: Query<(&Gamepad, &Stick)>,
    windows: Query<&Window>,
    time: Res<Time<Real>>,
    mut presses: ResMut<Presses>,
) {
    if !window_has_focus(&windows) {
        return input.clear();
    }
    let press =
        |intent, button, repeat| Press { intent, button, repeat, device: Device::Gamepad, ..default() };
    let mut pressed_direction = false;
    for event in input.read().filter(|event| event.state.is_pressed()) {
        let intent = match event.button {
            GamepadButton::DPadUp => Some(Intent::Move(IVec2::NEG_Y)),
            GamepadButton::DPadDown => Some(Intent::Move(IVec2::Y)),
            GamepadButton::DPadLeft => Some(Intent::Move(IVec2::NEG_X)),
            GamepadButton::DPadRight => Some(Intent::Move(IVec2::X)),
            GamepadButton::South => Some(Intent::Confirm),
            GamepadButton::East => Some(Intent::Back),
            _ => None,
        };
        pressed_direction |= matches!(intent, Some(Intent::Move(_)));
        presses.push(press(intent, Some(event.button), false));
    }

    let tilt: Vec2 = pads.iter().map(|(pad, stick)| stick.position + pad.dpad()).sum();
    let direction = match tilt.abs() {
        size if size.max_element() < STICK_THRESHOLD => IVec2::ZERO,
        size if size.x > size.y => IVec2::X * tilt.x.signum() as i32,
        _ => IVec2::NEG_Y * tilt.y.signum() as i32,
    };
    let is_new = std::mem::replace(&mut presses.held_direction, direction) != direction;
    presses.seconds_until_repeat -= time.delta_secs();
    if !is_new && presses.seconds_until_repeat >= 0.0 {
        return;
    }
    presses.seconds_until_repeat = if is_new { REPEAT_DELAY } else { REPEAT_INTERVAL };
    if direction != IVec2::ZERO && !pressed_direction {
        presses.push(press(Some(Intent::Move(direction)), None, !is_new));
    }
}

fn read_mouse(
    mut moves: MessageReader<CursorMoved>,
    mut wheel: MessageReader<MouseWheel>,
    buttons: Res<ButtonInput<MouseButton>>,
    targets: Query<(&ClickTarget, &Interaction)>,
    mut presses: ResMut<Presses>,
) {
    let hovered = targets.iter().filter(|(_, interaction)| **interaction != Interaction::None);
    let hovered = hovered.map(|(target, _)| *target).min_by_key(|target| target.step);
    // A window that opens under a stationary pointer reports a move of zero distance.
    let moved = moves.read().filter(|event| event.delta.is_some_and(|delta| delta != Vec2::ZERO)).count() > 0;
    let in_rows = |event: &MouseWheel| {
        event.y / if event.unit == MouseScrollUnit::Pixel { SCROLL_PIXELS_PER_ROW } else { 1.0 }
    };
    presses.scrolled += wheel.read().map(in_rows).sum::<f32>();
    // The extra 0.1% covers rounding errors, which could leave the sum just short of a whole row.
    let rows = (presses.scrolled * 1.001).trunc();
    presses.scrolled -= rows;
    for _ in 0..(rows.abs() as usize).min(MAX_QUEUED) {
        presses.push(Press {
            intent: Some(Intent::Move(IVec2::NEG_Y * rows.signum() as i32)),
            device: Device::Mouse,
            ..default()
        });
    }
    let intent = if buttons.just_pressed(MouseButton::Left) {
        Some(hovered.map_or(Intent::ClickOutside, Intent::Click))
    } else if buttons.just_pressed(MouseButton::Right) {
        Some(Intent::Back)
    } else {
        hovered.filter(|_| moved && presses.queue.is_empty()).map(|target| Intent::Hover(target.row))
    };
    if intent.is_some() {
        presses.push(Press { intent, device: Device::Mouse, ..default() });
    }
}

//! Queues what the keyboard, gamepads and mouse ask of a menu.
//!
//! A menu takes one press a frame, so quick presses keep their order and each meets the page that
//! the one before it opened.

use std::collections::VecDeque;

use bevy::input::gamepad::GamepadButtonStateChangedEvent;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::input::mouse::{MouseScrollUnit, MouseWheel};
use bevy::prelude::*;
use bevy::ui::UiSystems;
use bevy::window::CursorMoved;

use super::{Stick, StickPlugin, StickSystems};

pub(super) fn plugin(app: &mut App) {
    if !app.is_plugin_added::<StickPlugin>() {
        app.add_plugins(StickPlugin);
    }
    app.init_resource::<Presses>().add_message::<CursorMoved>().add_systems(
        PreUpdate,
        (read_keyboard, read_gamepads, read_mouse).chain().after(StickSystems).after(UiSystems::Focus),
    );
}

/// Presses past this many are dropped, so that a menu never runs on by itself for long.
const MOST_QUEUED: usize = 64;

/// The pixels that a trackpad scrolls for each row.
const ROW_PIXELS: f32 = 50.0;

/// How far a stick must lean to count as a direction.
const LEAN: f32 = 0.6;

/// Seconds until a held direction on a gamepad first repeats, and between repeats.
const REPEAT: (f32, f32) = (0.4, 0.1);

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Device {
    #[default]
    Keyboard,
    Gamepad,
    Mouse,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    /// With y down the page.
    Move(IVec2),
    Confirm,
    Back,
    Point(usize),
    Click(Target),
    ClickBeside,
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

/// A part of a row that the mouse can click, and the step that this makes in its value.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
#[require(Interaction)]
pub(super) struct Target {
    pub(super) row: usize,
    pub(super) step: i32,
}

#[derive(Debug, Default, Clone)]
pub(crate) struct Press {
    pub(super) intent: Option<Intent>,
    pub(super) device: Device,
    /// It comes from something that is being held down.
    pub(crate) repeat: bool,
    pub(crate) key: Option<KeyCode>,
    pub(super) label: Option<char>,
    pub(crate) button: Option<GamepadButton>,
    pub(super) typed: Option<String>,
    /// The letter that was pressed with Ctrl, or with the system's own key.
    command: Option<char>,
}

impl Press {
    pub(crate) fn is_command(&self, letter: char) -> bool {
        self.command == Some(letter)
    }

    /// With y down the page. A wheel's turn is none.
    pub(crate) fn direction(&self) -> Option<IVec2> {
        match self.intent {
            Some(Intent::Move(direction)) if self.device != Device::Mouse => Some(direction),
            _ => None,
        }
    }

    /// It is Enter, A or a click on a row.
    pub(crate) fn confirms(&self) -> bool {
        matches!(self.intent, Some(Intent::Confirm | Intent::Click(_)))
    }

    pub(crate) fn cancels(&self) -> bool {
        self.intent == Some(Intent::Back)
    }

    pub(crate) fn switches_window(&self) -> bool {
        use KeyCode::{AltLeft, AltRight, SuperLeft, SuperRight, Tab};
        matches!(self.key, Some(AltLeft | AltRight | SuperLeft | SuperRight | Tab))
    }
}

#[derive(Resource, Default)]
pub(super) struct Presses {
    pub(super) queue: VecDeque<Press>,
    /// The direction held on a gamepad, and the seconds until it repeats.
    held: (IVec2, f32),
    chord: Chord,
    /// The part of a row that has been scrolled.
    scrolled: f32,
}

/// Which modifiers are down. It follows the presses in order: a quick chord is over before its frame.
#[derive(Default)]
pub(crate) struct Chord {
    /// Ctrl, or the system's own key.
    pub(crate) command: Option<KeyCode>,
    pub(crate) alt: Option<KeyCode>,
}

impl Chord {
    pub(crate) fn follow(&mut self, event: &KeyboardInput) {
        use KeyCode::{AltLeft, AltRight, ControlLeft, ControlRight, SuperLeft, SuperRight};
        let held = event.state.is_pressed().then_some(event.key_code);
        match event.key_code {
            ControlLeft | ControlRight | SuperLeft | SuperRight => self.command = held,
            AltLeft | AltRight => self.alt = held,
            _ => {}
        }
    }
}

/// The letter that a US keyboard has in this place, in lower case.
pub(super) fn letter_of(key: KeyCode) -> Option<char> {
    format!("{key:?}").strip_prefix("Key")?.to_lowercase().parse().ok()
}

/// What the layout prints on the key, in lower case.
pub(crate) fn label_of(event: &KeyboardInput) -> Option<char> {
    let label = match &event.logical_key {
        Key::Character(text) => text.parse().ok()?,
        Key::Dead(accent) => (*accent)?,
        _ => return None,
    };
    label.to_lowercase().next().filter(|&label| is_label(label))
}

/// Keyboards of other alphabets bear the US labels as well, and the typeface has only Latin.
pub(crate) fn is_label(sign: char) -> bool {
    sign.is_ascii_graphic()
        || ('À'..='ž').contains(&sign) && sign.is_alphabetic()
        || "¡§¨°²´º½".contains(sign)
}

/// Gamepads report whatever has the focus, so their readers must ask.
pub(crate) fn has_focus(windows: &Query<&Window>) -> bool {
    windows.is_empty() || windows.iter().any(|window| window.focused)
}

impl Presses {
    fn push(&mut self, press: Press) {
        if self.queue.len() < MOST_QUEUED && (!press.repeat || self.queue.is_empty()) {
            self.queue.push_back(press);
        }
    }
}

fn read_keyboard(mut input: MessageReader<KeyboardInput>, mut presses: ResMut<Presses>) {
    for event in input.read() {
        presses.chord.follow(event);
        if event.state.is_pressed() {
            let (key, label, Chord { command, alt }) =
                (event.key_code, label_of(event).filter(char::is_ascii), &presses.chord);
            // Windows reports AltGr as both, and that types.
            let is_chord = command.is_some() != alt.is_some();
            let is_command = is_chord && command.is_some();
            // A keyboard of another alphabet has its commands where a US one does.
            let letter = || label.or_else(|| letter_of(key));
            let intent = Intent::of_key(key)
                .filter(|intent| !is_chord && (!event.repeat || matches!(intent, Intent::Move(_))));
            let is_text = |text: &&str| {
                !is_command && text.chars().all(|it| it.is_ascii_graphic() || it.is_alphabetic())
            };
            let typed = event.text.as_deref().filter(is_text).map(str::to_owned);
            presses.push(Press {
                intent,
                repeat: event.repeat,
                key: Some(key),
                label,
                typed,
                command: is_command.then(letter).flatten(),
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
    if !has_focus(&windows) {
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

    let lean: Vec2 = pads.iter().map(|(pad, stick)| stick.position + pad.dpad()).sum();
    let direction = match lean.abs() {
        size if size.max_element() < LEAN => IVec2::ZERO,
        size if size.x > size.y => IVec2::X * lean.x.signum() as i32,
        _ => IVec2::NEG_Y * lean.y.signum() as i32,
    };
    let fresh = direction != presses.held.0;
    let wait = presses.held.1 - time.delta_secs();
    presses.held = (
        direction,
        if fresh {
            REPEAT.0
        } else if wait < 0.0 {
            REPEAT.1
        } else {
            wait
        },
    );
    if direction != IVec2::ZERO && !pressed_direction && (fresh || wait < 0.0) {
        presses.push(press(Some(Intent::Move(direction)), None, !fresh));
    }
}

fn read_mouse(
    mut moves: MessageReader<CursorMoved>,
    mut wheel: MessageReader<MouseWheel>,
    buttons: Res<ButtonInput<MouseButton>>,
    targets: Query<(&Target, &Interaction)>,
    mut presses: ResMut<Presses>,
) {
    let under = targets.iter().filter(|(_, interaction)| **interaction != Interaction::None);
    let under = under.map(|(target, _)| *target).min_by_key(|target| target.step);
    // A window that opens under a resting pointer reports a move with no distance.
    let moved = moves.read().filter(|event| event.delta.is_some_and(|delta| delta != Vec2::ZERO)).count() > 0;
    let in_rows =
        |event: &MouseWheel| event.y / if event.unit == MouseScrollUnit::Pixel { ROW_PIXELS } else { 1.0 };
    presses.scrolled += wheel.read().map(in_rows).sum::<f32>();
    // The margin is for rounding, which could leave a whole row a hair short.
    let rows = (presses.scrolled * 1.001).trunc();
    presses.scrolled -= rows;
    for _ in 0..(rows.abs() as usize).min(MOST_QUEUED) {
        presses.push(Press {
            intent: Some(Intent::Move(IVec2::NEG_Y * rows.signum() as i32)),
            device: Device::Mouse,
            ..default()
        });
    }
    let intent = if buttons.just_pressed(MouseButton::Left) {
        Some(under.map_or(Intent::ClickBeside, Intent::Click))
    } else if buttons.just_pressed(MouseButton::Right) {
        Some(Intent::Back)
    } else {
        under.filter(|_| moved && presses.queue.is_empty()).map(|target| Intent::Point(target.row))
    };
    if intent.is_some() {
        presses.push(Press { intent, device: Device::Mouse, ..default() });
    }
}

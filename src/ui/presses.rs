//! Queues what the keyboard, gamepads and mouse ask of a menu.
//!
//! A menu takes one press a frame, so quick presses keep their order and each meets the page that
//! the one before it opened.

use std::collections::VecDeque;

use bevy::input::gamepad::GamepadButtonStateChangedEvent;
use bevy::input::keyboard::KeyboardInput;
use bevy::input::mouse::MouseWheel;
use bevy::prelude::*;
use bevy::ui::UiSystems;
use bevy::window::CursorMoved;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Presses>().add_message::<CursorMoved>().add_systems(
        PreUpdate,
        (read_keyboard, read_gamepads, read_mouse)
            .chain()
            .after(bevy::input::InputSystems)
            .after(UiSystems::Focus),
    );
}

/// Presses past this many are dropped, so that a menu never runs on by itself for long.
const MOST_QUEUED: usize = 64;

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
    pub(crate) button: Option<GamepadButton>,
    pub(crate) typed: Option<String>,
    pub(crate) paste: bool,
}

#[derive(Resource, Default)]
pub(super) struct Presses {
    pub(super) queue: VecDeque<Press>,
    /// The direction held on a gamepad, and the seconds until it repeats.
    held: (IVec2, f32),
    /// Kept here, in the order of the presses: a quick chord is over before its frame begins.
    command_held: bool,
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
        let (key, down) = (event.key_code, event.state.is_pressed());
        if matches!(
            key,
            KeyCode::ControlLeft | KeyCode::ControlRight | KeyCode::SuperLeft | KeyCode::SuperRight
        ) {
            presses.command_held = down;
        }
        let intent = Intent::of_key(key).filter(|intent| !event.repeat || matches!(intent, Intent::Move(_)));
        if down {
            let paste = presses.command_held && key == KeyCode::KeyV;
            let typed =
                event.text.as_deref().filter(|text| !paste && text.chars().all(|it| it.is_ascii_graphic()));
            let typed = typed.map(str::to_owned);
            presses.push(Press { intent, repeat: event.repeat, key: Some(key), typed, paste, ..default() });
        }
    }
}

fn read_gamepads(
    mut input: MessageReader<GamepadButtonStateChangedEvent>,
    pads: Query<&Gamepad>,
    time: Res<Time<Real>>,
    mut presses: ResMut<Presses>,
) {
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

    let lean: Vec2 = pads.iter().map(|pad| pad.left_stick() + pad.dpad()).sum();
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
    let scrolled: f32 = wheel.read().map(|event| event.y).sum();
    let intent = if buttons.just_pressed(MouseButton::Left) {
        Some(under.map_or(Intent::ClickBeside, Intent::Click))
    } else if buttons.just_pressed(MouseButton::Right) {
        Some(Intent::Back)
    } else if scrolled != 0.0 {
        Some(Intent::Move(IVec2::NEG_Y * scrolled.signum() as i32))
    } else {
        under.filter(|_| moved && presses.queue.is_empty()).map(|target| Intent::Point(target.row))
    };
    if intent.is_some() {
        presses.push(Press { intent, device: Device::Mouse, ..default() });
    }
}

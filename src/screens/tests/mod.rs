//! The test harness for the screens. It drives the desktop game headless, through Bevy's raw input messages.

mod arcade;
mod clipboard;
mod daily;
mod desktop;
mod flow;
mod lessons;
mod online;
mod progress;
mod room_options;
mod storage;
mod touch;
mod workshop;

use std::time::Duration;

use bevy::input::ButtonState;
use bevy::input::gamepad::{
    GamepadConnection, GamepadConnectionEvent, RawGamepadButtonChangedEvent, RawGamepadEvent,
};
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy::window::WindowFocused;

use super::{Screen, SeedSource};
use crate::game::{Match, Player, Points, Random, Rules, Side};
use crate::lab::{Lab, Statistics};
use crate::pacing::{Pacing, Present, TickRate};
use crate::replay::{Library, Recordings};
use crate::screens::online::lobby::ListenAt;
use crate::settings::{Settings, Table};
use crate::storage::Disk;
use crate::ui::{Layout, Menu, Page};

/// A test harness: the desktop game with no renderer, sound device or real window.
#[derive(Deref, DerefMut)]
pub(crate) struct Rig {
    #[deref]
    app: App,
    /// With a gamepad, [`Rig::choose`] and [`Rig::back`] use it instead of the keyboard.
    pub(crate) pad: Option<Entity>,
    /// Whether each frame waits for its background file operations to finish, so that tests are repeatable.
    waits_for_disk: bool,
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::starting_with(Settings { tick_rate: TickRate::clamped(30), ..default() })
    }

    fn starting_with(settings: Settings) -> Self {
        let mut app = App::new();
        app.insert_resource(SeedSource(Random::new(1)))
            .insert_resource(ListenAt(([127, 0, 0, 1], 0).into()))
            .add_plugins((MinimalPlugins, crate::DesktopPlugins));
        let mut rig = Self { app, pad: None, waits_for_disk: true };
        *rig.settings() = settings;
        rig.frame(0.0);
        rig
    }

    pub(crate) fn with_pad() -> Self {
        let mut rig = Self::new();
        let pad = rig.world_mut().spawn_empty().id();
        let connection =
            GamepadConnection::Connected { name: "pad".into(), vendor_id: None, product_id: None };
        rig.send(GamepadConnectionEvent::new(pad, connection));
        Self { pad: Some(pad), ..rig }
    }

    /// Starts a local match between `players`, with a fixed seed.
    pub(crate) fn playing(mut self, players: [Player; 2]) -> Self {
        crate::start_match(self.world_mut(), 1, players);
        self.frame(0.0);
        self
    }

    /// Runs one frame that advances time by `seconds`.
    pub(crate) fn frame(&mut self, seconds: f64) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds))).update();
        if self.waits_for_disk {
            self.world_mut().resource_mut::<Disk>().flush();
        }
    }

    /// Runs 50 ms frames until `done` returns true. Panics after 20,000 frames.
    #[track_caller]
    pub(crate) fn run_until(&mut self, mut done: impl FnMut(&mut Self) -> bool) {
        let reached = (0..20_000).any(|_| {
            self.frame(0.05);
            done(self)
        });
        assert!(reached, "stuck at {:?}", self.screen());
    }

    /// Writes `message`, and runs two frames so that it takes effect.
    fn send(&mut self, message: impl Message) {
        self.world_mut().write_message(message);
        (0..2).for_each(|_| self.frame(0.01));
    }

    /// Presses and releases a key that types `text`.
    fn type_key(&mut self, key_code: KeyCode, text: Option<&str>) {
        for state in [ButtonState::Pressed, ButtonState::Released] {
            let (logical_key, text, window) = (Key::Dead(None), text.map(Into::into), Entity::PLACEHOLDER);
            self.send(KeyboardInput { key_code, logical_key, state, text, repeat: false, window });
        }
    }

    /// Presses `key` without releasing it.
    fn hold(&mut self, key: KeyCode) {
        self.set_key(key, ButtonState::Pressed);
    }

    fn set_key(&mut self, key_code: KeyCode, state: ButtonState) {
        let (logical_key, window) = (Key::Dead(None), Entity::PLACEHOLDER);
        self.send(KeyboardInput { key_code, logical_key, state, text: None, repeat: false, window });
    }

    fn click(&mut self, button: MouseButton) {
        for state in [ButtonState::Pressed, ButtonState::Released] {
            self.send(bevy::input::mouse::MouseButtonInput { button, state, window: Entity::PLACEHOLDER });
        }
    }

    /// Presses and releases `key`.
    fn key(&mut self, key: KeyCode) {
        self.type_key(key, None);
    }

    /// Presses and releases `button` if the rig has a gamepad, and `key` otherwise.
    fn press(&mut self, key: KeyCode, button: GamepadButton) {
        let Some(pad) = self.pad else { return self.key(key) };
        for value in [1.0, 0.0] {
            self.send(RawGamepadEvent::Button(RawGamepadButtonChangedEvent::new(pad, button, value)));
        }
    }

    /// Moves the focus to the menu row with this `label`, and activates the row.
    #[track_caller]
    fn choose(&mut self, label: &str) {
        let row = self.page().rows.iter().position(|row| row.label == label);
        let row = row.unwrap_or_else(|| panic!("no {label} on {:?}", self.page()));
        for _ in 0..self.page().rows.len() {
            match () {
                () if self.page().focus == row => return self.press(KeyCode::Enter, GamepadButton::South),
                () if !matches!(self.page().layout, Layout::Title | Layout::Side | Layout::Column) => {
                    self.press(KeyCode::ArrowRight, GamepadButton::DPadRight);
                }
                () => self.press(KeyCode::ArrowDown, GamepadButton::DPadDown),
            }
        }
        panic!("the focus never reached {label}");
    }

    fn back(&mut self) {
        self.press(KeyCode::Escape, GamepadButton::East);
    }

    fn pause(&mut self) {
        self.press(KeyCode::Escape, GamepadButton::Start);
    }

    fn window(&mut self) -> Mut<'_, Window> {
        let world = self.world_mut();
        world.query::<&mut Window>().single_mut(world).unwrap()
    }

    fn page(&self) -> &Page {
        &self.world().resource::<Menu>().page
    }

    /// The value of the row with this `label`.
    #[track_caller]
    fn value_of(&self, label: &str) -> &str {
        let row = self.page().rows.iter().find(|row| row.label == label);
        &row.unwrap_or_else(|| panic!("no {label} on {:?}", self.page())).value
    }

    fn screen(&self) -> Screen {
        **self.world().resource::<State<Screen>>()
    }

    /// Whether any UI text contains `expected`.
    fn shows(&mut self, expected: &str) -> bool {
        self.world_mut().query::<&Text>().iter(self.app.world()).any(|text| text.contains(expected))
    }

    pub(crate) fn game(&self) -> Match {
        *self.world().resource()
    }

    pub(crate) fn settings(&mut self) -> Mut<'_, Settings> {
        self.world_mut().resource_mut()
    }
}

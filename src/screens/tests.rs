//! The screens' flow, headless, through Bevy's raw input messages.

use std::time::Duration;

use bevy::input::ButtonState;
use bevy::input::gamepad::{
    GamepadConnection, GamepadConnectionEvent, RawGamepadButtonChangedEvent, RawGamepadEvent,
};
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy::window::WindowFocused;

use super::{Screen, play};
use crate::game::{Match, Points, Rules, Side};
use crate::lab::{Lab, Statistics};
use crate::pacing::{Pacing, Present, StayAwake, TickRate};
use crate::players::Player;
use crate::replay::{Library, Recordings};
use crate::settings::{Settings, Table};
use crate::ui::{Menu, Page};
use crate::view::Tone;

/// The desktop game with no renderer, sound device or real window.
#[derive(Deref, DerefMut)]
pub(crate) struct Rig {
    #[deref]
    app: App,
    /// With a gamepad, [`Rig::choose`] and [`Rig::back`] use it instead of the keyboard.
    pub(crate) pad: Option<Entity>,
}

impl Rig {
    pub(crate) fn new() -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, AssetPlugin::default(), WindowPlugin::default()))
            .init_asset::<Image>()
            .init_asset::<Tone>()
            .add_plugins((crate::PongPlugin, super::plugin));
        let mut rig = Self { app, pad: None };
        rig.settings().tick_rate = TickRate::clamped(30);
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

    pub(crate) fn playing(mut self, players: [Player; 2]) -> Self {
        play(self.world_mut(), 1, players);
        self.frame(0.0);
        self
    }

    pub(crate) fn frame(&mut self, seconds: f64) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds))).update();
    }

    #[track_caller]
    pub(crate) fn run_until(&mut self, mut done: impl FnMut(&mut Self) -> bool) {
        let reached = (0..20_000).any(|_| {
            self.frame(0.05);
            done(self)
        });
        assert!(reached, "stuck at {:?}", self.screen());
    }

    fn send(&mut self, message: impl Message) {
        self.world_mut().write_message(message);
        (0..2).for_each(|_| self.frame(0.01));
    }

    fn type_key(&mut self, key_code: KeyCode, text: Option<&str>) {
        for state in [ButtonState::Pressed, ButtonState::Released] {
            let (logical_key, text, window) = (Key::Dead(None), text.map(Into::into), Entity::PLACEHOLDER);
            self.send(KeyboardInput { key_code, logical_key, state, text, repeat: false, window });
        }
    }

    fn key(&mut self, key: KeyCode) {
        self.type_key(key, None);
    }

    fn press(&mut self, key: KeyCode, button: GamepadButton) {
        let Some(pad) = self.pad else { return self.key(key) };
        for value in [1.0, 0.0] {
            self.send(RawGamepadEvent::Button(RawGamepadButtonChangedEvent::new(pad, button, value)));
        }
    }

    #[track_caller]
    fn choose(&mut self, label: &str) {
        let row = self.page().rows.iter().position(|row| row.label == label);
        let row = row.unwrap_or_else(|| panic!("no {label} on {:?}", self.page()));
        for _ in 0..self.page().rows.len() {
            match self.screen() {
                _ if self.page().focus == row => return self.press(KeyCode::Enter, GamepadButton::South),
                Screen::Keypad | Screen::Lab | Screen::Watching => {
                    self.press(KeyCode::ArrowRight, GamepadButton::DPadRight);
                }
                _ => self.press(KeyCode::ArrowDown, GamepadButton::DPadDown),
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

    fn page(&self) -> &Page {
        &self.world().resource::<Menu>().page
    }

    fn screen(&self) -> Screen {
        **self.world().resource::<State<Screen>>()
    }

    fn shows(&mut self, words: &str) -> bool {
        self.world_mut().query::<&Text>().iter(self.app.world()).any(|text| text.contains(words))
    }

    pub(crate) fn game(&self) -> Match {
        *self.world().resource()
    }

    pub(crate) fn settings(&mut self) -> Mut<'_, Settings> {
        self.world_mut().resource_mut()
    }
}

#[test]
fn keyboard_alone_and_gamepad_alone_each_play_a_whole_match() {
    for mut rig in [Rig::new(), Rig::with_pad()] {
        rig.settings().points = Points::clamped(1);
        (0..2).for_each(|_| rig.press(KeyCode::Space, GamepadButton::South));
        assert_eq!(rig.screen(), Screen::Playing, "two presses start a match");
        assert!(rig.shows("[W/S]"));

        rig.run_until(|rig| rig.game().tick > 70);
        rig.pause();
        let paused_at = rig.game().tick;
        for label in ["Options", "Sound", "Volume", "Back", "Back", "Resume"] {
            rig.choose(label);
        }
        assert_eq!((rig.screen(), rig.settings().volume.get()), (Screen::Playing, 80));
        (0..20).for_each(|_| rig.frame(0.05));
        assert_eq!(rig.game().tick, paused_at, "play resumes with a countdown");

        rig.run_until(|rig| rig.screen() == Screen::Result);
        rig.press(KeyCode::Enter, GamepadButton::South);
        assert_eq!((rig.screen(), rig.game().score), (Screen::Playing, [0, 0]), "one press is a rematch");
        rig.pause();
        rig.choose("Quit");
        assert_eq!((rig.screen(), rig.should_exit()), (Screen::Title, None));
        rig.choose("Quit");
        assert_eq!(rig.should_exit(), Some(AppExit::Success));
    }
}

#[test]
fn every_screen_shows_its_keys_and_backs_out() {
    let pages = ["Picture", "Sound", "Accessibility", "Mouse and rumble", "Keyboard", "Gamepad", "Timing"];
    let mut paths = vec![vec!["Play"], vec!["Online", "Join"], vec!["Replays"], vec!["Lab"]];
    paths.extend(pages.map(|page| vec!["Options", page]));
    for (mut rig, key) in [(Rig::new(), "[Esc] back"), (Rig::with_pad(), "[B] back")] {
        for path in &paths {
            let visit = |label: &&str| (rig.screen(), rig.choose(label)).0;
            for screen in path.iter().map(visit).collect::<Vec<_>>().into_iter().rev() {
                assert!(rig.shows(key), "{path:?}");
                rig.back();
                assert_eq!(rig.screen(), screen, "{path:?}");
            }
        }
    }
}

#[test]
fn losing_focus_or_a_gamepad_pauses_but_a_window_that_never_had_focus_does_not() {
    let focus = |focused| WindowFocused { window: Entity::PLACEHOLDER, focused };
    let mut rig = Rig::new().playing([Player::Human, Player::Easy]);
    rig.send(focus(false));
    assert!(rig.screen() == Screen::Playing && rig.world().resource::<StayAwake>().0);
    rig.send(focus(true));
    rig.send(focus(false));
    assert!(rig.screen() == Screen::Paused && !rig.world().resource::<StayAwake>().0);

    let mut rig = Rig::with_pad().playing([Player::Human, Player::Easy]);
    let pad = rig.pad.unwrap();
    rig.send(GamepadConnectionEvent::new(pad, GamepadConnection::Disconnected));
    assert_eq!(rig.screen(), Screen::Paused);
}

#[test]
fn a_clash_of_keys_is_explained_and_defaults_can_be_restored() {
    let mut rig = Rig::new();
    ["Options", "Keyboard", "Left paddle up"].into_iter().for_each(|label| rig.choose(label));
    rig.key(KeyCode::KeyV);
    assert!(rig.shows("V was in use for \"Vsync on or off\", which now has W"));
    assert_eq!(rig.settings().present_mode, Present::Vsync, "the chosen key is no shortcut");
    rig.key(KeyCode::KeyW);
    assert_eq!(rig.settings().present_mode, Present::Immediate);

    rig.choose("Left paddle down");
    rig.key(KeyCode::Escape);
    assert_eq!(
        (rig.screen(), rig.settings().bindings.down[0].0),
        (Screen::Table(Table::Keys), KeyCode::KeyS)
    );
    rig.choose("Restore defaults");
    assert_eq!(rig.settings().bindings, default());
}

#[test]
fn v_switches_vsync_with_a_notice_and_hidden_statistics_leave_nothing() {
    let mut rig = Rig::new().playing([Player::Easy; 2]);
    rig.key(KeyCode::KeyV);
    assert!(rig.shows("Vsync off") && rig.world().resource::<Pacing>().present_mode == Present::Immediate);
    rig.key(KeyCode::F3);
    rig.run_until(|rig| rig.shows("asked    immediate") && rig.shows("no grid"));
    rig.key(KeyCode::F3);
    assert!(!rig.shows("median") && !rig.world().contains_resource::<Statistics>());
}

#[test]
fn practice_has_a_wall_and_remembers_the_best_rally() {
    let mut rig = Rig::new();
    rig.settings().points = Points::clamped(1);
    rig.choose("Practice");
    assert_eq!(rig.world().resource::<Rules>().wall, Some(Side::Right));
    rig.insert_resource(crate::players::Players([Player::Normal, Player::External]));
    rig.run_until(|rig| rig.game().score[1] == 3);
    let (game, best) = (rig.game(), rig.settings().best_rally.get());
    assert!(best > 0 && game.longest_rally == best.into());
    assert_eq!((game.score[0], game.winner()), (0, None));
}

#[test]
fn a_played_match_is_listed_and_can_be_stepped_through() {
    let (mut rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    rig.world_mut().resource_mut::<Recordings>().library = Some(Library(folder.path().into()));
    rig.settings().points = Points::clamped(2);
    rig = rig.playing([Player::Human, Player::Expert]);
    rig.run_until(|rig| rig.screen() == Screen::Result);
    let last = rig.game();
    rig.choose("Watch again");
    for (key, tick) in [(KeyCode::KeyP, 1), (KeyCode::Period, 2), (KeyCode::Comma, 1)] {
        rig.key(key);
        assert!(rig.game().tick.abs_diff(tick) <= 1 && rig.screen() == Screen::Watching);
    }
    let stopped = rig.game().tick;
    rig.key(KeyCode::Period);
    assert_eq!(rig.game().tick, stopped + 1);
    rig.key(KeyCode::PageDown);
    assert_eq!(rig.game().points_played(), 1);

    rig.back();
    rig.choose("Replays");
    let row = rig.page().rows[0].clone();
    assert!(
        row.label.ends_with("You v Expert") && row.value == format!("{} - {}", last.score[0], last.score[1])
    );
    [&row.label, "Keep", "Watch"].into_iter().for_each(|label| rig.choose(label));
    rig.run_until(|rig| rig.game() == last);
    assert_eq!(folder.path().join("kept").read_dir().unwrap().count(), 1);
}

#[test]
fn the_lab_drives_the_real_pacing_and_gives_it_back() {
    let mut rig = Rig::new();
    rig.choose("Lab");
    (0..2).for_each(|_| rig.key(KeyCode::Digit2));
    let pacing = rig.world().resource::<Pacing>();
    assert_eq!((pacing.present_mode, pacing.wait), (Present::Immediate, crate::pacing::Wait::Sleep));
    // At 20 frames a second, only per-frame stepping loses speed.
    (0..50).for_each(|_| rig.frame(0.05));
    for band in [
        "per-frame    speed   60",
        "variable     speed  180",
        "interpolated speed  180",
        "steadied     speed  180",
    ] {
        assert!(rig.shows(band), "{band}");
    }
    rig.back();
    assert!(*rig.world().resource::<Pacing>() == default() && !rig.world().contains_resource::<Lab>());
    assert_eq!(rig.world().resource::<Time<Fixed>>().timestep(), Duration::from_secs(1) / 30);
}

#[test]
fn an_address_is_typed_on_a_keyboard_or_picked_with_a_gamepad() {
    let mut rig = Rig::new();
    ["Online", "Join"].into_iter().for_each(|label| rig.choose(label));
    for (key, text) in
        [(KeyCode::KeyS, "s"), (KeyCode::KeyV, "v"), (KeyCode::Slash, "/"), (KeyCode::KeyW, "w")]
    {
        rig.type_key(key, Some(text));
    }
    rig.key(KeyCode::Backspace);
    assert_eq!(
        (rig.page().rows[0].value.clone(), rig.settings().present_mode),
        ("sv/_".into(), Present::Vsync)
    );
    rig.choose("Connect");
    assert!(rig.screen() == Screen::Join && rig.shows("is not an address"));

    let mut rig = Rig::with_pad();
    ["Online", "Join", "Code", "B", "7", "Done"].into_iter().for_each(|label| rig.choose(label));
    assert_eq!(rig.page().rows[1].value, "B7_");
}

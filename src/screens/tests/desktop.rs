//! Desktop input and UI: keyboard layouts, text fields, the mouse wheel, window focus and notices.

use bevy::input::mouse::{MouseScrollUnit, MouseWheel};
use bevy::window::{CursorGrabMode, CursorOptions};

use super::*;
use crate::ui::Notice;

impl Rig {
    /// Queues a key event without running a frame.
    fn queue_key(&mut self, key_code: KeyCode, logical_key: Key, state: ButtonState) {
        let window = Entity::PLACEHOLDER;
        self.world_mut().write_message(KeyboardInput {
            key_code,
            logical_key,
            state,
            text: None,
            repeat: false,
            window,
        });
    }

    /// Taps the key at `position`, which this layout labels `label`.
    fn tap(&mut self, position: KeyCode, label: Key) {
        self.queue_key(position, label.clone(), ButtonState::Pressed);
        self.queue_key(position, label, ButtonState::Released);
        (0..3).for_each(|_| self.frame(0.05));
    }
}

fn letter(label: &str) -> Key {
    Key::Character(label.into())
}

#[test]
fn on_azerty_hot_keys_and_hints_follow_the_labels() {
    let mut rig = Rig::new().playing([Player::Human, Player::Easy]);
    rig.tap(KeyCode::Semicolon, letter("m"));
    assert!(rig.settings().mute);
    rig.tap(KeyCode::KeyM, letter(","));
    assert!(rig.settings().mute, "the comma is not a hot key");

    // The hint says W until the layout is known, so the key labelled W must work too.
    for (position, label, hint) in [(KeyCode::KeyZ, "w", "[W/S]"), (KeyCode::KeyW, "z", "[Z/S]")] {
        let before = crate::Snapshot::take(rig.world()).paddle_y[0];
        rig.tap(position, letter(label));
        assert!(crate::Snapshot::take(rig.world()).paddle_y[0] > before && rig.shows(hint), "{label}");
    }

    rig.pause();
    ["Options", "Keyboard and mouse", "Frame statistics"].into_iter().for_each(|label| rig.choose(label));
    rig.tap(KeyCode::KeyQ, letter("a"));
    assert!(rig.shows("Frame statistics: A") && rig.page().rows[rig.page().focus].value == "A");
    rig.tap(KeyCode::KeyQ, letter("a"));
    assert!(
        rig.world().contains_resource::<Statistics>()
            && rig.settings().bindings.shortcuts[2].0 == KeyCode::KeyQ
    );
}

#[test]
fn a_bound_key_shows_its_label_in_any_latin_layout_and_at_the_next_start() {
    let value = |rig: &Rig| rig.page().rows[0].value.clone();
    let open =
        |rig: &mut Rig| ["Options", "Keyboard and mouse"].into_iter().for_each(|label| rig.choose(label));
    for (position, label, shown) in [
        (KeyCode::KeyQ, letter("a"), "A"),
        (KeyCode::Semicolon, letter("ö"), "Ö"),
        (KeyCode::Minus, letter("ß"), "ß"),
        (KeyCode::KeyI, letter("ı"), "ı"),
        (KeyCode::BracketLeft, Key::Dead(Some('^')), "^"),
        (KeyCode::NumpadDivide, letter("/"), "NumpadDivide"),
        (KeyCode::KeyQ, letter("й"), "Q"),
    ] {
        let mut rig = Rig::new();
        open(&mut rig);
        rig.choose("Left paddle up");
        rig.tap(position, label);
        let mut next = Rig::starting_with(rig.settings().clone());
        open(&mut next);
        assert_eq!([value(&rig), value(&next)], [shown; 2]);

        // A press that shows that the layout has changed removes the saved label.
        next.tap(KeyCode::KeyQ, letter("q"));
        assert!(!next.settings().key_labels.contains("Q:"));
    }
}

#[test]
fn a_letter_typed_with_alt_gr_is_not_its_keys_label() {
    let mut rig = Rig::new().playing([Player::Human, Player::Easy]);
    rig.hold(KeyCode::AltRight);
    rig.tap(KeyCode::KeyS, letter("ś"));
    assert!(rig.shows("[W/S]"));
}

#[test]
fn in_another_alphabet_hot_keys_go_by_position() {
    let mut rig = Rig::new();
    rig.tap(KeyCode::KeyM, letter("\u{44c}"));
    assert!(rig.settings().mute);
}

#[test]
fn an_escape_that_is_swapped_with_caps_lock_pauses_and_goes_back() {
    let mut rig = Rig::new().playing([Player::Human, Player::Easy]);
    for (position, label, screen) in [
        (KeyCode::Escape, Key::CapsLock, Screen::Playing),
        (KeyCode::CapsLock, Key::Escape, Screen::Paused),
        (KeyCode::CapsLock, Key::Escape, Screen::Playing),
    ] {
        rig.tap(position, label);
        assert_eq!(rig.screen(), screen);
    }
}

#[test]
fn ctrl_with_a_letter_is_not_read_as_the_letter_even_within_one_frame() {
    let mut rig = Rig::new();
    rig.choose("Online");
    for (position, label, screen) in
        [(KeyCode::KeyS, "s", Screen::Online), (KeyCode::KeyV, "v", Screen::Join)]
    {
        rig.queue_key(KeyCode::ControlLeft, Key::Control, ButtonState::Pressed);
        rig.queue_key(position, letter(label), ButtonState::Pressed);
        rig.queue_key(KeyCode::ControlLeft, Key::Control, ButtonState::Released);
        rig.queue_key(position, letter(label), ButtonState::Released);
        (0..5).for_each(|_| rig.frame(0.01));
        assert_eq!(
            (rig.screen(), rig.page().focus, rig.settings().present_mode),
            (screen, 0, Present::Vsync)
        );
    }
}

#[test]
fn the_caret_moves_and_edits_where_it_is() {
    use KeyCode::{ArrowLeft, ArrowRight, Backspace, Delete, Digit1, End, Home};
    let mut rig = Rig::new();
    ["Online", "Join a room"].into_iter().for_each(|label| rig.choose(label));
    for (key, text, shown) in [
        (Digit1, Some("abcd"), "abcd|"),
        (ArrowLeft, None, "abc|d"),
        (Backspace, None, "ab|d"),
        (Home, None, "|abd"),
        (ArrowLeft, None, "|abd"),
        (Delete, None, "|bd"),
        (ArrowRight, None, "b|d"),
        (Digit1, Some("1"), "b1|d"),
        (End, None, "b1d|"),
        (Delete, None, "b1d|"),
    ] {
        rig.type_key(key, text);
        assert_eq!(rig.page().rows[0].value, shown);
    }
}

#[test]
fn the_focus_moves_by_the_distance_scrolled() {
    for (unit, y, messages) in [
        (MouseScrollUnit::Pixel, -5.0, 30),
        (MouseScrollUnit::Line, -0.125, 24),
        (MouseScrollUnit::Line, -3.0, 1),
    ] {
        let mut rig = Rig::new();
        let (window, phase) = (Entity::PLACEHOLDER, bevy::input::touch::TouchPhase::Moved);
        (0..messages).for_each(|_| rig.send(MouseWheel { unit, x: 0.0, y, window, phase }));
        (0..3).for_each(|_| rig.frame(0.01));
        assert_eq!(rig.page().focus, 3, "{messages} of {y} {unit:?}");
    }
}

#[test]
fn a_gamepad_is_ignored_while_another_window_has_the_focus() {
    for focused in [true, false] {
        let mut rig = Rig::with_pad();
        rig.window().focused = focused;
        rig.press(KeyCode::ArrowDown, GamepadButton::DPadDown);
        assert_eq!(rig.page().focus, usize::from(focused));
        rig = rig.playing([Player::Human, Player::Easy]);
        rig.press(KeyCode::ArrowDown, GamepadButton::DPadDown);
        rig.frame(0.1);
        rig.pause();
        assert_eq!(
            (crate::Snapshot::take(rig.world()).paddle_y[0] < 0.0, rig.screen() == Screen::Paused),
            (focused, focused)
        );
    }
}

#[test]
fn the_pointer_is_confined_while_it_steers_and_freed_by_a_pause() {
    let mut rig = Rig::new().playing([Player::Human, Player::Easy]);
    let grab =
        |rig: &mut Rig| rig.world_mut().query::<&CursorOptions>().single(rig.world()).unwrap().grab_mode;
    assert_eq!(grab(&mut rig), CursorGrabMode::None);
    rig.send(CursorMoved {
        window: Entity::PLACEHOLDER,
        position: Vec2::splat(200.0),
        delta: Some(Vec2::splat(50.0)),
    });
    assert_eq!(grab(&mut rig), CursorGrabMode::Confined);
    rig.pause();
    assert_eq!(grab(&mut rig), CursorGrabMode::None);
}

#[test]
fn notices_come_one_at_a_time_and_a_long_one_in_parts() {
    let mut rig = Rig::new();
    rig.world_mut().write_message(Notice::problem(format!("opening {} closing", "word ".repeat(60))));
    rig.send(Notice::problem("second"));
    let shown = ["opening", "closing", "second"];
    for word in shown {
        rig.run_until(|rig| rig.shows(word));
        assert_eq!(shown.map(|other| rig.shows(other)), shown.map(|other| other == word));
    }
}

#[test]
fn a_stuck_axis_does_not_move_the_focus_until_it_has_moved() {
    use bevy::input::gamepad::RawGamepadAxisChangedEvent;
    let mut rig = Rig::with_pad();
    let pad = rig.pad.unwrap();
    for (value, focus) in [(-1.0, 0), (-0.97, 0), (0.0, 0), (-1.0, 1)] {
        rig.send(RawGamepadEvent::Axis(RawGamepadAxisChangedEvent::new(pad, GamepadAxis::LeftStickY, value)));
        assert_eq!(rig.page().focus, focus, "{value}");
    }
}

#[test]
fn a_match_with_a_human_player_is_paused_after_a_suspension_with_no_tick_lost() {
    for (left, pauses) in [(Player::Human, true), (Player::Easy, false)] {
        let mut rig = Rig::new().playing([left, Player::Easy]);
        rig.run_until(|rig| rig.game().tick > 60);
        rig.frame(0.5);
        assert_eq!(rig.screen(), Screen::Playing, "a slow frame is not a suspension");
        let tick = rig.game().tick;
        rig.frame(30.0);
        rig.frame(0.05);
        assert_eq!(rig.screen() == Screen::Paused, pauses);
        assert_eq!(rig.game().tick == tick, pauses);
    }
}

//! Keyboard and gamepad input, simulated with Bevy's raw input messages.

use bevy::input::ButtonState;
use bevy::input::gamepad::{
    GamepadConnection, GamepadConnectionEvent, RawGamepadAxisChangedEvent, RawGamepadButtonChangedEvent,
    RawGamepadEvent,
};
use bevy::input::keyboard::{Key, KeyboardFocusLost, KeyboardInput};
use bevy::prelude::*;
use pong::{ControlsPlugin, Player, Side};

use crate::harness::{Game, SIDES};

fn playing(players: [Player; 2]) -> Game {
    let mut game = Game::new(1, players, |_| {});
    game.add_plugins(ControlsPlugin);
    game.frame_with_ticks(1);
    game
}

/// Sends a key event. Its logical key is always Z, as for the W position on an AZERTY keyboard, so a test
/// passes only if the game reads the physical key.
fn send_key(game: &mut Game, key_code: KeyCode, state: ButtonState) {
    let (logical_key, window) = (Key::Character("z".into()), Entity::PLACEHOLDER);
    game.world_mut().write_message(KeyboardInput {
        key_code,
        logical_key,
        state,
        text: None,
        repeat: false,
        window,
    });
}

fn plug_in(game: &mut Game) -> Entity {
    let pad = game.world_mut().spawn_empty().id();
    let connection = GamepadConnection::Connected { name: "pad".into(), vendor_id: None, product_id: None };
    game.world_mut().write_message(GamepadConnectionEvent::new(pad, connection));
    game.frame_with_ticks(1);
    pad
}

/// Sets the vertical position of a gamepad's left stick.
fn move_stick(game: &mut Game, pad: Entity, value: f32) {
    let event = RawGamepadAxisChangedEvent::new(pad, GamepadAxis::LeftStickY, value);
    game.world_mut().write_message(RawGamepadEvent::Axis(event));
}

/// How far each paddle is drawn from the centre, in ticks at full speed.
fn steps(game: &Game) -> [f32; 2] {
    SIDES.map(|side| (game.paddle(side).y / game.rules().paddle_step() * 100.0).round() / 100.0)
}

/// How far each paddle moves in a tick, once this frame's input has arrived.
fn speeds(game: &mut Game) -> [f32; 2] {
    game.frame_with_ticks(1);
    let before = steps(game);
    game.frame_with_ticks(1);
    SIDES.map(|side| ((steps(game)[side] - before[side]) * 10.0).round() / 10.0)
}

#[test]
fn a_tap_acts_once_in_a_frame_of_any_number_of_ticks() {
    for ticks in [0, 1, 4] {
        let mut game = playing([Player::Human; 2]);
        send_key(&mut game, KeyCode::KeyW, ButtonState::Pressed);
        send_key(&mut game, KeyCode::KeyW, ButtonState::Released);
        [ticks, 0, 3, 3].into_iter().for_each(|ticks| game.frame_with_ticks(ticks));
        assert_eq!(steps(&game), [1.0, 0.0], "{ticks} ticks");
    }
}

#[test]
fn a_key_pressed_and_released_between_two_ticks_acts_once() {
    let mut game = playing([Player::Human; 2]);
    for state in [ButtonState::Pressed, ButtonState::Released] {
        send_key(&mut game, KeyCode::ArrowDown, state);
        game.frame_with_ticks(0);
    }
    game.frame_with_ticks(4);
    assert_eq!(steps(&game), [0.0, -1.0]);
}

#[test]
fn a_key_pressed_before_a_frame_moves_the_drawn_paddle_in_that_frame() {
    for phase in [0.0, 0.003, 0.008] {
        let mut game = playing([Player::Human, Player::Easy]);
        game.frame(phase);
        send_key(&mut game, KeyCode::KeyW, ButtonState::Pressed);
        game.frame(1.0 / 60.0);
        assert!(steps(&game)[Side::Left] >= 1.0);
    }
}

#[test]
fn a_lone_player_may_use_either_pair_of_keys() {
    for (players, code, moves) in [
        ([Player::Human, Player::External], KeyCode::ArrowUp, [1.0, 0.0]),
        ([Player::External, Player::Human], KeyCode::KeyS, [0.0, -1.0]),
    ] {
        let mut game = playing(players);
        send_key(&mut game, code, ButtonState::Pressed);
        assert_eq!(speeds(&mut game), moves);
    }
}

#[test]
fn each_gamepad_steers_its_own_paddle_outside_a_dead_zone() {
    let mut game = playing([Player::Human; 2]);
    let first = plug_in(&mut game);
    move_stick(&mut game, first, 0.15);
    assert_eq!(speeds(&mut game), [0.0, 0.0]);
    move_stick(&mut game, first, 0.6);
    assert_eq!(speeds(&mut game), [0.5, 0.0]);

    let second = plug_in(&mut game);
    let press = RawGamepadButtonChangedEvent::new(second, GamepadButton::DPadDown, 1.0);
    game.world_mut().write_message(RawGamepadEvent::Button(press));
    assert_eq!(speeds(&mut game), [0.5, -1.0]);
}

#[test]
fn nothing_stays_held_after_losing_focus_or_a_gamepad() {
    let mut game = playing([Player::Human; 2]);
    let pad = plug_in(&mut game);
    move_stick(&mut game, pad, 0.5);
    move_stick(&mut game, pad, 1.0);
    send_key(&mut game, KeyCode::ArrowUp, ButtonState::Pressed);
    assert_eq!(speeds(&mut game), [1.0, 1.0]);

    game.world_mut().write_message(GamepadConnectionEvent::new(pad, GamepadConnection::Disconnected));
    game.world_mut().write_message(KeyboardFocusLost);
    game.frame_with_ticks(1);
    assert_eq!(speeds(&mut game), [0.0, 0.0]);
}

#[test]
fn an_axis_counts_only_once_it_has_moved() {
    let mut game = playing([Player::Human, Player::External]);
    let pedals = plug_in(&mut game);
    for noise in [-1.0, -0.95, -1.0] {
        move_stick(&mut game, pedals, noise);
        assert_eq!(speeds(&mut game), [0.0, 0.0]);
    }
    move_stick(&mut game, pedals, -0.6);
    assert_eq!(speeds(&mut game), [-0.5, 0.0]);
}

#[test]
fn a_device_that_only_claims_to_be_a_gamepad_gives_way_to_real_gamepads() {
    for reading in [Some(-1.0), None] {
        let mut game = playing([Player::Human; 2]);
        let pedals = plug_in(&mut game);
        if let Some(reading) = reading {
            move_stick(&mut game, pedals, reading);
        }
        for pad in [plug_in(&mut game), plug_in(&mut game)] {
            move_stick(&mut game, pad, 0.1);
            move_stick(&mut game, pad, 1.0);
        }
        assert_eq!(speeds(&mut game), [1.0, 1.0], "{reading:?}");
    }
}

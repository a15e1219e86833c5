//! Tests that each input event reaches exactly one tick, through Bevy's real input systems.

use bevy::app::FixedMain;
use bevy::input::gamepad::{RawGamepadButtonChangedEvent, RawGamepadEvent};
use bevy::input::keyboard::{Key, KeyboardFocusLost, KeyboardInput};
use bevy::input::mouse::{
    AccumulatedMouseMotion, AccumulatedMouseScroll, MouseButtonInput, MouseMotion, MouseScrollUnit,
    MouseWheel,
};
use bevy::input::touch::TouchPhase;
use bevy::input::{ButtonState, InputPlugin};
use bevy::prelude::*;
use bevy_steady_loop::Pacing;

use crate::harness::*;

/// What the systems of one schedule have seen. Each array has the key code, the logical key, the mouse button
/// and the gamepad button.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
struct Seen {
    presses: [u32; 4],
    releases: [u32; 4],
    motion: f32,
    lines: f32,
    pixels: f32,
}

const TICKS: usize = 0;
const FRAMES: usize = 1;

#[derive(Resource, Default)]
struct Log {
    seen: [Seen; 2],
    /// The number of runs in which the key was down.
    held: [u32; 2],
}

fn record<const WHERE: usize>(
    codes: Res<ButtonInput<KeyCode>>,
    keys: Res<ButtonInput<Key>>,
    mouse: Res<ButtonInput<MouseButton>>,
    pad: Single<&Gamepad>,
    motion: Res<AccumulatedMouseMotion>,
    scroll: Res<AccumulatedMouseScroll>,
    mut log: ResMut<Log>,
) {
    let events = [
        (codes.just_pressed(KeyCode::Space), codes.just_released(KeyCode::Space)),
        (keys.just_pressed(Key::Space), keys.just_released(Key::Space)),
        (mouse.just_pressed(MouseButton::Left), mouse.just_released(MouseButton::Left)),
        (pad.just_pressed(GamepadButton::South), pad.just_released(GamepadButton::South)),
    ];
    log.held[WHERE] += u32::from(codes.pressed(KeyCode::Space));
    let seen = &mut log.seen[WHERE];
    for (device, (pressed, released)) in events.into_iter().enumerate() {
        seen.presses[device] += u32::from(pressed);
        seen.releases[device] += u32::from(released);
    }
    seen.motion += motion.delta.x;
    match scroll.unit {
        MouseScrollUnit::Line => seen.lines += scroll.delta.y,
        MouseScrollUnit::Pixel => seen.pixels += scroll.delta.y,
    }
}

fn input_app(tick_rate: f64) -> App {
    let mut app = started_app(tick_rate, InputPlugin);
    app.init_resource::<Log>().add_systems(FixedFirst, record::<TICKS>).add_systems(Update, record::<FRAMES>);
    app.world_mut().spawn(Gamepad::default());
    app
}

/// Presses or releases a button on every device.
fn send(app: &mut App, state: ButtonState) {
    let world = app.world_mut();
    let window = Entity::PLACEHOLDER;
    let pad = world.query_filtered::<Entity, With<Gamepad>>().single(world).unwrap();
    let key = KeyboardInput {
        key_code: KeyCode::Space,
        logical_key: Key::Space,
        state,
        text: None,
        repeat: false,
        window,
    };
    world.write_message(key);
    world.write_message(MouseButtonInput { button: MouseButton::Left, state, window });
    let button = RawGamepadButtonChangedEvent::new(pad, GamepadButton::South, state.is_pressed().into());
    world.write_message(RawGamepadEvent::Button(button));
}

fn tap(app: &mut App) {
    send(app, ButtonState::Pressed);
    send(app, ButtonState::Released);
}

fn move_and_scroll(app: &mut App, unit: MouseScrollUnit) {
    let world = app.world_mut();
    world.write_message(MouseMotion { delta: Vec2::X });
    world.write_message(MouseWheel {
        unit,
        x: 0.0,
        y: 1.0,
        window: Entity::PLACEHOLDER,
        phase: TouchPhase::Moved,
    });
}

fn seen(app: &App, place: usize) -> Seen {
    app.world().resource::<Log>().seen[place]
}

fn taps(count: u32) -> Seen {
    Seen { presses: [count; 4], releases: [count; 4], ..default() }
}

#[test]
fn a_thousand_presses_are_seen_a_thousand_times_in_ticks_and_in_frames() {
    for (frame_rate, tick_rate, is_tap) in [(144.0, 64.0, false), (144.0, 64.0, true), (30.0, 120.0, true)] {
        let mut app = input_app(tick_rate);
        for number in 0..1000 {
            move_and_scroll(&mut app, [MouseScrollUnit::Line, MouseScrollUnit::Pixel][number % 2]);
            send(&mut app, ButtonState::Pressed);
            if !is_tap {
                frame(&mut app, 1.0 / frame_rate);
            }
            send(&mut app, ButtonState::Released);
            frame(&mut app, 1.0 / frame_rate);
        }
        // These presses come faster than ticks do, so the last ones are still queued.
        (0..50).for_each(|_| frame(&mut app, 0.2));
        let expected = Seen { motion: 1000.0, lines: 500.0, pixels: 500.0, ..taps(1000) };
        assert_eq!([seen(&app, TICKS), seen(&app, FRAMES)], [expected; 2], "{frame_rate} Hz");
    }
}

#[test]
fn each_of_two_taps_in_one_frame_is_down_for_one_tick() {
    let mut app = input_app(64.0);
    (0..2).for_each(|_| tap(&mut app));
    frame(&mut app, 0.1);
    assert_eq!([seen(&app, TICKS), seen(&app, FRAMES)], [taps(2), taps(1)]);
    assert_eq!(app.world().resource::<Log>().held, [2, 0]);
}

#[test]
fn input_from_a_pause_does_not_burst_out_but_a_held_key_is_down() {
    let pauses: [fn(&mut Time<Virtual>); 2] = [Time::pause, |time| time.set_relative_speed(0.0)];
    for pause in pauses {
        let mut app = input_app(64.0);
        // No tick runs in this frame, so the key that pauses the game is still queued.
        tap(&mut app);
        frame(&mut app, 0.001);
        pause(&mut app.world_mut().resource_mut());
        for _ in 0..10 {
            tap(&mut app);
            move_and_scroll(&mut app, MouseScrollUnit::Line);
            frame(&mut app, 0.01);
        }
        send(&mut app, ButtonState::Pressed);
        frame(&mut app, 0.01);
        app.insert_resource(Time::<Virtual>::default());
        frame(&mut app, 3.0 / 64.0);
        assert_eq!((seen(&app, TICKS), app.world().resource::<Log>().held[TICKS]), (Seen::default(), 3));
    }
}

#[test]
fn a_rerun_tick_does_not_take_or_repeat_an_event() {
    let mut app = input_app(64.0);
    let rerun = |world: &mut World| (0..3).for_each(|_| world.run_schedule(FixedMain));
    app.add_systems(PreUpdate, rerun.after(bevy::input::InputSystems));
    tap(&mut app);
    move_and_scroll(&mut app, MouseScrollUnit::Line);
    (0..10).for_each(|_| frame(&mut app, FAST_FRAME));
    assert_eq!(seen(&app, TICKS), Seen { motion: 1.0, lines: 1.0, ..taps(1) });
}

#[test]
fn a_press_that_the_app_clears_before_the_ticks_stays_hidden() {
    let mut app = input_app(64.0);
    let absorb = |mut mouse: ResMut<ButtonInput<MouseButton>>| mouse.reset_all();
    app.add_systems(PreUpdate, absorb.after(bevy::input::InputSystems));
    tap(&mut app);
    frame(&mut app, 0.1);
    assert_eq!(seen(&app, TICKS).presses, [1, 1, 0, 1]);
}

#[test]
fn a_press_that_a_menu_resets_in_update_does_not_reach_a_later_tick() {
    let mut app = input_app(64.0);
    send(&mut app, ButtonState::Pressed);
    frame(&mut app, 0.001);
    app.world_mut().resource_mut::<ButtonInput<KeyCode>>().reset(KeyCode::Space);
    frame(&mut app, 0.1);
    assert_eq!(seen(&app, TICKS).presses, [0, 1, 1, 1]);
}

#[test]
fn losing_the_focus_releases_a_key_in_ticks_too() {
    let mut app = input_app(64.0);
    send(&mut app, ButtonState::Pressed);
    frame(&mut app, 1.0 / 64.0);
    app.world_mut().write_message(KeyboardFocusLost);
    frame(&mut app, 0.1);
    assert_eq!((seen(&app, TICKS).releases[0], app.world().resource::<Log>().held[TICKS]), (1, 1));
}

#[test]
fn with_tick_input_off_a_tick_sees_its_frames_input() {
    let mut app = input_app(64.0);
    app.world_mut().resource_mut::<Pacing>().tick_input = false;
    tap(&mut app);
    frame(&mut app, 3.0 / 64.0);
    assert_eq!(seen(&app, TICKS), taps(3));
}

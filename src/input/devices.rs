//! Turns keyboards, gamepads and the mouse into paddle commands and shortcuts.
//!
//! Devices are read once a frame, and a frame has any number of ticks. So a press is held until
//! one tick has used it: it acts once, however short it was.

use bevy::ecs::system::SystemParam;
use bevy::input::InputPlugin;
use bevy::input::keyboard::KeyboardInput;
use bevy::prelude::*;

use super::pointer::Pointer;
use super::{Binding, Bindings, Key, Labels, Shortcut};
use crate::game::{
    GameState, PaddleCommand, PaddleCommands, Paused, Players, Rules, Side, Tick, TickSystems,
};
use crate::ui::{Chord, Stick, StickPlugin, StickSystems, has_focus};

/// Lets people steer the paddles of [`Player::Human`](crate::Player::Human). Add it after
/// [`PongPlugin`](crate::PongPlugin). It runs headless too, on Bevy's input messages.
#[derive(Debug, Default)]
pub struct ControlsPlugin;

impl Plugin for ControlsPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<InputPlugin>() {
            app.add_plugins(InputPlugin);
        }
        if !app.is_plugin_added::<StickPlugin>() {
            app.add_plugins(StickPlugin);
        }
        app.add_plugins(super::labels::plugin)
            .add_message::<Shortcut>()
            .init_resource::<Bindings>()
            .init_resource::<Devices>()
            .init_resource::<Pads>()
            .init_resource::<Pointer>()
            .init_resource::<Seats>()
            .configure_sets(PreUpdate, DeviceSystems.after(StickSystems))
            .add_systems(PreUpdate, (seat_pads, read_seats, read_shortcuts).chain().in_set(DeviceSystems))
            .add_systems(
                FixedPreUpdate,
                steer_humans.in_set(TickSystems::Commands).ambiguous_with(TickSystems::Commands),
            )
            .add_systems(FixedPostUpdate, use_up_presses.ambiguous_with_all());
    }
}

/// The systems in `PreUpdate` that read this frame's devices.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct DeviceSystems;

/// The share of a stick's travel that counts as rest.
const DEAD_ZONE: f32 = 0.2;

/// Which of the optional devices are in use.
#[derive(Resource, Debug, Clone, PartialEq)]
pub(crate) struct Devices {
    pub(crate) mouse: bool,
    pub(crate) rumble: bool,
}

impl Default for Devices {
    fn default() -> Self {
        Self { mouse: true, rumble: true }
    }
}

/// The gamepad of each side. A lone player may use either.
#[derive(Resource, Default, PartialEq)]
pub(crate) struct Pads(pub(crate) [Option<Entity>; 2]);

#[derive(Resource, Default)]
struct Seats([Seat; 2]);

/// What one side's keys and gamepad ask for, from -1 to 1.
#[derive(Default)]
struct Seat {
    held: f32,
    /// A press that no tick has used yet.
    tap: f32,
    smash: bool,
}

/// Gives each side a gamepad, in the order of connection. Some devices only claim to be gamepads, so
/// a stuck one gets no side, and one that was never used gives its side up to one that was.
fn seat_pads(mut pads: ResMut<Pads>, connected: Query<(Entity, &Stick), With<Gamepad>>) {
    let stick = |pad: Option<Entity>| connected.get(pad?).ok().map(|(_, stick)| stick);
    let mut seated = pads.0.map(|pad| pad.filter(|_| stick(pad).is_some_and(|stick| !stick.is_stuck())));
    for (pad, own) in connected.iter().sort_by_key::<Entity, _>(|pad| pad.index_u32()) {
        if own.is_stuck() || seated.contains(&Some(pad)) {
            continue;
        }
        let free = seated.iter().position(Option::is_none);
        let unused = seated.iter().position(|&other| stick(other).is_some_and(|stick| !stick.was_used));
        if let Some(side) = free.or(unused.filter(|_| own.was_used)) {
            seated[side] = Some(pad);
        }
    }
    pads.set_if_neq(Pads(seated));
}

/// The devices, as the bindings see them.
#[derive(SystemParam)]
struct Controls<'w, 's> {
    bindings: Res<'w, Bindings>,
    labels: Res<'w, Labels>,
    keys: Res<'w, ButtonInput<KeyCode>>,
    gamepads: Query<'w, 's, &'static Gamepad>,
    sticks: Query<'w, 's, &'static Stick>,
    windows: Query<'w, 's, &'static Window>,
}

impl Controls<'_, '_> {
    fn keys_of(&self, binding: Binding) -> [KeyCode; 2] {
        self.labels.keys(binding, &self.bindings)
    }
}

fn read_seats(
    controls: Controls,
    pads: Res<Pads>,
    paused: Res<Paused>,
    devices: Res<Devices>,
    mouse: Res<ButtonInput<MouseButton>>,
    mut seats: ResMut<Seats>,
) {
    let Controls { bindings, keys, gamepads, sticks, windows, .. } = &controls;
    // Alt+Enter is for the window. A quick chord is over before its frame.
    let is_chord = [KeyCode::AltLeft, KeyCode::AltRight]
        .into_iter()
        .any(|alt| !bindings.has(Key(alt)) && (keys.pressed(alt) || keys.just_released(alt)));
    for (side, seat) in Side::ALL.into_iter().zip(&mut seats.0) {
        let pad = pads.0[side].and_then(|pad| gamepads.get(pad).ok()).filter(|_| has_focus(windows));
        let bound = [
            (Binding::Up(side), bindings.pad_up),
            (Binding::Down(side), bindings.pad_down),
            (Binding::Smash(side), bindings.pad_smash),
        ];
        let bound = bound.map(|(binding, button)| (controls.keys_of(binding), button.0));
        let tapped = bound.map(|(key, button)| {
            !is_chord && keys.any_just_pressed(key) || pad.is_some_and(|pad| pad.just_pressed(button))
        });
        let held =
            bound.map(|(key, button)| keys.any_pressed(key) || pad.is_some_and(|pad| pad.pressed(button)));
        let axis = |[up, down, _]: [bool; 3]| f32::from(i8::from(up) - i8::from(down));
        let stick = pads.0[side].and_then(|pad| sticks.get(pad).ok()).filter(|_| has_focus(windows));
        let lean = stick.map_or(0.0, |stick| stick.position.y);

        seat.held = axis(held) + ((lean.abs() - DEAD_ZONE).max(0.0) / (1.0 - DEAD_ZONE)).copysign(lean);
        seat.tap = if axis(tapped) == 0.0 { seat.tap } else { axis(tapped) };
        // The mouse is the right player's, and a lone player has both seats.
        seat.smash |=
            tapped[2] || devices.mouse && side == Side::Right && mouse.just_pressed(bindings.mouse_smash.0);
        if paused.0 {
            (seat.tap, seat.smash) = default();
        }
    }
}

fn read_shortcuts(
    controls: Controls,
    mut input: MessageReader<KeyboardInput>,
    mut chord: Local<Chord>,
    mut shortcuts: MessageWriter<Shortcut>,
) {
    let Controls { bindings, gamepads, windows, .. } = &controls;
    for event in input.read() {
        // A modifier that is bound to an action is just a key.
        let [command, alt] =
            [chord.command, chord.alt].map(|held| held.is_some_and(|key| !bindings.has(Key(key))));
        chord.follow(event);
        let is_its_key =
            |&shortcut: &Shortcut| controls.keys_of(Binding::Shortcut(shortcut)).contains(&event.key_code);
        shortcuts.write_batch(match event.key_code {
            _ if !event.state.is_pressed() || event.repeat || command => None,
            // macOS keeps F11 for itself.
            key if alt => (key == KeyCode::Enter).then_some(Shortcut::Fullscreen),
            _ => Shortcut::ALL.into_iter().find(is_its_key),
        });
    }
    if has_focus(windows) && gamepads.iter().any(|pad| pad.just_pressed(bindings.pad_pause.0)) {
        shortcuts.write(Shortcut::Pause);
    }
}

#[expect(clippy::too_many_arguments, reason = "each has its own part in a command")]
fn steer_humans(
    players: Res<Players>,
    devices: Res<Devices>,
    state: GameState,
    seats: Res<Seats>,
    frame: Res<Time<Virtual>>,
    fixed: Res<Time<Fixed>>,
    mut pointer: ResMut<Pointer>,
    mut commands: ResMut<PaddleCommands>,
) {
    let pushes = seats.0.each_ref().map(|seat| if seat.held == 0.0 { seat.tap } else { seat.held });
    let alone = players.lone_human().is_some();
    for side in players.humans() {
        let mut push = if alone { pushes[0] + pushes[1] } else { pushes[side] };
        // Of two players at one keyboard, the one on the right is nearer to the mouse.
        if devices.mouse && (alone || side == Side::Right) {
            if push != 0.0 {
                pointer.let_go();
            }
            let still_to_come = fixed.overstep().div_duration_f32(frame.delta());
            push = pointer.push(&state.snapshot(), side, still_to_come).unwrap_or(push);
        }
        let smashes = seats.0[side].smash || alone && seats.0[side.opposite()].smash;
        let command = PaddleCommand::new(push);
        commands
            .set(side, if smashes && state.rules.shots.is_some() { command.with_smash() } else { command });
    }
}

/// A turn that waits for a peer uses nothing, and the tick after it can run on an older command.
fn use_up_presses(tick: Res<Tick>, players: Res<Players>, rules: Res<Rules>, mut seats: ResMut<Seats>) {
    let Some(commands) = tick.ran_on() else { return };
    let is_still_owed = rules.shots.is_some()
        && players.humans().count() > 0
        && !players.humans().any(|side| commands[side].smashes());
    for seat in &mut seats.0 {
        (seat.tap, seat.smash) = (0.0, seat.smash && is_still_owed);
    }
}

//! Turns keyboards, gamepads and the mouse into paddle commands and shortcuts.
//!
//! Devices are read once a frame, and a frame can run any number of ticks, including none. So each press is
//! buffered until a tick consumes it, and acts exactly once however short it was.

use bevy::ecs::system::SystemParam;
use bevy::input::InputPlugin;
use bevy::input::keyboard::KeyboardInput;
use bevy::prelude::*;
use strum::VariantArray;

use super::pointer::Pointer;
use super::{Binding, Bindings, Key, Labels, Shortcut};
use crate::game::{
    GameState, PaddleCommand, PaddleCommands, Paused, Players, Rules, Side, Tick, TickSystems,
};
use crate::ui::{Modifiers, Stick, StickPlugin, StickSystems, window_has_focus};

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
            .init_resource::<SideInputs>()
            .configure_sets(PreUpdate, DeviceSystems.after(StickSystems))
            .add_systems(
                PreUpdate,
                (assign_pads, read_side_inputs, read_shortcuts).chain().in_set(DeviceSystems),
            )
            .add_systems(
                FixedPreUpdate,
                steer_humans.in_set(TickSystems::Commands).ambiguous_with(TickSystems::Commands),
            )
            .add_systems(FixedPostUpdate, consume_presses.ambiguous_with_all());
    }
}

/// The systems in `PreUpdate` that read this frame's devices.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct DeviceSystems;

/// The fraction of a stick's travel around its centre that is ignored.
const DEAD_ZONE: f32 = 0.2;

/// Whether mouse control (steering and smashing) and gamepad rumble are enabled.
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

/// The gamepad assigned to each side. When only one person is playing, both gamepads steer that person's
/// paddle.
#[derive(Resource, Default, PartialEq)]
pub(crate) struct Pads(pub(crate) [Option<Entity>; 2]);

/// Each side's input, indexed by [`Side`].
#[derive(Resource, Default)]
struct SideInputs([SideInput; 2]);

/// The input from one side's keys and gamepad. Directions run from -1 (down) to 1 (up).
#[derive(Default)]
struct SideInput {
    /// The direction of the keys, buttons and stick that are held now.
    held: f32,
    /// The direction of a press that no tick has consumed yet, or 0.
    tap: f32,
    /// Whether there is a smash press that no tick has consumed yet.
    smash: bool,
}

/// Assigns a gamepad to each side, in order of connection. Other devices, such as pedals, can also report
/// themselves as gamepads. So a device with a stuck axis gets no side, and a device that has never been used
/// loses its side to a gamepad that has been used.
fn assign_pads(mut pads: ResMut<Pads>, connected: Query<(Entity, &Stick), With<Gamepad>>) {
    let stick = |pad: Option<Entity>| connected.get(pad?).ok().map(|(_, stick)| stick);
    let mut assigned = pads.0.map(|pad| pad.filter(|_| stick(pad).is_some_and(|stick| !stick.is_stuck())));
    for (pad, candidate) in connected.iter().sort_by_key::<Entity, _>(|pad| pad.index_u32()) {
        if candidate.is_stuck() || assigned.contains(&Some(pad)) {
            continue;
        }
        let free = assigned.iter().position(Option::is_none);
        let unused = assigned.iter().position(|&other| stick(other).is_some_and(|stick| !stick.was_used));
        if let Some(side) = free.or(unused.filter(|_| candidate.was_used)) {
            assigned[side] = Some(pad);
        }
    }
    pads.set_if_neq(Pads(assigned));
}

/// The keyboard and gamepad state, with the bindings needed to interpret it.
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

fn read_side_inputs(
    controls: Controls,
    pads: Res<Pads>,
    paused: Res<Paused>,
    devices: Res<Devices>,
    mouse: Res<ButtonInput<MouseButton>>,
    mut inputs: ResMut<SideInputs>,
) {
    let Controls { bindings, keys, gamepads, sticks, windows, .. } = &controls;
    // Buffer no key presses while Alt is down, because Alt+Enter toggles fullscreen. Check `just_released`
    // too, because a quick Alt+Enter can begin and end within one frame.
    let is_alt_down = [KeyCode::AltLeft, KeyCode::AltRight]
        .into_iter()
        .any(|alt| !bindings.is_bound(Key(alt)) && (keys.pressed(alt) || keys.just_released(alt)));
    for (side, input) in Side::ALL.into_iter().zip(&mut inputs.0) {
        let pad = pads.0[side].and_then(|pad| gamepads.get(pad).ok()).filter(|_| window_has_focus(windows));
        let bound = [
            (Binding::Up(side), bindings.pad_up),
            (Binding::Down(side), bindings.pad_down),
            (Binding::Smash(side), bindings.pad_smash),
        ];
        let bound = bound.map(|(binding, button)| (controls.keys_of(binding), button.0));
        let tapped = bound.map(|(key, button)| {
            !is_alt_down && keys.any_just_pressed(key) || pad.is_some_and(|pad| pad.just_pressed(button))
        });
        let held =
            bound.map(|(key, button)| keys.any_pressed(key) || pad.is_some_and(|pad| pad.pressed(button)));
        let axis = |[up, down, _]: [bool; 3]| f32::from(i8::from(up) - i8::from(down));
        let stick = pads.0[side].and_then(|pad| sticks.get(pad).ok()).filter(|_| window_has_focus(windows));
        let stick_y = stick.map_or(0.0, |stick| stick.position.y);

        input.held =
            axis(held) + ((stick_y.abs() - DEAD_ZONE).max(0.0) / (1.0 - DEAD_ZONE)).copysign(stick_y);
        input.tap = if axis(tapped) == 0.0 { input.tap } else { axis(tapped) };
        // The mouse belongs to the right side. A person who plays alone gets the input of both sides.
        input.smash |=
            tapped[2] || devices.mouse && side == Side::Right && mouse.just_pressed(bindings.mouse_smash.0);
        if paused.0 {
            (input.tap, input.smash) = default();
        }
    }
}

fn read_shortcuts(
    controls: Controls,
    mut input: MessageReader<KeyboardInput>,
    mut chord: Local<Modifiers>,
    mut shortcuts: MessageWriter<Shortcut>,
) {
    let Controls { bindings, gamepads, windows, .. } = &controls;
    for event in input.read() {
        // A modifier key that is bound to an action does not count as a modifier.
        let [command, alt] =
            [chord.command, chord.alt].map(|held| held.is_some_and(|key| !bindings.is_bound(Key(key))));
        chord.update(event);
        let matches_key =
            |&shortcut: &Shortcut| controls.keys_of(Binding::Shortcut(shortcut)).contains(&event.key_code);
        shortcuts.write_batch(match event.key_code {
            _ if !event.state.is_pressed() || event.repeat || command => None,
            // Alt+Enter also toggles fullscreen, because macOS reserves F11.
            key if alt => (key == KeyCode::Enter).then_some(Shortcut::Fullscreen),
            _ => Shortcut::VARIANTS.iter().copied().find(matches_key),
        });
    }
    if window_has_focus(windows) && gamepads.iter().any(|pad| pad.just_pressed(bindings.pad_pause.0)) {
        shortcuts.write(Shortcut::Pause);
    }
}

/// Writes this tick's command for each paddle that a person controls.
#[expect(clippy::too_many_arguments, reason = "every parameter is an input to the command")]
fn steer_humans(
    players: Res<Players>,
    devices: Res<Devices>,
    state: GameState,
    inputs: Res<SideInputs>,
    frame: Res<Time<Virtual>>,
    fixed: Res<Time<Fixed>>,
    mut pointer: ResMut<Pointer>,
    mut commands: ResMut<PaddleCommands>,
) {
    let pushes = inputs.0.each_ref().map(|input| if input.held == 0.0 { input.tap } else { input.held });
    let alone = players.lone_human().is_some();
    for side in players.humans() {
        let mut push = if alone { pushes[0] + pushes[1] } else { pushes[side] };
        // With two players at one keyboard, the mouse goes to the right player, who sits nearer to it.
        if devices.mouse && (alone || side == Side::Right) {
            if push != 0.0 {
                pointer.release();
            }
            let frame_remaining = fixed.overstep().div_duration_f32(frame.delta());
            push = pointer.command_for_tick(&state.snapshot(), side, frame_remaining).unwrap_or(push);
        }
        let smashes = inputs.0[side].smash || alone && inputs.0[side.opposite()].smash;
        let command = PaddleCommand::new(push);
        commands
            .set(side, if smashes && state.rules.shots.is_some() { command.with_smash() } else { command });
    }
}

/// Clears the buffered presses after a tick has run. Online, a fixed update that waits for the peer runs no
/// tick, and the next tick may use an older command. So a smash stays buffered until a tick has really
/// included it.
fn consume_presses(
    tick: Res<Tick>,
    players: Res<Players>,
    rules: Res<Rules>,
    mut inputs: ResMut<SideInputs>,
) {
    let Some(commands) = tick.ran_on() else { return };
    let is_smash_pending = rules.shots.is_some()
        && players.humans().count() > 0
        && !players.humans().any(|side| commands[side].smashes());
    for input in &mut inputs.0 {
        (input.tap, input.smash) = (0.0, input.smash && is_smash_pending);
    }
}

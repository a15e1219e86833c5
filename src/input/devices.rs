//! Turns keyboards, gamepads and the mouse into paddle commands and shortcuts.
//!
//! Paddles read Bevy's button state inside a tick, where the loop's plugin reports each press exactly once,
//! however short it was.

use bevy::ecs::system::SystemParam;
use bevy::input::InputPlugin;
use bevy::input::keyboard::KeyboardInput;
use bevy::prelude::*;
use strum::VariantArray;

use super::pointer::{Pointer, TouchPointers};
use super::{Binding, Bindings, Key, Labels, Shortcut};
use crate::game::{GameState, PaddleCommand, PaddleCommands, Players, Rules, Side, Tick, TickSystems};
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
            .init_resource::<TouchPointers>()
            .init_resource::<PendingSmashes>()
            .configure_sets(PreUpdate, DeviceSystems.after(StickSystems))
            .add_systems(PreUpdate, (assign_pads, read_shortcuts).chain().in_set(DeviceSystems))
            .add_systems(
                FixedPreUpdate,
                steer_humans.in_set(TickSystems::Commands).ambiguous_with(TickSystems::Commands),
            )
            .add_systems(FixedPostUpdate, clear_used_smashes.ambiguous_with_all());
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

/// For each [`Side`], whether there is a smash press that no tick has included yet.
#[derive(Resource, Default)]
pub(super) struct PendingSmashes(pub(super) [bool; 2]);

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

/// The state of the devices, with the bindings needed to interpret it.
#[derive(SystemParam)]
struct Controls<'w, 's> {
    bindings: Res<'w, Bindings>,
    labels: Res<'w, Labels>,
    devices: Res<'w, Devices>,
    pads: Res<'w, Pads>,
    keys: Res<'w, ButtonInput<KeyCode>>,
    mouse: Res<'w, ButtonInput<MouseButton>>,
    gamepads: Query<'w, 's, &'static Gamepad>,
    sticks: Query<'w, 's, &'static Stick>,
    windows: Query<'w, 's, &'static Window>,
}

impl Controls<'_, '_> {
    fn keys_of(&self, binding: Binding) -> [KeyCode; 2] {
        self.labels.keys(binding, &self.bindings)
    }

    /// The side's gamepad. A gamepad is ignored while another window has the focus.
    fn pad_of(&self, side: Side) -> Option<Entity> {
        self.pads.0[side].filter(|_| window_has_focus(&self.windows))
    }

    /// The direction of the side's keys, buttons and stick, from -1 (down) to 1 (up).
    fn direction(&self, side: Side) -> f32 {
        let pad = self.pad_of(side).and_then(|pad| self.gamepads.get(pad).ok());
        let is_held = |binding, button| {
            self.keys.any_pressed(self.keys_of(binding)) || pad.is_some_and(|pad| pad.pressed(button))
        };
        let up = is_held(Binding::Up(side), self.bindings.pad_up.0);
        let down = is_held(Binding::Down(side), self.bindings.pad_down.0);
        let stick = self.pad_of(side).and_then(|pad| self.sticks.get(pad).ok());
        let stick_y = stick.map_or(0.0, |stick| stick.position.y);
        let tilt = ((stick_y.abs() - DEAD_ZONE).max(0.0) / (1.0 - DEAD_ZONE)).copysign(stick_y);
        f32::from(up) - f32::from(down) + tilt
    }

    fn just_smashed(&self, side: Side) -> bool {
        let Self { bindings, keys, .. } = self;
        // Alt+Enter toggles fullscreen, and must not smash.
        let is_alt_down = [KeyCode::AltLeft, KeyCode::AltRight]
            .into_iter()
            .any(|alt| !bindings.is_bound(Key(alt)) && (keys.pressed(alt) || keys.just_released(alt)));
        let pad = self.pad_of(side).and_then(|pad| self.gamepads.get(pad).ok());
        let by_key = !is_alt_down && keys.any_just_pressed(self.keys_of(Binding::Smash(side)));
        let by_pad = pad.is_some_and(|pad| pad.just_pressed(bindings.pad_smash.0));
        // The mouse belongs to the right side. A person who plays alone gets the input of both sides.
        let has_mouse = self.devices.mouse && side == Side::Right;
        by_key || by_pad || has_mouse && self.mouse.just_pressed(bindings.mouse_smash.0)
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
    controls: Controls,
    state: GameState,
    frame: Res<Time<Virtual>>,
    fixed: Res<Time<Fixed>>,
    mut pending_smashes: ResMut<PendingSmashes>,
    mut mouse: ResMut<Pointer>,
    mut fingers: ResMut<TouchPointers>,
    mut commands: ResMut<PaddleCommands>,
) {
    let pushes = Side::ALL.map(|side| controls.direction(side));
    for side in Side::ALL {
        pending_smashes.0[side] |= controls.just_smashed(side);
    }
    let alone = players.lone_human().is_some();
    for side in players.humans() {
        let mut push = if alone { pushes[0] + pushes[1] } else { pushes[side] };
        let is_pushed = push != 0.0;
        // With two players at one keyboard, the mouse goes to the right player, who sits nearer to it.
        let has_mouse = controls.devices.mouse && (alone || side == Side::Right);
        let frame_remaining = fixed.overstep().div_duration_f32(frame.delta());
        // A key takes over from either pointer. The mouse takes over from a finger that has lifted.
        for pointer in [Some(&mut fingers.0[side]), has_mouse.then_some(&mut *mouse)].into_iter().flatten() {
            if is_pushed {
                pointer.release();
            }
            push = pointer.command_for_tick(&state.snapshot(), side, frame_remaining).unwrap_or(push);
        }
        let smashes = pending_smashes.0[side] || alone && pending_smashes.0[side.opposite()];
        let command = PaddleCommand::new(push);
        commands
            .set(side, if smashes && state.rules.shots.is_some() { command.with_smash() } else { command });
    }
}

/// Online, a fixed update that waits for the peer runs no tick, and the next tick may use an older command.
/// So a smash stays pending until a tick has really included it.
fn clear_used_smashes(
    tick: Res<Tick>,
    players: Res<Players>,
    rules: Res<Rules>,
    mut pending_smashes: ResMut<PendingSmashes>,
) {
    let Some(commands) = tick.ran_on() else { return };
    let is_smash_pending = rules.shots.is_some()
        && players.humans().count() > 0
        && !players.humans().any(|side| commands[side].smashes());
    if !is_smash_pending {
        pending_smashes.0 = [false; 2];
    }
}

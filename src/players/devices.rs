//! Turns keyboards, gamepads and the mouse into paddle commands and shortcuts.
//!
//! Devices are read once a frame, and a frame has any number of ticks. So a press is held until
//! one tick has used it: it acts once, however short it was.

use bevy::input::InputPlugin;
use bevy::prelude::*;
use leafwing_input_manager::plugin::InputManagerSystem;
use leafwing_input_manager::prelude::*;

use super::{Binding, Bindings, PlayerSystems, Players, Shortcut};
use crate::game::{GameState, PaddleCommand, PaddleCommands, Paused, Side};

/// Lets people steer the paddles of [`Player::Human`](super::Player::Human). Add it after
/// [`PongPlugin`](crate::PongPlugin). It runs headless too, on Bevy's input messages.
#[derive(Debug, Default)]
pub struct ControlsPlugin;

impl Plugin for ControlsPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<InputPlugin>() {
            app.add_plugins(InputPlugin);
        }
        for side in Side::ALL {
            app.world_mut().spawn((Seat { side, held: 0.0, tap: 0.0 }, InputMap::<Action>::default()));
        }
        app.add_plugins(InputManagerPlugin::<Action>::default())
            .add_message::<Shortcut>()
            .init_resource::<Bindings>()
            .init_resource::<Devices>()
            .init_resource::<Pads>()
            .init_resource::<Pointer>()
            .add_systems(
                PreUpdate,
                (
                    (
                        seat_pads,
                        map_inputs.run_if(resource_changed::<Bindings>.or_else(resource_changed::<Pads>)),
                    )
                        .chain()
                        .after(bevy::input::InputSystems)
                        .before(InputManagerSystem::Update),
                    (read_seats, read_shortcuts).in_set(DeviceSystems).after(InputManagerSystem::Update),
                ),
            )
            .add_systems(FixedPreUpdate, steer_humans.in_set(PlayerSystems).ambiguous_with(PlayerSystems));
    }
}

/// The systems in `PreUpdate` that read this frame's devices.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct DeviceSystems;

/// The share of a stick's travel that counts as rest.
const DEAD_ZONE: f32 = 0.2;

#[derive(Actionlike, Debug, Clone, Copy, PartialEq, Eq, Hash, Reflect)]
enum Action {
    Up,
    Down,
    #[actionlike(Axis)]
    Stick,
    Shortcut(Shortcut),
}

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

/// The height in the court that the mouse asks for, from when it moves until a key is pressed.
#[derive(Resource, Default)]
pub(crate) struct Pointer(pub(crate) Option<f32>);

/// One side's keys and gamepad.
#[derive(Component)]
struct Seat {
    side: Side,
    held: f32,
    /// A press that no tick has used yet.
    tap: f32,
}

fn seat_pads(mut pads: ResMut<Pads>, connected: Query<Entity, With<Gamepad>>) {
    let mut seated = pads.0.map(|pad| pad.filter(|&pad| connected.contains(pad)));
    for pad in connected.iter().sort_by_key::<Entity, _>(|pad| pad.index_u32()) {
        if !seated.contains(&Some(pad))
            && let Some(seat) = seated.iter_mut().find(|seat| seat.is_none())
        {
            *seat = Some(pad);
        }
    }
    pads.set_if_neq(Pads(seated));
}

fn map_inputs(bindings: Res<Bindings>, pads: Res<Pads>, mut seats: Query<(&Seat, &mut InputMap<Action>)>) {
    for (seat, mut map) in &mut seats {
        let pause = Action::Shortcut(Shortcut::Pause);
        *map = InputMap::default()
            .with(Action::Up, bindings.up[seat.side].0)
            .with(Action::Down, bindings.down[seat.side].0)
            .with_multiple(Shortcut::ALL.map(|it| (Action::Shortcut(it), bindings.shortcuts[it as usize].0)))
            .with(Action::Up, bindings.pad_up.0)
            .with(Action::Down, bindings.pad_down.0)
            .with(pause, bindings.pad_pause.0)
            .with_axis(Action::Stick, GamepadControlAxis::LEFT_Y.with_deadzone_symmetric(DEAD_ZONE))
            // A map with no gamepad would read the first one, which is the other side's.
            .with_gamepad(pads.0[seat.side].unwrap_or(Entity::PLACEHOLDER));
    }
}

/// Leafwing samples what is held, so it misses a press and a release within one frame. Bevy's own
/// `just_pressed` does not.
fn read_seats(
    (bindings, pads, paused): (Res<Bindings>, Res<Pads>, Res<Paused>),
    (keys, gamepads): (Res<ButtonInput<KeyCode>>, Query<&Gamepad>),
    mut seats: Query<(&mut Seat, &ActionState<Action>)>,
) {
    let axis = |up: bool, down: bool| f32::from(i8::from(up) - i8::from(down));
    for (mut seat, actions) in &mut seats {
        let pad = pads.0[seat.side].and_then(|pad| gamepads.get(pad).ok());
        let tapped = |binding, button: super::Button| {
            keys.just_pressed(bindings.key(binding).0) || pad.is_some_and(|pad| pad.just_pressed(button.0))
        };
        let tap = axis(
            tapped(Binding::Up(seat.side), bindings.pad_up),
            tapped(Binding::Down(seat.side), bindings.pad_down),
        );
        if paused.0 {
            seat.tap = 0.0;
        } else if tap != 0.0 {
            seat.tap = tap;
        }
        // An unplugged pad's last position lingers in leafwing.
        let stick = pad.map_or(0.0, |_| actions.value(&Action::Stick));
        seat.held = axis(actions.pressed(&Action::Up), actions.pressed(&Action::Down)) + stick;
    }
}

fn read_shortcuts(
    (bindings, keys, gamepads): (Res<Bindings>, Res<ButtonInput<KeyCode>>, Query<&Gamepad>),
    seats: Query<&ActionState<Action>>,
    mut shortcuts: MessageWriter<Shortcut>,
) {
    // Ctrl+V pastes; it does not switch vsync.
    let chord = [KeyCode::ControlLeft, KeyCode::ControlRight, KeyCode::SuperLeft, KeyCode::SuperRight]
        .into_iter()
        .filter(|&key| ![bindings.up, bindings.down].as_flattened().contains(&super::Key(key)));
    for shortcut in Shortcut::ALL {
        let key = bindings.key(Binding::Shortcut(shortcut)).0;
        let on_pad =
            shortcut == Shortcut::Pause && gamepads.iter().any(|pad| pad.just_pressed(bindings.pad_pause.0));
        let held = seats.iter().any(|actions| actions.just_pressed(&Action::Shortcut(shortcut)));
        if (held || on_pad || keys.just_pressed(key))
            && !keys.any_pressed(chord.clone().filter(|&it| it != key))
        {
            shortcuts.write(shortcut);
        }
    }
}

fn steer_humans(
    (players, devices, state): (Res<Players>, Res<Devices>, GameState),
    (mut commands, mut pointer): (ResMut<PaddleCommands>, ResMut<Pointer>),
    mut seats: Query<&mut Seat>,
) {
    let mut pushes = [0.0; 2];
    for mut seat in &mut seats {
        let tap = std::mem::take(&mut seat.tap);
        pushes[seat.side] = if seat.held == 0.0 { tap } else { seat.held };
    }
    let alone = players.humans().count() == 1;
    for side in players.humans() {
        let mut push = if alone { pushes[0] + pushes[1] } else { pushes[side] };
        // Of two players at one keyboard, the one on the right is nearer to the mouse.
        if devices.mouse && (alone || side == Side::Right) {
            pointer.0 = pointer.0.filter(|_| push == 0.0);
            if let Some(height) = pointer.0 {
                push = (height - state.snapshot().paddle_y[side]) / state.rules.paddle_step();
            }
        }
        commands.set(side, PaddleCommand::new(push));
    }
}

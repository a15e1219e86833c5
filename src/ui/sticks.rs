//! Reads each gamepad's left stick, and ignores axes that are stuck.
//!
//! Pedals, throttles and some keyboards appear as gamepads with an axis that rests far from its centre.

use bevy::input::InputSystems;
use bevy::input::gamepad::RawGamepadEvent;
use bevy::prelude::*;

/// Keeps a [`Stick`] on each gamepad. Both the menus and the paddle controls add it.
pub(crate) struct StickPlugin;

impl Plugin for StickPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(PreUpdate, read_sticks.after(InputSystems).in_set(StickSystems)).add_observer(
            |connected: On<Add, Gamepad>, mut commands: Commands| {
                commands.entity(connected.entity).insert(Stick::default());
            },
        );
    }
}

/// The system in `PreUpdate` that updates each [`Stick`].
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct StickSystems;

/// An axis counts as working once it is this close to its centre, or this far from its first reading. Sensor
/// noise is smaller than this.
const MOVE_THRESHOLD: f32 = 0.2;

/// What is known about one axis since its device was connected.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
enum AxisState {
    #[default]
    Unreported,
    /// The axis has stayed near this first reading, which is off centre.
    Stuck(f32),
    Working,
}

impl AxisState {
    /// The state after the axis reports `reading`.
    fn after(self, reading: f32) -> Self {
        match self {
            _ if reading.abs() < MOVE_THRESHOLD => Self::Working,
            Self::Unreported => Self::Stuck(reading),
            Self::Stuck(first) if (reading - first).abs() < MOVE_THRESHOLD => self,
            Self::Stuck(_) | Self::Working => Self::Working,
        }
    }
}

/// The left stick of the gamepad on the same entity.
#[derive(Component, Debug, Default)]
pub(crate) struct Stick {
    x: AxisState,
    y: AxisState,
    /// The position, with zero for an axis that is stuck or has not reported yet.
    pub(crate) position: Vec2,
    /// Someone has pushed the stick or pressed a button, so the device really is a gamepad.
    pub(crate) was_used: bool,
}

impl Stick {
    /// Whether the device has a stuck axis and nobody has used it, so it may not be a gamepad.
    pub(crate) fn is_stuck(&self) -> bool {
        !self.was_used && [self.x, self.y].iter().any(|axis| matches!(axis, AxisState::Stuck(_)))
    }
}

fn read_sticks(mut events: MessageReader<RawGamepadEvent>, mut pads: Query<(&Gamepad, &mut Stick)>) {
    for event in events.read() {
        if let RawGamepadEvent::Axis(event) = event
            && let Ok((_, mut stick)) = pads.get_mut(event.gamepad)
        {
            match event.axis {
                GamepadAxis::LeftStickX => stick.x = stick.x.after(event.value),
                GamepadAxis::LeftStickY => stick.y = stick.y.after(event.value),
                _ => {}
            }
        }
    }
    for (pad, mut stick) in &mut pads {
        let works = BVec2::new(stick.x == AxisState::Working, stick.y == AxisState::Working);
        stick.position = Vec2::select(works, pad.left_stick(), Vec2::ZERO);
        stick.was_used |=
            stick.position.length() >= MOVE_THRESHOLD || pad.get_just_pressed().next().is_some();
    }
}

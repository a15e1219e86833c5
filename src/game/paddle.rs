//! Moves each paddle by its command.

use bevy::prelude::*;

use super::{PaddleCommand, Rules, Side, Tick, TickSystems};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PaddleCommands>().add_systems(FixedUpdate, move_paddles.in_set(TickSystems::Paddles));
}

/// A paddle. Its position is its `Transform`.
#[derive(Component, Debug)]
pub struct Paddle {
    side: Side,
    /// Upward, in this tick. Each tick sets it before it is read, so it is no part of a snapshot.
    pub(super) speed: f32,
}

impl Paddle {
    pub(super) fn new(side: Side) -> Self {
        Self { side, speed: 0.0 }
    }

    /// The end that it defends.
    pub fn side(&self) -> Side {
        self.side
    }
}

/// The commands for the next tick. Write them in [`TickSystems::Commands`]; each holds until it is replaced.
#[derive(Resource, Debug, Default)]
pub struct PaddleCommands(pub(crate) [PaddleCommand; 2]);

impl PaddleCommands {
    /// Tells a side's paddle what to do.
    pub fn set(&mut self, side: Side, command: PaddleCommand) {
        self.0[side] = command;
    }
}

fn move_paddles(
    rules: Res<Rules>,
    asked: Res<PaddleCommands>,
    mut tick: ResMut<Tick>,
    mut paddles: Query<(&mut Paddle, &mut Transform)>,
) {
    let commands = *tick.commands.get_or_insert(asked.0);
    for (mut paddle, mut transform) in &mut paddles {
        let (lowest, highest) = rules.paddle_range(paddle.side);
        // A paddle that a change of rules made longer may start out of range.
        let from = transform.translation.y.clamp(lowest, highest);
        let wanted = from + commands[paddle.side].share() * rules.paddle_step();
        transform.translation.y = wanted.clamp(lowest, highest);
        paddle.speed = (transform.translation.y - from) / rules.step();
    }
}

//! Moves each paddle by its command, and starts its smash swing when the command asks for one.

use bevy::prelude::*;

use super::events::{BallSample, Happened, TickEvents};
use crate::game::{Match, Paddle, PaddleCommands, Phase, Rules, Stroke, Tick, TickSystems};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PaddleCommands>().add_systems(FixedUpdate, move_paddles.in_set(TickSystems::Paddles));
}

fn move_paddles(
    rules: Res<Rules>,
    requested: Res<PaddleCommands>,
    mut tick: ResMut<Tick>,
    mut game: ResMut<Match>,
    mut events: ResMut<TickEvents>,
    mut paddles: Query<(&mut Paddle, &mut Transform)>,
) {
    events.0.clear();
    let commands = *tick.commands.get_or_insert(requested.0);
    for (mut paddle, mut transform) in &mut paddles {
        let (side, mut share) = (paddle.side(), commands[paddle.side()].share());
        if let Some(shots) = rules.shots {
            if commands[side].smashes() && game.play.swings[side] == 0.0 && game.phase == Phase::Rally {
                game.play.swings[side] = shots.swing;
                let sample =
                    BallSample { fraction: 0.0, at: transform.translation.truncate(), velocity: Vec2::ZERO };
                events.push(&game, Happened::Swing(side), sample);
            }
            if game.stroke(&rules, side, 0.0) == Stroke::Fumble {
                share *= shots.recovering_speed;
            }
        }
        let (lowest, highest) = rules.paddle_range(side);
        // If a rule change has made the paddle longer, it may start out of range.
        let from = transform.translation.y.clamp(lowest, highest);
        let to = (from + share * rules.paddle_step()).clamp(lowest, highest);
        paddle.speed = (to - from) / rules.step();
        // Avoid triggering change detection when the paddle has not moved, so that Rapier skips it.
        if to.to_bits() != transform.translation.y.to_bits() {
            transform.translation.y = to;
        }
    }
}

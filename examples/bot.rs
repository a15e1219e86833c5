//! A bot that plays 100 headless matches with the left paddle, against the `hard` computer player.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use pong::{
    Ball, Match, Paddle, PaddleCommand, PaddleCommands, Player, PongPlugin, Rules, Side, TickSystems,
    start_match,
};

fn main() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PongPlugin))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(12))
        .add_systems(FixedPreUpdate, steer.in_set(TickSystems::Commands));

    let mut wins = 0;
    for seed in 0..100 {
        start_match(app.world_mut(), seed, [Player::External, Player::Hard]);
        while app.world().resource::<Match>().winner().is_none() {
            app.update();
        }
        let game = app.world().resource::<Match>();
        wins += u32::from(game.winner() == Some(Side::Left));
        println!("match {seed:2}: {:?}", game.score());
    }
    println!("won {wins} of 100 against hard");
}

/// Moves the paddle to where the ball will arrive, and hits the ball near the paddle's end for a steep
/// return.
fn steer(
    ball: Single<(&Ball, &Transform)>,
    paddles: Query<(&Paddle, &Transform)>,
    rules: Res<Rules>,
    mut commands: ResMut<PaddleCommands>,
) {
    let (velocity, from) = (ball.0.velocity, ball.1.translation);
    for (paddle, pose) in paddles.iter().filter(|(paddle, _)| paddle.side() == Side::Left) {
        let (size, mut target) = (rules.paddle_size(paddle.side()), 0.0);
        if velocity.x < 0.0 {
            let paddle_face = pose.translation.x + size.x / 2.0 + rules.ball_radius();
            let top = rules.court().y / 2.0 - rules.ball_radius();
            target = from.y + velocity.y * (paddle_face - from.x) / velocity.x;
            // Reflect the straight-line target off the top and bottom walls.
            while target.abs() > top {
                target = 2.0 * top.copysign(target) - target;
            }
            target -= (0.4 * size.y).copysign(target);
        }
        commands.set(paddle.side(), PaddleCommand::new((target - pose.translation.y) / rules.paddle_step()));
    }
}

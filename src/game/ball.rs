//! Flies the ball through one tick: cast, turn at the contact, and cast again for the time left.

use bevy::prelude::*;

use super::physics::{Casts, Flight};
use super::report::{Happened, TickEvents};
use super::returns::{Contact, returned_velocity};
use super::{
    BALL_RADIUS, COURT, Court, Match, PADDLE_WIDTH, PADDLE_X, Paddle, Phase, Rules, Side, TickSystems,
};
use crate::pacing::Interpolated;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, move_ball.in_set(TickSystems::Ball));
}

/// More contacts than the fastest playable ball can have in the longest tick.
const MAX_CONTACTS: usize = 8;

/// The ball. Its position is its `Transform`.
#[derive(Component, Debug, Default)]
#[non_exhaustive]
pub struct Ball {
    /// In court units a second at 100% game speed, and zero while the ball waits for a serve.
    pub velocity: Vec2,
}

#[derive(Clone, Copy)]
enum Obstacle {
    Wall,
    Paddle,
    Goal,
}

fn move_ball(
    (rules, court, casts): (Res<Rules>, Res<Court>, Casts),
    (mut game, mut events): (ResMut<Match>, ResMut<TickEvents>),
    ball: Single<(&mut Ball, &mut Transform, &mut Interpolated)>,
    paddles: Query<(&Paddle, &Transform), Without<Ball>>,
) -> Result {
    events.0.clear();
    if game.phase != Phase::Rally {
        return Ok(());
    }
    let (mut ball, mut transform, mut path) = ball.into_inner();
    let position = transform.translation.truncate();
    let mut flight = Flight { position, velocity: ball.velocity, seconds: rules.step() };

    for _ in 0..MAX_CONTACTS {
        let side = Side::toward(flight.velocity.x);
        let (paddle, paddle_pose) = paddles.get(court.paddles[side])?;
        let Some((seconds, obstacle)) = first_obstacle(&casts, &court, flight, paddle) else {
            flight.position += flight.velocity * flight.seconds;
            break;
        };
        flight.position += flight.velocity * seconds;
        flight.seconds -= seconds;
        let fraction = 1.0 - flight.seconds / rules.step();
        path.pass_through(fraction, flight.position.extend(0.0));

        let happened = match obstacle {
            Obstacle::Wall => {
                flight.velocity.y = -flight.velocity.y;
                Happened::Wall
            }
            Obstacle::Paddle => {
                let paddle_y = paddle_pose.translation.y - paddle.speed * flight.seconds;
                let above = flight.position.y - paddle_y;
                let contact = Contact { side, above, paddle_speed: paddle.speed };
                flight.velocity = returned_velocity(&rules, &mut game, contact, flight.velocity);
                Happened::Hit(side)
            }
            Obstacle::Goal => Happened::Point(side.opposite()),
        };
        events.push(&game, happened, flight.position, flight.velocity);
        if let Obstacle::Goal = obstacle {
            // Two corners at one instant: the ball is drawn up to the line, then at the centre.
            path.pass_through(fraction, Vec3::ZERO);
            (flight.position, flight.velocity) = default();
            break;
        }
    }
    // Rounding can leave a contact a hair outside.
    let limit = COURT / 2.0 - Vec2::Y * BALL_RADIUS;
    transform.translation = flight.position.clamp(-limit, limit).extend(0.0);
    ball.velocity = flight.velocity;
    Ok(())
}

/// Only what the ball is heading for can stop it. So it always leaves what it has just hit, and a
/// paddle cannot hit it twice or pinch it against a wall.
fn first_obstacle(casts: &Casts, court: &Court, flight: Flight, paddle: &Paddle) -> Option<(f32, Obstacle)> {
    let ball = (court.ball, flight);
    let sign = paddle.side().sign();
    let depth_after = |seconds: f32| (flight.position.x + flight.velocity.x * seconds) * sign;

    let wall = court.walls[usize::from(flight.velocity.y > 0.0)];
    let wall = casts.time_of_impact(ball, (wall, Vec2::ZERO)).filter(|_| flight.velocity.y != 0.0);
    let paddle = casts
        .time_of_impact(ball, (court.paddles[paddle.side()], Vec2::Y * paddle.speed))
        .filter(|&seconds| depth_after(seconds) <= PADDLE_X + PADDLE_WIDTH / 2.0);
    let goal = (COURT.x / 2.0 - depth_after(0.0)) / flight.velocity.x.abs();
    let goal = (goal <= flight.seconds).then_some(goal.max(0.0));

    [(paddle, Obstacle::Paddle), (wall, Obstacle::Wall), (goal, Obstacle::Goal)]
        .into_iter()
        .filter_map(|(seconds, obstacle)| Some((seconds?, obstacle)))
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

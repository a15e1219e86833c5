//! Flies the ball through one tick: cast, turn at the contact, and cast again for the time left.

use bevy::prelude::*;

use super::casts::{Flight, Impact, Obstacles, Part};
use super::events::{Happened, Moment, TickEvents};
use super::fields::Fields;
use super::returns::{Contact, bounced_velocity, returned_velocity};
use super::shots::{SPIN_KEPT, Stroke};
use super::trajectory::bent;
use crate::game::{
    BALL_RADIUS, Ball, COURT, CourtEntities, Match, PADDLE_WIDTH, PADDLE_X, Paddle, Phase, Rules, Side,
    TickSystems,
};
use crate::pacing::Interpolated;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, move_ball.in_set(TickSystems::Ball)).add_observer(warn_of_second_ball);
}

/// A ball with more legs to its flight in one tick is wedged, and waits for the next. If the rules guard
/// against that, it has as many again to pass through the pieces in.
const MOST_LEGS: usize = 64;

/// A curve is flown in straight legs of this many seconds, so it is the same at any tick rate.
const CURVED_LEG: f32 = 1.0 / 110.0;

#[derive(Clone, Copy)]
enum Met {
    Paddle,
    Wall,
    Goal,
    Obstacle(Impact),
    Field(usize),
}

fn warn_of_second_ball(_: On<Add, Ball>, mut warned: Local<bool>) {
    if !std::mem::replace(&mut *warned, true) {
        warn!(
            "A second `Ball` is ignored: Pong plays with one. For another moving thing, spawn a `RigidBody`."
        );
    }
}

fn move_ball(
    rules: Res<Rules>,
    court: Res<CourtEntities>,
    obstacles: Obstacles,
    paddles: Query<(&Paddle, &Transform), Without<Ball>>,
    mut balls: Query<(&mut Ball, &mut Transform, &mut Interpolated)>,
    mut game: ResMut<Match>,
    mut events: ResMut<TickEvents>,
) -> Result {
    if game.phase != Phase::Rally {
        return Ok(());
    }
    let (mut ball, mut transform, mut path) = balls.get_mut(court.ball)?;
    let mut flight =
        Flight { position: transform.translation.truncate(), velocity: ball.velocity, seconds: rules.step() };
    let moment = |flight: Flight| Moment {
        fraction: 1.0 - flight.seconds / rules.step(),
        at: flight.position,
        velocity: flight.velocity,
    };

    let (is_guarded, end) = (rules.is_guarded(), game.play.clock + f64::from(rules.step()));
    let fields = Fields::new(rules.layout.slots(), end, rules.step());

    for legs in 0..MOST_LEGS * if is_guarded { 2 } else { 1 } {
        let through_pieces = game.play.released || legs >= MOST_LEGS;
        let acting = Some(&fields).filter(|_| !through_pieces);
        game.play.marks.slipping = game.play.marks.slipping && obstacles.touches_a_piece(flight, &game.play);
        let side = Side::toward(flight.velocity.x);
        let (paddle, paddle_pose) = paddles.get(court.paddles[side])?;
        let leg = flight.seconds.min(CURVED_LEG);
        let pull = acting.and_then(|fields| fields.pull(flight));
        let turned = bent(&rules, game.play.spin, pull, flight.velocity, leg);
        let limit = if turned.is_some() { leg } else { flight.seconds };
        let obstacle = obstacles.first_impact(flight, limit, &game.play, through_pieces);
        let field = acting.and_then(|fields| fields.first_entry(flight, &game.play.marks));
        let others = [
            obstacle.map(|impact| (impact.seconds, Met::Obstacle(impact))),
            field.map(|(seconds, index)| (seconds, Met::Field(index))),
        ];
        let met = first_met(&rules, flight, paddle, paddle_pose.translation.truncate(), others);
        let met = met.filter(|&(seconds, _)| seconds <= limit);
        let seconds = met.map_or(limit, |(seconds, _)| seconds);
        for (seconds, sensor) in obstacles.sensors_entered(flight, seconds) {
            events.push(&game, Happened::Sensed(sensor), moment(flight.after(seconds)));
        }
        flight = flight.after(seconds);
        game.play.marks.fly(flight.velocity.length() * seconds);
        if met.is_some() || flight.seconds > 0.0 {
            path.pass_through(moment(flight).fraction, flight.position.extend(0.0));
        }

        let happened = match met.map(|(_, met)| met) {
            None => {
                flight.velocity = turned.unwrap_or(flight.velocity);
                if flight.seconds > 0.0 { continue } else { break }
            }
            Some(Met::Wall) => {
                flight.velocity.y = -flight.velocity.y;
                // Adding zero keeps a spin of zero from turning into its negative.
                game.play.spin = game.play.spin * -SPIN_KEPT + 0.0;
                Happened::Wall
            }
            Some(Met::Obstacle(impact)) => match bounce(&rules, &mut game, &impact, &mut flight.velocity) {
                Some(happened) => happened,
                None => continue,
            },
            Some(Met::Field(index)) => {
                let before = moment(flight);
                let happened = fields.enter(index, &mut flight, &mut game.play.marks, &rules);
                game.fastest_ball = game.fastest_ball.max(flight.velocity.length());
                if happened == Happened::PortalOut {
                    events.push(&game, Happened::PortalIn, before);
                    // A second corner at one instant, so that no frame draws the ball on the way.
                    path.pass_through(before.fraction, flight.position.extend(0.0));
                }
                happened
            }
            Some(Met::Paddle) => {
                let above = flight.position.y - (paddle_pose.translation.y - paddle.speed * flight.seconds);
                let stroke = game.stroke(&rules, side, rules.step() - flight.seconds);
                let contact = Contact { side, above, paddle_speed: paddle.speed, stroke };
                flight.velocity = returned_velocity(&rules, &mut game, contact, flight.velocity);
                events.push(&game, Happened::Hit(side), moment(flight));
                match game.play.stroke {
                    Stroke::Plain => continue,
                    Stroke::Smash => Happened::Smash(side),
                    Stroke::Fumble => Happened::Fumble(side),
                }
            }
            Some(Met::Goal) => {
                ball.out = Some(moment(flight));
                break;
            }
        };
        events.push(&game, happened, moment(flight));
    }
    // Rounding can leave a contact a hair outside.
    let limit = COURT / 2.0 - Vec2::Y * BALL_RADIUS;
    transform.translation = flight.position.clamp(-limit, limit).extend(0.0);
    ball.velocity = flight.velocity;
    Ok(())
}

/// Turns `velocity` at an obstacle, unless the ball slips through it.
fn bounce(rules: &Rules, game: &mut Match, impact: &Impact, velocity: &mut Vec2) -> Option<Happened> {
    let (marks, mut bounced) = (&mut game.play.marks, bounced_velocity(rules, impact, *velocity));
    if impact.part != Part::Foreign && rules.is_guarded() {
        if marks.slips() {
            return None;
        }
        let full = bounced;
        bounced = marks.shoved(velocity.length(), full);
        // A ball that was held back may be too slow to get away from the piece.
        marks.slipping |= bounced != full && (bounced - impact.surface_velocity).dot(impact.normal) < 0.0;
    }
    (*velocity, game.play.spin) = (bounced, 0.0);
    let Part::Brick(slot, brick) = impact.part else { return Some(Happened::Bounce(impact.entity)) };
    marks.break_brick(slot, brick);
    Some(Happened::Break(impact.entity))
}

/// Only what the ball is heading for can stop it. So it always leaves what it has just hit, and a
/// paddle cannot hit it twice or pinch it against a wall.
fn first_met(
    rules: &Rules,
    flight: Flight,
    paddle: &Paddle,
    at: Vec2,
    others: [Option<(f32, Met)>; 2],
) -> Option<(f32, Met)> {
    let sign = paddle.side().sign();
    let depth_after = |seconds: f32| (flight.position.x + flight.velocity.x * seconds) * sign;
    let paddle = flight
        .to_paddle(rules.paddle_size(paddle.side()), at, paddle.speed)
        .filter(|&seconds| depth_after(seconds) <= PADDLE_X + PADDLE_WIDTH / 2.0);
    let goal = (COURT.x / 2.0 - depth_after(0.0)) / flight.velocity.x.abs();
    let goal = (goal <= flight.seconds).then_some(goal.max(0.0));

    [(paddle, Met::Paddle), (flight.to_wall(), Met::Wall), (goal, Met::Goal)]
        .into_iter()
        .filter_map(|(seconds, met)| Some((seconds?, met)))
        .chain(others.into_iter().flatten())
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

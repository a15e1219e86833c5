//! Moves the ball through one tick: casts it to the next contact, responds, and repeats for the time left.

use bevy::prelude::*;

use super::casts::{Flight, Impact, ObstacleKind, Obstacles};
use super::events::{BallSample, Happened, TickEvents};
use super::fields::Fields;
use super::returns::{Contact, bounced_velocity, returned_velocity};
use super::shots::{Stroke, WALL_SPIN_FACTOR};
use super::trajectory::curved_velocity;
use crate::game::{
    BALL_RADIUS, Ball, COURT, CourtEntities, Match, PADDLE_WIDTH, PADDLE_X, Paddle, Phase, Rules, Side,
    TickSystems,
};
use crate::pacing::Interpolated;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, move_ball.in_set(TickSystems::Ball)).add_observer(warn_of_second_ball);
}

/// The maximum number of straight segments in the ball's path in one tick. A ball that needs more is wedged,
/// and waits for the next tick. Under the anti-stall rules, the ball instead continues for up to this many
/// more segments, during which it passes through pieces.
const MAX_SEGMENTS: usize = 64;

/// A curved path is split into straight segments of at most this many seconds, so that it is nearly the same
/// at any tick rate.
const CURVE_SEGMENT_SECONDS: f32 = 1.0 / 110.0;

/// What the ball runs into next.
#[derive(Clone, Copy)]
enum Target {
    Paddle,
    Wall,
    Goal,
    Obstacle(Impact),
    /// A booster, portal or well, by its index in [`Fields`].
    Field(usize),
}

/// The game's own ball is spawned before this observer is added, so any `Ball` seen here is an extra ball.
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
    let sample = |flight: Flight| BallSample {
        fraction: 1.0 - flight.seconds / rules.step(),
        at: flight.position,
        velocity: flight.velocity,
    };

    let (has_anti_stall, end) = (rules.has_anti_stall(), game.play.clock + f64::from(rules.step()));
    let fields = Fields::new(rules.layout.slots(), end, rules.step());

    for segment in 0..MAX_SEGMENTS * if has_anti_stall { 2 } else { 1 } {
        let through_pieces = game.play.released || segment >= MAX_SEGMENTS;
        let active_fields = Some(&fields).filter(|_| !through_pieces);
        game.play.piece_state.slipping =
            game.play.piece_state.slipping && obstacles.touches_a_piece(flight, &game.play);
        let side = Side::toward(flight.velocity.x);
        let (paddle, paddle_pose) = paddles.get(court.paddles[side])?;
        let segment_seconds = flight.seconds.min(CURVE_SEGMENT_SECONDS);
        let pull = active_fields.and_then(|fields| fields.pull(flight));
        let turned = curved_velocity(&rules, game.play.spin, pull, flight.velocity, segment_seconds);
        let limit = if turned.is_some() { segment_seconds } else { flight.seconds };
        let obstacle = obstacles.first_impact(flight, limit, &game.play, through_pieces);
        let field = active_fields.and_then(|fields| fields.first_entry(flight, &game.play.piece_state));
        let others = [
            obstacle.map(|impact| (impact.seconds, Target::Obstacle(impact))),
            field.map(|(seconds, index)| (seconds, Target::Field(index))),
        ];
        let target = first_target(&rules, flight, paddle, paddle_pose.translation.truncate(), others);
        let target = target.filter(|&(seconds, _)| seconds <= limit);
        let seconds = target.map_or(limit, |(seconds, _)| seconds);
        for (seconds, sensor) in obstacles.sensors_entered(flight, seconds) {
            events.push(&game, Happened::Sensed(sensor), sample(flight.after(seconds)));
        }
        flight = flight.after(seconds);
        game.play.piece_state.decay_rattle(flight.velocity.length() * seconds);
        if target.is_some() || flight.seconds > 0.0 {
            path.pass_through(sample(flight).fraction, flight.position.extend(0.0));
        }

        let happened = match target.map(|(_, target)| target) {
            None => {
                flight.velocity = turned.unwrap_or(flight.velocity);
                if flight.seconds > 0.0 { continue } else { break }
            }
            Some(Target::Wall) => {
                flight.velocity.y = -flight.velocity.y;
                // Adding zero turns -0.0 into 0.0, so that a ball with no spin keeps the same checksum.
                game.play.spin = game.play.spin * -WALL_SPIN_FACTOR + 0.0;
                Happened::Wall
            }
            Some(Target::Obstacle(impact)) => {
                match bounce(&rules, &mut game, &impact, &mut flight.velocity) {
                    Some(happened) => happened,
                    None => continue,
                }
            }
            Some(Target::Field(index)) => {
                let before = sample(flight);
                let happened = fields.enter(index, &mut flight, &mut game.play.piece_state, &rules);
                game.fastest_ball = game.fastest_ball.max(flight.velocity.length());
                if happened == Happened::PortalOut {
                    events.push(&game, Happened::PortalIn, before);
                    // Add a second waypoint at the same instant, so no frame draws the ball between the
                    // portals.
                    path.pass_through(before.fraction, flight.position.extend(0.0));
                }
                happened
            }
            Some(Target::Paddle) => {
                let above = flight.position.y - (paddle_pose.translation.y - paddle.speed * flight.seconds);
                let stroke = game.stroke(&rules, side, rules.step() - flight.seconds);
                let contact = Contact { side, above, paddle_speed: paddle.speed, stroke };
                flight.velocity = returned_velocity(&rules, &mut game, contact, flight.velocity);
                events.push(&game, Happened::Hit(side), sample(flight));
                match game.play.stroke {
                    Stroke::Plain => continue,
                    Stroke::Smash => Happened::Smash(side),
                    Stroke::Fumble => Happened::Fumble(side),
                }
            }
            Some(Target::Goal) => {
                ball.out = Some(sample(flight));
                break;
            }
        };
        events.push(&game, happened, sample(flight));
    }
    // Rounding can leave the ball slightly outside the court.
    let limit = COURT / 2.0 - Vec2::Y * BALL_RADIUS;
    transform.translation = flight.position.clamp(-limit, limit).extend(0.0);
    ball.velocity = flight.velocity;
    Ok(())
}

/// Bounces `velocity` off an obstacle. Returns `None` if the ball is wedged and passes through instead.
fn bounce(rules: &Rules, game: &mut Match, impact: &Impact, velocity: &mut Vec2) -> Option<Happened> {
    let (piece_state, mut bounced) = (&mut game.play.piece_state, bounced_velocity(rules, impact, *velocity));
    if impact.kind != ObstacleKind::FromMod && rules.has_anti_stall() {
        if piece_state.count_contact() {
            return None;
        }
        let full = bounced;
        bounced = piece_state.limit_added_speed(velocity.length(), full);
        // A ball whose speed was clamped may be too slow to get away from the piece.
        piece_state.slipping |=
            bounced != full && (bounced - impact.surface_velocity).dot(impact.normal) < 0.0;
    }
    (*velocity, game.play.spin) = (bounced, 0.0);
    let ObstacleKind::Brick(slot, brick) = impact.kind else { return Some(Happened::Bounce(impact.entity)) };
    piece_state.break_brick(slot, brick);
    Some(Happened::Break(impact.entity))
}

/// The earliest of the paddle, wall, goal and `others`, with the seconds until the ball reaches it.
///
/// Only the paddle and wall that the ball is heading for are tested. The ball therefore always leaves what it
/// has just hit, and a paddle cannot hit it twice or pinch it against a wall.
fn first_target(
    rules: &Rules,
    flight: Flight,
    paddle: &Paddle,
    at: Vec2,
    others: [Option<(f32, Target)>; 2],
) -> Option<(f32, Target)> {
    let sign = paddle.side().sign();
    let depth_after = |seconds: f32| (flight.position.x + flight.velocity.x * seconds) * sign;
    let paddle = flight
        .to_paddle(rules.paddle_size(paddle.side()), at, paddle.speed)
        .filter(|&seconds| depth_after(seconds) <= PADDLE_X + PADDLE_WIDTH / 2.0);
    let goal = (COURT.x / 2.0 - depth_after(0.0)) / flight.velocity.x.abs();
    let goal = (goal <= flight.seconds).then_some(goal.max(0.0));

    [(paddle, Target::Paddle), (flight.to_wall(), Target::Wall), (goal, Target::Goal)]
        .into_iter()
        .filter_map(|(seconds, target)| Some((seconds?, target)))
        .chain(others.into_iter().flatten())
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

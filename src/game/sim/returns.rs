//! Computes the ball's velocity after a serve, a paddle hit or a bounce off an obstacle.

use bevy::prelude::*;

use super::casts::Impact;
use super::rules::Returns;
use super::shots::{MIN_SPIN, Shots, Stroke};
use super::state::PlayState;
use super::trajectory::{MAX_SHOT_ANGLE, climb, heading};
use crate::game::{BALL_RADIUS, Match, Rules, Side, Snapshot};

/// Where and how the ball met a paddle.
#[derive(Clone, Copy)]
pub(crate) struct Contact {
    pub(crate) side: Side,
    /// The height of the ball's centre above the paddle's centre.
    pub(crate) above: f32,
    /// The paddle's vertical velocity. Positive is up.
    pub(crate) paddle_speed: f32,
    pub(crate) stroke: Stroke,
}

pub(crate) fn served_velocity(rules: &Rules, game: &mut Match, toward: Side) -> Vec2 {
    let heading = heading(toward, game.random.signed() * rules.tuning.serve_angle);
    let velocity = match rules.tuning.returns {
        Returns::Aimed { .. } => heading * rules.tuning.serve_speed,
        Returns::Segments { .. } => heading / heading.x.abs() * rules.tuning.serve_speed,
    };
    game.fastest_ball = game.fastest_ball.max(velocity.length());
    velocity
}

/// Reflects the ball's velocity about the normal, in the moving surface's frame of reference, and keeps the
/// speed within limits.
pub(crate) fn bounced_velocity(rules: &Rules, impact: &Impact, incoming: Vec2) -> Vec2 {
    let mirrored = (incoming - impact.surface_velocity).reflect(impact.normal) + impact.surface_velocity;
    // A surface that is moving away must not slow the ball to a crawl.
    let min_speed = incoming.length().min(rules.tuning.serve_speed);
    mirrored.try_normalize().unwrap_or(impact.normal)
        * mirrored.length().clamp(min_speed, incoming.length().max(rules.top_speed()))
}

/// Updates `game` for a hit by a paddle or the practice wall, and returns the ball's new velocity, which
/// always heads for the other side. Only a paddle hit adds to the rally.
pub(crate) fn returned_velocity(rules: &Rules, game: &mut Match, contact: Contact, incoming: Vec2) -> Vec2 {
    let (tuning, away) = (&rules.tuning, contact.side.opposite());
    let half_length = rules.paddle_size(contact.side).y / 2.0;
    let PlayState { swings, piece_state: before, stroke: incoming_stroke, .. } = game.play;
    let piece_state = if rules.has_anti_stall() { before.after_hit(contact.side) } else { default() };
    game.play = PlayState {
        swings,
        piece_state,
        released: piece_state.has_reached_trap_limit(),
        ..game.play.carried_over()
    };
    if let Some(meter) = rules.meter {
        game.play.spent[contact.side] =
            meter.after_hit(game.play.spent[contact.side], incoming_stroke, contact.stroke);
    }
    // A boost lasts for one shot.
    let speed = match before.boost {
        0.0 => incoming.length(),
        boost => (incoming.length() - boost).max(tuning.serve_speed),
    };
    let velocity = if rules.wall == Some(contact.side) {
        // With a plain reflection, a horizontal ball would bounce between the wall and a still paddle
        // forever.
        heading(away, game.random.signed() * tuning.serve_angle * 1.5) * speed
    } else {
        game.rally += 1;
        game.hits += 1;
        game.longest_rally = game.longest_rally.max(game.rally);
        match tuning.returns {
            Returns::Aimed { edge_angle, slice_angle, speed_up } => {
                let aim = (contact.above / (half_length + BALL_RADIUS)).clamp(-1.0, 1.0);
                let slice = contact.paddle_speed / tuning.paddle_speed;
                let degrees = aim * edge_angle + slice * slice_angle;
                let (degrees, speed) = match &rules.shots {
                    None => (degrees, speed * speed_up),
                    Some(shots) => {
                        let pace = tuning.serve_speed * ops::powf(speed_up, game.rally as f32);
                        arcade_shot(shots, game, contact, slice, (degrees, pace))
                    }
                };
                heading(away, degrees) * speed.min(tuning.top_speed)
            }
            Returns::Segments { vertical, faster } => {
                let segment = (contact.above.abs() / half_length * vertical.len() as f32) as usize;
                let reached = faster.iter().rfind(|&&(hits, _)| game.rally >= hits);
                Vec2::new(
                    away.sign() * reached.map_or(tuning.serve_speed, |&(_, speed)| speed),
                    vertical[segment.min(vertical.len() - 1)].copysign(contact.above),
                )
            }
        }
    };
    game.fastest_ball = game.fastest_ball.max(velocity.length());
    // Anti-stall: pieces can keep the ball on one path forever, so long rallies get a random angle. Arcade
    // rules add their own in `arcade_shot`.
    let scatter = piece_state.scatter(game.rally).min(MAX_SHOT_ANGLE);
    if scatter > 0.0 && rules.has_anti_stall() && rules.shots.is_none() {
        let degrees = climb(velocity) + game.random.signed() * scatter;
        return heading(away, degrees.clamp(-MAX_SHOT_ANGLE, MAX_SHOT_ANGLE)) * velocity.length();
    }
    velocity
}

impl Snapshot {
    /// The game as it would be if the ball were returned from `at`.
    pub(crate) fn returned(mut self, at: Vec2, contact: Contact) -> Self {
        let ball_velocity = returned_velocity(&self.rules, &mut self.game, contact, self.ball_velocity);
        Self { ball: at, ball_velocity, ..self }
    }
}

/// Applies the arcade rules to a plain return: scatter (a random change of angle), spin, a smash or a fumble
/// (a mistimed smash). Both `plain` and the result are an angle in degrees and a speed. `slice` is the
/// paddle's velocity as a fraction of its top speed.
fn arcade_shot(
    shots: &Shots,
    game: &mut Match,
    contact: Contact,
    slice: f32,
    plain: (f32, f32),
) -> (f32, f32) {
    let scatter = game.rally.saturating_sub(shots.calm_hits) as f32 * shots.scatter;
    let degrees =
        (plain.0 + game.random.signed() * scatter.min(MAX_SHOT_ANGLE)).clamp(-MAX_SHOT_ANGLE, MAX_SHOT_ANGLE);
    game.play.stroke = contact.stroke;
    if contact.stroke == Stroke::Fumble {
        return (degrees / 3.0, plain.1 * shots.fumble_speed);
    }
    game.play.spin = if slice.abs() < MIN_SPIN { 0.0 } else { slice.clamp(-1.0, 1.0) };
    game.play.swings[contact.side] = 0.0;
    (degrees, plain.1 * if contact.stroke == Stroke::Smash { shots.smash_speed } else { 1.0 })
}

//! The velocity that the ball leaves a serve, a paddle or an obstacle with.

use bevy::prelude::*;

use super::casts::Impact;
use super::rules::Returns;
use super::{BALL_RADIUS, Match, Rules, Side};

/// Where and how the ball met a paddle.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub(super) side: Side,
    /// From the paddle's centre up to the ball's.
    pub(super) above: f32,
    pub(super) paddle_speed: f32,
}

fn heading(toward: Side, degrees: f32) -> Vec2 {
    let (sin, cos) = ops::sin_cos(degrees.to_radians());
    Vec2::new(toward.sign() * cos, sin)
}

pub(super) fn served_velocity(rules: &Rules, game: &mut Match, toward: Side) -> Vec2 {
    let heading = heading(toward, game.random.signed() * rules.tuning.serve_angle);
    let velocity = match rules.tuning.returns {
        Returns::Aimed { .. } => heading * rules.tuning.serve_speed,
        Returns::Segments { .. } => heading / heading.x.abs() * rules.tuning.serve_speed,
    };
    game.fastest_ball = game.fastest_ball.max(velocity.length());
    velocity
}

/// Mirrors the ball about the normal, as the moving surface sees it.
pub(super) fn bounced_velocity(rules: &Rules, impact: &Impact, incoming: Vec2) -> Vec2 {
    let mirrored = (incoming - impact.surface_velocity).reflect(impact.normal) + impact.surface_velocity;
    mirrored.clamp_length_max(incoming.length().max(rules.top_speed()))
}

/// Counts the hit, and sends the ball back. The angle is bounded, so it always crosses the court.
pub(super) fn returned_velocity(rules: &Rules, game: &mut Match, contact: Contact, incoming: Vec2) -> Vec2 {
    let (tuning, away) = (&rules.tuning, contact.side.opposite());
    let half_length = rules.paddle_size(contact.side).y / 2.0;
    let velocity = if rules.wall == Some(contact.side) {
        // A plain mirror would let a level ball bounce off a still paddle for ever.
        heading(away, game.random.signed() * tuning.serve_angle * 1.5) * incoming.length()
    } else {
        game.rally += 1;
        game.hits += 1;
        game.longest_rally = game.longest_rally.max(game.rally);
        match tuning.returns {
            Returns::Aimed { edge_angle, slice_angle, speed_up } => {
                let aim = (contact.above / (half_length + BALL_RADIUS)).clamp(-1.0, 1.0);
                let slice = contact.paddle_speed / tuning.paddle_speed;
                let speed = (incoming.length() * speed_up).min(tuning.top_speed);
                heading(away, aim * edge_angle + slice * slice_angle) * speed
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
    velocity
}

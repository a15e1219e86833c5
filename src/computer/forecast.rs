//! Where the computer expects the ball. It allows for walls and for the flat sides of still pieces.
//! Like a person, it is surprised by whatever is round or moves.

use bevy::prelude::*;

use crate::game::{
    BALL_RADIUS, COURT, PADDLE_WIDTH, PADDLE_X, Piece, SPIN_KEPT, Shape, Side, Snapshot, bent,
};

/// How far from the net the ball's centre is when it meets a paddle's face.
const FACE: f32 = PADDLE_X - PADDLE_WIDTH / 2.0 - BALL_RADIUS;
const TOP: f32 = COURT.y / 2.0 - BALL_RADIUS;

/// A flight that is not straight is followed in this many steps of this length, at most.
const STRIDES: usize = 120;
const STRIDE: f32 = 28.0;

pub(super) struct Forecast {
    /// The ball's height at the paddle that it is heading for.
    pub(super) arrival: f32,
    /// It meets a wall on the way.
    pub(super) banked: bool,
}

fn face(now: &Snapshot) -> f32 {
    Side::toward(now.ball_velocity.x).sign() * FACE
}

/// The seconds until the ball reaches that paddle, if it flies straight on.
pub(super) fn seconds_left(now: &Snapshot) -> f32 {
    (face(now) - now.ball.x) / now.ball_velocity.x
}

impl Forecast {
    /// It allows for the share of the ball's spin that the player `reads`.
    pub(super) fn new(now: &Snapshot, reads: f32) -> Self {
        let (mut at, mut velocity, mut spin) = (now.ball, now.ball_velocity, now.game.play.spin * reads);
        let (stride, mut banked) = (STRIDE / velocity.length(), false);
        let is_flat =
            |piece: &Piece| piece.shape != Shape::Circle && piece.spin == 0 && piece.slide == [0; 2];
        let flats: Vec<_> = now.rules.layout.pieces().filter(is_flat).map(Flat::new).collect();
        for _ in 0..STRIDES {
            let turned = bent(&now.rules, spin, velocity, stride);
            if (face(now) - at.x) / velocity.x <= stride || turned.is_none() && flats.is_empty() {
                break;
            }
            let (from, turned) = (at, turned.unwrap_or(velocity));
            (at, velocity) = (at + velocity.midpoint(turned) * stride, turned);
            if let Some((normal, depth)) = flats.iter().find_map(|flat| flat.struck(from, at))
                && velocity.reflect(normal).x * velocity.x > 0.0
            {
                (at, velocity, spin) = (at + 2.0 * depth * normal, velocity.reflect(normal), 0.0);
            }
            if at.y.abs() > TOP {
                (at.y, velocity.y) = (2.0 * TOP.copysign(at.y) - at.y, -velocity.y);
                (spin, banked) = (-spin * SPIN_KEPT, true);
            }
        }
        let unfolded = at.y + velocity.y * (face(now) - at.x) / velocity.x;
        // The walls fold a straight line into a triangle wave.
        let arrival = ((unfolded - TOP).rem_euclid(4.0 * TOP) - 2.0 * TOP).abs() - TOP;
        Self { arrival, banked: banked || unfolded.abs() > TOP }
    }
}

/// A still piece, grown by the ball's radius.
struct Flat {
    at: Vec2,
    along: Vec2,
    half: Vec2,
}

impl Flat {
    fn new(piece: Piece) -> Self {
        let (placing, half) = (piece.placing(0.0, 1.0), piece.size() / 2.0 + BALL_RADIUS);
        Self { at: placing.at, along: Vec2::from_angle(placing.angle), half }
    }

    /// The normal of the side that a step from outside enters by, and how deep it goes.
    fn struck(&self, from: Vec2, to: Vec2) -> Option<(Vec2, f32)> {
        let [from, to] =
            [from, to].map(|point| Vec2::new(self.along.x, -self.along.y).rotate(point - self.at));
        let axis = (0..2)
            .find(|&axis| from[axis].abs() >= self.half[axis])
            .filter(|_| to.abs().cmplt(self.half).all())?;
        let outward = from[axis].signum();
        Some((self.along.rotate(Vec2::AXES[axis] * outward), self.half[axis] - to[axis] * outward))
    }
}

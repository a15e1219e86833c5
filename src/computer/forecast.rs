//! Where the computer expects the ball. It allows for walls, for the flat sides of still pieces, and for
//! still fields as far as its level does. Like a person, it is surprised by a round bumper and by whatever moves.

use bevy::prelude::*;

use crate::game::{
    BALL_RADIUS, COURT, Fields, Flight, PADDLE_WIDTH, PADDLE_X, Piece, SPIN_KEPT, Side, Snapshot, bent,
};

/// A player who reads this share of a bend also sees what a booster or a portal will do.
const SEES_FIELDS: f32 = 0.6;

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

pub(super) fn face(now: &Snapshot) -> f32 {
    Side::toward(now.ball_velocity.x).sign() * FACE
}

/// The seconds until the ball reaches that paddle, if it flies straight on.
pub(super) fn seconds_left(now: &Snapshot) -> f32 {
    (face(now) - now.ball.x) / now.ball_velocity.x
}

impl Forecast {
    /// It allows for the share of the ball's spin, and of a well's pull, that the player `reads`.
    pub(super) fn new(now: &Snapshot, reads: f32) -> Self {
        let (play, mut banked) = (&now.game.play, false);
        let (mut at, mut velocity, mut spin, mut marks) =
            (now.ball, now.ball_velocity, play.spin * reads, play.marks);
        let still = || now.rules.layout.slots().filter(|(_, piece)| !piece.moves() && !play.released);
        let flats =
            Vec::from_iter(still().flat_map(|(slot, piece)| Flat::parts(piece, play.marks.broken[slot])));
        let fields = Fields::new(still(), 0.0, 1.0);
        let mut stride = STRIDE / velocity.length();
        for _ in 0..STRIDES {
            let flight = Flight { position: at, velocity, seconds: stride };
            let turned =
                bent(&now.rules, spin, fields.pull(flight).map(|pull| pull * reads), velocity, stride);
            let is_clear = turned.is_none() && flats.is_empty() && fields.is_empty();
            if (face(now) - at.x) / velocity.x <= stride || is_clear {
                break;
            }
            if let Some((seconds, field)) =
                fields.first_entry(flight, &marks).filter(|_| reads >= SEES_FIELDS)
            {
                let mut flight = flight.after(seconds);
                fields.enter(field, &mut flight, &mut marks, &now.rules);
                (at, velocity, stride) =
                    (flight.position, flight.velocity, STRIDE / flight.velocity.length());
                continue;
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
    fn parts(piece: Piece, broken: u8) -> impl Iterator<Item = Self> {
        let (placing, half) = (piece.placing(0.0, 1.0), piece.part_size() / 2.0 + BALL_RADIUS);
        let along = Vec2::from_angle(placing.angle);
        let parts = piece.parts(broken).filter(move |_| piece.shape.is_solid() && !piece.shape.is_round());
        parts.map(move |(_, offset)| Self { at: placing.at + along * offset, along, half })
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::Skill;
    use crate::game::{Court, Player, Shape, Twins, run_tick};
    use crate::{PongPlugin, Settings, start_rally};

    #[test]
    fn a_better_level_is_nearer_to_where_a_field_or_a_brick_sends_the_ball() {
        for (piece, from, slope) in [
            (Piece::new(Shape::Portal, [-60, 300], [200; 2]), 300.0, 0.0),
            (Piece::new(Shape::Booster, [0, 0], [300, 800]), -300.0, 0.4),
            (Piece::new(Shape::Well, [0, 0], [500; 2]), 170.0, 0.0),
            (Piece::new(Shape::Bricks, [0, 100], [400, 40]), -150.0, 0.3),
        ] {
            let mut app = App::new();
            let world = app.add_plugins((MinimalPlugins, PongPlugin)).world_mut();
            world.resource_mut::<Settings>().court = Court::new("one", Twins::Turned, default(), &[piece]);
            start_rally(world, Vec2::new(-690.0, from), Vec2::new(1.0, slope) * 700.0, [Player::External; 2]);
            let start = Snapshot::take(world);
            while Snapshot::take(world).ball.x < FACE - 7.0 {
                run_tick(world, default());
            }
            let [easy, expert] = [Player::Easy, Player::Expert].map(|level| {
                (Forecast::new(&start, Skill::of(level).unwrap().reads).arrival
                    - Snapshot::take(world).ball.y)
                    .abs()
            });
            assert!(
                expert < 50.0 && (easy > 60.0) != piece.shape.is_solid(),
                "{easy} and {expert} off {piece:?}"
            );
        }
    }

    #[test]
    fn the_forecast_expects_one_boost_from_several_boosters() {
        let boosters = [-400, -380].map(|x| Piece::new(Shape::Booster, [x, 0], [300, 800]));
        let mut app = App::new();
        let world = app.add_plugins((MinimalPlugins, PongPlugin)).world_mut();
        world.resource_mut::<Settings>().court = Court::new("four", Twins::Mirrored, default(), &boosters);
        let start = Vec2::new(-690.0, -300.0);
        start_rally(world, start, Vec2::from_angle(0.6) * 700.0, [Player::External; 2]);
        let before_boost = Forecast::new(&Snapshot::take(world), 1.0).arrival;
        while Snapshot::take(world).ball.x < 0.0 {
            run_tick(world, default());
        }
        let after_boost = Forecast::new(&Snapshot::take(world), 1.0).arrival;

        // The first booster begins at x = -550, and halves the ball's angle.
        let expected = start.y + (-550.0 - start.x) * ops::tan(0.6) + (FACE + 550.0) * ops::tan(0.3);
        assert!((before_boost - expected).abs() < 1.0, "{before_boost}, not {expected}");
        assert!((after_boost - expected).abs() < 1.0, "{after_boost}, not {expected}");
    }
}

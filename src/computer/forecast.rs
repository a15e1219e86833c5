//! Predicts where the ball will reach a paddle.
//!
//! The forecast allows for walls, for the flat sides of stationary pieces, and for stationary fields (wells,
//! boosters and portals) as far as the player's skill permits. Like a person, the computer is surprised by
//! round bumpers, by moving pieces, and by a bounce that sends the ball back toward the other paddle.

use bevy::prelude::*;

use crate::game::{
    BALL_RADIUS, COURT, Fields, Flight, PADDLE_WIDTH, PADDLE_X, Piece, Side, Snapshot, WALL_SPIN_FACTOR,
    curved_velocity,
};

/// The lowest prediction skill (`Skill::reads`, from 0 to 1) at which a player also predicts boosters and
/// portals.
const MIN_READS_FOR_FIELDS: f32 = 0.6;

/// How far from the net the ball's centre is when it meets a paddle's face.
const CONTACT_X: f32 = PADDLE_X - PADDLE_WIDTH / 2.0 - BALL_RADIUS;
/// The greatest height of the ball's centre.
const MAX_BALL_Y: f32 = COURT.y / 2.0 - BALL_RADIUS;

/// The most steps that a forecast simulates. After them, it assumes that only walls turn the ball.
const MAX_STEPS: usize = 120;
/// The length of one simulation step, in court units.
const STEP_LENGTH: f32 = 28.0;

pub(super) struct Forecast {
    /// The ball's height at the paddle that it is heading for.
    pub(super) arrival: f32,
    /// The ball bounces off a wall on the way.
    pub(super) banked: bool,
}

/// The ball's x coordinate when it meets the paddle that it is heading for.
pub(super) fn contact_x(now: &Snapshot) -> f32 {
    Side::toward(now.ball_velocity.x).sign() * CONTACT_X
}

/// The seconds until the ball reaches the paddle that it is heading for, if it flies straight on.
pub(super) fn seconds_left(now: &Snapshot) -> f32 {
    (contact_x(now) - now.ball.x) / now.ball_velocity.x
}

impl Forecast {
    /// `reads` is the fraction, from 0 to 1, of the ball's spin and of a well's pull that the player allows
    /// for.
    pub(super) fn new(now: &Snapshot, reads: f32) -> Self {
        let (play, mut banked) = (&now.game.play, false);
        let (mut at, mut velocity, mut spin, mut piece_state) =
            (now.ball, now.ball_velocity, play.spin * reads, play.piece_state);
        let stationary = || now.rules.layout.slots().filter(|(_, piece)| !piece.moves() && !play.released);
        let obstacles = Vec::from_iter(
            stationary().flat_map(|(slot, piece)| Obstacle::parts(piece, play.piece_state.broken[slot])),
        );
        let fields = Fields::new(stationary(), 0.0, 1.0);
        let mut step_seconds = STEP_LENGTH / velocity.length();
        for _ in 0..MAX_STEPS {
            let flight = Flight { position: at, velocity, seconds: step_seconds };
            let turned = curved_velocity(
                &now.rules,
                spin,
                fields.pull(flight).map(|pull| pull * reads),
                velocity,
                step_seconds,
            );
            let is_clear = turned.is_none() && obstacles.is_empty() && fields.is_empty();
            if (contact_x(now) - at.x) / velocity.x <= step_seconds || is_clear {
                break;
            }
            if let Some((seconds, field)) =
                fields.first_entry(flight, &piece_state).filter(|_| reads >= MIN_READS_FOR_FIELDS)
            {
                let mut flight = flight.after(seconds);
                fields.enter(field, &mut flight, &mut piece_state, &now.rules);
                (at, velocity, step_seconds) =
                    (flight.position, flight.velocity, STEP_LENGTH / flight.velocity.length());
                continue;
            }
            let (from, turned) = (at, turned.unwrap_or(velocity));
            (at, velocity) = (at + velocity.midpoint(turned) * step_seconds, turned);
            if let Some((normal, depth)) =
                obstacles.iter().find_map(|obstacle| obstacle.penetration(from, at))
                && velocity.reflect(normal).x * velocity.x > 0.0
            {
                (at, velocity, spin) = (at + 2.0 * depth * normal, velocity.reflect(normal), 0.0);
            }
            if at.y.abs() > MAX_BALL_Y {
                (at.y, velocity.y) = (2.0 * MAX_BALL_Y.copysign(at.y) - at.y, -velocity.y);
                (spin, banked) = (-spin * WALL_SPIN_FACTOR, true);
            }
        }
        let unfolded = at.y + velocity.y * (contact_x(now) - at.x) / velocity.x;
        // The walls fold a straight line into a triangle wave.
        let arrival =
            ((unfolded - MAX_BALL_Y).rem_euclid(4.0 * MAX_BALL_Y) - 2.0 * MAX_BALL_Y).abs() - MAX_BALL_Y;
        Self { arrival, banked: banked || unfolded.abs() > MAX_BALL_Y }
    }
}

/// A stationary rectangular piece or brick, enlarged by the ball's radius.
struct Obstacle {
    at: Vec2,
    /// The unit vector of the rectangle's own x axis.
    along: Vec2,
    half: Vec2,
}

impl Obstacle {
    /// The rectangles that make up `piece`: none unless it is solid and has flat sides. `broken` has a bit
    /// set for each brick that is gone.
    fn parts(piece: Piece, broken: u8) -> impl Iterator<Item = Self> {
        let (pose, half) = (piece.placement(0.0, 1.0), piece.part_size() / 2.0 + BALL_RADIUS);
        let along = Vec2::from_angle(pose.angle);
        let parts = piece.parts(broken).filter(move |_| piece.shape.is_solid() && !piece.shape.is_round());
        parts.map(move |(_, offset)| Self { at: pose.at + along * offset, along, half })
    }

    /// If the step from `from` to `to` enters the rectangle, returns the normal of the side that it crosses
    /// and the penetration depth.
    fn penetration(&self, from: Vec2, to: Vec2) -> Option<(Vec2, f32)> {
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
    fn a_higher_level_predicts_fields_and_bricks_better() {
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
            while Snapshot::take(world).ball.x < CONTACT_X - 7.0 {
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
        let expected = start.y + (-550.0 - start.x) * ops::tan(0.6) + (CONTACT_X + 550.0) * ops::tan(0.3);
        assert!((before_boost - expected).abs() < 1.0, "{before_boost}, not {expected}");
        assert!((after_boost - expected).abs() < 1.0, "{after_boost}, not {expected}");
    }
}

//! The computer's curves and smashes, made as a person's are: by moving, and by pressing in time.

use super::forecast::seconds_left;
use super::orders::Order;
use crate::content::Skill;
use crate::game::{Random, Side, Snapshot, Stroke};

/// For a curve, it is moving for this many seconds before the contact.
const RUN_UP: f32 = 0.06;

#[derive(Default)]
pub(super) struct Shot {
    /// The way to bend the ball: 1 is up.
    curve: Option<f32>,
    /// The seconds before the contact at which to swing, until it has.
    swing: Option<f32>,
}

impl Shot {
    /// `direction` is the way in which the return is aimed.
    pub(super) fn choose(
        skill: &Skill,
        order: Option<Order>,
        now: &Snapshot,
        direction: f32,
        random: &mut Random,
    ) -> Self {
        let Some(shots) = now.rules.shots else { return Self::default() };
        // A bend against the aim sends the ball out and back, and one with it sends it wide.
        let way = (skill.lean * 2.0 + random.signed() + 0.3 * direction).signum();
        let eagerness = match now.game.play.stroke {
            Stroke::Fumble => 3.0,
            _ => f32::from(now.game.rally >= skill.patience),
        };
        let Order { curve, smash, .. } = order.unwrap_or_else(|| Order {
            curve: random.unit() < skill.curve,
            smash: random.unit() < skill.smash * eagerness
                && now.game.can_smash(&now.rules, Side::toward(now.ball_velocity.x)),
            ..Order::default()
        });
        Self {
            curve: curve.then_some(way),
            swing: smash.then(|| shots.window / 2.0 + random.bell() * skill.timing),
        }
    }

    pub(super) fn spin(&self) -> f32 {
        self.curve.unwrap_or(0.0)
    }

    /// Gives up a curve unless there are seconds to `spare` for going past the ball, turning and coming back.
    pub(super) fn fit_into(&mut self, spare: f32) {
        self.curve.take_if(|_| spare < 3.0 * RUN_UP);
    }

    /// Where the paddle should end this tick, from where it will meet the ball, and whether to swing.
    pub(super) fn play(&mut self, now: &Snapshot, side: Side) -> (Option<f32>, bool) {
        let (left, step) = (seconds_left(now), now.rules.step());
        let to_run = (left - step).clamp(-step, RUN_UP.max(step)) * now.rules.tuning.paddle_speed;
        // A swing can only start with a tick, so it takes the nearest one.
        let is_due = |&mut early: &mut f32| left - step / 2.0 <= early.max(step / 2.0);
        let swings = now.game.play.swings[side] == 0.0 && self.swing.take_if(is_due).is_some();
        (self.curve.map(|way| -way * to_run), swings)
    }
}

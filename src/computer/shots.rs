//! The computer's curves and smashes. Like a person, it moves the paddle to curve and times a press to smash.

use super::forecast::seconds_left;
use super::request::ShotRequest;
use crate::content::Skill;
use crate::game::{Random, Side, Snapshot, Stroke};

/// To curve the ball, the paddle moves for this many seconds before the contact.
const RUN_UP_SECONDS: f32 = 0.06;

#[derive(Default)]
pub(super) struct Shot {
    /// The direction to curve the ball: 1 is up and -1 is down.
    curve: Option<f32>,
    /// How many seconds before the contact to swing. `None` after the swing, or if no smash is planned.
    swing: Option<f32>,
}

impl Shot {
    /// Decides whether to curve and whether to smash, or follows `request` if given. `direction` is where the
    /// return is aimed: 1 is up.
    pub(super) fn choose(
        skill: &Skill,
        request: Option<ShotRequest>,
        now: &Snapshot,
        direction: f32,
        random: &mut Random,
    ) -> Self {
        let Some(shots) = now.rules.shots else { return Self::default() };
        // A curve against the aim sends the ball out and back. A curve with the aim sends it wide.
        let curve_direction = (skill.lean * 2.0 + random.signed() + 0.3 * direction).signum();
        let eagerness = match now.game.play.stroke {
            Stroke::Fumble => 3.0,
            _ => f32::from(now.game.rally >= skill.patience),
        };
        let ShotRequest { curve, smash, .. } = request.unwrap_or_else(|| ShotRequest {
            curve: random.unit() < skill.curve,
            smash: random.unit() < skill.smash * eagerness
                && now.game.can_smash(&now.rules, Side::toward(now.ball_velocity.x)),
            ..ShotRequest::default()
        });
        Self {
            curve: curve.then_some(curve_direction),
            swing: smash.then(|| shots.window / 2.0 + random.gaussian() * skill.timing),
        }
    }

    pub(super) fn spin(&self) -> f32 {
        self.curve.unwrap_or(0.0)
    }

    /// Cancels the curve unless `spare_seconds` is enough for the paddle to pass the ball, turn and come
    /// back.
    pub(super) fn cancel_curve_if_rushed(&mut self, spare_seconds: f32) {
        self.curve.take_if(|_| spare_seconds < 3.0 * RUN_UP_SECONDS);
    }

    /// Returns the paddle's offset for a curve's run-up, and whether to swing now. The offset is where the
    /// paddle should be after this tick, relative to where it will meet the ball. It is `None` with no curve.
    pub(super) fn play(&mut self, now: &Snapshot, side: Side) -> (Option<f32>, bool) {
        let (time_left, step) = (seconds_left(now), now.rules.step());
        let to_run =
            (time_left - step).clamp(-step, RUN_UP_SECONDS.max(step)) * now.rules.tuning.paddle_speed;
        // A swing can only start on a tick, so use the tick nearest to the planned time.
        let is_due = |&mut early: &mut f32| time_left - step / 2.0 <= early.max(step / 2.0);
        let swings = now.game.play.swings[side] == 0.0 && self.swing.take_if(is_due).is_some();
        (self.curve.map(|curve_direction| -curve_direction * to_run), swings)
    }
}

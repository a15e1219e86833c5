//! Turns the mouse's heights, which come once a frame, into a command for each tick.

use bevy::prelude::*;

use crate::game::{BALL_RADIUS, PADDLE_WIDTH, PADDLE_X, Side, Snapshot};

/// The seconds over which the hand's pace is taken. A mouse may report only every 8 ms.
const PACE_SECONDS: f32 = 0.03;

#[derive(Resource, Default)]
pub(super) struct Pointer {
    /// The height in the court that it asked for in the last frame and in this one, from when it moves
    /// until a key is pressed.
    heights: Option<[f32; 2]>,
    /// The paddle's recent share of its top speed.
    pace: f32,
}

impl Pointer {
    pub(super) fn steers(&self) -> bool {
        self.heights.is_some()
    }

    /// Takes each frame, with a height if the mouse has moved.
    pub(super) fn follow(&mut self, height: Option<f32>) {
        let before = self.heights.map(|[_, latest]| latest).or(height);
        self.heights = before.map(|before| [before, height.unwrap_or(before)]);
    }

    pub(super) fn let_go(&mut self) {
        *self = default();
    }

    /// The command's share for a tick that ends with `still_to_come` of its frame left. Each tick takes
    /// its own part of the frame's move, so a steady hand is a steady paddle.
    pub(super) fn push(&mut self, now: &Snapshot, side: Side, still_to_come: f32) -> Option<f32> {
        let ([before, latest], step) = (self.heights?, now.rules.step());
        let height = latest.lerp(before, still_to_come.min(1.0));
        let push = ((height - now.paddle_y[side]) / now.rules.paddle_step()).clamp(-1.0, 1.0);
        self.pace = self.pace.lerp(push, (step / PACE_SECONDS).min(1.0));
        // The speed in one tick sets the slice and the curve, so that tick gets the hand's own pace.
        let gap = PADDLE_X - PADDLE_WIDTH / 2.0 - BALL_RADIUS - now.ball.x * side.sign();
        let meets_ball = (0.0..1.1 * step * now.ball_velocity.x * side.sign()).contains(&gap);
        Some(if meets_ball { self.pace } else { push })
    }
}

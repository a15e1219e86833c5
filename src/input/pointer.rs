//! Turns the position of the mouse or a finger, which is read once a frame, into a paddle command for each tick.

use bevy::prelude::*;

use crate::game::{BALL_RADIUS, PADDLE_WIDTH, PADDLE_X, Side, Snapshot, WORLD};

/// The time over which the paddle's speed is smoothed. A mouse may report as rarely as every 8 ms.
const SMOOTHING_SECONDS: f32 = 0.03;

/// The court y coordinate that is drawn at `position`, in logical pixels of the window.
pub(super) fn court_height(window: &Window, position: Vec2) -> f32 {
    (window.height() / 2.0 - position.y) * (WORLD / window.size()).max_element()
}

/// The state of touch steering, for each [`Side`].
#[derive(Resource, Default)]
pub(super) struct TouchPointers(pub(super) [Pointer; 2]);

/// The state of steering by one pointer. As a resource, it is the mouse's.
#[derive(Resource, Default)]
pub(super) struct Pointer {
    /// The court y coordinates that the mouse pointed at in the previous frame and in this frame. `None`
    /// until the mouse moves, and again once a key or a gamepad takes over or a menu opens.
    heights: Option<[f32; 2]>,
    /// The paddle's smoothed velocity, as a fraction of its top speed.
    smoothed_speed: f32,
}

impl Pointer {
    pub(super) fn is_steering(&self) -> bool {
        self.heights.is_some()
    }

    /// Call once a frame, with the mouse's new court y coordinate if it has moved.
    pub(super) fn follow(&mut self, height: Option<f32>) {
        let before = self.heights.map(|[_, latest]| latest).or(height);
        self.heights = before.map(|before| [before, height.unwrap_or(before)]);
    }

    /// Stops steering until the mouse moves again.
    pub(super) fn release(&mut self) {
        *self = default();
    }

    /// The paddle command for one tick, from -1 to 1, or `None` if the mouse is not steering.
    /// `frame_remaining` is the fraction of the frame left after this tick. The frame's movement is spread
    /// over its ticks, so that a steady mouse moves the paddle steadily.
    pub(super) fn command_for_tick(
        &mut self,
        now: &Snapshot,
        side: Side,
        frame_remaining: f32,
    ) -> Option<f32> {
        let ([before, latest], step) = (self.heights?, now.rules.step());
        let height = latest.lerp(before, frame_remaining.min(1.0));
        let push = ((height - now.paddle_y[side]) / now.rules.paddle_step()).clamp(-1.0, 1.0);
        self.smoothed_speed = self.smoothed_speed.lerp(push, (step / SMOOTHING_SECONDS).min(1.0));
        // The paddle's speed in the tick of contact sets the slice and the curve. Use the smoothed speed for
        // that tick, because a single tick's speed is noisy.
        let gap = PADDLE_X - PADDLE_WIDTH / 2.0 - BALL_RADIUS - now.ball.x * side.sign();
        let meets_ball = (0.0..1.1 * step * now.ball_velocity.x * side.sign()).contains(&gap);
        Some(if meets_ball { self.smoothed_speed } else { push })
    }
}

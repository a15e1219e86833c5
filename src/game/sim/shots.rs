//! The arcade's two shots: the curve and the smash.

use serde::Deserialize;

/// The numbers under `[shots]` in `assets/rules/arcade.toml`, which explains them.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub(crate) struct Shots {
    pub(crate) curve: f32,
    pub(crate) window: f32,
    pub(crate) swing: f32,
    pub(crate) smash_speed: f32,
    pub(crate) fumble_speed: f32,
    pub(crate) recovering_speed: f32,
    pub(crate) calm_hits: u32,
    pub(crate) scatter: f32,
}

/// How the ball was last struck.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stroke {
    #[default]
    Plain,
    Smash,
    Fumble,
}

/// A paddle slower than this share of its top speed puts no spin on the ball.
pub(crate) const LEAST_SPIN: f32 = 0.3;

/// The share of its spin that a ball keeps at a wall.
pub(crate) const SPIN_KEPT: f32 = 0.5;

impl Shots {
    /// What a swing with this many seconds left would make of the ball.
    pub(crate) fn stroke(&self, left: f32) -> Stroke {
        match left {
            ..=0.0 => Stroke::Plain,
            _ if self.swing - left <= self.window => Stroke::Smash,
            _ => Stroke::Fumble,
        }
    }

    pub(crate) fn is_playable(&self) -> bool {
        let shares = [self.window, self.swing, self.fumble_speed, self.recovering_speed];
        shares.iter().all(|share| (0.05..=1.0).contains(share))
            && (0.0..=0.1).contains(&self.curve)
            && (1.0..=3.0).contains(&self.smash_speed)
            && (0.0..=10.0).contains(&self.scatter)
    }
}

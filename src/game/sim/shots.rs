//! The two special shots of arcade rules: the curve and the smash.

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

/// The kind of a paddle hit. A fumble is a weak return, from a swing that was mistimed or had no charge.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stroke {
    #[default]
    Plain,
    Smash,
    Fumble,
}

/// A paddle moving slower than this fraction of its top speed puts no spin on the ball.
pub(crate) const MIN_SPIN: f32 = 0.3;

/// The fraction of its spin that the ball keeps when it bounces off a wall. The spin also reverses.
pub(crate) const WALL_SPIN_FACTOR: f32 = 0.5;

impl Shots {
    /// The stroke that results if the ball is hit while the swing has `left` seconds to go. Ignores the
    /// meter, which can turn a smash into a fumble.
    pub(crate) fn stroke(&self, left: f32) -> Stroke {
        match left {
            ..=0.0 => Stroke::Plain,
            _ if self.swing - left <= self.window => Stroke::Smash,
            _ => Stroke::Fumble,
        }
    }

    /// Whether the values are within the ranges that the game supports.
    pub(crate) fn is_playable(&self) -> bool {
        let shares = [self.window, self.swing, self.fumble_speed, self.recovering_speed];
        shares.iter().all(|share| (0.05..=1.0).contains(share))
            && (0.0..=0.1).contains(&self.curve)
            && (1.0..=3.0).contains(&self.smash_speed)
            && (0.0..=10.0).contains(&self.scatter)
    }
}

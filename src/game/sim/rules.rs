//! The size of the court, and the rules that a match is played by.

use std::sync::LazyLock;
use std::time::Duration;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::court::Court;
use super::meter::Meter;
use super::shots::Shots;
use crate::game::Side;
use crate::pacing::Bounded;
use crate::pacing::TickRate;

/// The court's size, from goal line to goal line and from wall to wall, in court units.
pub(crate) const COURT: Vec2 = Vec2::new(1600.0, 900.0);
/// The part of the world that is always in view: the court and its margins.
pub(crate) const WORLD: Vec2 = Vec2::new(1920.0, 1080.0);
pub(crate) const BALL_RADIUS: f32 = 12.0;
pub(crate) const PADDLE_WIDTH: f32 = 22.0;
/// The distance from the net to the centre of a paddle.
pub(crate) const PADDLE_X: f32 = 730.0;

/// The points that win a match.
pub type Points = Bounded<1, 99>;
/// The speed of the ball and the paddles, in percent.
pub type GameSpeed = Bounded<50, 150>;
/// The length of a paddle, in percent.
pub type PaddleSize = Bounded<50, 200>;

/// A family of rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Style {
    /// Aim by where the ball meets the paddle, add slice, and win by two.
    Modern,
    /// The 1972 machine: eight paddle segments, and a gap at the top.
    Classic,
    /// Modern with a curve, a smash and brisk serves.
    Arcade,
}

impl Style {
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}

/// Everything that decides how a match goes, apart from the paddle commands and the seed.
///
/// A local match takes its rules from [`Settings`](crate::Settings) at the start, except that the ladder,
/// the daily run and the drills choose their own style, points and court. During a match, only the tick rate,
/// speed and paddle sizes are overwritten, each when its setting changes. A replay or an online host supplies
/// its own rules.
#[derive(Resource, Debug, Clone, Copy, PartialEq)]
pub struct Rules {
    pub(crate) style: Style,
    pub(crate) points: Points,
    pub(crate) tick_rate: TickRate,
    pub(crate) speed: GameSpeed,
    pub(crate) paddle_size: [PaddleSize; 2],
    /// In practice mode, the side whose paddle is a full-height wall. Such a match has no winner.
    pub(crate) wall: Option<Side>,
    pub(crate) tuning: Tuning,
    /// The tuning of the curve and the smash. `None` except under arcade rules.
    pub(crate) shots: Option<Shots>,
    /// The smash meter. `None` makes smashes free, as in drills and in matches from before the meter existed.
    pub(crate) meter: Option<Meter>,
    /// The court that the match is played on: its pieces and its look.
    pub(crate) layout: Court,
    /// True for a match stored before the anti-stall rules of [`PieceState`](super::piece_state::PieceState)
    /// existed, so that it still plays back identically.
    pub(crate) anti_stall_disabled: bool,
    /// Whether every booster that a shot crosses acts on the ball, rather than only the first. True only for
    /// a match that was stored in format version 3, on a court with several boosters.
    pub(crate) stacked_boosts: bool,
}

/// The numbers in `assets/rules/`, in court units, seconds and degrees.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub(crate) struct Tuning {
    pub(crate) paddle_length: f32,
    pub(crate) paddle_speed: f32,
    /// The height of the strip under the top wall that a paddle cannot reach.
    pub(crate) top_gap: f32,
    pub(crate) serve_speed: f32,
    /// The largest angle of a serve from horizontal.
    pub(crate) serve_angle: f32,
    pub(crate) top_speed: f32,
    /// The wait before the first serve of a match.
    pub(crate) first_countdown: f32,
    /// The wait before each later serve.
    pub(crate) countdown: f32,
    /// The lead needed to win.
    pub(crate) win_by: u8,
    pub(crate) returns: Returns,
}

/// How the ball leaves a paddle.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Returns {
    /// The angle depends on where the ball meets the paddle, and on the paddle's speed.
    Aimed {
        /// The angle of a return from the very end of a stationary paddle.
        edge_angle: f32,
        /// What a paddle at full speed adds to the angle.
        slice_angle: f32,
        /// What each hit multiplies the speed by.
        speed_up: f32,
    },
    /// The paddle is divided into segments with fixed vertical speeds, as in the 1972 machine.
    Segments {
        /// The ball's vertical speed for each segment, from the paddle's centre outward.
        vertical: [f32; 4],
        /// Pairs of a rally length and the horizontal speed that applies from then on.
        faster: [(u32, f32); 2],
    },
}

/// The contents of one file in `assets/rules/`.
#[derive(Deserialize)]
struct RulesFile {
    #[serde(flatten)]
    tuning: Tuning,
    shots: Option<Shots>,
    meter: Option<Meter>,
}

/// The built-in rules, in the order of [`Style`]'s variants.
static FILES: LazyLock<[RulesFile; 3]> = LazyLock::new(|| {
    [
        include_str!("../../../assets/rules/modern.toml"),
        include_str!("../../../assets/rules/classic.toml"),
        include_str!("../../../assets/rules/arcade.toml"),
    ]
    .map(|text| toml_edit::de::from_str(text).expect("the built-in rules are valid"))
});

impl Default for Rules {
    fn default() -> Self {
        Self::of(Style::Modern)
    }
}

impl Rules {
    pub(crate) fn of(style: Style) -> Self {
        Self {
            style,
            points: Points::clamped(if style == Style::Arcade { 5 } else { 11 }),
            tick_rate: TickRate::clamped(120),
            speed: GameSpeed::clamped(100),
            paddle_size: [PaddleSize::clamped(100); 2],
            wall: None,
            tuning: FILES[style as usize].tuning,
            shots: FILES[style as usize].shots,
            meter: FILES[style as usize].meter,
            layout: Court::default(),
            anti_stall_disabled: false,
            stacked_boosts: false,
        }
    }

    /// Whether these are modern or classic rules on the empty court named "open", whatever its appearance.
    pub(crate) fn is_plain(&self) -> bool {
        self.shots.is_none() && self.layout.without_look() == Court::OPEN
    }

    /// Whether the anti-stall rules of [`PieceState`](super::piece_state::PieceState) apply. They need a
    /// court with pieces, and are off in matches stored before they existed.
    pub(crate) fn has_anti_stall(&self) -> bool {
        !self.anti_stall_disabled && self.layout.originals().next().is_some()
    }

    /// The court's width between the goal lines and its height between the walls. Its centre is
    /// the origin, and y is up.
    pub fn court(&self) -> Vec2 {
        COURT
    }

    /// The ball's radius.
    pub fn ball_radius(&self) -> f32 {
        BALL_RADIUS
    }

    /// The width and length of a side's paddle.
    pub fn paddle_size(&self, side: Side) -> Vec2 {
        let scale = f32::from(self.paddle_size[side].get()) / 100.0;
        let length = match self.wall == Some(side) {
            true => COURT.y,
            false => self.tuning.paddle_length * scale,
        };
        Vec2::new(PADDLE_WIDTH, length)
    }

    /// Changes a paddle's length for this match only. Call this in
    /// [`TickSystems::Rules`](crate::TickSystems::Rules).
    pub fn set_paddle_size(&mut self, side: Side, size: PaddleSize) {
        self.paddle_size[side] = size;
    }

    /// Changes the game's speed for this match only. Call this in
    /// [`TickSystems::Rules`](crate::TickSystems::Rules).
    pub fn set_speed(&mut self, speed: GameSpeed) {
        self.speed = speed;
    }

    /// The distance that a paddle covers in one tick at full speed.
    pub fn paddle_step(&self) -> f32 {
        self.tuning.paddle_speed * self.step()
    }

    /// The ball's speed limit, in court units per second.
    pub fn top_speed(&self) -> f32 {
        self.tuning.top_speed
    }

    /// The score needed to win when the opponent has `other` points.
    pub(crate) fn winning_score(&self, other: u32) -> u32 {
        u32::from(self.points.get()).max(other + u32::from(self.tuning.win_by))
    }

    /// The lowest and highest y of a paddle's centre.
    pub(crate) fn paddle_range(&self, side: Side) -> (f32, f32) {
        let reach = (COURT.y - self.paddle_size(side).y) / 2.0;
        (-reach, (reach - self.tuning.top_gap).max(-reach))
    }

    pub(crate) fn timestep(&self) -> Duration {
        Duration::from_secs(1) / u32::from(self.tick_rate.get())
    }

    /// The simulated seconds in one tick, scaled by the game speed.
    pub(crate) fn step(&self) -> f32 {
        self.speed_factor() / f32::from(self.tick_rate.get())
    }

    pub(crate) fn speed_factor(&self) -> f32 {
        f32::from(self.speed.get()) / 100.0
    }

    /// Whether rules from a file or a peer are safe to play by.
    pub(crate) fn is_playable(&self) -> bool {
        let tuning = &self.tuning;
        let within =
            |low: f32, high: f32, values: &[f32]| values.iter().all(|value| (low..=high).contains(value));
        let speeds = |values: &[f32]| within(50.0, MAX_SPEED / 2.0, values);
        let returns = match tuning.returns {
            Returns::Aimed { edge_angle, slice_angle, speed_up } => {
                within(0.0, 75.0, &[edge_angle, slice_angle, edge_angle + slice_angle])
                    && within(1.0, 2.0, &[speed_up])
            }
            Returns::Segments { vertical, faster } => {
                within(0.0, MAX_SPEED / 2.0, &vertical) && speeds(&faster.map(|(_, speed)| speed))
            }
        };
        returns
            && self.layout.is_playable()
            && (!self.anti_stall_disabled || self.layout.only_deflects())
            && self
                .meter
                .is_none_or(|meter| meter.is_playable() && self.shots.is_some() && !self.anti_stall_disabled)
            && self
                .shots
                .is_none_or(|shots| shots.is_playable() && matches!(tuning.returns, Returns::Aimed { .. }))
            && speeds(&[tuning.paddle_speed, tuning.serve_speed, tuning.top_speed])
            && within(20.0, COURT.y / 2.0, &[tuning.paddle_length])
            && within(0.0, COURT.y / 4.0, &[tuning.top_gap])
            && within(0.0, 75.0, &[tuning.serve_angle])
            && within(0.0, MAX_COUNTDOWN, &[tuning.first_countdown, tuning.countdown])
            && (1..=9).contains(&tuning.win_by)
    }
}

/// No playable rules make the ball faster than this, in court units per second.
pub(crate) const MAX_SPEED: f32 = 10_000.0;
/// The longest countdown that playable rules may have, in seconds.
pub(crate) const MAX_COUNTDOWN: f32 = 10.0;

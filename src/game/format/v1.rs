//! The serialized form of the game state in version 1 of the replay format and the online protocol.
//!
//! These types are frozen: stored files and their checksums depend on every field and on the field order. The
//! simulation's own types are free to grow, and are converted here.

use serde::{Deserialize, Serialize};

use crate::game::sim::random::Random;
use crate::game::sim::rules::{self, Style};
use crate::game::sim::{side::Side, state};
use crate::pacing::Bounded;

/// A paddle command: a percentage of the paddle's top speed. Positive is up.
pub(crate) type Command = i8;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    rules: Rules,
    game: Match,
    ball: [f32; 2],
    ball_velocity: [f32; 2],
    paddle_y: [f32; 2],
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rules {
    style: Family,
    points: Bounded<1, 99>,
    tick_rate: Bounded<10, 1000>,
    speed: Bounded<50, 150>,
    paddle_size: [Bounded<50, 200>; 2],
    wall: Option<Side>,
    tuning: Tuning,
}

/// The rule styles that existed in version 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Family {
    Modern,
    Classic,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Tuning {
    paddle_length: f32,
    paddle_speed: f32,
    top_gap: f32,
    serve_speed: f32,
    serve_angle: f32,
    top_speed: f32,
    first_countdown: f32,
    countdown: f32,
    win_by: u8,
    returns: Returns,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Returns {
    Aimed { edge_angle: f32, slice_angle: f32, speed_up: f32 },
    Segments { vertical: [f32; 4], faster: [(u32, f32); 2] },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Match {
    seed: u64,
    tick: u64,
    phase: Phase,
    score: [u32; 2],
    rally: u32,
    longest_rally: u32,
    hits: u32,
    fastest_ball: f32,
    seconds: f64,
    random: Random,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Phase {
    Countdown { seconds_left: f32, toward: Side },
    Rally,
    Over { winner: Side },
}

/// Implements `From` in both directions between a frozen type and the simulation's type, using the fields or
/// variants that they share. Fields listed after `with` exist only in the simulation's type, and get their
/// default values.
macro_rules! impl_conversions {
    ($frozen:ty, $live:ty, struct $fields:tt $(with $($new:ident),+)?) => {
        impl_conversions!(@struct $frozen, $live, $fields $($(, $new)+)?);
        impl_conversions!(@struct $live, $frozen, $fields);
    };
    ($frozen:ty, $live:ty, enum $variants:tt) => {
        impl_conversions!(@enum $frozen, $live, $variants);
        impl_conversions!(@enum $live, $frozen, $variants);
    };
    (@struct $from:ty, $to:ty, { $($field:ident),* } $(, $new:ident)*) => {
        impl From<$from> for $to {
            fn from(from: $from) -> Self {
                Self { $($field: from.$field.into(),)* $($new: Default::default(),)* }
            }
        }
    };
    (@enum $from:ty, $to:ty, { $($variant:ident $({ $($field:ident),* })?),* }) => {
        impl From<$from> for $to {
            fn from(from: $from) -> Self {
                type Source = $from;
                match from {
                    $(Source::$variant $({ $($field),* })? => Self::$variant $({ $($field),* })?),*
                }
            }
        }
    };
}

pub(super) use impl_conversions;

impl_conversions!(Snapshot, state::Snapshot, struct { rules, game, ball, ball_velocity, paddle_y });
impl_conversions!(Rules, rules::Rules, struct { style, points, tick_rate, speed, paddle_size, wall, tuning } with shots, meter, layout, anti_stall_disabled, stacked_boosts);
impl_conversions!(@enum Family, Style, { Modern, Classic });
impl_conversions!(Tuning, rules::Tuning, struct {
    paddle_length, paddle_speed, top_gap, serve_speed, serve_angle, top_speed, first_countdown, countdown,
    win_by, returns
});
impl_conversions!(Returns, rules::Returns, enum {
    Aimed { edge_angle, slice_angle, speed_up }, Segments { vertical, faster }
});
impl_conversions!(Match, state::Match, struct {
    seed, tick, phase, score, rally, longest_rally, hits, fastest_ball, seconds, random
} with play);
impl_conversions!(Phase, state::Phase, enum { Countdown { seconds_left, toward }, Rally, Over { winner } });

impl From<Style> for Family {
    fn from(style: Style) -> Self {
        if style == Style::Classic { Self::Classic } else { Self::Modern }
    }
}

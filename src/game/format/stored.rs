//! The serialized forms of the public types. Programs that use this library may have saved data in these
//! forms, so they are frozen: old data must always load.
//!
//! A format such as postcard does not store field names, so it cannot detect a missing field. These structs
//! therefore never gain a field: new data goes in a new variant of an enum that they already contain. Field
//! and variant names are JSON keys, and must not change.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::court::Court;
use super::v1::{self, impl_conversions};
use super::{v2, v3};
use crate::game::sim::state::PlayState;
use crate::game::{self as live, Side};
use crate::pacing::Bounded;

/// Implements serde for a public type through its frozen form. Loading fails if the value fails `check`.
macro_rules! stored_as {
    ($live:ty, $frozen:ty, $check:expr, $refusal:literal) => {
        impl Serialize for $live {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$frozen>::from(*self).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $live {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let loaded = Self::from(<$frozen>::deserialize(deserializer)?);
                Some(loaded).filter($check).ok_or_else(|| serde::de::Error::custom($refusal))
            }
        }
    };
}

stored_as!(live::Court, Court, live::Court::is_playable, "the court's name or a piece is past the limits");
stored_as!(
    live::Rules,
    Rules,
    live::Rules::is_playable,
    "the rules hold a number or a court that is past the limits"
);
stored_as!(
    live::Match,
    Match,
    live::Match::is_playable,
    "the match holds a time or a count that no match can"
);
// A program that uses this library may have put the ball anywhere, at any speed, so loading checks only that
// the positions and the velocity are finite.
stored_as!(
    live::Snapshot,
    Snapshot,
    |state: &Self| [state.ball, state.ball_velocity, state.paddle_y.into()]
        .iter()
        .all(|pair| pair.is_finite()),
    "the snapshot holds a place or a speed that is not finite"
);

/// The rules and the match inside a snapshot have the same forms as when they are stored on their own.
#[derive(Serialize, Deserialize)]
struct Snapshot {
    rules: live::Rules,
    game: live::Match,
    ball: bevy::math::Vec2,
    ball_velocity: bevy::math::Vec2,
    paddle_y: [f32; 2],
}

#[derive(Serialize, Deserialize)]
struct Rules {
    style: Style,
    points: Bounded<1, 99>,
    tick_rate: Bounded<10, 1000>,
    speed: Bounded<50, 150>,
    paddle_size: [Bounded<50, 200>; 2],
    wall: Option<Side>,
    tuning: v1::Tuning,
}

/// The rule style. The later variants also hold the fields added to the rules since format version 1.
/// `Extended` means that the anti-stall rules are off, and `Guarded` that they are on. `SingleBoost` is like
/// `Guarded`, but allows only one boost per shot.
#[derive(Serialize, Deserialize)]
enum Style {
    Modern,
    Classic,
    Extended { style: live::Style, shots: Option<v2::Shots>, court: Box<Court> },
    Guarded { style: live::Style, shots: Option<v2::Shots>, court: Box<Court>, meter: Option<v3::Meter> },
    SingleBoost { style: live::Style, shots: Option<v2::Shots>, court: Box<Court>, meter: Option<v3::Meter> },
}

#[derive(Serialize, Deserialize)]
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
    random: live::Random,
}

/// The match phase. The later variants also hold the state added since format version 1. `Extended` adds the
/// arcade state (`play`), such as spin and swings. `Marked` also adds the state of the court's pieces
/// (`marks`) and the number of empty cells in each side's smash meter (`spent`).
#[derive(Serialize, Deserialize)]
enum Phase {
    Countdown { seconds_left: f32, toward: Side },
    Rally,
    Over { winner: Side },
    Extended { phase: v1::Phase, play: v2::Play },
    Marked { phase: v1::Phase, play: v2::Play, marks: v3::Marks, spent: [u8; 2] },
}

impl_conversions!(Snapshot, live::Snapshot, struct { rules, game, ball, ball_velocity, paddle_y });

impl From<live::Rules> for Rules {
    fn from(rules: live::Rules) -> Self {
        let live::Rules {
            style,
            points,
            tick_rate,
            speed,
            paddle_size,
            wall,
            tuning,
            shots,
            meter,
            layout,
            anti_stall_disabled,
            stacked_boosts: _,
        } = rules;
        let meter = meter.map(Into::into);
        let shots = shots.map(Into::into);
        let court = Box::new(layout.into());
        let style = match (style, rules.fit_version_1()) {
            (live::Style::Modern, true) => Style::Modern,
            (live::Style::Classic, true) => Style::Classic,
            _ if anti_stall_disabled => Style::Extended { style, shots, court },
            _ if rules.fit_version_3() => Style::Guarded { style, shots, court, meter },
            _ => Style::SingleBoost { style, shots, court, meter },
        };
        Self { style, points, tick_rate, speed, paddle_size, wall, tuning: tuning.into() }
    }
}

impl From<Rules> for live::Rules {
    fn from(Rules { style, points, tick_rate, speed, paddle_size, wall, tuning }: Rules) -> Self {
        let anti_stall_disabled = matches!(style, Style::Extended { .. });
        let single_boost = matches!(style, Style::SingleBoost { .. });
        let meter = match style {
            Style::Guarded { meter, .. } | Style::SingleBoost { meter, .. } => meter.map(Into::into),
            Style::Modern | Style::Classic | Style::Extended { .. } => None,
        };
        let (style, shots, layout) = match style {
            Style::Modern => (live::Style::Modern, None, live::Court::OPEN),
            Style::Classic => (live::Style::Classic, None, live::Court::OPEN),
            Style::Extended { style, shots, court }
            | Style::Guarded { style, shots, court, .. }
            | Style::SingleBoost { style, shots, court, .. } => {
                (style, shots.map(Into::into), (*court).into())
            }
        };
        Self {
            style,
            points,
            tick_rate,
            speed,
            paddle_size,
            wall,
            tuning: tuning.into(),
            shots,
            meter,
            layout,
            anti_stall_disabled,
            stacked_boosts: !single_boost && layout.has_several_boosters(),
        }
    }
}

impl From<live::Match> for Match {
    fn from(game: live::Match) -> Self {
        let live::Match {
            seed, tick, score, rally, longest_rally, hits, fastest_ball, seconds, random, ..
        } = game;
        let PlayState { piece_state: marks, spent, .. } = game.play;
        let phase = match game.phase {
            phase if (marks, spent) != Default::default() => {
                Phase::Marked { phase: phase.into(), play: game.play.into(), marks: marks.into(), spent }
            }
            phase if game.play != PlayState::default() => {
                Phase::Extended { phase: phase.into(), play: game.play.into() }
            }
            live::Phase::Countdown { seconds_left, toward } => Phase::Countdown { seconds_left, toward },
            live::Phase::Rally => Phase::Rally,
            live::Phase::Over { winner } => Phase::Over { winner },
        };
        Self { seed, tick, phase, score, rally, longest_rally, hits, fastest_ball, seconds, random }
    }
}

impl From<Match> for live::Match {
    fn from(game: Match) -> Self {
        let Match { seed, tick, score, rally, longest_rally, hits, fastest_ball, seconds, random, .. } = game;
        let (phase, play) = match game.phase {
            Phase::Countdown { seconds_left, toward } => {
                (live::Phase::Countdown { seconds_left, toward }, None)
            }
            Phase::Rally => (live::Phase::Rally, None),
            Phase::Over { winner } => (live::Phase::Over { winner }, None),
            Phase::Extended { phase, play } => (phase.into(), Some(play.into())),
            Phase::Marked { phase, play, marks, spent } => {
                (phase.into(), Some(PlayState { piece_state: marks.into(), spent, ..play.into() }))
            }
        };
        let play = play.unwrap_or_default();
        Self { seed, tick, phase, score, rally, longest_rally, hits, fastest_ball, seconds, random, play }
    }
}

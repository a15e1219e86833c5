//! The serde form of the public [`rules::Rules`] and [`state::Match`], which programs may have stored.
//!
//! A format such as postcard names no fields, so it cannot tell that one is missing. These structs
//! therefore never gain a field: what is new travels in a further variant of one that they have.

use serde::{Deserialize, Serialize};

use super::court::Court;
use super::random::Random;
use super::rules::{self, GameSpeed, PaddleSize, Points, Tuning};
use super::shots::{Play, Shots};
use super::state::{self, Side};
use crate::pacing::TickRate;

#[derive(Serialize, Deserialize)]
pub(super) struct Rules {
    style: Style,
    points: Points,
    tick_rate: TickRate,
    speed: GameSpeed,
    paddle_size: [PaddleSize; 2],
    wall: Option<Side>,
    tuning: Tuning,
}

#[derive(Serialize, Deserialize)]
enum Style {
    Modern,
    Classic,
    Extended { style: rules::Style, shots: Option<Shots>, court: Box<Court> },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Match {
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

#[derive(Serialize, Deserialize)]
enum Phase {
    Countdown { seconds_left: f32, toward: Side },
    Rally,
    Over { winner: Side },
    Extended { phase: state::Phase, play: Play },
}

impl From<rules::Rules> for Rules {
    fn from(rules: rules::Rules) -> Self {
        let rules::Rules { style, points, tick_rate, speed, paddle_size, wall, tuning, shots, layout } =
            rules;
        let style = match (style, rules.is_plain()) {
            (rules::Style::Modern, true) => Style::Modern,
            (rules::Style::Classic, true) => Style::Classic,
            _ => Style::Extended { style, shots, court: layout.into() },
        };
        Self { style, points, tick_rate, speed, paddle_size, wall, tuning }
    }
}

impl From<Rules> for rules::Rules {
    fn from(Rules { style, points, tick_rate, speed, paddle_size, wall, tuning }: Rules) -> Self {
        let (style, shots, layout) = match style {
            Style::Modern => (rules::Style::Modern, None, Court::OPEN),
            Style::Classic => (rules::Style::Classic, None, Court::OPEN),
            Style::Extended { style, shots, court } => (style, shots, *court),
        };
        Self { style, points, tick_rate, speed, paddle_size, wall, tuning, shots, layout }
    }
}

impl From<state::Match> for Match {
    fn from(game: state::Match) -> Self {
        let state::Match {
            seed,
            tick,
            phase,
            score,
            rally,
            longest_rally,
            hits,
            fastest_ball,
            seconds,
            random,
            play,
        } = game;
        let phase = match phase {
            _ if play != Play::default() => Phase::Extended { phase, play },
            state::Phase::Countdown { seconds_left, toward } => Phase::Countdown { seconds_left, toward },
            state::Phase::Rally => Phase::Rally,
            state::Phase::Over { winner } => Phase::Over { winner },
        };
        Self { seed, tick, phase, score, rally, longest_rally, hits, fastest_ball, seconds, random }
    }
}

impl From<Match> for state::Match {
    fn from(game: Match) -> Self {
        let Match { seed, tick, phase, score, rally, longest_rally, hits, fastest_ball, seconds, random } =
            game;
        let (phase, play) = match phase {
            Phase::Countdown { seconds_left, toward } => {
                (state::Phase::Countdown { seconds_left, toward }, None)
            }
            Phase::Rally => (state::Phase::Rally, None),
            Phase::Over { winner } => (state::Phase::Over { winner }, None),
            Phase::Extended { phase, play } => (phase, Some(play)),
        };
        let play = play.unwrap_or_default();
        Self { seed, tick, phase, score, rally, longest_rally, hits, fastest_ball, seconds, random, play }
    }
}

//! The drills: ten balls against a wall, each for a target that only the right shot scores on.

use bevy::prelude::*;

use super::tally::CURVED;
use crate::computer::Order;
use crate::content::Lesson;
use crate::game::{COURT, GameEvent, Happened, Random, Returns, Rules, Side, Style};
use crate::settings::Settings;

/// The points for the target and for its bullseye, which is a third of it.
const HIT: u32 = 1;
const BULLSEYE: u32 = 3;

pub(crate) const BALLS: u32 = 10;
pub(crate) const PERFECT: u32 = BALLS * BULLSEYE;

/// The balls that the computer shows.
const SHOWN_BALLS: u32 = 3;

#[derive(Resource)]
pub(crate) struct Drill {
    pub(crate) lesson: Lesson,
    /// The computer is showing it.
    pub(crate) is_shown: bool,
    pub(crate) best_before: u32,
    pub(crate) played: u32,
    pub(crate) score: u32,
    /// The height of the target's middle.
    pub(crate) target: f32,
    /// The ball that is flying was played as the lesson asks.
    is_right_shot: bool,
    random: Random,
}

impl Drill {
    pub(crate) fn new(lesson: Lesson, is_shown: bool, best_before: u32, seed: u64) -> Self {
        let random = Random::new(seed);
        let mut drill = Self {
            lesson,
            is_shown,
            best_before,
            played: 0,
            score: 0,
            target: 1.0,
            is_right_shot: false,
            random,
        };
        drill.move_target();
        drill
    }

    /// The ball keeps one pace, and a smash is free. Aim has no curve to spoil it.
    pub(crate) fn rules(lesson: Lesson, settings: &Settings) -> Rules {
        let mut rules =
            Rules { wall: Some(settings.side.opposite()), meter: None, ..Rules::of(Style::Arcade) };
        if let Returns::Aimed { speed_up, .. } = &mut rules.tuning.returns {
            *speed_up = 1.0;
        }
        if lesson == Lesson::Aim {
            (rules.style, rules.shots) = (Style::Modern, None);
        }
        settings.adjusted(rules)
    }

    pub(crate) fn balls(&self) -> u32 {
        if self.is_shown { SHOWN_BALLS } else { BALLS }
    }

    pub(crate) fn is_over(&self) -> bool {
        self.played >= self.balls()
    }

    /// Of the target, and of its bullseye.
    pub(crate) fn heights(&self) -> [f32; 2] {
        let whole = if self.lesson == Lesson::Aim { 330.0 } else { 420.0 };
        [whole, whole / 3.0]
    }

    /// To the other half of the wall.
    fn move_target(&mut self) {
        let furthest = (COURT.y - self.heights()[0]) / 2.0;
        self.target = -self.target.signum() * furthest * (0.3 + 0.7 * self.random.unit());
    }

    pub(crate) fn order(&self) -> Order {
        let (curve, smash) = (self.lesson == Lesson::Curve, self.lesson == Lesson::Smash);
        Order { height: Some(self.target), curve, smash }
    }

    /// If `event` ends a ball, returns a word on it and its points.
    pub(crate) fn judge(&mut self, event: &GameEvent, wall: Side) -> Option<(&'static str, u32)> {
        let [whole, bullseye] = self.heights().map(|height| (event.at.y - self.target).abs() <= height / 2.0);
        let verdict = match (event.happened, self.lesson) {
            _ if self.is_over() => return None,
            (Happened::Hit(side), lesson) if side != wall => {
                self.is_right_shot =
                    lesson == Lesson::Aim || lesson == Lesson::Curve && event.spin.abs() > CURVED;
                return None;
            }
            (Happened::Smash(_), Lesson::Smash) => {
                self.is_right_shot = true;
                return None;
            }
            (Happened::Point(_), _) => ("missed", 0),
            (Happened::Hit(_), Lesson::Curve) if !self.is_right_shot => ("no curve", 0),
            (Happened::Hit(_), Lesson::Smash) if !self.is_right_shot => ("no smash", 0),
            (Happened::Hit(_), _) if bullseye => ("bullseye!", BULLSEYE),
            (Happened::Hit(_), _) if whole => ("hit", HIT),
            (Happened::Hit(_), _) => (if event.at.y > self.target { "too high" } else { "too low" }, 0),
            _ => return None,
        };
        (self.played, self.score) = (self.played + 1, self.score + verdict.1);
        self.move_target();
        Some(verdict)
    }
}

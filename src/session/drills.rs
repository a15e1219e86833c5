//! Practice drills: the player hits ten balls at a target on a wall, and only the shot being taught scores.

use bevy::prelude::*;

use super::swings::{Mistimed, SwingJudge};
use crate::computer::ShotRequest;
use crate::content::Lesson;
use crate::game::{BALL_RADIUS, COURT, GameEvent, Happened, Random, Returns, Rules, Side, Style};
use crate::settings::Settings;

/// Points for hitting the target outside its bullseye.
const TARGET_POINTS: u32 = 1;
/// Points for hitting the bullseye, which is the middle third of the target.
const BULLSEYE_POINTS: u32 = 3;

pub(crate) const BALLS_PER_DRILL: u32 = 10;
pub(crate) const PERFECT_SCORE: u32 = BALLS_PER_DRILL * BULLSEYE_POINTS;

/// The number of balls that the computer plays in a demonstration.
const DEMO_BALLS: u32 = 3;

/// The state of the drill being played.
#[derive(Resource)]
pub(crate) struct Drill {
    pub(crate) lesson: Lesson,
    /// Whether the computer is playing the drill as a demonstration.
    pub(crate) is_demo: bool,
    /// The player's best score before this attempt.
    pub(crate) best_before: u32,
    /// Balls played so far.
    pub(crate) played: u32,
    pub(crate) score: u32,
    /// The y coordinate of the target's centre, in court units.
    pub(crate) target: f32,
    /// Whether the ball in flight was hit with the shot that the lesson teaches.
    is_required_shot: bool,
    swings: SwingJudge,
    /// How the swing at the ball in flight was mistimed, if it was.
    mistimed: Option<Mistimed>,
    random: Random,
}

impl Drill {
    pub(crate) fn new(lesson: Lesson, is_demo: bool, best_before: u32, seed: u64) -> Self {
        let random = Random::new(seed);
        let mut drill = Self {
            lesson,
            is_demo,
            best_before,
            played: 0,
            score: 0,
            target: 1.0,
            is_required_shot: false,
            swings: default(),
            mistimed: None,
            random,
        };
        drill.move_target();
        drill
    }

    /// The rules for a drill: the ball gains no speed over a rally, and smashes need no meter. The aim drill
    /// has no curve, which would spoil the player's aim.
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

    /// The total number of balls in this drill.
    pub(crate) fn balls(&self) -> u32 {
        if self.is_demo { DEMO_BALLS } else { BALLS_PER_DRILL }
    }

    pub(crate) fn is_over(&self) -> bool {
        self.played >= self.balls()
    }

    /// The vertical sizes (not positions) of the whole target and of its bullseye, in court units.
    pub(crate) fn target_sizes(&self) -> [f32; 2] {
        let whole = if self.lesson == Lesson::Aim { 330.0 } else { 420.0 };
        [whole, whole / 3.0]
    }

    /// Moves the target to a random position, alternating between the upper and lower halves of the wall.
    fn move_target(&mut self) {
        let max_offset = (COURT.y - self.target_sizes()[0]) / 2.0;
        self.target = -self.target.signum() * max_offset * (0.3 + 0.7 * self.random.unit());
    }

    /// The shot that the computer should play to demonstrate the drill.
    pub(crate) fn order(&self) -> ShotRequest {
        let (curve, smash) = (self.lesson == Lesson::Curve, self.lesson == Lesson::Smash);
        ShotRequest { height: Some(self.target), curve, smash }
    }

    /// Updates the drill with `event`. If the event finishes a ball, returns the feedback text and the points
    /// scored. `wall` is the side that the wall is on.
    pub(crate) fn judge(&mut self, event: &GameEvent, wall: Side) -> Option<(&'static str, u32)> {
        // A ball that touches the target with its edge has hit it.
        let [whole, bullseye] =
            self.target_sizes().map(|height| (event.at.y - self.target).abs() <= height / 2.0 + BALL_RADIUS);
        self.mistimed = self.swings.judge(event).map(|(_, timing)| timing).or(self.mistimed);
        let verdict = match (event.happened, self.lesson) {
            _ if self.is_over() => return None,
            (Happened::Hit(side), lesson) if side != wall => {
                self.is_required_shot = lesson == Lesson::Aim || lesson == Lesson::Curve && event.spin != 0.0;
                return None;
            }
            (Happened::Smash(_), Lesson::Smash) => {
                self.is_required_shot = true;
                return None;
            }
            (Happened::Point(_), _) => ("missed", 0),
            (Happened::Hit(_), Lesson::Curve) if !self.is_required_shot => ("no curve", 0),
            (Happened::Hit(_), Lesson::Smash) if !self.is_required_shot => {
                (self.mistimed.map_or("no smash", Mistimed::name), 0)
            }
            (Happened::Hit(_), _) if bullseye => ("bullseye!", BULLSEYE_POINTS),
            (Happened::Hit(_), _) if whole => ("hit", TARGET_POINTS),
            (Happened::Hit(_), _) => (if event.at.y > self.target { "too high" } else { "too low" }, 0),
            _ => return None,
        };
        (self.played, self.score) = (self.played + 1, self.score + verdict.1);
        self.mistimed = None;
        self.move_target();
        Some(verdict)
    }
}

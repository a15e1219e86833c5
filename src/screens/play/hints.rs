//! The hints for the player: the controls, the shot that is being taught, and a tip after a match. None of
//! them mentions a shot that the player has not been taught.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::modes::screens_of;
use super::summary::{MatchSummary, SavedProgress};
use crate::content::{Lesson, Rival};
use crate::game::{Match, MatchMode, Player, Rules, Side};
use crate::input::{Binding, Control, Pads, Shortcut};
use crate::screens::lessons::ControlNames;
use crate::session::attempts::Attempt;
use crate::session::drills::Drill;
use crate::session::swings::Mistimed;
use crate::session::tally::ShotCounts;
use crate::ui::{Device, capitalised};

/// A player who has curved fewer shots than this in a match is reminded of the curve.
const FEW_CURVES: u32 = 3;

/// Builds the hint text for the current match.
#[derive(SystemParam)]
pub(super) struct Hints<'w> {
    pub(super) summary: Res<'w, MatchSummary>,
    pub(super) progress: SavedProgress<'w>,
    controls: ControlNames<'w>,
    drill: Option<Res<'w, Drill>>,
    attempt: Option<Res<'w, Attempt>>,
    game: Res<'w, Match>,
    rules: Res<'w, Rules>,
    pads: Res<'w, Pads>,
}

impl Hints<'_> {
    /// Whether the rules have this shot, and the player knows of it.
    fn may_mention(&self, lesson: Lesson) -> bool {
        self.rules.shots.is_some() && self.progress.was_taught(lesson)
    }

    /// Whether the meters would be a riddle: the player has not been taught to smash, and nobody has tried.
    pub(super) fn hides_meters(&self) -> bool {
        !self.may_mention(Lesson::Smash) && self.summary.tally.shots.iter().all(|shots| shots.swings == 0)
    }

    /// One line that lists the controls of each human player.
    pub(super) fn controls(&self, device: Device) -> String {
        let names = &self.controls;
        let keys = |side| format!("[{}/{}]", names.key(Binding::Up(side)), names.key(Binding::Down(side)));
        let pad = |present: bool| if present { " or stick" } else { "" };
        let mouse = if names.settings.devices.mouse { " or mouse" } else { "" };
        let smash = |side, device| match self.may_mention(Lesson::Smash) {
            true => format!(",  [{}] to smash", names.smash(side, device)),
            false => String::new(),
        };
        let pause = match device {
            Device::Keyboard => names.key(Binding::Shortcut(Shortcut::Pause)),
            Device::Gamepad => names.settings.bindings.pad_pause.name(),
            Device::Mouse => "Right click".into(),
            Device::Touch => return self.touch_controls(),
        };
        let pause = screens_of(self.summary.mode).pause_hint.replace("KEY", &pause);
        let ([left, right], has_pad) = (Side::ALL.map(keys), self.pads.0.map(|pad| pad.is_some()));
        let side_controls = |side| {
            let device = if has_pad[side] { Device::Gamepad } else { Device::Keyboard };
            format!("{}{}", pad(has_pad[side]), smash(side, device))
        };
        match self.summary.players.humans().count() {
            0 if self.summary.mode == MatchMode::Drill => {
                "Watch the computer first. Press any key to skip.".into()
            }
            0 => pause,
            1 => format!(
                "{left} or {right}{}{mouse} to move{}         {pause}",
                pad(has_pad.contains(&true)),
                smash(Side::Left, device)
            ),
            _ => format!(
                "Player 1: {left}{}       {pause}       Player 2: {right}{mouse}{}",
                side_controls(Side::Left),
                side_controls(Side::Right)
            ),
        }
    }

    fn touch_controls(&self) -> String {
        let smash = if self.may_mention(Lesson::Smash) { " Tap to smash." } else { "" };
        match self.summary.players.humans().count() {
            0 if self.summary.mode == MatchMode::Drill => "Watch the computer first. Tap to skip.".into(),
            0 => String::new(),
            1 => format!("Drag up and down to move.{smash}"),
            _ => format!("Drag on your half of the screen to move.{smash}"),
        }
    }

    /// Before the first hit of a daily run's match: its number and its special rule.
    pub(super) fn daily_rule(&self) -> Option<String> {
        let run = self.attempt.as_ref().filter(|_| self.summary.mode == MatchMode::Daily)?.run();
        (self.game.hits == 0 && self.game.points_played() == 0)
            .then(|| format!("Match {}: {}", run.won + 1, run.next_match().twist.name))
    }

    /// The side that is being taught a shot, and the shot. Only drills and some ladder rungs teach one.
    fn current_lesson(&self) -> Option<(Side, Lesson)> {
        match self.summary.mode {
            MatchMode::Ladder(rung) => self.summary.players.lone_human().zip(Rival::on_rung(rung).lesson),
            MatchMode::Drill => Some((self.rules.wall?.opposite(), self.drill.as_ref()?.lesson)),
            _ => None,
        }
    }

    /// The side that is being taught to smash, and so gets a timing cue.
    pub(super) fn smash_learner(&self) -> Option<Side> {
        self.current_lesson().filter(|&(_, lesson)| lesson == Lesson::Smash).map(|(side, _)| side)
    }

    /// Praise for the player, if they have made the shot that this ladder match teaches.
    pub(super) fn praise(&self) -> Option<&'static str> {
        let (side, lesson) = self.current_lesson().filter(|_| self.summary.mode != MatchMode::Drill)?;
        let ShotCounts { aimed, curves, smashes, .. } = self.summary.tally.shots[side];
        match lesson {
            Lesson::Aim => (aimed > 0).then_some("Well aimed!\nLesson complete."),
            Lesson::Curve => (curves > 0).then_some("That was a curve!\nLesson complete."),
            Lesson::Smash => (smashes > 0).then_some("That was a smash!\nLesson complete."),
        }
    }

    /// Instructions for the shot that is being taught, which say what was wrong with the last try.
    pub(super) fn instructions(&self, device: Device) -> Option<String> {
        let (side, lesson) = self.current_lesson()?;
        let smash = self.controls.how_to_smash(device);
        let how = match (lesson, self.summary.tally.shots[side].mistimed) {
            (Lesson::Aim, _) => "Hit the ball with the top or the bottom of your paddle to aim it.".into(),
            (Lesson::Curve, _) => "Keep moving as you hit the ball to curve it.".into(),
            (Lesson::Smash, _) if !self.game.can_smash(&self.rules, side) => {
                "Your meter is empty. Normal hits refill it.".into()
            }
            (Lesson::Smash, None) => {
                format!("{} when the ring shrinks to the ball.", capitalised(&smash))
            }
            (Lesson::Smash, Some(Mistimed::Early)) => {
                format!("Too early. Wait until the ring shrinks to the ball, then {smash}.")
            }
            (Lesson::Smash, Some(Mistimed::Late)) => {
                format!("Too late. {} before the ball hits your paddle.", capitalised(&smash))
            }
        };
        Some(if self.summary.mode == MatchMode::Drill {
            how + "\nHit the target on the wall to score."
        } else {
            how
        })
    }

    /// A tip on what to try next, for the result screen. Returns `None` if the number of human players is
    /// not one, in a daily run, or if the player has just won a ladder match.
    pub(super) fn tip(&self, won: bool, device: Device) -> Option<String> {
        let side = self.summary.players.lone_human()?;
        let (shots, other) = (self.summary.tally.shots[side], self.summary.players[side.opposite()]);
        let is_arcade = self.rules.shots.is_some();
        let [knows_curve, knows_smash] =
            [Lesson::Curve, Lesson::Smash].map(|lesson| self.may_mention(lesson));
        let harder = Player::LEVELS.iter().skip_while(|&&level| level != other).nth(1);
        Some(match (won, self.summary.mode, Rival::of(other)) {
            (_, MatchMode::Daily, _) | (true, MatchMode::Ladder(_), _) => return None,
            (false, mode, Some(rival)) if knows_smash || matches!(mode, MatchMode::Ladder(_)) => {
                format!("Tip: {} {}", rival.habit, rival.answer)
            }
            _ if is_arcade && !(knows_curve && knows_smash) => {
                "Tip: learn two special shots in How to play.".into()
            }
            _ if is_arcade && (shots.fumbles > shots.smashes || shots.smashes == 0) => format!(
                "To smash, {} just before the ball hits your paddle. It uses one charge.",
                self.controls.how_to_smash(device)
            ),
            _ if is_arcade && shots.curves < FEW_CURVES => {
                "To curve the ball, keep moving as you hit it.".into()
            }
            (true, MatchMode::Online, _) => {
                "Aim for the corners: hit the ball with the top or the bottom of your paddle.".into()
            }
            (true, ..) if let Some(level) = harder => format!("Try the {} computer next.", level.name()),
            (true, ..) if is_arcade => "Try another court.".into(),
            (true, ..) => "Try the Arcade rules next.".into(),
            (false, ..) => "Tip: move back to the middle after each hit.".into(),
        })
    }
}

//! The hints for the player: the controls, the shot that is being taught, and a tip after a match.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::modes::screens_of;
use super::summary::MatchSummary;
use crate::content::{Lesson, Rival};
use crate::game::{MatchMode, Player, Rules, Side};
use crate::input::{Binding, Control, Labels, Pads, Shortcut};
use crate::session::daily::Run;
use crate::session::drills::Drill;
use crate::session::tally::ShotCounts;
use crate::settings::Settings;
use crate::ui::{Device, capitalised};

/// A shot counts as learned once the player has made it this many times in one match.
const SHOTS_TO_LEARN: u32 = 3;

/// Builds the hint text for the current match.
#[derive(SystemParam)]
pub(super) struct Hints<'w> {
    pub(super) summary: Res<'w, MatchSummary>,
    pub(super) settings: Res<'w, Settings>,
    drill: Option<Res<'w, Drill>>,
    run: Option<Res<'w, Run>>,
    rules: Res<'w, Rules>,
    pads: Res<'w, Pads>,
    labels: Res<'w, Labels>,
}

impl Hints<'_> {
    /// The on-screen label of the key for `binding`.
    fn key_label(&self, binding: Binding) -> String {
        self.labels.of(binding, &self.settings.bindings)
    }

    fn smash_button(&self, side: Side, device: Device) -> String {
        match device {
            Device::Keyboard => self.key_label(Binding::Smash(side)),
            Device::Gamepad => self.settings.bindings.pad_smash.name(),
            Device::Mouse => format!("{} click", capitalised(&self.settings.bindings.mouse_smash.name())),
        }
    }

    /// One line that lists the controls of each human player.
    pub(super) fn controls(&self, device: Device) -> String {
        let keys =
            |side| format!("[{}/{}]", self.key_label(Binding::Up(side)), self.key_label(Binding::Down(side)));
        let pad = |present: bool| if present { " or stick" } else { "" };
        let mouse = if self.settings.devices.mouse { " or mouse" } else { "" };
        let smash = |side, device| match self.rules.shots {
            Some(_) => format!(",  [{}] to smash", self.smash_button(side, device)),
            None => String::new(),
        };
        let pause = match device {
            Device::Keyboard => self.key_label(Binding::Shortcut(Shortcut::Pause)),
            Device::Gamepad => self.settings.bindings.pad_pause.name(),
            Device::Mouse => "Right click".into(),
        };
        let pause = screens_of(self.summary.mode).pause_hint.replace("KEY", &pause);
        let ([left, right], has_pad) = (Side::ALL.map(keys), self.pads.0.map(|pad| pad.is_some()));
        let side_controls = |side| {
            format!(
                "{}{}",
                pad(has_pad[side]),
                smash(side, if has_pad[side] { Device::Gamepad } else { Device::Keyboard })
            )
        };
        match self.summary.players.humans().count() {
            0 if self.summary.mode == MatchMode::Drill => {
                "The computer shows it first. Press anything for your turn.".into()
            }
            0 => pause,
            1 => format!(
                "{left} or {right}{}{mouse} to move{}         {pause}",
                pad(has_pad.contains(&true)),
                smash(Side::Left, device)
            ),
            _ => format!(
                "Player 1: {left}{}         {pause}         Player 2: {right}{mouse}{}",
                side_controls(Side::Left),
                side_controls(Side::Right)
            ),
        }
    }

    /// In a daily run, a line with the number of the current match and the name of its rule modifier.
    pub(super) fn daily_rule(&self) -> Option<String> {
        let run = self.run.as_ref().filter(|_| self.summary.mode == MatchMode::Daily)?;
        Some(format!("Match {} of the run, with {}.", run.won + 1, run.next_match().twist.name))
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

    /// Instructions for the shot that is being taught. On the ladder they include the progress so far, and
    /// once the shot is learned, a hint to watch the rival replaces them.
    pub(super) fn lesson(&self, device: Device) -> Option<String> {
        let (side, lesson) = self.current_lesson()?;
        let ShotCounts { aimed, curves, smashes, .. } = self.summary.tally.shots[side];
        let (made, instructions) = match lesson {
            Lesson::Aim => {
                (aimed, "Aim: meet the ball near an end of your paddle to send it steeply.".into())
            }
            Lesson::Curve => {
                (curves, "Curve: keep moving as you hit, and the ball bends the way you moved.".into())
            }
            Lesson::Smash => {
                let button = self.smash_button(Side::Left, device);
                let meter_hint = if self.rules.meter.is_some() {
                    " It drains your meter, and returns fill that."
                } else {
                    ""
                };
                (smashes, format!("Smash: press [{button}] as the ring closes on the ball.{meter_hint}"))
            }
        };
        Some(match made {
            _ if self.summary.mode == MatchMode::Drill => instructions,
            ..SHOTS_TO_LEARN => format!("{instructions}   {made} of {SHOTS_TO_LEARN}"),
            _ => "You have it. Now watch your rival: each has a habit to punish.".into(),
        })
    }

    /// A tip on what to try next, for the result screen. Returns `None` if the number of human players is
    /// not one, or if the player has just won a ladder match or a match of the daily run.
    pub(super) fn tip(&self, won: bool, device: Device) -> Option<String> {
        let side = self.summary.players.lone_human()?;
        let (shots, other) = (self.summary.tally.shots[side], self.summary.players[side.opposite()]);
        let is_arcade = self.rules.shots.is_some();
        let harder = Player::LEVELS.iter().skip_while(|&&level| level != other).nth(1);
        Some(match (won, self.summary.mode, Rival::of(other)) {
            (true, MatchMode::Ladder(_) | MatchMode::Daily, _) => return None,
            (false, _, Some(rival)) if is_arcade => format!("{} {}", rival.habit, rival.answer),
            _ if is_arcade && shots.fumbles > shots.smashes => {
                "A smash wants a charged meter, and the ball almost on your paddle.".into()
            }
            _ if is_arcade && shots.smashes == 0 => {
                format!(
                    "Try a smash: press [{}] just before the ball meets your paddle.",
                    self.smash_button(Side::Left, device)
                )
            }
            _ if is_arcade && shots.curves < SHOTS_TO_LEARN => "Try a curve: keep moving as you hit.".into(),
            (true, MatchMode::Online, _) => {
                "Go for the corners: meet the ball near an end of your paddle.".into()
            }
            (true, ..) if let Some(level) = harder => format!("Try the {} computer next.", level.name()),
            (true, ..) if is_arcade => "Try another court.".into(),
            (true, ..) => "Try the arcade rules, with their curve and smash.".into(),
            (false, ..) => "Go back to the middle after each hit, and aim with the paddle's ends.".into(),
        })
    }
}

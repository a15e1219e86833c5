//! What a player is told: the controls, a rung's lesson, and what to try after a match.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::lineup::Lineup;
use super::modes::screens_of;
use crate::content::{Lesson, Rival};
use crate::game::{MatchMode, Player, Rules, Side};
use crate::input::{Binding, Control, Labels, Pads, Shortcut};
use crate::session::daily::Run;
use crate::session::drills::Drill;
use crate::session::tally::Shots;
use crate::settings::Settings;
use crate::ui::{Device, capitalised};

/// A shot is learned once it has been made this often in a match.
const LEARNED: u32 = 3;

#[derive(SystemParam)]
pub(super) struct Advice<'w> {
    pub(super) lineup: Res<'w, Lineup>,
    pub(super) settings: Res<'w, Settings>,
    drill: Option<Res<'w, Drill>>,
    run: Option<Res<'w, Run>>,
    rules: Res<'w, Rules>,
    pads: Res<'w, Pads>,
    labels: Res<'w, Labels>,
}

impl Advice<'_> {
    fn key(&self, binding: Binding) -> String {
        self.labels.of(binding, &self.settings.bindings)
    }

    fn smash_button(&self, side: Side, device: Device) -> String {
        match device {
            Device::Keyboard => self.key(Binding::Smash(side)),
            Device::Gamepad => self.settings.bindings.pad_smash.name(),
            Device::Mouse => format!("{} click", capitalised(&self.settings.bindings.mouse_smash.name())),
        }
    }

    pub(super) fn controls(&self, device: Device) -> String {
        let keys = |side| format!("[{}/{}]", self.key(Binding::Up(side)), self.key(Binding::Down(side)));
        let pad = |present: bool| if present { " or stick" } else { "" };
        let mouse = if self.settings.devices.mouse { " or mouse" } else { "" };
        let smash = |side, device| match self.rules.shots {
            Some(_) => format!(",  [{}] to smash", self.smash_button(side, device)),
            None => String::new(),
        };
        let pause = match device {
            Device::Keyboard => self.key(Binding::Shortcut(Shortcut::Pause)),
            Device::Gamepad => self.settings.bindings.pad_pause.name(),
            Device::Mouse => "Right click".into(),
        };
        let pause = screens_of(self.lineup.mode).pause_hint.replace("KEY", &pause);
        let ([left, right], has_pad) = (Side::ALL.map(keys), self.pads.0.map(|pad| pad.is_some()));
        let own = |side| {
            format!(
                "{}{}",
                pad(has_pad[side]),
                smash(side, if has_pad[side] { Device::Gamepad } else { Device::Keyboard })
            )
        };
        match self.lineup.players.humans().count() {
            0 if self.lineup.mode == MatchMode::Drill => {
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
                own(Side::Left),
                own(Side::Right)
            ),
        }
    }

    /// What a match of the daily run changes.
    pub(super) fn twist(&self) -> Option<String> {
        let run = self.run.as_ref().filter(|_| self.lineup.mode == MatchMode::Daily)?;
        Some(format!("Match {} of the run, with {}.", run.won + 1, run.bout().twist.name))
    }

    /// The side that is being taught, and what.
    fn pupil(&self) -> Option<(Side, Lesson)> {
        match self.lineup.mode {
            MatchMode::Ladder(rung) => self.lineup.players.lone_human().zip(Rival::on(rung).lesson),
            MatchMode::Drill => Some((self.rules.wall?.opposite(), self.drill.as_ref()?.lesson)),
            _ => None,
        }
    }

    /// The side that is being taught when to smash.
    pub(super) fn coached(&self) -> Option<Side> {
        self.pupil().filter(|&(_, lesson)| lesson == Lesson::Smash).map(|(side, _)| side)
    }

    pub(super) fn lesson(&self, device: Device) -> Option<String> {
        let (side, lesson) = self.pupil()?;
        let Shots { aimed, curves, smashes, .. } = self.lineup.tally.shots[side];
        let (made, how) = match lesson {
            Lesson::Aim => {
                (aimed, "Aim: meet the ball near an end of your paddle to send it steeply.".into())
            }
            Lesson::Curve => {
                (curves, "Curve: keep moving as you hit, and the ball bends the way you moved.".into())
            }
            Lesson::Smash => {
                let button = self.smash_button(Side::Left, device);
                let price = if self.rules.meter.is_some() {
                    " It drains your meter, and returns fill that."
                } else {
                    ""
                };
                (smashes, format!("Smash: press [{button}] as the ring closes on the ball.{price}"))
            }
        };
        Some(match made {
            _ if self.lineup.mode == MatchMode::Drill => how,
            ..LEARNED => format!("{how}   {made} of {LEARNED}"),
            _ => "You have it. Now watch your rival: each has a habit to punish.".into(),
        })
    }

    /// What to try next, for a lone player.
    pub(super) fn next(&self, won: bool, device: Device) -> Option<String> {
        let side = self.lineup.players.lone_human()?;
        let (shots, other) = (self.lineup.tally.shots[side], self.lineup.players[side.opposite()]);
        let is_arcade = self.rules.shots.is_some();
        let harder = Player::LEVELS.iter().skip_while(|&&level| level != other).nth(1);
        Some(match (won, self.lineup.mode, Rival::of(other)) {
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
            _ if is_arcade && shots.curves < LEARNED => "Try a curve: keep moving as you hit.".into(),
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

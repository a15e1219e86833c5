//! What a player is told: the controls, a rung's lesson, and what to try after a match.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::lineup::{Lineup, Shots};
use crate::content::{Lesson, Rival};
use crate::game::{Player, Purpose, Rules, Side};
use crate::input::{Binding, Control, Labels, Pads, Shortcut};
use crate::settings::Settings;
use crate::ui::{Device, capitalised};

/// A shot is learned once it has been made this often in a match.
const LEARNED: u32 = 3;

#[derive(SystemParam)]
pub(super) struct Advice<'w> {
    pub(super) lineup: Res<'w, Lineup>,
    settings: Res<'w, Settings>,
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
        let pause = match self.lineup.purpose {
            Purpose::Online => format!("[{pause}] menu"),
            Purpose::Trial => format!("[{pause}] back to the editor"),
            _ => format!("[{pause}] pause"),
        };
        let ([left, right], has_pad) = (Side::ALL.map(keys), self.pads.0.map(|pad| pad.is_some()));
        let own = |side| {
            format!(
                "{}{}",
                pad(has_pad[side]),
                smash(side, if has_pad[side] { Device::Gamepad } else { Device::Keyboard })
            )
        };
        match self.lineup.players.humans().count() {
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

    /// The lone player's side, and the rival that they are up against on the ladder.
    fn duel(&self) -> Option<(Side, &'static Rival)> {
        let Purpose::Ladder(rung) = self.lineup.purpose else { return None };
        self.lineup.players.lone_human().zip(Rival::of(Player::RIVALS[rung]))
    }

    /// The side that is being taught when to smash.
    pub(super) fn coached(&self) -> Option<Side> {
        self.duel().filter(|(_, rival)| rival.lesson == Some(Lesson::Smash)).map(|(side, _)| side)
    }

    pub(super) fn lesson(&self, device: Device) -> Option<String> {
        let (side, rival) = self.duel()?;
        let Shots { aimed, curves, smashes, .. } = self.lineup.shots[side];
        let (made, how) = match rival.lesson? {
            Lesson::Aim => {
                (aimed, "Aim: meet the ball near an end of your paddle to send it steeply.".into())
            }
            Lesson::Curve => {
                (curves, "Curve: keep moving as you hit, and the ball bends the way you moved.".into())
            }
            Lesson::Smash => (
                smashes,
                format!(
                    "Smash: press [{}] as the ring closes on the ball.",
                    self.smash_button(Side::Left, device)
                ),
            ),
        };
        Some(if made < LEARNED {
            format!("{how}   {made} of {LEARNED}")
        } else {
            format!("You have it. {}", rival.answer)
        })
    }

    /// What to try next, for a lone player.
    pub(super) fn next(&self, won: bool, device: Device) -> Option<String> {
        let side = self.lineup.players.lone_human()?;
        let (shots, other) = (self.lineup.shots[side], self.lineup.players[side.opposite()]);
        let is_arcade = self.rules.shots.is_some();
        let harder = Player::LEVELS.iter().skip_while(|&&level| level != other).nth(1);
        Some(match (won, self.lineup.purpose, Rival::of(other)) {
            (true, Purpose::Ladder(rung), _) => {
                match Player::RIVALS.get(rung + 1).and_then(|&next| Rival::of(next)) {
                    Some(next) => format!("Next up: {}", next.habit),
                    None => "You have beaten all eight. Try Zenith on another court in a quick match.".into(),
                }
            }
            (false, _, Some(rival)) if is_arcade => format!("{} {}", rival.habit, rival.answer),
            _ if is_arcade && shots.fumbles > shots.smashes => {
                "Swing later: a smash wants the ball almost on your paddle.".into()
            }
            _ if is_arcade && shots.smashes == 0 => {
                format!(
                    "Try a smash: press [{}] just before the ball meets your paddle.",
                    self.smash_button(Side::Left, device)
                )
            }
            _ if is_arcade && shots.curves < LEARNED => "Try a curve: keep moving as you hit.".into(),
            (true, ..) if let Some(level) = harder => format!("Try the {} computer next.", level.name()),
            (true, ..) if is_arcade => "Try another court.".into(),
            (true, ..) => "Try the arcade rules, with their curve and smash.".into(),
            (false, ..) => "Go back to the middle after each hit, and aim with the paddle's ends.".into(),
        })
    }
}

//! The ladder of rivals.

use bevy::prelude::*;

use super::backdrop::Preview;
use super::lineup::{challenge, home_rules};
use super::{Screen, Screens, show};
use crate::content::Rival;
use crate::game::Player;
use crate::session::ladder::{Ladder, Record};
use crate::settings::Settings;
use crate::ui::{Layout, Menu, Theme, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Ladder, rungs);
}

fn rungs(
    ladder: Res<Ladder>,
    settings: Res<Settings>,
    theme: Res<Theme>,
    mut menu: ResMut<Menu>,
    mut preview: ResMut<Preview>,
    mut commands: Commands,
) {
    menu.open_at(Layout::Side, "ladder", ladder.reached());
    for (rung, player) in Player::RIVALS.into_iter().enumerate() {
        let Some(rival) = Rival::of(player) else { continue };
        let Record { wins, losses, best_rally } = ladder.record(rung);
        let (label, is_open) =
            (format!("{}   {}", rung + 1, capitalised(player.name())), rung <= ladder.reached());
        if menu.next_has_focus() {
            preview.0 = Some((home_rules(player, &settings), player));
            (menu.page.figure, menu.page.portrait) = (player.name().into(), rival.face.clone());
            menu.page.accent = Some(if is_open { theme.tinted(rival.color, 1) } else { theme.line });
            menu.line(format!("Home court: {}", capitalised(&rival.court)));
            if wins + losses > 0 {
                menu.line(format!("Won {wins}, lost {losses}. Best rally {best_rally}."));
            }
        }
        if !is_open {
            menu.closed(
                &label,
                "Locked",
                &format!("Beat {} first.", capitalised(Player::RIVALS[rung - 1].name())),
            );
        } else if menu.entry(&label, if wins > 0 { "Beaten" } else { "Play" }, &rival.habit) {
            commands.queue(challenge(rung));
        }
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
}

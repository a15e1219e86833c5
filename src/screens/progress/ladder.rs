//! The ladder screen, which lists the rivals and the medals won against each.

use bevy::prelude::*;

use crate::content::{Mood, Rival};
use crate::game::Player;
use crate::screens::menus::backdrop::Preview;
use crate::screens::play::modes::{ladder_rules, start_ladder_match};
use crate::screens::play::summary::SavedProgress;
use crate::screens::{AddScreen, Screen, show};
use crate::session::ladder::Record;
use crate::session::medals;
use crate::settings::Settings;
use crate::ui::{Layout, Menu, Theme, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Ladder, ladder_screen);
}

/// Pixel art for a medal, row by row: first not yet earned, then earned.
const MEDAL_ART: [[&str; 7]; 2] = [
    [".......", ".......", "..###..", ".#...#.", ".#...#.", ".#...#.", "..###.."],
    ["##...##", ".##.##.", "..###..", ".#####.", ".#####.", ".#####.", "..###.."],
];

/// Pixel art for a row of medals. `held` says which of them have been earned.
fn medal_art(held: &[bool]) -> String {
    let row =
        |row: usize| Vec::from_iter(held.iter().map(|&held| MEDAL_ART[usize::from(held)][row])).join(".");
    Vec::from_iter((0..MEDAL_ART[0].len()).map(row)).join("\n")
}

/// Adds a badge for each medal of the rival at ladder position `rung`. `new` marks the medals just earned.
pub(crate) fn list_medals(
    menu: &mut Menu,
    rung: usize,
    new: [bool; 3],
    progress: &SavedProgress,
    theme: &Theme,
) {
    let held = medals::held(rung, &progress.ladder, &progress.records);
    for (medal, goal) in medals::requirements(rung).into_iter().enumerate() {
        let label = if new[medal] { format!("{goal}:  new!") } else { goal };
        menu.page.badges.push((
            medal_art(&[held[medal]]),
            label,
            if held[medal] { theme.gold } else { theme.dim },
        ));
    }
}

fn ladder_screen(
    progress: SavedProgress,
    settings: Res<Settings>,
    theme: Res<Theme>,
    mut menu: ResMut<Menu>,
    mut preview: ResMut<Preview>,
    mut commands: Commands,
) {
    let (ladder, records) = (&progress.ladder, &progress.records);
    menu.open_at(Layout::Side, "ladder", ladder.reached());
    for (rung, player) in Player::RIVALS.into_iter().enumerate() {
        let (rival, Record { wins, losses, best_rally }) = (Rival::on_rung(rung), ladder.record(rung));
        let (label, is_unlocked) =
            (format!("{}   {}", rung + 1, capitalised(&rival.name)), rung <= ladder.reached());
        if menu.next_has_focus() {
            preview.0 = Some((ladder_rules(rung, &settings), player));
            let color = if is_unlocked { theme.tinted(rival.color, 1) } else { theme.line };
            (menu.page.big_text, menu.page.accent) = (rival.name.clone(), Some(color));
            menu.page.portraits.push((rival.face(if wins > 0 { Mood::Beaten } else { Mood::Calm }), color));
            menu.tile("Court:", capitalised(rival.home().name()));
            if wins + losses > 0 {
                menu.tile("Won", format!("{wins} of {}", wins + losses));
                menu.tile("Best rally", best_rally);
            }
            list_medals(&mut menu, rung, default(), &progress, &theme);
        }
        let help = if losses > 0 { &rival.habit } else { &rival.about };
        if !is_unlocked {
            menu.disabled(
                &label,
                "Locked",
                &format!("Beat {} first.", capitalised(&Rival::on_rung(rung - 1).name)),
            );
        } else if menu.icon_button(&label, &medal_art(&medals::held(rung, ladder, records)), help) {
            commands.queue(start_ladder_match(rung));
        }
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
}

//! The ladder of rivals, and their medals.

use bevy::prelude::*;

use crate::content::{Mood, Rival};
use crate::game::Player;
use crate::screens::menus::backdrop::Preview;
use crate::screens::play::lineup::Progress;
use crate::screens::play::modes::{challenge, home_rules};
use crate::screens::{Screen, Screens, show};
use crate::session::ladder::Record;
use crate::session::medals;
use crate::settings::Settings;
use crate::ui::{Layout, Menu, Theme, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Ladder, rungs);
}

/// The rows of a medal that is still to win, and of one that is held.
const MEDAL: [[&str; 7]; 2] = [
    [".......", ".......", "..###..", ".#...#.", ".#...#.", ".#...#.", "..###.."],
    ["##...##", ".##.##.", "..###..", ".#####.", ".#####.", ".#####.", "..###.."],
];

fn picture(held: &[bool]) -> String {
    let row = |row: usize| Vec::from_iter(held.iter().map(|&held| MEDAL[usize::from(held)][row])).join(".");
    Vec::from_iter((0..MEDAL[0].len()).map(row)).join("\n")
}

pub(crate) fn list_medals(menu: &mut Menu, rung: usize, new: [bool; 3], progress: &Progress, theme: &Theme) {
    let held = medals::held(rung, &progress.ladder, &progress.records);
    for (medal, terms) in medals::terms(rung).into_iter().enumerate() {
        let words = if new[medal] { format!("{terms}:  new!") } else { terms };
        menu.page.badges.push((
            picture(&[held[medal]]),
            words,
            if held[medal] { theme.gold } else { theme.dim },
        ));
    }
}

fn rungs(
    progress: Progress,
    settings: Res<Settings>,
    theme: Res<Theme>,
    mut menu: ResMut<Menu>,
    mut preview: ResMut<Preview>,
    mut commands: Commands,
) {
    let (ladder, records) = (&progress.ladder, &progress.records);
    menu.open_at(Layout::Side, "ladder", ladder.reached());
    for (rung, player) in Player::RIVALS.into_iter().enumerate() {
        let (rival, Record { wins, losses, best_rally }) = (Rival::on(rung), ladder.record(rung));
        let (label, is_open) =
            (format!("{}   {}", rung + 1, capitalised(&rival.name)), rung <= ladder.reached());
        if menu.next_has_focus() {
            preview.0 = Some((home_rules(rung, &settings), player));
            let color = if is_open { theme.tinted(rival.color, 1) } else { theme.line };
            (menu.page.figure, menu.page.accent) = (rival.name.clone(), Some(color));
            menu.page.portraits.push((rival.face(if wins > 0 { Mood::Beaten } else { Mood::Calm }), color));
            menu.tile("Court:", capitalised(rival.home().name()));
            if wins + losses > 0 {
                menu.tile("Won", format!("{wins} of {}", wins + losses));
                menu.tile("Best rally", best_rally);
            }
            list_medals(&mut menu, rung, default(), &progress, &theme);
        }
        let help = if losses > 0 { &rival.habit } else { &rival.about };
        if !is_open {
            menu.closed(&label, "Locked", &format!("Beat {} first.", capitalised(&Rival::on(rung - 1).name)));
        } else if menu.pictured(&label, &picture(&medals::held(rung, ladder, records)), help) {
            commands.queue(challenge(rung));
        }
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
}

//! The ladder screen, which lists the rivals and the medals won against each.

use bevy::prelude::*;

use crate::content::{Mood, Rival};
use crate::game::Player;
use crate::screens::menus::backdrop::Preview;
use crate::screens::play::modes::{challenge, ladder_rules};
use crate::screens::play::summary::SavedProgress;
use crate::screens::{AddScreen, Screen, show};
use crate::session::ladder::Record;
use crate::session::medals;
use crate::settings::Settings;
use crate::ui::{Drawing, Figure, Layout, Menu, Theme, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Ladder, ladder_screen);
}

/// The space that one medal takes, in canvas units.
const MEDAL_SIZE: Vec2 = Vec2::new(26.0, 26.0);

/// A row of medals. One that is `held` is a gold disc, and any other is an empty ring.
fn medal_art(held: &[bool], empty_color: Color, theme: &Theme) -> Drawing {
    let mut drawing = Drawing::new(MEDAL_SIZE * Vec2::new(held.len() as f32, 1.0));
    for (index, &is_held) in held.iter().enumerate() {
        let centre = Vec2::new((index as f32 + 0.5) * MEDAL_SIZE.x - drawing.size.x / 2.0, -3.0);
        let disc = |color| Figure::disc(centre, 19.0, color);
        let ribbon_color = if is_held { theme.sides[1] } else { empty_color };
        drawing.figures.extend([-1.0, 1.0].map(|side| Figure {
            angle: -0.45 * side,
            ..Figure::rectangle(centre + Vec2::new(5.5 * side, 12.0), Vec2::new(6.0, 8.0), ribbon_color)
        }));
        if is_held {
            let rim = Figure::disc(centre, 12.0, theme.faded(theme.gold, 0.55)).outlined(2.0);
            drawing.figures.extend([disc(theme.gold), rim]);
        } else {
            drawing.figures.push(disc(empty_color).outlined(2.0));
        }
    }
    drawing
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
        let label = if new[medal] { format!("{goal} (new!)") } else { goal };
        menu.page.badges.push((
            medal_art(&[held[medal]], theme.dim, theme),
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
                menu.tile("Won:", format!("{wins} of {}", wins + losses));
                menu.tile("Longest rally:", best_rally);
            }
            // A medal's goal can name the shot that this rival, or an earlier one, teaches.
            if is_unlocked && (rung == 0 || rival.lesson.is_none_or(|lesson| progress.was_taught(lesson))) {
                list_medals(&mut menu, rung, default(), &progress, &theme);
            }
        }
        let help = if losses > 0 { &rival.habit } else { &rival.about };
        let empty_color = if menu.next_has_focus() { theme.background } else { theme.dim };
        if !is_unlocked {
            menu.disabled(
                &label,
                "Locked",
                &format!("Beat {} first.", capitalised(&Rival::on_rung(rung - 1).name)),
            );
        } else if menu.picture_button(
            &label,
            medal_art(&medals::held(rung, ladder, records), empty_color, &theme),
            help,
        ) {
            commands.queue(challenge(rung));
        }
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
}

//! The daily run's overview page, and the rows that a daily match adds to the result screen.

use bevy::prelude::*;

use crate::content::{Mood, Rival};
use crate::game::Side;
use crate::platform::clipboard::copy;
use crate::screens::menus::backdrop::Preview;
use crate::screens::play::modes::{start_daily_run, start_next_daily_match};
use crate::screens::play::summary::SavedProgress;
use crate::screens::{AddScreen, Screen, show};
use crate::session::daily::{DailyMatch, MATCHES_TO_TOP_RIVAL, Run};
use crate::settings::Settings;
use crate::ui::{Layout, Menu, Theme, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Daily, daily);
}

/// Describes one match of the run: its court, its rule change and any increase in the rival's paddle size.
fn describe_match(game: &DailyMatch) -> String {
    let reach = if game.rival_paddle_percent > 100 {
        format!(" Its paddle is at {}%.", game.rival_paddle_percent)
    } else {
        String::new()
    };
    format!("{} court, with {}.{reach}", capitalised(game.court.name()), game.twist.name)
}

/// Adds the button that copies a one-line summary of `run` to the clipboard.
fn add_copy_result_row(menu: &mut Menu, run: Run, progress: &SavedProgress, commands: &mut Commands) {
    let line = run.share_text(progress.records.streaks(run.date).0);
    if menu.button("Copy result", &line) {
        commands.queue(copy(line, "Your result is copied, as one line.".into()));
    }
}

/// Adds the score of `run` to the result screen, with a button for the next match after a win, or buttons to
/// run again and copy the result after a loss.
pub(crate) fn add_result_rows(
    menu: &mut Menu,
    (run, has_won): (Run, bool),
    progress: &SavedProgress,
    commands: &mut Commands,
) {
    let (records, game) = (&progress.records, run.next_match());
    let today = records.daily(run.date).map_or(0, |best| best.won);
    menu.line(format!(
        "{} won in this run. Your best is {today} today, and {} ever.",
        run.won,
        records.best_daily()
    ));
    if !has_won {
        if menu.button("Run again", "From the first match. The day's best is the one that counts.") {
            commands.queue(start_daily_run);
        }
        add_copy_result_row(menu, run, progress, commands);
    } else if menu.button(&format!("Play {}", capitalised(game.rival.name())), &describe_match(&game)) {
        commands.queue(start_next_daily_match);
    }
}

fn daily(
    progress: SavedProgress,
    settings: Res<Settings>,
    theme: Res<Theme>,
    mut menu: ResMut<Menu>,
    mut preview: ResMut<Preview>,
    mut commands: Commands,
) {
    let (date, records) = (progress.today(), &progress.records);
    let (today, (streak, longest)) = (records.daily(date), records.streaks(date));
    menu.open(Layout::Side, "daily run");
    menu.tile("Best", records.best_daily());
    menu.tile("Days in a row", streak);
    menu.tile("Most in a row", longest);
    let help = "Matches to 3, on one life, and each is harder. Everyone has this same run today.";
    if menu.entry("Start", &date.to_string(), help) {
        commands.queue(start_daily_run);
    }
    let mut previewed = Run::new(date, 0).next_match();
    for won in 0..MATCHES_TO_TOP_RIVAL {
        let (game, is_beaten) = (Run::new(date, won).next_match(), today.is_some_and(|best| best.won > won));
        let (label, help) =
            (format!("{}   {}", won + 1, capitalised(game.rival.name())), describe_match(&game));
        if let Some(rival) = Rival::of(game.rival).filter(|_| menu.next_has_focus()) {
            let color = theme.tinted(rival.color, 1);
            (menu.page.big_text, menu.page.accent, previewed) = (rival.name.clone(), Some(color), game);
            menu.page.portraits.push((rival.face(if is_beaten { Mood::Beaten } else { Mood::Calm }), color));
            if won + 1 == MATCHES_TO_TOP_RIVAL {
                menu.line("Win, and Zenith comes back with a longer paddle.");
            }
        }
        menu.disabled(&label, if is_beaten { "Beaten" } else { "" }, &help);
    }
    match today {
        Some(best) => add_copy_result_row(&mut menu, best, &progress, &mut commands),
        None => menu.disabled(
            "Copy result",
            "",
            "Once you have played today, this is a line to send to a friend.",
        ),
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
    preview.0 = Some((previewed.rules(Side::Right, &settings), previewed.rival));
}

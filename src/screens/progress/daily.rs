//! The daily run's overview page, and the rows that a daily match adds to the result screen.

use bevy::prelude::*;
use jiff::ToSpan;
use jiff::civil::Date;

use crate::content::{Lesson, Mood, Rival};
use crate::game::Side;
use crate::platform::clipboard::copy;
use crate::screens::lessons::teach;
use crate::screens::menus::backdrop::Preview;
use crate::screens::play::modes::start_daily_match;
use crate::screens::play::summary::SavedProgress;
use crate::screens::{AddScreen, Screen, quit_to, show};
use crate::session::attempts::{Attempt, MATCH_VALUE, POINT_LOST_COST, POINT_WON_VALUE};
use crate::session::daily::{DailyMatch, MATCHES_TO_TOP_RIVAL, POINTS_TO_WIN, Run};
use crate::session::records::Records;
use crate::settings::Settings;
use crate::ui::{Drawing, Figure, Layout, Menu, PREVIEW_AREA, SMALL_FONT, Theme, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Daily, daily);
}

/// The number of days in the chart.
const CHART_DAYS: i32 = 14;

/// Describes one match of the run: its court, its special rule and any increase in the rival's paddle size.
fn describe_match(game: &DailyMatch, progress: &SavedProgress) -> String {
    let is_known = game.twist.mentions.is_none_or(|lesson| progress.was_taught(lesson));
    let twist = if is_known { game.twist.name } else { "a special rule" };
    let reach = match game.rival_paddle_percent.saturating_sub(100) {
        0 => String::new(),
        extra => format!(" The rival's paddle is {extra}% longer."),
    };
    format!("{} court, with {twist}.{reach}", capitalised(game.court.name()))
}

/// Starts the next match of `attempt`, after any lessons that the player has not had.
fn play(attempt: Attempt, progress: &SavedProgress, commands: &mut Commands) {
    let lessons = [Lesson::Aim, Lesson::Curve, Lesson::Smash].into_iter();
    let lessons = lessons.filter(|&lesson| !progress.was_taught(lesson)).collect();
    commands.queue(|world: &mut World| teach(world, lessons, Screen::Daily, start_daily_match(attempt)));
}

fn copy_result(attempt: &Attempt, progress: &SavedProgress, commands: &mut Commands) {
    let text = progress.attempts.share_text(attempt, progress.records.streaks(attempt.date).0);
    commands.queue(copy(text, "Result copied. Paste it into a chat to share it.".into()));
}

/// The score of each match of `attempt`, and any assists.
fn describe_attempt(attempt: &Attempt) -> String {
    let assists = Some(attempt.describe_assists()).filter(|assists| !assists.is_empty());
    let assists = assists.map(|assists| format!(" Assists: {assists}.")).unwrap_or_default();
    format!("Matches: {}.{assists}", attempt.describe_matches().replace(' ', ", "))
}

/// Adds the score of `attempt` to the result screen, and the buttons that lead on from it.
pub(crate) fn add_result_rows(
    menu: &mut Menu,
    attempt: &Attempt,
    progress: &SavedProgress,
    commands: &mut Commands,
) {
    let [first, best] = [progress.attempts.on(attempt.date).next(), progress.attempts.best_on(attempt.date)];
    menu.page.tiles.clear();
    menu.tile("Score", attempt.score());
    menu.tile("Matches won", attempt.wins());
    menu.tile("First score today", first.unwrap_or(attempt).score());
    menu.tile("Best score today", best.unwrap_or(attempt).score());
    menu.line(format!("+{MATCH_VALUE} per match won, +{POINT_WON_VALUE} per point won, -{POINT_LOST_COST} per point lost. Never below 0."));
    let game = attempt.run().next_match();
    if attempt.is_over() {
        if menu.button("Copy result", "Copy your score, to paste into a chat.") {
            copy_result(attempt, progress, commands);
        }
        if menu.button("Try again", "Start a new attempt from the first match.") {
            play(progress.attempts.begin(progress.today()), progress, commands);
        }
    } else if menu.button(
        "Next match",
        &format!("{}: {}", capitalised(game.rival.name()), describe_match(&game, progress)),
    ) {
        play(attempt.clone(), progress, commands);
    }
}

/// Adds the last row of a daily match's result screen.
pub(crate) fn add_quit_row(menu: &mut Menu, attempt: &Attempt, commands: &mut Commands) {
    let (label, help) = match attempt.is_over() {
        true => ("Back to menu", ""),
        false => ("Save and leave", "You can continue this run later."),
    };
    if menu.button(label, help) | menu.backed_out() {
        commands.queue(quit_to(Screen::Daily));
    }
}

/// A bar chart of the most matches won on each recent day.
fn chart(records: &Records, today: Date, theme: &Theme) -> Drawing {
    const MAX_BAR_HEIGHT: f32 = 44.0;
    const BASELINE: f32 = -42.0;
    let days = Vec::from_iter((0..CHART_DAYS).rev().filter_map(|ago| today.checked_sub(ago.days()).ok()));
    let most = days
        .iter()
        .filter_map(|&day| records.daily(day))
        .fold(MATCHES_TO_TOP_RIVAL, |most, run| most.max(run.won));
    let mut chart = Drawing::new(Vec2::new(PREVIEW_AREA.width(), 132.0));
    let title = format!("Matches won in the last {CHART_DAYS} days");
    let is_any_adjusted = days.iter().filter_map(|&day| records.daily(day)).any(|run| run.is_adjusted);
    chart.label(
        Vec2::Y * 46.0,
        title + if is_any_adjusted { " (* with assists)" } else { "" },
        SMALL_FONT,
        theme.dim,
    );
    let spacing = chart.size.x / CHART_DAYS as f32;
    for (index, &day) in days.iter().enumerate() {
        let (x, run) = ((index as f32 + 0.5) * spacing - chart.size.x / 2.0, records.daily(day));
        let height = 2.0 + MAX_BAR_HEIGHT * run.map_or(0.0, |run| run.won as f32 / most as f32);
        let color = if run.is_some() { theme.sides[0] } else { theme.line };
        chart.figures.push(Figure::rectangle(
            Vec2::new(x, BASELINE + height / 2.0),
            Vec2::new(spacing - 12.0, height),
            color,
        ));
        if let Some(Run { won, is_adjusted, .. }) = run {
            let label = format!("{won}{}", if is_adjusted { "*" } else { "" });
            chart.label(Vec2::new(x, BASELINE + height + 12.0), label, SMALL_FONT, theme.ink);
        }
        let color = if day == today { theme.ink } else { theme.dim };
        chart.label(Vec2::new(x, BASELINE - 14.0), day.day().to_string(), SMALL_FONT, color);
    }
    chart
}

/// Adds a row for each rival of `run`. Returns the match whose row has the focus.
fn list_rivals(menu: &mut Menu, run: Run, progress: &SavedProgress, theme: &Theme) -> Option<DailyMatch> {
    let mut focused = None;
    for won in 0..MATCHES_TO_TOP_RIVAL {
        let (game, is_beaten) = (Run::new(run.date, won).next_match(), run.won > won);
        let (label, help) =
            (format!("{}   {}", won + 1, capitalised(game.rival.name())), describe_match(&game, progress));
        if let Some(rival) = Rival::of(game.rival).filter(|_| menu.next_has_focus()) {
            let color = theme.tinted(rival.color, 1);
            menu.page.big_text = rival.name.clone();
            menu.page.accent = Some(color);
            menu.page.portraits.push((rival.face(if is_beaten { Mood::Beaten } else { Mood::Calm }), color));
            if won + 1 == MATCHES_TO_TOP_RIVAL {
                menu.line("If you win, you play Zenith again, with a longer paddle each time.");
            }
            focused = Some(game);
        }
        menu.disabled(&label, if is_beaten { "Beaten" } else { "" }, &help);
    }
    focused
}

fn daily(
    progress: SavedProgress,
    settings: Res<Settings>,
    theme: Res<Theme>,
    mut menu: ResMut<Menu>,
    mut preview: ResMut<Preview>,
    mut commands: Commands,
) {
    let (today, records, attempts) = (progress.today(), &progress.records, &progress.attempts);
    let (streak, longest) = records.streaks(today);
    menu.open(Layout::Side, "daily run");
    menu.page.tiles.extend(attempts.best_score().map(|score| ("Best score:".into(), score.to_string())));
    menu.tile("Most wins:", records.best_daily());
    menu.tile("Days in a row:", format!("{streak} (best {longest})"));

    let unfinished = attempts.unfinished(today);
    if let Some(attempt) = unfinished {
        let help = format!("Your run of {}, with a score of {} so far.", attempt.date, attempt.score());
        if menu.entry("Continue", &format!("Match {}", attempt.wins() + 1), &help) {
            play(attempt.clone(), &progress, &mut commands);
        }
    }
    let help = format!(
        "Play matches to {POINTS_TO_WIN} points until you lose one. Everyone gets the same rivals today, so you can compare scores."
    );
    if unfinished.is_none_or(|attempt| attempt.date != today)
        && menu.entry("Start", &today.to_string(), &help)
    {
        play(attempts.begin(today), &progress, &mut commands);
    }
    for (label, attempt) in
        [("Copy first attempt", attempts.on(today).next()), ("Copy today's best", attempts.best_on(today))]
    {
        let Some(attempt) = attempt else { continue };
        let help = format!("{} Copy it to paste into a chat.", describe_attempt(attempt));
        if menu.entry(label, &format!("Score {}", attempt.score()), &help) {
            copy_result(attempt, &progress, &mut commands);
        }
    }
    let run = unfinished.map_or(Run::new(today, 0), Attempt::run);
    let focused = list_rivals(&mut menu, run, &progress, &theme);
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
    menu.page.chart = focused.is_none().then(|| chart(records, today, &theme));
    let previewed = focused.unwrap_or_else(|| run.next_match());
    preview.0 = Some((previewed.rules(Side::Right, &settings), previewed.rival));
}

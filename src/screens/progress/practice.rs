//! The practice menu, the scoring of a running drill, and the results of drills and wall practice.

use bevy::prelude::*;
use strum::VariantArray;

use crate::computer::ComputerPlayers;
use crate::content::Lesson;
use crate::game::{GameEvent, MatchMode, Rules, Scoreboard};
use crate::screens::play::modes::{restart, start_drill, start_wall_practice};
use crate::screens::play::result::list_statistics;
use crate::screens::play::summary::MatchSummary;
use crate::screens::{AddScreen, Screen, quit_to, show};
use crate::session::drills::{BALLS_PER_DRILL, Drill, PERFECT_SCORE};
use crate::session::records::Records;
use crate::settings::Settings;
use crate::ui::{Layout, Menu, MenuSystems, Theme, capitalised};
use crate::view::PlaySound;
use crate::view::{DrillHud, HudState};
use pong_audio::Effect;

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Practice, practice_menu)
        .add_screen(Screen::WallResult, wall_result)
        .add_screen(Screen::DrillResult, drill_result)
        .add_systems(Update, score_drill.before(MenuSystems));
}

fn practice_menu(
    settings: Res<Settings>,
    records: Res<Records>,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    menu.open(Layout::Side, "practice");
    let best = |best: Option<u32>| best.map(|best| format!("Best {best}")).unwrap_or_default();
    let rally = Some(settings.best_rally.get().into()).filter(|&rally| rally > 0);
    if menu.entry("Wall", &best(rally), "Alone against a wall, until you miss.") {
        menu.remember_focus();
        commands.queue(start_wall_practice);
    }
    for &lesson in Lesson::VARIANTS {
        let (name, record) = (capitalised(&lesson.to_string()), records.drill(lesson));
        let help =
            format!("{name} {BALLS_PER_DRILL} balls into a target.\nA hit scores 1, and the bullseye 3.");
        if menu.entry(&format!("{name} drill"), &best(record), &help) {
            menu.remember_focus();
            commands.queue(start_drill(lesson, record.is_none()));
        }
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
}

/// Scores each ball of a drill, updates the drill's display, and records the final score unless the drill is
/// a demonstration.
#[expect(clippy::too_many_arguments, reason = "scoring a ball updates the display, sound and records")]
fn score_drill(
    mut events: MessageReader<GameEvent>,
    mode: Res<MatchMode>,
    rules: Res<Rules>,
    drill: Option<ResMut<Drill>>,
    mut computers: ResMut<ComputerPlayers>,
    mut records: ResMut<Records>,
    mut hud_state: ResMut<HudState>,
    mut sounds: MessageWriter<PlaySound>,
) {
    let Some((mut drill, wall)) = drill.zip(rules.wall).filter(|_| *mode == MatchMode::Drill) else {
        return events.clear();
    };
    for event in events.read() {
        let Some((verdict, points)) = drill.judge(event, wall) else { continue };
        hud_state.callout = Some((wall, verdict));
        sounds.write_batch(
            (points > 0).then(|| PlaySound::centred(if points > 1 { Effect::Goal } else { Effect::Brick })),
        );
        if drill.is_over() && !drill.is_demo {
            records.add_drill(drill.lesson, drill.score);
        }
    }
    computers.demonstrate(drill.order());
    let ball = format!("ball {} of {BALLS_PER_DRILL}", BALLS_PER_DRILL.min(drill.played + 1));
    hud_state.drill = Some(DrillHud {
        headline: if drill.is_demo { "watch".into() } else { ball },
        score: drill.score,
        best: drill.best_before,
        target: drill.target,
        heights: drill.target_sizes(),
    });
}

/// Opens a page that shows `score` and highlights it if it beats `best`. Returns the higher of the two.
fn open_score_page(menu: &mut Menu, theme: &Theme, heading: &str, score: u32, best: u32) -> u32 {
    menu.open(Layout::Column, if score > best { "new best!" } else { heading });
    (menu.page.big_text, menu.page.accent) =
        (score.to_string(), Some(if score > best { theme.gold } else { theme.dim }));
    best.max(score)
}

fn wall_result(
    score: Res<Scoreboard>,
    rules: Res<Rules>,
    theme: Res<Theme>,
    summary: Res<MatchSummary>,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    let best = open_score_page(&mut menu, &theme, "run over", score.longest_rally, summary.best_before);
    list_statistics(&mut menu, &summary, &score, &rules);
    menu.page.tiles[0] = ("Best rally".into(), best.to_string());
    menu.line(format!("A rally of {} beats your best.", best + 1));
    if menu.button("Retry", "") {
        commands.queue(restart(summary.mode, summary.players));
    }
    if menu.back("Quit") {
        commands.queue(quit_to(Screen::Practice));
    }
}

fn drill_result(drill: Res<Drill>, theme: Res<Theme>, mut menu: ResMut<Menu>, mut commands: Commands) {
    let best = open_score_page(&mut menu, &theme, "drill over", drill.score, drill.best_before);
    menu.line(format!("Your best is {best}, of {PERFECT_SCORE}."));
    for (label, help, is_demo) in [("Retry", "", false), ("Show me", "Watch the computer do it first.", true)]
    {
        if menu.button(label, help) {
            commands.queue(start_drill(drill.lesson, is_demo));
        }
    }
    if menu.back("Quit") {
        commands.queue(quit_to(Screen::Practice));
    }
}

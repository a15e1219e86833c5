//! The practice menu, the scoring of a running drill, and the results of drills and wall practice.

use bevy::prelude::*;
use strum::VariantArray;

use crate::computer::ComputerPlayers;
use crate::content::Lesson;
use crate::game::{GameEvent, Happened, MatchMode, Rules, Scoreboard};
use crate::screens::lessons::teach;
use crate::screens::play::modes::{leave_match, restart, start_drill, start_wall_practice};
use crate::screens::play::result::list_statistics;
use crate::screens::play::summary::{MatchSummary, SavedProgress};
use crate::screens::{AddScreen, Screen, show};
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
    progress: SavedProgress,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    menu.open(Layout::Side, "practice");
    let best = |best: Option<u32>| best.map(|best| format!("Best {best}")).unwrap_or_default();
    let rally = Some(settings.best_rally.get().into()).filter(|&rally| rally > 0);
    if menu.entry("Wall", &best(rally), "Hit the ball against a wall as many times as you can.") {
        menu.remember_focus();
        commands.queue(start_wall_practice);
    }
    for &lesson in Lesson::VARIANTS {
        let (name, record) = (capitalised(&lesson.to_string()), progress.records.drill(lesson));
        let help = format!(
            "Learn to {lesson}, then hit {BALLS_PER_DRILL} balls at a target.\nThe target scores 1, and its centre scores 3."
        );
        if menu.entry(&format!("{name} drill"), &best(record), &help) {
            menu.remember_focus();
            let lessons = Vec::from_iter((!progress.was_taught(lesson)).then_some(lesson));
            let start = start_drill(lesson, record.is_none());
            commands.queue(|world: &mut World| teach(world, lessons, Screen::Practice, start));
        }
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
}

/// The target stays in place this long after each ball, so that the player can see why it got its verdict.
const VERDICT_SECONDS: f32 = 0.6;

/// The latest ball of a drill.
struct Impact {
    /// Where the target was.
    target: f32,
    /// Where the ball met the wall, unless the player missed it.
    height: Option<f32>,
    /// When the next target appears.
    until: f32,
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
    time: Res<Time>,
    mut impact: Local<Option<Impact>>,
) {
    let Some((mut drill, wall)) = drill.zip(rules.wall).filter(|_| *mode == MatchMode::Drill) else {
        *impact = None;
        return events.clear();
    };
    for event in events.read() {
        let target = drill.target;
        let Some((verdict, points)) = drill.judge(event, wall) else { continue };
        let height = matches!(event.happened, Happened::Hit(_)).then_some(event.at.y);
        *impact = Some(Impact { target, height, until: time.elapsed_secs() + VERDICT_SECONDS });
        hud_state.callout = Some((wall, verdict));
        sounds.write_batch(
            (points > 0).then(|| PlaySound::centred(if points > 1 { Effect::Goal } else { Effect::Brick })),
        );
        if drill.is_over() && !drill.is_demo {
            records.add_drill(drill.lesson, drill.score);
        }
    }
    impact.take_if(|impact| time.elapsed_secs() > impact.until && !drill.is_over());
    computers.demonstrate(drill.order());
    let ball = format!("ball {} of {BALLS_PER_DRILL}", BALLS_PER_DRILL.min(drill.played + 1));
    hud_state.drill = Some(DrillHud {
        headline: if drill.is_demo { "watch".into() } else { ball },
        score: drill.score,
        best: drill.best_before,
        target: impact.as_ref().map_or(drill.target, |impact| impact.target),
        impact: impact.as_ref().and_then(|impact| impact.height),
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
    progress: SavedProgress,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    let best = open_score_page(&mut menu, &theme, "game over", score.longest_rally, summary.best_before);
    list_statistics(&mut menu, &summary, &score, &rules, &progress);
    menu.page.tiles[0] = ("Best rally".into(), best.to_string());
    menu.line(format!("Hit the ball {} times to beat your best.", best + 1));
    if menu.button("Try again", "") {
        commands.queue(restart(summary.mode, summary.players));
    }
    if menu.back("Back to menu") {
        commands.queue(leave_match(MatchMode::Practice));
    }
}

fn drill_result(drill: Res<Drill>, theme: Res<Theme>, mut menu: ResMut<Menu>, mut commands: Commands) {
    let best = open_score_page(&mut menu, &theme, "your score", drill.score, drill.best_before);
    menu.line(format!("Your best score is {best} out of {PERFECT_SCORE}."));
    for (label, help, is_demo) in
        [("Try again", "", false), ("Show me", "Watch the computer do it first.", true)]
    {
        if menu.button(label, help) {
            commands.queue(start_drill(drill.lesson, is_demo));
        }
    }
    if menu.back("Back to menu") {
        commands.queue(leave_match(MatchMode::Practice));
    }
}

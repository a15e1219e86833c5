//! Practice: the choice of the wall or a drill, a drill as it goes, and the end of either.

use bevy::prelude::*;

use crate::computer::Minds;
use crate::content::{Lesson, word};
use crate::game::{GameEvent, MatchMode, Rules, Scoreboard};
use crate::screens::play::lineup::Lineup;
use crate::screens::play::modes::{drill, practise, restart};
use crate::screens::play::result::list_figures;
use crate::screens::{Screen, Screens, leave_for, show};
use crate::session::drills::{BALLS, Drill, PERFECT};
use crate::session::records::Records;
use crate::settings::Settings;
use crate::ui::{Layout, Menu, MenuSystems, Theme, capitalised};
use crate::view::PlaySound;
use crate::view::{Drilled, Stage};
use pong_audio::Effect;

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Practice, choose)
        .add_screen(Screen::RunOver, run_over)
        .add_screen(Screen::DrillOver, drill_over)
        .add_systems(Update, follow_drill.before(MenuSystems));
}

fn choose(settings: Res<Settings>, records: Res<Records>, mut menu: ResMut<Menu>, mut commands: Commands) {
    menu.open(Layout::Side, "practice");
    let best = |best: Option<u32>| best.map(|best| format!("Best {best}")).unwrap_or_default();
    let rally = Some(settings.best_rally.get().into()).filter(|&rally| rally > 0);
    if menu.entry("Wall", &best(rally), "Alone against a wall, until you miss.") {
        menu.remember_focus();
        commands.queue(practise);
    }
    for lesson in Lesson::ALL {
        let (name, record) = (capitalised(&word(lesson)), records.drill(lesson));
        let help = format!("{name} {BALLS} balls into a target.\nA hit scores 1, and the bullseye 3.");
        if menu.entry(&format!("{name} drill"), &best(record), &help) {
            menu.remember_focus();
            commands.queue(drill(lesson, record.is_none()));
        }
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
}

#[expect(clippy::too_many_arguments, reason = "a ball is judged, shown, heard and recorded")]
fn follow_drill(
    mut events: MessageReader<GameEvent>,
    mode: Res<MatchMode>,
    rules: Res<Rules>,
    drill: Option<ResMut<Drill>>,
    mut minds: ResMut<Minds>,
    mut records: ResMut<Records>,
    mut stage: ResMut<Stage>,
    mut sounds: MessageWriter<PlaySound>,
) {
    let Some((mut drill, wall)) = drill.zip(rules.wall).filter(|_| *mode == MatchMode::Drill) else {
        return events.clear();
    };
    for event in events.read() {
        let Some((words, points)) = drill.judge(event, wall) else { continue };
        stage.call = Some((wall, words));
        sounds.write_batch(
            (points > 0).then(|| PlaySound::centred(if points > 1 { Effect::Goal } else { Effect::Brick })),
        );
        if drill.is_over() && !drill.is_shown {
            records.add_drill(drill.lesson, drill.score);
        }
    }
    minds.demonstrate(drill.order());
    let ball = format!("ball {} of {BALLS}", BALLS.min(drill.played + 1));
    stage.drill = Some(Drilled {
        headline: if drill.is_shown { "watch".into() } else { ball },
        score: drill.score,
        best: drill.best_before,
        target: drill.target,
        heights: drill.heights(),
    });
}

/// Opens the card for a score, and returns the best that there is now.
fn open_card(menu: &mut Menu, theme: &Theme, heading: &str, score: u32, best: u32) -> u32 {
    menu.open(Layout::Column, if score > best { "new best!" } else { heading });
    (menu.page.figure, menu.page.accent) =
        (score.to_string(), Some(if score > best { theme.gold } else { theme.dim }));
    best.max(score)
}

fn run_over(
    score: Res<Scoreboard>,
    rules: Res<Rules>,
    theme: Res<Theme>,
    lineup: Res<Lineup>,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    let best = open_card(&mut menu, &theme, "run over", score.longest_rally, lineup.best_before);
    list_figures(&mut menu, &lineup, &score, &rules);
    menu.page.tiles[0] = ("Best rally".into(), best.to_string());
    menu.line(format!("A rally of {} beats your best.", best + 1));
    if menu.button("Retry", "") {
        commands.queue(restart(lineup.mode, lineup.players));
    }
    if menu.back("Quit") {
        commands.queue(leave_for(Screen::Practice));
    }
}

fn drill_over(done: Res<Drill>, theme: Res<Theme>, mut menu: ResMut<Menu>, mut commands: Commands) {
    let best = open_card(&mut menu, &theme, "drill over", done.score, done.best_before);
    menu.line(format!("Your best is {best}, of {PERFECT}."));
    for (label, help, is_shown) in
        [("Retry", "", false), ("Show me", "Watch the computer do it first.", true)]
    {
        if menu.button(label, help) {
            commands.queue(drill(done.lesson, is_shown));
        }
    }
    if menu.back("Quit") {
        commands.queue(leave_for(Screen::Practice));
    }
}

//! The winner's screen.

use bevy::prelude::*;

use super::playing::restart;
use super::{Screen, Screens, leave_for, minutes_and_seconds, watch};
use crate::game::{COURT, Rules, Scoreboard};
use crate::online::Online;
use crate::replay::{Playback, Recorder};
use crate::ui::{Layout, Menu, Notice};
use crate::view::Stage;

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Result, result);
}

fn result(
    mut menu: ResMut<Menu>,
    (score, rules, stage): (Res<Scoreboard>, Res<Rules>, Res<Stage>),
    online: Option<ResMut<Online>>,
    mut commands: Commands,
) {
    let Some(winner) = score.winner() else { return };
    let heading = match stage.names[winner].as_str() {
        "you" => "you win!".to_owned(),
        _ if stage.names[0] == stage.names[1] => format!("{} wins", winner.name()),
        "easy" | "normal" | "hard" | "expert" if stage.names.contains(&"you".into()) => {
            "computer wins".to_owned()
        }
        name => format!("{name} wins"),
    };
    menu.open(Layout::Column, &heading);
    menu.page.accent = Some(winner as usize);
    menu.page.figure = format!("{} - {}", score.score[0], score.score[1]);
    menu.line(format!(
        "Time {}    Hits {}    Longest rally {}",
        minutes_and_seconds(score.seconds),
        score.hits,
        score.longest_rally
    ));
    let crossing = COURT.x / (score.fastest_ball * rules.speed_factor());
    menu.line(format!("The fastest ball flew a court's length in {crossing:.2} s"));

    let leaves = if online.is_some() { " This leaves the online game." } else { "" };
    match online {
        Some(online) => offer_rematch(&mut menu, online),
        None if menu.button("Rematch", "") => commands.queue(restart),
        None => {}
    }
    if menu.button("Watch again", &format!("Replay this match, in slow motion if you like.{leaves}")) {
        commands.queue(watch_again);
    }
    if menu.back("Quit") {
        commands.queue(leave_for(Screen::Title));
    }
}

fn offer_rematch(menu: &mut Menu, mut online: ResMut<Online>) {
    if let Some(failure) = online.failure() {
        return menu.line(failure.to_string());
    }
    menu.line(match online.game() {
        Some(game) if game.wants_rematch => "Waiting for the other player to agree...",
        Some(game) if game.peer_wants_rematch() => "The other player wants a rematch!",
        _ => "A rematch starts when both of you have asked for it.",
    });
    if menu.button("Rematch", "") {
        online.ask_for_rematch();
    }
}

fn watch_again(world: &mut World) {
    let watched = world.get_resource::<Playback>().map(|playback| Ok(playback.replay.clone()));
    let back = if world.contains_resource::<Online>() { Screen::Title } else { Screen::Result };
    match watched.or_else(|| world.get_resource::<Recorder>().map(Recorder::replay)) {
        Some(Ok(replay)) => watch(world, replay, back),
        Some(Err(error)) => {
            _ = world.write_message(Notice::problem(format!("The match cannot be replayed: {error}")))
        }
        None => {}
    }
}

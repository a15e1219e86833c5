//! The winner's screen.

use bevy::prelude::*;

use super::watching::watch;
use super::{Screen, Screens, leave_for, minutes_and_seconds, play};
use crate::game::{COURT, Driver, MatchBegan, Player, Players, Rules, Scoreboard, Side};
use crate::online::Online;
use crate::replay::{Playback, Recorder};
use crate::ui::{Layout, Menu, Notice};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Result, result).add_observer(|start: On<MatchBegan>, mut commands: Commands| {
        if start.driver != Driver::Replay {
            commands.insert_resource(Lineup { players: Players(start.players), driver: start.driver });
        }
    });
}

/// Who played the match. It outlasts watching that again.
#[derive(Resource)]
struct Lineup {
    players: Players,
    driver: Driver,
}

impl Lineup {
    fn heading(&self, winner: Side) -> String {
        match (self.players.lone_human(), self.players[winner]) {
            (Some(side), _) if side == winner => "you win!".into(),
            (Some(_), player) if player != Player::External => "computer wins".into(),
            (_, player) if player != Player::Human && player == self.players[winner.opposite()] => {
                format!("{} wins", winner.name())
            }
            _ => format!("{} wins", self.players.names(self.driver)[winner]),
        }
    }
}

fn result(
    score: Res<Scoreboard>,
    rules: Res<Rules>,
    lineup: Res<Lineup>,
    online: Option<ResMut<Online>>,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    let Some(winner) = score.winner() else { return };
    menu.open(Layout::Column, &lineup.heading(winner));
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
        None if menu.button("Rematch", "") => commands.queue(play(*lineup.players)),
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

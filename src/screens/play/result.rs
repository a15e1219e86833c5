//! The end of a match.

use bevy::prelude::*;

use super::hints::Advice;
use super::lineup::{Lineup, Progress};
use super::modes::{challenge, restart, screens_of};
use crate::content::Rival;
use crate::game::{Match, MatchMode, Player, Rules, Scoreboard, Side};
use crate::online::Online;
use crate::replay::{Playback, Recorder};
use crate::screens::online::room::status;
use crate::screens::progress::daily;
use crate::screens::progress::ladder::list_medals;
use crate::screens::replays::viewer::watch;
use crate::screens::workshop::Keeper;
use crate::screens::{Screen, Screens, leave_for, minutes_and_seconds, show};
use crate::session::daily::Run;
use crate::session::tally::Shots;
use crate::ui::{Layout, Menu, Notice, Theme, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Result, result);
}

/// The court is taken to be 16 m long, at Rapier's 100 units to a metre.
const KM_AN_HOUR: f32 = 0.036;

fn heading(lineup: &Lineup, winner: Side) -> String {
    let players = lineup.players;
    match (players.lone_human(), players[winner]) {
        (Some(side), _) if side == winner => "you win!".into(),
        (Some(_), _) if lineup.mode == MatchMode::Daily => "run over".into(),
        (Some(_), player) if Player::LEVELS.contains(&player) => "computer wins".into(),
        (_, player) if player != Player::Human && player == players[winner.opposite()] => {
            format!("{} wins", winner.name())
        }
        _ => format!("{} wins", lineup.names[winner]),
    }
}

pub(crate) fn list_figures(menu: &mut Menu, lineup: &Lineup, game: &Match, rules: &Rules) {
    // A lone player's own count, or else both sides'.
    let counted = |count: fn(&Shots) -> u32| match lineup.players.lone_human() {
        Some(side) => count(&lineup.tally.shots[side]).to_string(),
        None => lineup.tally.shots.each_ref().map(|shots| count(shots).to_string()).join(" - "),
    };
    menu.tile("Longest rally", game.longest_rally);
    menu.tile("Fastest, km/h", (game.fastest_ball * rules.speed_factor() * KM_AN_HOUR).round());
    if rules.shots.is_some() {
        // Two sides' swings would not fit.
        let swings = lineup.players.lone_human().map(|side| format!("/{}", lineup.tally.shots[side].swings));
        menu.tile("Smashes", counted(|shots| shots.smashes) + &swings.unwrap_or_default());
        menu.tile("Curves", counted(|shots| shots.curves));
    }
    menu.tile("Time", minutes_and_seconds(game.seconds));
}

#[expect(clippy::too_many_arguments, reason = "each has its own part of the page")]
fn result(
    score: Res<Scoreboard>,
    rules: Res<Rules>,
    theme: Res<Theme>,
    advice: Advice,
    progress: Progress,
    run: Option<Res<Run>>,
    mut online: Option<ResMut<Online>>,
    mut keeper: Keeper,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    let (Some(winner), lineup) = (score.winner(), &advice.lineup) else { return };
    let lost = lineup.players.lone_human() == Some(winner.opposite());
    menu.open(Layout::Column, &heading(lineup, winner));
    menu.page.accent = Some(if lost { theme.dim } else { theme.gold });
    let rival = |side: Side| Rival::of(lineup.players[side]).map(|rival| (side, rival));
    if let Some((side, rival)) = rival(winner).or(rival(winner.opposite())) {
        let (mood, words) = rival.at_the_end(side == winner);
        menu.page.portraits.push((rival.face(mood), theme.tinted(rival.color, side as usize)));
        menu.line(format!("{}: \"{words}\"", capitalised(&rival.name)));
    }
    if let MatchMode::Ladder(rung) = lineup.mode {
        list_medals(&mut menu, rung, lineup.new_medals, &progress, &theme);
    }
    menu.page.figure = format!("{} - {}", score.score[0], score.score[1]);
    list_figures(&mut menu, lineup, &score, &rules);
    let wins = online.as_ref().map_or(lineup.wins, |online| online.wins().unwrap_or_default());
    if wins[0] + wins[1] > 1 {
        let [left, right] =
            Side::ALL.map(|side| format!("{} {}", capitalised(&lineup.names[side]), wins[side]));
        menu.line(format!("Matches won: {left}, {right}"));
    }
    if let Some(words) = advice.next(!lost, menu.device()) {
        menu.line(words);
    }

    if let MatchMode::Ladder(rung) = lineup.mode
        && let Some(next) = Player::RIVALS.get(rung + 1).filter(|_| !lost)
        && menu.button(&format!("Play {}", capitalised(next.name())), "")
    {
        commands.queue(challenge(rung + 1));
    }
    let is_ladder = matches!(lineup.mode, MatchMode::Ladder(_));
    match &mut online {
        None if let Some(run) = run.filter(|_| lineup.mode == MatchMode::Daily) => {
            daily::offer_next(&mut menu, (*run, !lost), &progress, &mut commands);
        }
        Some(online) => offer_another(&mut menu, online),
        None if menu.button(if is_ladder && lost { "Retry" } else { "Rematch" }, "") => {
            commands.queue(restart(lineup.mode, lineup.players))
        }
        None => {}
    }
    for (label, help, only_best) in [
        ("Best point", "See it again, and save it as a clip.", true),
        ("Watch again", "Replay this match, slowly if you like.", false),
    ] {
        if menu.button(label, help) {
            // No match may begin while they watch.
            online.iter_mut().for_each(|online| online.wishes_mut().ready = false);
            commands.queue(move |world: &mut World| watch_again(world, only_best));
        }
    }
    keeper.offer(&mut menu, rules.layout);
    match online {
        Some(_) if menu.back("Back to the room") => commands.queue(show(Screen::Room)),
        None if menu.back("Quit") => commands.queue(leave_for(screens_of(lineup.mode).home)),
        _ => {}
    }
}

/// Its row stays whatever the room does, so that no other moves under the focus.
fn offer_another(menu: &mut Menu, online: &mut Online) {
    menu.line(status(online));
    if menu.button_if(online.failure().is_none(), "Play again", "Say that you are ready for your next match.")
    {
        online.get_ready();
    }
}

fn watch_again(world: &mut World, only_best: bool) {
    let watched = world.get_resource::<Playback>().map(|playback| Ok(playback.replay.clone()));
    match watched.or_else(|| world.get_resource::<Recorder>().map(Recorder::replay)) {
        Some(Ok(replay)) => watch(world, replay, Screen::Result, only_best),
        Some(Err(error)) => {
            _ = world.write_message(Notice::problem(format!("The match cannot be replayed: {error}")))
        }
        None => {}
    }
}

//! The result screen at the end of a match.

use bevy::prelude::*;

use super::hints::Hints;
use super::modes::{challenge, leave_match, restart};
use super::summary::{MatchSummary, SavedProgress};
use crate::content::{Lesson, Rival};
use crate::game::{Match, MatchMode, Player, Rules, Scoreboard, Side};
use crate::replay::{Playback, Recorder};
use crate::screens::progress::daily;
use crate::screens::progress::ladder::list_medals;
use crate::screens::replays::viewer::watch;
use crate::screens::room_status::{RoomRequest, RoomStatus};
use crate::screens::workshop::SaveCourtPrompt;
use crate::screens::{AddScreen, Screen, minutes_and_seconds, show};
use crate::session::attempts::Attempt;
use crate::session::tally::ShotCounts;
use crate::ui::{Layout, Menu, Notice, Theme, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Result, result);
}

/// Converts court units per second to km/h. At Rapier's 100 units to a metre, the court is 16 m long.
const KMH_PER_UNIT_SPEED: f32 = 0.036;

fn heading(summary: &MatchSummary, winner: Side) -> String {
    let players = summary.players;
    match (players.lone_human(), players[winner]) {
        (Some(side), _) if side == winner => "you win!".into(),
        (Some(_), _) if summary.mode == MatchMode::Daily => "run over".into(),
        (Some(_), player) if Player::LEVELS.contains(&player) => "computer wins".into(),
        (_, player) if player != Player::Human && player == players[winner.opposite()] => {
            format!("{} wins", winner.name())
        }
        _ => format!("{} wins", summary.names[winner]),
    }
}

/// Adds the match's statistics to the menu as tiles, starting with the longest rally.
pub(crate) fn list_statistics(
    menu: &mut Menu,
    summary: &MatchSummary,
    game: &Match,
    rules: &Rules,
    progress: &SavedProgress,
) {
    // With one human player, show only their count. Otherwise show the counts of both sides.
    let counted = |count: fn(&ShotCounts) -> u32| match summary.players.lone_human() {
        Some(side) => count(&summary.tally.shots[side]).to_string(),
        None => summary.tally.shots.each_ref().map(|shots| count(shots).to_string()).join(" - "),
    };
    menu.tile("Longest rally", game.longest_rally);
    menu.tile("Top speed, km/h", (game.fastest_ball * rules.speed_factor() * KMH_PER_UNIT_SPEED).round());
    if rules.shots.is_some() && progress.was_taught(Lesson::Smash) {
        // Smash attempts (swings) are shown only with one human player: the tile has no room for both sides.
        let swings =
            summary.players.lone_human().map(|side| format!(" of {}", summary.tally.shots[side].swings));
        menu.tile("Smashes", counted(|shots| shots.smashes) + &swings.unwrap_or_default());
    }
    if rules.shots.is_some() && progress.was_taught(Lesson::Curve) {
        menu.tile("Curves", counted(|shots| shots.curves));
    }
    menu.tile("Time", minutes_and_seconds(game.seconds));
}

#[expect(clippy::too_many_arguments, reason = "each parameter supplies a different part of the page")]
fn result(
    score: Res<Scoreboard>,
    rules: Res<Rules>,
    theme: Res<Theme>,
    hints: Hints,
    attempt: Option<Res<Attempt>>,
    room: Option<Res<RoomStatus>>,
    mut save_prompt: SaveCourtPrompt,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    let (Some(winner), summary) = (score.winner(), &hints.summary) else { return };
    let (progress, attempt) = (&hints.progress, attempt.filter(|_| summary.mode == MatchMode::Daily));
    let lost = summary.players.lone_human() == Some(winner.opposite());
    menu.open(Layout::Column, &heading(summary, winner));
    menu.page.accent = Some(if lost { theme.dim } else { theme.gold });
    let rival = |side: Side| Rival::of(summary.players[side]).map(|rival| (side, rival));
    if let Some((side, rival)) = rival(winner).or(rival(winner.opposite())) {
        let (mood, text) = rival.post_match_reaction(side == winner);
        menu.page.portraits.push((rival.face(mood), theme.tinted(rival.color, side as usize)));
        menu.line(format!("{}: \"{text}\"", capitalised(&rival.name)));
    }
    if let MatchMode::Ladder(rung) = summary.mode {
        list_medals(&mut menu, rung, summary.new_medals, progress, &theme);
    }
    menu.score(score.score, &summary.names);
    list_statistics(&mut menu, summary, &score, &rules, progress);
    let wins = room.as_ref().map_or(summary.wins, |room| room.wins);
    if wins[0] + wins[1] > 1 {
        let [left, right] =
            Side::ALL.map(|side| format!("{} {}", capitalised(&summary.names[side]), wins[side]));
        menu.line(format!("Matches won: {left}, {right}"));
    }
    if let Some(text) = hints.tip(!lost, menu.device()) {
        menu.line(text);
    }

    if let MatchMode::Ladder(rung) = summary.mode
        && let Some(next) = Player::RIVALS.get(rung + 1).filter(|_| !lost)
        && menu.button(&format!("Next rival: {}", capitalised(next.name())), "")
    {
        commands.queue(challenge(rung + 1));
    }
    let is_ladder = matches!(summary.mode, MatchMode::Ladder(_));
    match &room {
        None if let Some(attempt) = &attempt => {
            daily::add_result_rows(&mut menu, attempt, progress, &mut commands)
        }
        Some(room) => add_play_again_row(&mut menu, room, &mut commands),
        None if menu.button(if is_ladder && lost { "Try again" } else { "Rematch" }, "") => {
            commands.queue(restart(summary.mode, summary.players))
        }
        None => {}
    }
    for (label, help, loop_best_point) in [
        ("Watch best point", "See it again, and save it as a clip.", true),
        ("Watch replay", "See the whole match again.", false),
    ] {
        if menu.button(label, help) {
            // Stop being ready, so that no online match starts during the replay.
            commands.trigger(RoomRequest::SetReady(false));
            commands.queue(move |world: &mut World| open_match_replay(world, loop_best_point));
        }
    }
    save_prompt.offer(&mut menu, rules.layout);
    match room {
        None if let Some(attempt) = &attempt => daily::add_quit_row(&mut menu, attempt, &mut commands),
        Some(_) if menu.back("Back to the room") => commands.queue(show(Screen::Room)),
        None if menu.back("Back to menu") => commands.queue(leave_match(summary.mode)),
        _ => {}
    }
}

/// Adds the room's status and the Play again button. After a connection failure the button is disabled but
/// stays in place, so that no other row moves under the focus.
fn add_play_again_row(menu: &mut Menu, room: &RoomStatus, commands: &mut Commands) {
    menu.line(&room.summary);
    if menu.button_if(
        room.is_connected,
        "Play again",
        "Tell the others that you are ready for your next match.",
    ) {
        commands.trigger(RoomRequest::SetReady(true));
    }
}

/// Opens the replay of the finished match.
fn open_match_replay(world: &mut World, loop_best_point: bool) {
    let watched = world.get_resource::<Playback>().map(|playback| Ok(playback.replay.clone()));
    match watched.or_else(|| world.get_resource::<Recorder>().map(Recorder::replay)) {
        Some(Ok(replay)) => watch(world, replay, Screen::Result, loop_best_point),
        Some(Err(error)) => {
            _ = world.write_message(Notice::problem(format!("The match cannot be replayed: {error}")))
        }
        None => {}
    }
}

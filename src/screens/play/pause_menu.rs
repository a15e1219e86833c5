//! The pause menu.

use bevy::prelude::*;

use super::in_match::{PauseRequests, RESUME_SECONDS};
use super::modes::{leave_match, restart};
use super::pause::PauseState;
use super::summary::MatchSummary;
use crate::game::{MatchMode, Rules, Scoreboard};
use crate::screens::confirm::confirm;
use crate::screens::room_status::{RoomRequest, RoomStatus};
use crate::screens::workshop::SaveCourtPrompt;
use crate::screens::{AddScreen, Screen, show};
use crate::ui::{Layout, Menu};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Paused, pause_menu);
}

#[expect(clippy::too_many_arguments, reason = "each parameter supplies a different part of the page")]
fn pause_menu(
    score: Res<Scoreboard>,
    summary: Res<MatchSummary>,
    rules: Res<Rules>,
    room: Option<Res<RoomStatus>>,
    requests: Res<PauseRequests>,
    mut menu: ResMut<Menu>,
    mut pause: ResMut<PauseState>,
    mut save_prompt: SaveCourtPrompt,
    mut commands: Commands,
) {
    let (is_local, is_daily) = (room.is_none(), summary.mode == MatchMode::Daily);
    menu.open(Layout::Column, if is_local { "paused" } else { "menu" });
    if rules.wall.is_none() {
        menu.score(score.score, &summary.names);
    }
    if let Some(room) = &room {
        menu.line(
            room.warning.as_deref().unwrap_or("An online match cannot be paused. It is still going on."),
        );
    }
    // The pause key resumes, unless it is also a key that navigates the menu.
    if menu.back("Resume") || requests.by_player && !menu.pressed() || score.winner().is_some() {
        pause.resume_seconds = if is_local { RESUME_SECONDS } else { 0.0 };
        commands.queue(show(Screen::Playing));
    }
    if is_local && !is_daily && menu.destructive("Restart", "Start again from the beginning.") {
        commands.queue(restart(summary.mode, summary.players));
    }
    save_prompt.offer(&mut menu, rules.layout);
    for (label, screen) in [("How to play", Screen::HowToPlay), ("Options", Screen::Options)] {
        if menu.link(label, "") {
            commands.queue(show(screen));
        }
    }
    if !is_local && menu.destructive("Give up", "Lose this match, and go back to the room.") {
        commands.trigger(RoomRequest::GiveUp);
    }
    if menu.destructive("Leave match", "") {
        let quit = leave_match(summary.mode);
        let warning = match room {
            Some(room) if room.is_host => "You will lose this match, and the room will close for everyone.",
            Some(_) => "You will lose this match, and leave the room.",
            None if is_daily => "You will lose this match, which ends your run. Your score so far is kept.",
            None => return commands.queue(quit),
        };
        commands.queue(confirm("leave match?", warning.into(), "Leave match", quit));
    }
}

//! Announces who joins or leaves a room, alerts a player whose turn it is, and notices when they are away.

use bevy::prelude::*;

use crate::game::{MatchBegan, MatchMode};
use crate::online::{Member, RoomClient};
use crate::platform::ask_for_attention;
use crate::screens::{Screen, show};
use crate::ui::{Menu, MenuSystems, Notice, window_has_focus};
use crate::view::PlaySound;
use pong_audio::Effect;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (announce_members, detect_absence, alert_when_awaited).after(MenuSystems))
        .add_observer(|start: On<MatchBegan>, mut commands: Commands| {
            if start.mode == MatchMode::Online {
                commands.queue(alert_player);
            }
        });
}

/// A player stops being ready once their window has been unfocused for this long. A shorter look at another
/// window, such as a second copy of the game, leaves them ready.
const ABSENT_SECONDS: f32 = 15.0;

/// Plays the alert sound, and asks the desktop to draw attention to the window.
fn alert_player(world: &mut World) {
    world.write_message(PlaySound::centred(Effect::Call));
    ask_for_attention(world);
}

/// Shows a notice when a member joins or leaves. If one of the room's pages is open, a join also alerts the
/// player and closes the waiting page.
fn announce_members(
    online: Option<Res<RoomClient>>,
    screen: Res<State<Screen>>,
    mut known: Local<Vec<Member>>,
    mut commands: Commands,
) {
    let Some((online, room)) = online.as_ref().and_then(|online| Some((online, online.room()?))) else {
        return known.clear();
    };
    if *known == room.members {
        return;
    }
    let is_new = |member: &&Member| {
        member.peer_id != online.peer_id() && known.iter().all(|old| old.peer_id != member.peer_id)
    };
    let (joined, left) =
        (room.members.iter().find(is_new), known.iter().find(|old| room.member(old.peer_id).is_none()));
    for (member, verb) in [(left, "left"), (joined.filter(|_| !known.is_empty()), "joined")] {
        member.inspect(|member| {
            _ = commands.write_message(Notice::about("room", format!("{} {verb} the room", member.name)))
        });
    }
    if joined.is_some() && screen.is_room_page() {
        commands.queue(alert_player);
        if **screen == Screen::Waiting {
            commands.queue(show(if online.is_spectating() { Screen::Playing } else { Screen::Room }));
        }
    }
    known.clone_from(&room.members);
}

/// Marks a human player who has been away for [`ABSENT_SECONDS`] as not ready, so that no match starts
/// without them.
fn detect_absence(
    online: Option<ResMut<RoomClient>>,
    windows: Query<&Window>,
    menu: Res<Menu>,
    time: Res<Time<Real>>,
    mut seconds_away: Local<f32>,
) {
    // A key press counts as being present: with no window manager, the window never gets the focus.
    let is_present = window_has_focus(&windows) || menu.any_press();
    *seconds_away = if is_present { 0.0 } else { *seconds_away + time.delta_secs() };
    if let Some(mut online) = online.filter(|_| *seconds_away > ABSENT_SECONDS) {
        online.clear_human_ready();
    }
}

/// Alerts a player whose window is unfocused when their opponent starts waiting for them.
fn alert_when_awaited(
    online: Option<Res<RoomClient>>,
    windows: Query<&Window>,
    mut was_awaited: Local<bool>,
    mut commands: Commands,
) {
    let is_awaited = online.is_some_and(|online| online.is_last_to_be_ready());
    if !std::mem::replace(&mut *was_awaited, is_awaited) && is_awaited && !window_has_focus(&windows) {
        commands.queue(alert_player);
    }
}

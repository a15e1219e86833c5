//! Says who comes and goes, calls a player who has looked away, and keeps a match from starting without them.

use bevy::prelude::*;

use crate::game::{MatchBegan, MatchMode};
use crate::online::{Member, Online};
use crate::platform::ask_for_attention;
use crate::screens::{Screen, show};
use crate::ui::{Menu, MenuSystems, Notice, has_focus};
use crate::view::PlaySound;
use pong_audio::Effect;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (greet, notice_absence, call_when_awaited).after(MenuSystems)).add_observer(
        |start: On<MatchBegan>, mut commands: Commands| {
            if start.mode == MatchMode::Online {
                commands.queue(call);
            }
        },
    );
}

/// A shorter look at another window, such as the other end's on the same desk, leaves a player ready.
const ABSENT_SECONDS: f32 = 15.0;

fn call(world: &mut World) {
    world.write_message(PlaySound::centred(Effect::Call));
    ask_for_attention(world);
}

fn greet(
    online: Option<Res<Online>>,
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
    let is_new =
        |member: &&Member| member.seat != online.seat() && known.iter().all(|old| old.seat != member.seat);
    let (came, went) =
        (room.members.iter().find(is_new), known.iter().find(|old| room.member(old.seat).is_none()));
    for (member, verb) in [(went, "left"), (came.filter(|_| !known.is_empty()), "joined")] {
        member.inspect(|member| {
            _ = commands.write_message(Notice::about("room", format!("{} has {verb}", member.name)))
        });
    }
    if came.is_some() && screen.is_in_a_room() {
        commands.queue(call);
        if **screen == Screen::Waiting {
            commands.queue(show(if online.is_spectating() { Screen::Playing } else { Screen::Room }));
        }
    }
    known.clone_from(&room.members);
}

fn notice_absence(
    online: Option<ResMut<Online>>,
    windows: Query<&Window>,
    menu: Res<Menu>,
    time: Res<Time<Real>>,
    mut away: Local<f32>,
) {
    // With no window manager, keys can reach a window that never had the focus.
    *away = if has_focus(&windows) || menu.any_press() { 0.0 } else { *away + time.delta_secs() };
    if let Some(mut online) = online.filter(|_| *away > ABSENT_SECONDS) {
        online.step_away();
    }
}

fn call_when_awaited(
    online: Option<Res<Online>>,
    windows: Query<&Window>,
    mut was_awaited: Local<bool>,
    mut commands: Commands,
) {
    let is_awaited = online.is_some_and(|online| online.is_awaited());
    if !std::mem::replace(&mut *was_awaited, is_awaited) && is_awaited && !has_focus(&windows) {
        commands.queue(call);
    }
}

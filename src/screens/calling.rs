//! Calls an online player who has looked away, and keeps the match from starting without them.

use bevy::prelude::*;

use crate::game::{MatchBegan, Purpose};
use crate::online::{Game, Online};
use crate::platform::ask_for_attention;
use crate::sound::{Effect, Sound};
use crate::ui::{Menu, MenuSystems, has_focus};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (notice_absence, call_when_awaited).after(MenuSystems)).add_observer(
        |start: On<MatchBegan>, mut commands: Commands| {
            if start.purpose == Purpose::Online {
                commands.queue(call);
            }
        },
    );
}

/// A shorter look at another window, such as the other end's on the same desk, leaves a player ready.
const ABSENT_SECONDS: f32 = 15.0;

fn call(world: &mut World) {
    world.write_message(Sound::centred(Effect::Call));
    ask_for_attention(world);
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
    let is_awaited = online.is_some_and(|online| online.game().is_some_and(Game::is_awaited));
    if !std::mem::replace(&mut *was_awaited, is_awaited) && is_awaited && !has_focus(&windows) {
        commands.queue(call);
    }
}

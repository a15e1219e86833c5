//! Steering with the mouse: its height in the window is a height in the court.

use bevy::ecs::system::NonSendMarker;
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorMoved, CursorOptions, PrimaryWindow};

use super::pointer::Pointer;
use super::{DeviceSystems, Devices};
use crate::game::{Players, WORLD};
use crate::ui::{Layout, Menu, MenuSystems};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, follow_mouse.in_set(DeviceSystems))
        .add_systems(Update, hold_pointer.after(MenuSystems));
}

/// The logical pixels that the mouse must move to take a paddle, so that a nudge does not.
const DELIBERATE_MOVE: f32 = 8.0;

fn follow_mouse(
    window: Single<&Window, With<PrimaryWindow>>,
    menu: Res<Menu>,
    mut moves: MessageReader<CursorMoved>,
    mut pointer: ResMut<Pointer>,
    mut rested_at: Local<Option<Vec2>>,
) {
    let at = moves.read().fold(None, |_, event| {
        rested_at.get_or_insert(event.position - event.delta.unwrap_or_default());
        Some(event.position)
    });
    if menu.page.layout != Layout::Hidden {
        *rested_at = None;
        return pointer.let_go();
    }
    let is_deliberate =
        |at: &Vec2| pointer.steers() || rested_at.is_some_and(|rest| at.distance(rest) >= DELIBERATE_MOVE);
    let at = at.filter(is_deliberate).inspect(|_| *rested_at = None);
    pointer.follow(at.map(|at| (window.height() / 2.0 - at.y) * (WORLD / window.size()).max_element()));
}

/// In play the pointer is hidden, and while it steers it cannot slip out of the window.
fn hold_pointer(
    menu: Res<Menu>,
    pointer: Res<Pointer>,
    devices: Res<Devices>,
    players: Res<Players>,
    window: Single<(&Window, &mut CursorOptions), With<PrimaryWindow>>,
    _main_thread: NonSendMarker,
) {
    let (window, mut cursor) = window.into_inner();
    let visible = menu.page.layout != Layout::Hidden;
    let steers =
        !visible && window.focused && devices.mouse && pointer.steers() && players.humans().count() > 0;
    let grab_mode = if steers { CursorGrabMode::Confined } else { CursorGrabMode::None };
    // On Windows, winit pins a cursor that is both hidden and confined to the window's centre.
    // So while the cursor is confined there, it is hidden without telling winit.
    let visible = visible || cfg!(windows) && steers;
    #[cfg(windows)]
    super::windows_cursor::set_hidden(steers);
    if (cursor.visible, cursor.grab_mode) != (visible, grab_mode) {
        (cursor.visible, cursor.grab_mode) = (visible, grab_mode);
    }
}

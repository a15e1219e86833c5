//! Mouse steering: maps the cursor's height in the window to a height in the court, and hides and confines
//! the cursor during play.

use bevy::ecs::system::NonSendMarker;
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorMoved, CursorOptions, PrimaryWindow};

use super::pointer::{Pointer, court_height};
use super::{DeviceSystems, Devices};
use crate::game::Players;
use crate::ui::{Layout, Menu, MenuSystems};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, follow_mouse.in_set(DeviceSystems))
        .add_systems(Update, update_cursor.after(MenuSystems));
}

/// How far the mouse must move to take control of a paddle, in logical pixels. Smaller movements are ignored
/// as accidental.
const TAKEOVER_DISTANCE: f32 = 8.0;

fn follow_mouse(
    window: Single<&Window, With<PrimaryWindow>>,
    menu: Res<Menu>,
    touches: Res<Touches>,
    mut moves: MessageReader<CursorMoved>,
    mut pointer: ResMut<Pointer>,
    mut resting_position: Local<Option<Vec2>>,
) {
    let at = moves.read().fold(None, |_, event| {
        resting_position.get_or_insert(event.position - event.delta.unwrap_or_default());
        Some(event.position)
    });
    // X11 moves the cursor with the first finger on a touch screen.
    let is_touching = touches.iter().chain(touches.iter_just_released()).next().is_some();
    if menu.page.layout != Layout::Hidden || is_touching {
        *resting_position = None;
        return pointer.release();
    }
    let is_deliberate = |at: &Vec2| {
        pointer.is_steering() || resting_position.is_some_and(|rest| at.distance(rest) >= TAKEOVER_DISTANCE)
    };
    let at = at.filter(is_deliberate).inspect(|_| *resting_position = None);
    pointer.follow(at.map(|at| court_height(&window, at)));
}

/// Hides the cursor during play, and confines it to the window while the mouse is steering.
fn update_cursor(
    menu: Res<Menu>,
    pointer: Res<Pointer>,
    devices: Res<Devices>,
    players: Res<Players>,
    window: Single<(&Window, &mut CursorOptions), With<PrimaryWindow>>,
    _main_thread: NonSendMarker,
) {
    let (window, mut cursor) = window.into_inner();
    let visible = menu.page.layout != Layout::Hidden;
    let is_steering =
        !visible && window.focused && devices.mouse && pointer.is_steering() && players.humans().count() > 0;
    let grab_mode = if is_steering { CursorGrabMode::Confined } else { CursorGrabMode::None };
    // On Windows, winit pins a cursor that is both hidden and confined to the window's centre.
    // So on Windows, we tell winit that a confined cursor is visible, and hide the cursor ourselves.
    let visible = visible || cfg!(windows) && is_steering;
    #[cfg(windows)]
    super::windows_cursor::set_hidden(is_steering);
    if (cursor.visible, cursor.grab_mode) != (visible, grab_mode) {
        (cursor.visible, cursor.grab_mode) = (visible, grab_mode);
    }
}

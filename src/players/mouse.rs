//! Steering with the mouse: its height in the window is a height in the court.

use bevy::prelude::*;
use bevy::window::{CursorMoved, CursorOptions, PrimaryWindow};

use super::DeviceSystems;
use super::devices::Pointer;
use crate::game::WORLD;
use crate::ui::{Layout, Menu, MenuSystems};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, follow_mouse.in_set(DeviceSystems))
        .add_systems(Update, hide_cursor.after(MenuSystems));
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
        (pointer.0, *rested_at) = default();
    } else if let Some((at, rest)) = at.zip(*rested_at)
        && (pointer.0.is_some() || at.distance(rest) >= DELIBERATE_MOVE)
    {
        *rested_at = None;
        pointer.0 = Some((window.height() / 2.0 - at.y) * (WORLD / window.size()).max_element());
    }
}

fn hide_cursor(menu: Res<Menu>, cursor: Single<&mut CursorOptions, With<PrimaryWindow>>) {
    let shown = menu.page.layout != Layout::Hidden;
    cursor.into_inner().map_unchanged(|cursor| &mut cursor.visible).set_if_neq(shown);
}

//! Fits the court into the window, and maps the mouse into the court.

use bevy::camera::ScalingMode;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::window::{CursorMoved, CursorOptions, PrimaryWindow};

use super::effects::Moments;
use super::{Stage, ViewSystems};
use crate::players::{DeviceSystems, Pointer};
use crate::ui::{Layout, Menu, Theme};

pub(super) fn plugin(app: &mut App) {
    let scaling_mode = ScalingMode::AutoMin { min_width: WORLD.x, min_height: WORLD.y };
    app.init_resource::<ClearColor>()
        .add_systems(Startup, move |mut commands: Commands| {
            // Shapes bring their own soft edges, so nothing needs multisampling.
            let projection = Projection::Orthographic(OrthographicProjection {
                scaling_mode,
                ..OrthographicProjection::default_2d()
            });
            commands.spawn((Camera2d, projection, Msaa::Off, Tonemapping::None, DebandDither::Disabled));
        })
        .add_systems(PreUpdate, follow_mouse.in_set(DeviceSystems))
        .add_systems(Update, (frame_court, hide_cursor).in_set(ViewSystems));
}

/// The part of the world that is always in view: the court and its margins.
pub(crate) const WORLD: Vec2 = Vec2::new(1920.0, 1080.0);

/// The zoom and lift that make room for a bar of controls under the court.
const ABOVE_BAR: (f32, f32) = (1.24, -126.0);

/// The logical pixels that the mouse must move to take a paddle, so that a nudge does not.
const DELIBERATE_MOVE: f32 = 8.0;

fn frame_court(
    (stage, menu, theme, moments): (Res<Stage>, Res<Menu>, Res<Theme>, Res<Moments>),
    camera: Single<&mut Transform, With<Camera2d>>,
    mut clear: ResMut<ClearColor>,
) {
    let (zoom, lift) = if menu.page.layout == Layout::Bar && !stage.hidden { ABOVE_BAR } else { (1.0, 0.0) };
    let centre = Vec2::Y * lift + moments.shake();
    let pose = Transform::from_translation(centre.extend(0.0)).with_scale(Vec3::new(zoom, zoom, 1.0));
    camera.into_inner().set_if_neq(pose);
    if theme.is_changed() {
        clear.0 = theme.background;
    }
}

fn follow_mouse(
    (window, menu): (Single<&Window, With<PrimaryWindow>>, Res<Menu>),
    mut moves: MessageReader<CursorMoved>,
    (mut pointer, mut rested_at): (ResMut<Pointer>, Local<Option<Vec2>>),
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

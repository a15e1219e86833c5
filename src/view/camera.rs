//! Fits the court into the window.

use bevy::camera::ScalingMode;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;

use super::ViewSystems;
use super::effects::EffectTimers;
use crate::game::{COURT, MatchMode, WORLD};
use crate::ui::{CANVAS, EDITOR_AREA, Layout, Menu, PREVIEW_AREA, Theme};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<ClearColor>()
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn((MainCamera, camera())))
        .add_systems(Update, frame_court.in_set(ViewSystems));
}

/// Marks the window's camera, as opposed to the camera that captures clips.
#[derive(Component)]
struct MainCamera;

/// A camera that shows the court and its margins.
pub(crate) fn camera() -> impl Bundle {
    let scaling_mode = ScalingMode::AutoMin { min_width: WORLD.x, min_height: WORLD.y };
    let projection = Projection::Orthographic(OrthographicProjection {
        scaling_mode,
        ..OrthographicProjection::default_2d()
    });
    // Shapes have soft edges in their images, so nothing needs multisampling.
    (Camera2d, projection, Msaa::Off, Tonemapping::None, DebandDither::Disabled)
}

/// The camera's scale and y position that make room for a bar of controls under the court, and for a
/// notice above it.
const ABOVE_BAR: (f32, f32) = (1.3, -116.0);

/// The camera's scale and position that fit the court into `area` of the UI canvas.
fn fit_court_into(area: Rect) -> (f32, Vec2) {
    let units = COURT.x / area.width();
    (units * CANVAS.x / WORLD.x, (CANVAS / 2.0 - area.center()) * Vec2::new(units, -units))
}

/// Zooms and moves the camera to suit the current menu's layout, and adds the camera shake. Also keeps the
/// clear colour equal to the theme's background.
fn frame_court(
    mode: Res<MatchMode>,
    menu: Res<Menu>,
    theme: Res<Theme>,
    timers: Res<EffectTimers>,
    camera: Single<&mut Transform, With<MainCamera>>,
    mut clear: ResMut<ClearColor>,
) {
    let (zoom, centre) = match menu.page.layout {
        Layout::Bar if *mode != MatchMode::Hidden => (ABOVE_BAR.0, Vec2::Y * ABOVE_BAR.1 + timers.shake()),
        Layout::Title | Layout::Side => fit_court_into(PREVIEW_AREA),
        Layout::Editor { .. } => fit_court_into(EDITOR_AREA),
        Layout::Hidden => (1.0, timers.shake()),
        // No camera shake while the match is behind a menu.
        _ => (1.0, Vec2::ZERO),
    };
    let pose = Transform::from_translation(centre.extend(0.0)).with_scale(Vec3::new(zoom, zoom, 1.0));
    camera.into_inner().set_if_neq(pose);
    if theme.is_changed() {
        clear.0 = theme.background;
    }
}

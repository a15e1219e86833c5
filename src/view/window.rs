//! The window: its size and fullscreen follow the settings, and the settings follow a resize.

use bevy::ecs::system::NonSendMarker;
use bevy::prelude::*;
use bevy::window::{PrimaryWindow, WindowCreated, WindowMode, WindowResized};
use bevy::winit::WINIT_WINDOWS;

use crate::bounded::Bounded;
use crate::settings::{Settings, SettingsSystems};

pub(super) fn plugin(app: &mut App) {
    app.add_message::<WindowCreated>()
        .add_message::<WindowResized>()
        .add_systems(Update, (set_icon.run_if(on_message::<WindowCreated>), remember_size))
        .add_systems(
            PostUpdate,
            follow_settings.run_if(resource_changed::<Settings>).in_set(SettingsSystems),
        );
}

/// A size is remembered once it has lasted this many seconds, so a drag is saved once, and the
/// sizes on the way into and out of fullscreen not at all.
const SETTLE_SECONDS: f32 = 0.3;

fn mode(settings: &Settings) -> WindowMode {
    match settings.fullscreen {
        true => WindowMode::BorderlessFullscreen(MonitorSelection::Current),
        false => WindowMode::Windowed,
    }
}

fn size(settings: &Settings) -> UVec2 {
    UVec2::new(settings.width.get().into(), settings.height.get().into())
}

pub(crate) fn primary_window(settings: &Settings) -> Window {
    Window {
        title: "Pong".into(),
        name: Some("pong".into()),
        resolution: size(settings).into(),
        resize_constraints: WindowResizeConstraints { min_width: 640.0, min_height: 360.0, ..default() },
        // A window that is not yet open has no current monitor.
        mode: match mode(settings) {
            WindowMode::Windowed => WindowMode::Windowed,
            _ => WindowMode::BorderlessFullscreen(MonitorSelection::Primary),
        },
        ..default()
    }
}

fn follow_settings(
    settings: Res<Settings>,
    mut window: Single<&mut Window, With<PrimaryWindow>>,
    mut asked: Local<UVec2>,
) {
    if settings.fullscreen == (window.mode == WindowMode::Windowed) {
        window.mode = mode(&settings);
    }
    // Only a new choice resizes: the window may be in the middle of a drag.
    let wanted = size(&settings);
    if !settings.fullscreen
        && std::mem::replace(&mut *asked, wanted) != wanted
        && window.size().round().as_uvec2() != wanted
    {
        window.resolution.set(wanted.x as f32, wanted.y as f32);
    }
}

fn remember_size(
    time: Res<Time<Real>>,
    window: Single<&Window, With<PrimaryWindow>>,
    mut resizes: MessageReader<WindowResized>,
    mut resized_at: Local<Option<f32>>,
    mut settings: ResMut<Settings>,
) {
    if resizes.read().count() > 0 {
        *resized_at = Some(time.elapsed_secs());
    }
    let now = window.size().round().as_uvec2();
    let settled = resized_at.take_if(|at| time.elapsed_secs() > *at + SETTLE_SECONDS).is_some();
    if settled && !settings.fullscreen && now != size(&settings) && now.min_element() > 0 {
        let now = now.min(UVec2::splat(u16::MAX.into()));
        (settings.width, settings.height) = (Bounded::clamped(now.x as u16), Bounded::clamped(now.y as u16));
    }
}

fn set_icon(_main_thread: NonSendMarker) -> Result {
    let icon = Image::from_buffer(
        include_bytes!("../../assets/pong.png"),
        bevy::image::ImageType::Extension("png"),
        default(),
        true,
        default(),
        default(),
    )?;
    let (size, pixels) = (icon.size(), icon.data.unwrap_or_default());
    let icon = winit::window::Icon::from_rgba(pixels, size.x, size.y)?;
    WINIT_WINDOWS.with_borrow(|windows| {
        for window in windows.windows.values() {
            window.set_window_icon(Some(icon.clone()));
        }
    });
    Ok(())
}

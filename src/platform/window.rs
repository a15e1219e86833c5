//! The window: its size and fullscreen follow the settings, and the settings follow a resize.

use bevy::ecs::system::NonSendMarker;
use bevy::prelude::*;
use bevy::window::{PrimaryWindow, WindowCreated, WindowMode, WindowResized};
use bevy::winit::WINIT_WINDOWS;

use crate::pacing::Bounded;
use crate::settings::{Settings, SettingsSystems};

pub(super) fn plugin(app: &mut App) {
    let resize = (follow_settings.run_if(resource_changed::<Settings>), finish_once_on_screen).chain();
    app.add_message::<WindowCreated>()
        .add_message::<WindowResized>()
        .init_resource::<Asked>()
        .add_systems(Update, (set_icon.run_if(on_message::<WindowCreated>), remember_size))
        .add_systems(PostUpdate, resize.in_set(SettingsSystems));
}

/// A size is remembered once it has lasted this many seconds, so a drag is saved once, and the
/// sizes on the way into and out of fullscreen not at all.
const SETTLE_SECONDS: f32 = 0.3;

/// The logical pixels of a monitor's height that a title bar takes, and a panel at the least.
const TITLE_BAR: f32 = 35.0;
const PANEL: f32 = 25.0;

/// The share of its monitor for a window that did not fit. It leaves room for taller bars.
const MOST_OF_MONITOR: f32 = 0.88;

/// The size in the settings that the window was last given, or was dragged to.
#[derive(Resource, Default)]
struct Asked(UVec2);

fn size(settings: &Settings) -> UVec2 {
    UVec2::new(settings.width.get().into(), settings.height.get().into())
}

/// It opens as a plain window even for fullscreen, so that it has a size to come back to.
pub(crate) fn primary_window(settings: &Settings) -> Window {
    Window {
        title: "Pong".into(),
        name: Some("pong".into()),
        resolution: size(settings).into(),
        resize_constraints: WindowResizeConstraints { min_width: 640.0, min_height: 360.0, ..default() },
        ..default()
    }
}

/// Asks winit for what Bevy's `Window` does not say.
fn ask<T>(window: Entity, question: impl FnOnce(&winit::window::Window) -> T) -> Option<T> {
    WINIT_WINDOWS.with_borrow(|windows| windows.get_window(window).map(|window| question(window)))
}

/// The logical size of the window's monitor.
fn room(window: Entity) -> Option<Vec2> {
    // Under Wayland the monitor's own scale is rounded up to a whole number.
    let room =
        ask(window, |window| Some(window.current_monitor()?.size().to_logical(window.scale_factor())))??;
    Some(Vec2::new(room.width, room.height)).filter(|room| room.min_element() > 0.0)
}

/// Whether the window is fullscreen, whoever made it so.
fn is_fullscreen(window: &winit::window::Window) -> bool {
    #[cfg(target_os = "linux")]
    if let Some(answer) = ask_x11_if_fullscreen(window) {
        return answer;
    }
    window.fullscreen().is_some()
}

/// On X11, winit knows only what it has asked for itself.
#[cfg(target_os = "linux")]
fn ask_x11_if_fullscreen(window: &winit::window::Window) -> Option<bool> {
    use raw_window_handle::{HasWindowHandle, RawWindowHandle};
    use x11rb::protocol::xproto::{AtomEnum, ConnectionExt};

    let RawWindowHandle::Xlib(handle) = window.window_handle().ok()?.as_raw() else { return None };
    let (server, _) = x11rb::connect(None).ok()?;
    let atom = |name: &str| Some(server.intern_atom(false, name.as_bytes()).ok()?.reply().ok()?.atom);
    let (key, fullscreen) = (atom("_NET_WM_STATE")?, atom("_NET_WM_STATE_FULLSCREEN")?);
    let states =
        server.get_property(false, handle.window as u32, key, AtomEnum::ATOM, 0, 32).ok()?.reply().ok()?;
    Some(states.value32()?.any(|state| state == fullscreen))
}

/// `size`, or less if it would not fit.
fn fitted(size: Vec2, room: Option<Vec2>) -> Vec2 {
    let tight = room.filter(|&room| (size + Vec2::Y * (TITLE_BAR + PANEL)).cmpgt(room).any());
    (size * tight.map_or(1.0, |room| ((room / size).min_element() * MOST_OF_MONITOR).min(1.0))).round()
}

fn follow_settings(
    settings: Res<Settings>,
    window: Single<(Entity, &mut Window), With<PrimaryWindow>>,
    mut asked: ResMut<Asked>,
    _main_thread: NonSendMarker,
) {
    let (entity, mut window) = window.into_inner();
    // Only a new choice resizes: the window may be in the middle of a drag.
    if std::mem::replace(&mut asked.0, size(&settings)) != asked.0 {
        let wanted = fitted(asked.0.as_vec2(), room(entity));
        if window.size().round() != wanted && window.mode == WindowMode::Windowed {
            window.resolution.set(wanted.x, wanted.y);
            if wanted != asked.0.as_vec2() {
                window.position = WindowPosition::Centered(MonitorSelection::Current);
            }
        }
        window.set_maximized(settings.maximised);
    }
    // Weston disconnects a window that goes fullscreen before it is on screen.
    if ask(entity, |window| window.current_monitor().is_none()) != Some(true) {
        follow_fullscreen(&settings, &mut window);
    }
}

fn follow_fullscreen(settings: &Settings, window: &mut Mut<Window>) {
    if settings.fullscreen == (window.mode == WindowMode::Windowed) {
        window.mode = match settings.fullscreen {
            true => WindowMode::BorderlessFullscreen(MonitorSelection::Current),
            false => WindowMode::Windowed,
        };
    }
}

/// Under Wayland a window has no monitor until it is on screen. Newer compositors have fitted it by then.
fn finish_once_on_screen(
    settings: Res<Settings>,
    window: Single<(Entity, &mut Window), With<PrimaryWindow>>,
    mut has_looked: Local<bool>,
    mut is_stripped: Local<bool>,
    _main_thread: NonSendMarker,
) {
    let (entity, mut window) = window.into_inner();
    if std::mem::take(&mut *is_stripped) {
        window.decorations = true;
    } else if !*has_looked && let Some(room) = room(entity) {
        *has_looked = true;
        if (window.size() + Vec2::Y * TITLE_BAR).cmpgt(room).any() && !settings.maximised {
            let wanted = fitted(window.size(), Some(room));
            window.resolution.set(wanted.x, wanted.y);
            // Weston 10's software renderer crashes if the title bar is redrawn at another size.
            *is_stripped = std::mem::take(&mut window.decorations);
        }
        follow_fullscreen(&settings, &mut window);
    }
}

#[derive(Default)]
struct LastResize {
    /// Until it has settled.
    at: Option<f32>,
    was_fullscreen: bool,
    /// The fullscreen setting a frame ago.
    setting: bool,
}

fn remember_size(
    time: Res<Time<Real>>,
    window: Single<(Entity, &Window), With<PrimaryWindow>>,
    mut resizes: MessageReader<WindowResized>,
    mut last: Local<LastResize>,
    mut settings: ResMut<Settings>,
    mut asked: ResMut<Asked>,
    _main_thread: NonSendMarker,
) {
    let was_asked = std::mem::replace(&mut last.setting, settings.fullscreen) != settings.fullscreen;
    if resizes.read().count() > 0 || was_asked && last.at.is_some() {
        last.at = Some(time.elapsed_secs());
    }
    let (entity, now) = (window.0, window.1.size().round().as_uvec2());
    let settled = last.at.take_if(|at| time.elapsed_secs() > *at + SETTLE_SECONDS).is_some();
    if let Some(is) = settled.then(|| ask(entity, is_fullscreen)).flatten() {
        // A window that is to be fullscreen starts as a plain one, which must not count.
        let was = std::mem::replace(&mut last.was_fullscreen, is);
        if (is || was) && settings.fullscreen != is {
            settings.fullscreen = is;
        }
    }
    if settled && !settings.fullscreen && now.min_element() > 0 {
        settings.maximised = ask(entity, winit::window::Window::is_maximized) == Some(true);
        if !settings.maximised
            && !now.as_vec2().abs_diff_eq(fitted(size(&settings).as_vec2(), room(entity)), 1.0)
        {
            let now = now.min(UVec2::splat(u16::MAX.into()));
            (settings.width, settings.height) =
                (Bounded::clamped(now.x as u16), Bounded::clamped(now.y as u16));
            asked.0 = size(&settings);
        }
    }
}

/// A command that flags the window in the task bar, unless it has the focus.
pub(crate) fn ask_for_attention(world: &mut World) {
    for (entity, _) in world.query::<(Entity, &Window)>().iter(world).filter(|(_, window)| !window.focused) {
        ask(entity, |window| window.request_user_attention(Some(winit::window::UserAttentionType::Critical)));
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

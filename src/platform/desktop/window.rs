//! Applies the size and fullscreen settings to the window, and saves the player's resizes in the settings.

use bevy::ecs::system::NonSendMarker;
use bevy::prelude::*;
use bevy::window::{PrimaryWindow, WindowCreated, WindowMode, WindowResized};
use bevy::winit::WINIT_WINDOWS;

use crate::pacing::Bounded;
use crate::settings::{Settings, SettingsSystems};

pub(super) fn plugin(app: &mut App) {
    let resize = (apply_window_settings.run_if(resource_changed::<Settings>), fit_once_on_screen).chain();
    app.add_message::<WindowCreated>()
        .add_message::<WindowResized>()
        .init_resource::<AppliedSize>()
        .add_systems(Update, (set_icon.run_if(on_message::<WindowCreated>), save_window_state))
        .add_systems(PostUpdate, resize.in_set(SettingsSystems));
}

/// A size is saved only after it has lasted this many seconds. So a drag is saved once, and the temporary
/// sizes while entering or leaving fullscreen are not saved.
const SETTLE_SECONDS: f32 = 0.3;

/// The assumed height of a title bar, in logical pixels.
const TITLE_BAR_HEIGHT: f32 = 35.0;
/// The smallest height that a task bar or desktop panel takes, in logical pixels.
const PANEL_HEIGHT: f32 = 25.0;

/// A window that does not fit is shrunk to this fraction of its monitor, which leaves room for a title bar
/// and a task bar that are taller than assumed.
const MAX_MONITOR_FRACTION: f32 = 0.88;

/// The size setting that was last applied to the window, or last saved from a resize.
#[derive(Resource, Default)]
struct AppliedSize(UVec2);

fn size_setting(settings: &Settings) -> UVec2 {
    UVec2::new(settings.width.get().into(), settings.height.get().into())
}

/// Describes the main window. It opens windowed even if the settings say fullscreen, so that it has a size to
/// return to.
pub(crate) fn primary_window(settings: &Settings) -> Window {
    Window {
        title: "Pong".into(),
        name: Some("pong".into()),
        resolution: size_setting(settings).into(),
        resize_constraints: WindowResizeConstraints { min_width: 640.0, min_height: 360.0, ..default() },
        ..default()
    }
}

/// Calls `query` on the winit window, for what Bevy's `Window` does not expose. Returns `None` if the window
/// has not been created.
fn with_winit_window<T>(window: Entity, query: impl FnOnce(&winit::window::Window) -> T) -> Option<T> {
    WINIT_WINDOWS.with_borrow(|windows| windows.get_window(window).map(|window| query(window)))
}

/// The logical size of the window's monitor.
fn monitor_size(window: Entity) -> Option<Vec2> {
    // Use the window's scale factor, because Wayland rounds the monitor's up to a whole number.
    let monitor = with_winit_window(window, |window| {
        Some(window.current_monitor()?.size().to_logical(window.scale_factor()))
    })??;
    Some(Vec2::new(monitor.width, monitor.height)).filter(|monitor| monitor.min_element() > 0.0)
}

/// Whether the window is fullscreen, whether the game or the window manager made it so.
fn is_fullscreen(window: &winit::window::Window) -> bool {
    #[cfg(target_os = "linux")]
    if let Some(answer) = ask_x11_if_fullscreen(window) {
        return answer;
    }
    window.fullscreen().is_some()
}

/// Asks the X server directly, because winit knows only about the fullscreen changes that it requested.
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

/// Returns `size`, scaled down if the window would not fit on the monitor with a title bar and a panel.
fn fit_to_monitor(size: Vec2, monitor: Option<Vec2>) -> Vec2 {
    let too_small =
        monitor.filter(|&monitor| (size + Vec2::Y * (TITLE_BAR_HEIGHT + PANEL_HEIGHT)).cmpgt(monitor).any());
    (size * too_small.map_or(1.0, |monitor| ((monitor / size).min_element() * MAX_MONITOR_FRACTION).min(1.0)))
        .round()
}

/// Applies the size, maximised and fullscreen settings to the window.
fn apply_window_settings(
    settings: Res<Settings>,
    window: Single<(Entity, &mut Window), With<PrimaryWindow>>,
    mut applied: ResMut<AppliedSize>,
    _main_thread: NonSendMarker,
) {
    let (entity, mut window) = window.into_inner();
    // Resize only when the size setting has changed, because the player may be dragging the window.
    if std::mem::replace(&mut applied.0, size_setting(&settings)) != applied.0 {
        let wanted = fit_to_monitor(applied.0.as_vec2(), monitor_size(entity));
        if window.size().round() != wanted && window.mode == WindowMode::Windowed {
            window.resolution.set(wanted.x, wanted.y);
            if wanted != applied.0.as_vec2() {
                window.position = WindowPosition::Centered(MonitorSelection::Current);
            }
        }
        window.set_maximized(settings.maximised);
    }
    // Weston disconnects a window that goes fullscreen before it is on screen.
    if with_winit_window(entity, |window| window.current_monitor().is_none()) != Some(true) {
        apply_fullscreen(&settings, &mut window);
    }
}

fn apply_fullscreen(settings: &Settings, window: &mut Mut<Window>) {
    if settings.fullscreen == (window.mode == WindowMode::Windowed) {
        window.mode = match settings.fullscreen {
            true => WindowMode::BorderlessFullscreen(MonitorSelection::Current),
            false => WindowMode::Windowed,
        };
    }
}

/// Fits the window to its monitor and applies fullscreen, as soon as the monitor is known. Under Wayland,
/// that is only once the window is on screen. Newer compositors have already fitted it by then.
fn fit_once_on_screen(
    settings: Res<Settings>,
    window: Single<(Entity, &mut Window), With<PrimaryWindow>>,
    mut has_fitted: Local<bool>,
    mut decorations_hidden: Local<bool>,
    _main_thread: NonSendMarker,
) {
    let (entity, mut window) = window.into_inner();
    if std::mem::take(&mut *decorations_hidden) {
        window.decorations = true;
    } else if !*has_fitted && let Some(monitor) = monitor_size(entity) {
        *has_fitted = true;
        if (window.size() + Vec2::Y * TITLE_BAR_HEIGHT).cmpgt(monitor).any() && !settings.maximised {
            let wanted = fit_to_monitor(window.size(), Some(monitor));
            window.resolution.set(wanted.x, wanted.y);
            // Hide the title bar for one frame: Weston 10's software renderer crashes if it is redrawn at
            // another size.
            *decorations_hidden = std::mem::take(&mut window.decorations);
        }
        apply_fullscreen(&settings, &mut window);
    }
}

/// The state that [`save_window_state`] keeps between frames.
#[derive(Default)]
struct LastResize {
    /// The time of the latest resize, in seconds, or `None` once the size has settled.
    resized_at: Option<f32>,
    /// Whether the window was fullscreen when its size last settled.
    was_fullscreen: bool,
    /// The fullscreen setting in the previous frame.
    fullscreen_setting: bool,
}

/// Copies the window's size, maximised and fullscreen state into the settings once a resize has settled.
/// The size of a maximised or fullscreen window is not saved.
fn save_window_state(
    time: Res<Time<Real>>,
    window: Single<(Entity, &Window), With<PrimaryWindow>>,
    mut resizes: MessageReader<WindowResized>,
    mut last: Local<LastResize>,
    mut settings: ResMut<Settings>,
    mut applied: ResMut<AppliedSize>,
    _main_thread: NonSendMarker,
) {
    let setting_changed =
        std::mem::replace(&mut last.fullscreen_setting, settings.fullscreen) != settings.fullscreen;
    if resizes.read().count() > 0 || setting_changed && last.resized_at.is_some() {
        last.resized_at = Some(time.elapsed_secs());
    }
    let (entity, current_size) = (window.0, window.1.size().round().as_uvec2());
    let settled =
        last.resized_at.take_if(|resized_at| time.elapsed_secs() > *resized_at + SETTLE_SECONDS).is_some();
    if let Some(fullscreen_now) = settled.then(|| with_winit_window(entity, is_fullscreen)).flatten() {
        // A fullscreen game starts windowed, which must not be mistaken for leaving fullscreen.
        let was_fullscreen = std::mem::replace(&mut last.was_fullscreen, fullscreen_now);
        if (fullscreen_now || was_fullscreen) && settings.fullscreen != fullscreen_now {
            settings.fullscreen = fullscreen_now;
        }
    }
    if settled && !settings.fullscreen && current_size.min_element() > 0 {
        settings.maximised = with_winit_window(entity, winit::window::Window::is_maximized) == Some(true);
        if !settings.maximised
            && !current_size
                .as_vec2()
                .abs_diff_eq(fit_to_monitor(size_setting(&settings).as_vec2(), monitor_size(entity)), 1.0)
        {
            let current_size = current_size.min(UVec2::splat(u16::MAX.into()));
            settings.width = Bounded::clamped(current_size.x as u16);
            settings.height = Bounded::clamped(current_size.y as u16);
            applied.0 = size_setting(&settings);
        }
    }
}

/// A command that highlights the window in the task bar, unless the window has focus.
pub(crate) fn ask_for_attention(world: &mut World) {
    for (entity, _) in world.query::<(Entity, &Window)>().iter(world).filter(|(_, window)| !window.focused) {
        with_winit_window(entity, |window| {
            window.request_user_attention(Some(winit::window::UserAttentionType::Critical))
        });
    }
}

fn set_icon(_main_thread: NonSendMarker) -> Result {
    let icon = Image::from_buffer(
        include_bytes!("../../../assets/pong.png"),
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

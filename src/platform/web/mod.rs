//! Integration with a browser. The JavaScript in `web/` calls the browser's APIs, and these files call it.

mod announcements;
pub(crate) mod clipboard;
mod host;
mod replays;
mod start;

use bevy::prelude::*;
use bevy::window::WindowFocused;
use pong_audio::Speaker;
use wasm_bindgen::prelude::*;

use crate::settings::Settings;
pub(crate) use host::can_go_fullscreen;
pub(crate) use replays::{add_file_row, add_import_row};
pub use start::run;

/// A browser has no online play, so the relay setting is only kept as text.
pub(crate) type Relay = String;

const SAMPLE_RATE: u32 = 48_000;

pub(super) fn host_plugin(app: &mut App) {
    app.add_plugins((host::plugin, announcements::plugin))
        .add_systems(Last, release_mouse_buttons)
        .add_systems(PostUpdate, apply_fullscreen.run_if(resource_changed::<Settings>));
    host::on_fullscreen_change(host::callback(|world, is_on| {
        world.resource_mut::<Settings>().fullscreen = is_on;
    }));
}

/// A dialog, such as the file picker, can swallow the release of the click that opened it.
fn release_mouse_buttons(
    mut changes: MessageReader<WindowFocused>,
    mut buttons: ResMut<ButtonInput<MouseButton>>,
) {
    if changes.read().any(|change| !change.focused) {
        buttons.release_all();
    }
}

fn apply_fullscreen(settings: Res<Settings>) {
    host::set_fullscreen(settings.fullscreen);
}

/// A speaker whose samples the page asks for, from the first click or key press on.
pub(crate) fn open_speaker() -> Speaker {
    let (speaker, mut mixer) = Speaker::offline(SAMPLE_RATE);
    let mut has_started = false;
    let mix = move |frames: u32| {
        if !std::mem::replace(&mut has_started, true) {
            mixer.skip_backlog();
        }
        Vec::from_iter((0..frames).flat_map(|_| mixer.next_frame()))
    };
    host::play_sound(SAMPLE_RATE, Closure::<dyn FnMut(u32) -> Vec<f32>>::new(mix).into_js_value());
    speaker
}

pub(crate) fn random() -> u64 {
    host::random()
}

/// The address of the page that the game runs in, without its fragment.
pub(crate) fn page_address() -> Option<String> {
    Some(host::page_address())
}

//! Handles the shortcuts that work on every screen: vsync, mute, fullscreen and frame statistics.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::input::{Binding, DeviceSystems, Labels, Shortcut};
use crate::lab::{Lab, Statistics, Throttle};
use crate::pacing::Present;
use crate::platform::IS_BROWSER;
use crate::settings::{Settings, SettingsFile};
use crate::ui::{Menu, Notice};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, handle_shortcuts.after(DeviceSystems));
}

/// Used to check whether the open menu needs a pressed key, in which case shortcuts are ignored. Alt+Enter
/// works regardless.
#[derive(SystemParam)]
struct MenuKeys<'w> {
    menu: Res<'w, Menu>,
    keys: Res<'w, ButtonInput<KeyCode>>,
}

#[expect(clippy::too_many_arguments, reason = "each shortcut changes something different")]
fn handle_shortcuts(
    mut shortcuts: MessageReader<Shortcut>,
    MenuKeys { menu, keys }: MenuKeys,
    mut settings: ResMut<Settings>,
    mut file: Option<ResMut<SettingsFile>>,
    labels: Res<Labels>,
    mut lab: Option<ResMut<Lab>>,
    statistics: Option<Res<Statistics>>,
    mut mode_before: Local<Option<Present>>,
    mut commands: Commands,
) {
    let has_alt = keys.any_pressed([KeyCode::AltLeft, KeyCode::AltRight])
        || keys.any_just_released([KeyCode::AltLeft, KeyCode::AltRight]);
    let is_used_by_menu = !has_alt && keys.get_just_pressed().any(|&key| menu.uses_key(key));
    for &shortcut in shortcuts.read() {
        match shortcut {
            _ if is_used_by_menu => {}
            Shortcut::Vsync if IS_BROWSER => {}
            Shortcut::Vsync => {
                let on = if let Some(lab) = &mut lab {
                    lab.throttle =
                        if lab.throttle == Throttle::Vsync { Throttle::None } else { Throttle::Vsync };
                    lab.throttle == Throttle::Vsync
                } else {
                    let on = !settings.present_mode.waits_for_refresh();
                    // A second press restores the present mode that the player had before the first.
                    let previous = mode_before
                        .replace(settings.present_mode)
                        .filter(|mode| mode.waits_for_refresh() == on);
                    settings.present_mode =
                        previous.unwrap_or(if on { Present::Vsync } else { Present::Immediate });
                    // The key is easy to hit by mistake, so the change lasts only until the game is closed.
                    file.iter_mut().for_each(|file| file.skip_present_mode(settings.present_mode));
                    on
                };
                let key = labels.of(Binding::Shortcut(shortcut), &settings.bindings);
                let message = if on {
                    "Vsync on".into()
                } else {
                    format!("Vsync off until you close the game. Press [{key}] to turn it on.")
                };
                commands.write_message(Notice::about("vsync", message));
            }
            Shortcut::Mute => {
                settings.mute = !settings.mute;
                let key = labels.of(Binding::Shortcut(shortcut), &settings.bindings);
                let message = if settings.mute {
                    format!("Sound off. Press [{key}] to turn it on.")
                } else {
                    "Sound on".into()
                };
                commands.write_message(Notice::about("mute", message));
            }
            Shortcut::Fullscreen => settings.fullscreen = !settings.fullscreen,
            Shortcut::Statistics if statistics.is_some() => commands.remove_resource::<Statistics>(),
            Shortcut::Statistics => commands.init_resource::<Statistics>(),
            Shortcut::Pause => {}
        }
    }
}

//! Saving, through the real plugin. `tests/` covers reading, through `pong config`.

use std::fs;
use std::path::Path;

use bevy::prelude::*;

use super::{FIELDS, Settings, SettingsFile, load, saving_plugin};
use crate::pacing::{LowLag, TickRate};
use crate::ui::Notice;

/// Runs the game with a tick rate from a flag, makes a change and quits. Returns the notices.
fn change_and_quit(path: &Path, change: impl FnOnce(&mut Settings)) -> usize {
    let from_file = load(path).map(|loaded| loaded.settings).unwrap_or_default();
    let settings = Settings { tick_rate: TickRate::clamped(77), ..from_file };
    let mut app = App::new();
    app.insert_resource(SettingsFile::new(path.into(), settings.clone()))
        .insert_resource(settings)
        .add_plugins((MinimalPlugins, crate::PongPlugin, saving_plugin));
    change(&mut app.world_mut().resource_mut());
    app.world_mut().write_message(AppExit::Success);
    app.update();
    app.world().resource::<Messages<Notice>>().len()
}

#[test]
fn saving_keeps_comments_unknown_keys_and_line_ends_and_writes_no_flag() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    let mine = "version = 1\r\n# mine\r\n[audio]\r\nmute = false # for now\r\nbass = 11\r\n\r\n[mods]\r\nhats = 1\r\n";
    fs::write(&path, mine).unwrap();
    assert_eq!(change_and_quit(&path, |settings| settings.mute = true), 0);
    assert_eq!(fs::read_to_string(&path).unwrap(), mine.replace("false", "true"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn every_setting_is_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/settings.toml");
    let changed = load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/settings-v1.toml").as_ref());
    let changed = Settings { low_lag: LowLag::Off, ..changed.unwrap().settings };
    assert!(FIELDS.iter().all(|field| field.differs(&changed, &default())));
    change_and_quit(&path, |settings| settings.clone_from(&changed));
    assert_eq!(load(&path).unwrap().settings, changed);
}

#[test]
fn a_broken_newer_huge_or_read_only_file_gets_a_notice_and_is_left_alone() {
    for (text, read_only) in
        [("[audio", false), ("version = 2", false), (&"#".repeat(2_000_000), false), ("", true)]
    {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, text).unwrap();
        let mut permissions = file.path().metadata().unwrap().permissions();
        permissions.set_readonly(read_only);
        fs::set_permissions(&file, permissions).unwrap();
        assert_eq!(change_and_quit(file.path(), |settings| settings.mute = true), 1);
        assert!(fs::read_to_string(&file).unwrap() == text);
    }
}

#[test]
fn a_menu_steps_every_setting_round_to_where_it_began() {
    for field in FIELDS.iter().filter(|field| !field.help.is_empty()) {
        let mut settings = Settings::default();
        let steps = (0..20).position(|_| {
            (field.get_mut)(&mut settings).step(1, field.stops);
            settings == default()
        });
        assert!(steps > Some(0), "{}", field.key);
    }
}

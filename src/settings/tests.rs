//! Tests of saving the settings, through the real plugin. `tests/system/settings_file.rs` covers reading.

use std::fs;
use std::path::Path;

use bevy::prelude::*;

use super::file::{Change, save};
use super::{FIELDS, Settings, SettingsFile, load, saving_plugin};
use crate::pacing::TickRate;
use crate::ui::Notice;

/// Runs the game as if with `--tick-rate 77`, applies `change` and quits. Returns the number of notices.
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
    let original = "version = 1\r\n# mine\r\n[audio]\r\nmute = false # for now\r\nbass = 11\r\n\r\n[mods]\r\nhats = 1\r\n";
    fs::write(&path, original).unwrap();
    assert_eq!(change_and_quit(&path, |settings| settings.mute = true), 0);
    assert_eq!(fs::read_to_string(&path).unwrap(), original.replace("false", "true"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn saving_keeps_bytes_that_are_not_utf8() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let with = |mute: &str| {
        [b"version = 1\n# Zo\xc3\xab, caf\xe9 \xff\xfe\n[audio]\nmute = ", mute.as_bytes(), b" # \xe9\n"]
            .concat()
    };
    fs::write(&file, with("false")).unwrap();
    assert_eq!(change_and_quit(file.path(), |settings| settings.mute = true), 0);
    assert_eq!(fs::read(&file).unwrap(), with("true"));
}

#[cfg(unix)]
#[test]
fn a_link_whose_target_does_not_exist_yet_stays_and_the_target_is_made() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("settings.toml");
    std::os::unix::fs::symlink("dotfiles/pong.toml", &link).unwrap();
    change_and_quit(&link, |settings| settings.mute = true);
    assert!(link.is_symlink() && load(&folder.path().join("dotfiles/pong.toml")).unwrap().settings.mute);
}

#[test]
fn two_games_that_each_change_a_setting_at_once_keep_both() {
    let fields = ["mute", "fullscreen"].map(|key| FIELDS.iter().find(|field| field.key == key).unwrap());
    for _ in 0..40 {
        let folder = tempfile::tempdir().unwrap();
        let (path, both) =
            (folder.path().join("s.toml"), Settings { mute: true, fullscreen: true, ..default() });
        std::thread::scope(|scope| {
            for &field in &fields {
                let (path, change) = (&path, Change::of(field, &both));
                scope.spawn(move || save(path, &[change]).unwrap());
            }
        });
        assert_eq!(load(&path).unwrap().settings, both);
    }
}

#[test]
fn every_setting_is_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/settings.toml");
    let changed = load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/settings-v1.toml").as_ref());
    let mut changed = changed.unwrap().settings;
    // The fixture is older than these settings.
    changed.key_labels = "Q:a Quote:ù".into();
    (changed.name, changed.relay) = ("Zoë".into(), "relay.example.org".parse().unwrap());
    for field in FIELDS {
        for _ in 0..100 {
            if !field.differs(&changed, &default()) || field.conflict_name(&changed).is_some() {
                (field.get_mut)(&mut changed).step(1, field.menu_values);
            }
        }
    }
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
fn stepping_a_setting_in_a_menu_cycles_back_to_its_first_value() {
    for field in FIELDS.iter().filter(|field| !field.help.is_empty()) {
        let mut settings = Settings::default();
        let steps = (0..20).position(|_| {
            (field.get_mut)(&mut settings).step(1, field.menu_values);
            settings == default()
        });
        assert!(steps > Some(0), "{}", field.key);
    }
}

#[test]
fn a_court_name_is_shown_with_letters_that_the_font_has() {
    for (name, label) in [("арена", "Arena"), ("my_pegs", "My pegs"), ("für-zoë", "Für zoë")] {
        assert_eq!(
            super::Value::label(&crate::Court::new(
                name,
                crate::game::Twins::Turned,
                Default::default(),
                &[]
            )),
            label
        );
    }
}

#[test]
fn saving_never_lowers_the_best_rally_that_another_running_game_has_saved() {
    use super::{Role, file};

    let file = tempfile::NamedTempFile::new().unwrap();
    let field = FIELDS.iter().find(|field| field.role == Role::Record).unwrap();
    let stored = [40, 2, 41].map(|rally| {
        let settings = Settings { best_rally: crate::pacing::Bounded::clamped(rally), ..Settings::default() };
        file::save(file.path(), &[file::Change::of(field, &settings)]).unwrap();
        load(file.path()).unwrap().settings.best_rally.get()
    });
    assert_eq!(stored, [40, 40, 41]);
}

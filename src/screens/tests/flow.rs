//! Tests of navigation between screens, with the keyboard, a gamepad and the mouse.

use super::*;

#[test]
fn keyboard_alone_and_gamepad_alone_each_play_a_whole_match() {
    for mut rig in [Rig::new(), Rig::with_pad()] {
        (0..3).for_each(|_| rig.press(KeyCode::Space, GamepadButton::South));
        assert_eq!(
            rig.screen(),
            Screen::Playing,
            "three presses start a match: the ladder, its rival and the lesson"
        );
        assert!(rig.shows("[W/S]"));

        rig.run_until(|rig| rig.game().tick > 70);
        rig.pause();
        let paused_at = rig.game().tick;
        for label in ["Options", "Audio", "Master volume", "Back", "Back", "Resume"] {
            rig.choose(label);
        }
        assert_eq!((rig.screen(), rig.settings().volume.get()), (Screen::Playing, 80));
        (0..20).for_each(|_| rig.frame(0.05));
        assert_eq!(rig.game().tick, paused_at, "play resumes with a countdown");

        rig.run_until(|rig| rig.screen() == Screen::Result);
        rig.frame(0.0);
        rig.press(KeyCode::Enter, GamepadButton::South);
        assert_eq!((rig.screen(), rig.game().score), (Screen::Playing, [0, 0]), "one press is a rematch");
        rig.pause();
        ["Leave match", "Back"].into_iter().for_each(|label| rig.choose(label));
        assert_eq!((rig.screen(), rig.should_exit()), (Screen::Title, None));
        rig.choose("Quit");
        assert_eq!(rig.should_exit(), Some(AppExit::Success));
    }
}

#[test]
fn every_screen_shows_its_keys_and_backs_out() {
    let pages = ["Video", "Audio", "Keyboard and mouse", "Gamepad", "Accessibility", "Stutter lab"];
    let mut paths = vec![
        vec!["Ladder"],
        vec!["Daily run"],
        vec!["Practice"],
        vec!["Quick match", "Choose court"],
        vec!["How to play"],
        vec!["Options", "Video", "Advanced"],
        vec!["Two players"],
        vec!["Online", "Join a room"],
        vec!["Replays"],
    ];
    paths.extend(pages.map(|page| vec!["Options", page]));
    for (mut rig, key) in [(Rig::new(), "[Esc] back"), (Rig::with_pad(), "[B] back")] {
        for path in &paths {
            let visit = |label: &&str| (rig.screen(), rig.choose(label)).0;
            for screen in path.iter().map(visit).collect::<Vec<_>>().into_iter().rev() {
                assert!(rig.shows(key), "{path:?}");
                rig.back();
                assert_eq!(rig.screen(), screen, "{path:?}");
            }
        }
    }
}

#[test]
fn the_loop_may_measure_the_display_before_a_serve_and_in_a_pause_but_not_in_a_rally() {
    let nothing_moves = |rig: &mut Rig| {
        (0..2).for_each(|_| rig.frame(0.01));
        rig.world().resource::<Pacing>().nothing_moves
    };
    let mut rig = Rig::new().playing([Player::Human, Player::Human]);
    assert!(nothing_moves(&mut rig));
    rig.run_until(|rig| rig.game().phase == crate::game::Phase::Rally);
    assert!(!nothing_moves(&mut rig));
    rig.pause();
    assert!(nothing_moves(&mut rig));
}

#[test]
fn losing_focus_or_a_gamepad_pauses_but_a_window_that_never_had_focus_does_not() {
    let focus = |focused| WindowFocused { window: Entity::PLACEHOLDER, focused };
    let mut rig = Rig::new().playing([Player::Human, Player::Easy]);
    rig.send(focus(false));
    assert!(rig.screen() == Screen::Playing && !rig.world().resource::<Pacing>().idle);
    rig.send(focus(true));
    rig.send(focus(false));
    assert!(rig.screen() == Screen::Paused && rig.world().resource::<Pacing>().idle);

    let mut rig = Rig::with_pad().playing([Player::Human, Player::Easy]);
    let pad = rig.pad.unwrap();
    rig.send(GamepadConnectionEvent::new(pad, GamepadConnection::Disconnected));
    assert_eq!(rig.screen(), Screen::Paused);
}

#[test]
fn a_key_binding_conflict_is_explained_and_defaults_can_be_restored() {
    let mut rig = Rig::new();
    ["Options", "Keyboard and mouse", "Left paddle up"].into_iter().for_each(|label| rig.choose(label));
    rig.key(KeyCode::KeyV);
    assert!(rig.shows("V was used for \"Vsync on or off\", which is now W"));
    assert_eq!(rig.settings().present_mode, Present::Vsync, "binding a key does not trigger its shortcut");
    rig.key(KeyCode::KeyW);
    assert_eq!(rig.settings().present_mode, Present::Vsync, "a menu key does not trigger its shortcut");
    rig.choose("Pause");
    rig.key(KeyCode::KeyS);
    assert!(rig.shows("Change that first"), "a swap would give Esc to a paddle");

    rig.choose("Left paddle down");
    rig.key(KeyCode::Escape);
    assert_eq!(
        (rig.screen(), rig.settings().bindings.down[0].0),
        (Screen::OptionsPage(Table::Keys), KeyCode::KeyS)
    );
    rig.choose("Restore defaults");
    assert_eq!(rig.settings().bindings, default());
}

#[test]
fn v_toggles_vsync_with_a_notice_and_f3_toggles_the_statistics() {
    let mut rig = Rig::new().playing([Player::Easy; 2]);
    rig.key(KeyCode::KeyV);
    assert!(rig.shows("Vsync off") && rig.world().resource::<Pacing>().present_mode == Present::Immediate);
    rig.key(KeyCode::F3);
    rig.run_until(|rig| rig.shows("immediate, limit off\nnot fixed\nnone"));
    rig.key(KeyCode::F3);
    assert!(!rig.shows("Median") && !rig.world().contains_resource::<Statistics>());
}

#[test]
fn practice_ends_at_a_miss_with_its_score_and_remembers_the_best() {
    let mut rig = Rig::new();
    ["Practice", "Wall"].into_iter().for_each(|label| rig.choose(label));
    assert_eq!(rig.world().resource::<Rules>().wall, Some(Side::Right));
    for (hits, heading) in [(2, "new best!"), (1, "game over")] {
        for _ in 0..hits {
            rig.shoot(Vec2::new(-690.0, 0.0), Vec2::X * -700.0);
            rig.frame(0.1);
        }
        rig.shoot(Vec2::new(-690.0, 300.0), Vec2::X * -700.0);
        rig.run_until(|rig| rig.page().heading == heading);
        assert_eq!((rig.page().big_text.clone(), rig.settings().best_rally.get()), (hits.to_string(), 2));
        rig.key(KeyCode::Enter);
        assert_eq!((rig.screen(), rig.game().points_played()), (Screen::Playing, 0));
    }
}

#[test]
fn a_played_match_is_listed_and_can_be_stepped_through() {
    let (mut rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    rig.world_mut().resource_mut::<Recordings>().library = Some(Library(folder.path().into()));
    rig.settings().points = Points::clamped(2);
    rig = rig.playing([Player::Human, Player::Expert]);
    rig.run_until(|rig| rig.screen() == Screen::Result);
    let last = rig.game();
    rig.choose("Watch replay");
    rig.key(KeyCode::Equal);
    rig.key(KeyCode::Space);
    let stopped = rig.game().tick;
    for (key, step) in [(KeyCode::Period, 1), (KeyCode::Period, 2), (KeyCode::Comma, 1)] {
        rig.key(key);
        assert_eq!(rig.game().tick, stopped + step);
    }
    rig.key(KeyCode::PageDown);
    assert_eq!(rig.game().points_played(), 1);

    rig.back();
    assert_eq!((rig.screen(), rig.game()), (Screen::Result, last));
    ["Watch replay", "Back", "Rematch"].into_iter().for_each(|label| rig.choose(label));
    assert_eq!((rig.screen(), rig.game().score), (Screen::Playing, [0, 0]));
    rig.pause();
    ["Leave match", "Replays"].into_iter().for_each(|label| rig.choose(label));
    let row = rig.page().rows[0].clone();
    assert!(
        row.label.ends_with("You vs Expert") && row.value == format!("{} - {}", last.score[0], last.score[1])
    );
    [&row.label, "Keep", "Watch"].into_iter().for_each(|label| rig.choose(label));
    rig.run_until(|rig| rig.game() == last);
    assert_eq!(folder.path().join("kept").read_dir().unwrap().count(), 1);
}

#[test]
fn the_lab_overrides_the_frame_pacing_and_restores_it_on_exit() {
    let mut rig = Rig::new();
    ["Options", "Stutter lab"].into_iter().for_each(|label| rig.choose(label));
    (0..2).for_each(|_| rig.key(KeyCode::Digit2));
    let pacing = rig.world().resource::<Pacing>();
    assert_eq!((pacing.present_mode, pacing.wait), (Present::Immediate, crate::pacing::WaitStrategy::Sleep));
    // At 20 frames a second, only per-frame stepping loses speed.
    (0..50).for_each(|_| rig.frame(0.05));
    for band in [
        "per-frame:  speed 60,  error 66.7%",
        "variable:  speed 180,  error 0.0%",
        "fixed:  speed 180,  error 20.0%",
        "interpolated:  speed 180,  error 0.0%",
        "steadied:  speed 180,  error 0.0%",
    ] {
        assert!(rig.shows(band), "{band}");
    }
    rig.back();
    let mut idle = Pacing::default();
    idle.idle = true;
    idle.nothing_moves = rig.world().resource::<Pacing>().nothing_moves;
    assert_eq!(*rig.world().resource::<Pacing>(), idle);
    assert!(!rig.world().contains_resource::<Lab>());
    assert_eq!(rig.world().resource::<Time<Fixed>>().timestep(), Duration::from_secs(1) / 30);
}

#[test]
fn an_address_is_typed_on_a_keyboard_or_picked_with_a_gamepad() {
    let mut rig = Rig::new();
    ["Online", "Join a room"].into_iter().for_each(|label| rig.choose(label));
    for (key, text) in
        [(KeyCode::KeyS, "s"), (KeyCode::KeyV, "v"), (KeyCode::Slash, "/"), (KeyCode::KeyW, "w")]
    {
        rig.type_key(key, Some(text));
    }
    rig.key(KeyCode::Backspace);
    assert_eq!(
        (rig.page().rows[0].value.clone(), rig.settings().present_mode),
        ("sv/|".into(), Present::Vsync)
    );
    rig.choose("Join room");
    assert!(rig.screen() == Screen::Join && rig.shows("is not an address"));

    let mut rig = Rig::with_pad();
    ["Online", "Join a room", "Room code", "B", "7", "Done"].into_iter().for_each(|label| rig.choose(label));
    assert_eq!(rig.page().rows[1].value, "B7|");
    rig.choose("Room code");
    rig.type_key(KeyCode::KeyM, Some("m"));
    rig.key(KeyCode::Enter);
    assert_eq!((rig.page().rows[1].value.clone(), rig.settings().mute), ("B7M|".into(), false));
}

#[test]
fn the_video_page_saves_vsync_and_the_vsync_key_does_not() {
    for mut rig in [Rig::new(), Rig::with_pad()] {
        let file = tempfile::NamedTempFile::new().unwrap();
        let settings = rig.settings().clone();
        rig.insert_resource(crate::settings::SettingsFile::new(file.path().into(), settings));
        let saved = || crate::settings::load(file.path()).unwrap().settings.present_mode;
        ["Options", "Video"].into_iter().for_each(|label| rig.choose(label));
        rig.key(KeyCode::KeyV);
        rig.choose("Theme");
        assert_eq!((rig.value_of("Vsync"), saved()), ("Off", Present::Vsync));
        (0..2).for_each(|_| rig.choose("Vsync"));
        assert_eq!((rig.value_of("Vsync"), saved()), ("Off", Present::Immediate));
    }
}

#[test]
fn a_second_press_of_v_restores_the_previous_present_mode() {
    for mode in [Present::Vsync, Present::Adaptive, Present::Mailbox, Present::Immediate] {
        let mut rig = Rig::new();
        rig.settings().present_mode = mode;
        (0..2).for_each(|_| rig.key(KeyCode::KeyV));
        assert_eq!(rig.settings().present_mode, mode);
    }
}

#[test]
fn a_pause_key_that_also_navigates_menus_does_not_close_the_pause_menu() {
    let mut rig = Rig::new().playing([Player::Easy; 2]);
    rig.settings().bindings.shortcuts[0].0 = KeyCode::Tab;
    rig.frame(0.0);
    (0..2).for_each(|_| rig.key(KeyCode::Tab));
    assert_eq!((rig.screen(), rig.page().focus), (Screen::Paused, 1));
}

#[test]
fn a_slow_mouse_movement_takes_control_of_the_paddle_and_a_nudge_does_not() {
    let mut rig = Rig::new().playing([Player::Human, Player::Easy]);
    for (rows, height) in [(355..360_u16, 0.0), (260..355, 150.0)] {
        for y in rows.rev() {
            let position = Vec2::new(640.0, y.into());
            rig.send(CursorMoved { window: Entity::PLACEHOLDER, position, delta: Some(Vec2::NEG_Y) });
        }
        (0..3).for_each(|_| rig.frame(0.05));
        assert!((crate::Snapshot::take(rig.world()).paddle_y[0] - height).abs() < 0.5);
    }
}

#[test]
fn the_result_heading_depends_on_the_players_and_survives_watching_the_replay() {
    use Player::{Easy, Expert, External, Human};
    for (players, heading) in [
        ([Human, Easy], "you win!"),
        ([Easy, Human], "computer wins"),
        ([Human, Human], "player 1 wins"),
        ([Easy, Easy], "left wins"),
        ([Expert, Easy], "expert wins"),
        ([External, Human], "program wins"),
    ] {
        let mut rig = Rig::new();
        (rig.settings().points, rig.settings().style) = (Points::clamped(1), crate::Style::Classic);
        crate::start_rally(rig.world_mut(), Vec2::new(780.0, 300.0), Vec2::X * 900.0, players);
        rig.run_until(|rig| rig.screen() == Screen::Result);
        ["Watch replay", "Back"].into_iter().for_each(|label| rig.choose(label));
        assert_eq!(rig.page().heading, heading);
        rig.choose("Rematch");
        assert_eq!(rig.world().resource::<crate::game::Players>().0, players);
    }
}

//! Tests of the game's real window under Xvfb, driven by X11 key and mouse events. `scripts/test` installs
//! the tools and runs these tests.
//!
//! In a `--trace` row, `row[4]` is `ball_vx`, `row[6]` is `left_y` and `row[8]` is `present_mode`.

use crate::program::{Finished, eventually};
use crate::x11_desktop::{LEFT_COLOR, Screenshot, X11Desktop};

#[test]
#[ignore = "needs Xvfb"]
fn keys_move_the_drawn_paddle_and_switch_vsync() {
    let desktop = X11Desktop::new();
    let _game = desktop.open("play --points 99 --tick-rate 60 --trace trace");
    // The left paddle is in pixel column 76. Its middle is at row 180 when centred, and row 55 at the top.
    let paddle_at = |row: f32| {
        move |screen: &Screenshot| screen.middle_y(76, LEFT_COLOR).is_some_and(|y| (y - row).abs() < 2.0)
    };
    desktop.wait_for_screenshot("the paddle in the middle", paddle_at(180.0));
    desktop.run_tool("xdotool keydown w");
    desktop.wait_for_trace("the paddle at the top", |row| row[6] == "375" && row[8] == "vsync");
    desktop.run_tool("xdotool keyup w");
    desktop.wait_for_screenshot("the paddle at the top", paddle_at(55.0));
    desktop.wait_for_trace("a serve", |row| row[4] != "0");

    desktop.press_keys("v");
    desktop.wait_for_trace("vsync off", |row| row[8] == "immediate");
    desktop.press_keys("m");
    desktop.wait_for_setting("mute = true");
    let saved = desktop.home.text("pong/settings.toml");
    assert!(
        !saved.contains("tick_rate") && !saved.contains("immediate"),
        "a flag or the vsync key was saved"
    );
}

#[test]
#[ignore = "needs Xvfb"]
fn a_player_walks_from_the_title_to_a_result_and_a_restart_remembers() {
    let desktop = X11Desktop::new();
    let mut game = desktop.open("");
    desktop.wait_for_screenshot("the title", |screen| screen.has_menu(LEFT_COLOR));
    desktop.press_keys("Up Up Return Return Down Down Right Right");
    desktop.wait_for_setting("theme = \"high-contrast\"");
    desktop.press_keys("Escape Escape Down Down Down Down Return Down Right Down Down Down Left Left");
    desktop.wait_for_setting("points = 1\n");

    let cyan = [0, 255, 255];
    let playing = |screen: &Screenshot| screen.middle_y(76, cyan).is_some() && !screen.has_menu(cyan);
    desktop.press_keys("Up Up Up Up Return");
    desktop.wait_for_screenshot("the match", playing);
    desktop.press_keys("Escape");
    desktop.wait_for_screenshot("the pause menu", |screen| screen.has_menu(cyan));
    desktop.press_keys("Return");
    desktop.wait_for_screenshot("the match again", playing);
    desktop.run_tool("xdotool keydown w");
    desktop.wait_for_screenshot("the result", |screen| screen.has_menu(cyan));
    desktop.run_tool("xdotool keyup w");
    desktop.press_keys("Escape Escape Return");
    assert_eq!(game.finish().code, Some(0));

    let replay = desktop.home.path("pong/replays/recent").read_dir().unwrap().next().unwrap().unwrap().path();
    let verified = Finished::from(desktop.home.command("replay --verify").arg(replay).output().unwrap());
    assert!(verified.result()["winner"].is_string());
    assert!(desktop.home.text("pong/settings.toml").contains("# mine\n"));
    let _game = desktop.open("play");
    desktop.wait_for_screenshot("the remembered theme", playing);
}

#[test]
#[ignore = "needs Xvfb"]
fn cycling_every_present_mode_while_resizing_does_not_crash() {
    let desktop = X11Desktop::new();
    let mut game = desktop.open("play --left easy --trace trace");
    desktop.wait_for_trace("a frame", |_| true);
    desktop.press_keys("F3 Escape Down Down Down Return Return Up Up Up Return");
    for (step, mode) in ["adaptive", "mailbox", "immediate", "vsync"].into_iter().enumerate() {
        desktop.run_tool(&format!(
            "xdotool windowsize {} {} 400 key Right",
            desktop.window_id(),
            700 + 50 * step
        ));
        desktop.wait_for_trace(mode, |row| row[8] == mode);
    }
    desktop.wait_for_setting("width = 850");
    assert!(game.0.try_wait().unwrap().is_none());
}

#[test]
#[ignore = "needs Xvfb"]
fn starting_with_no_graphics_adapter_says_so() {
    let desktop = X11Desktop::new();
    let mut command = desktop.command("play");
    command.env("WGPU_BACKEND", "vulkan");
    command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, "none.json")));
    Finished::from(command.output().unwrap()).assert_refused(1, "no graphics adapter");
}

#[test]
#[ignore = "needs Xvfb"]
fn the_mouse_alone_opens_a_page_and_steps_a_value_both_ways() {
    let desktop = X11Desktop::new();
    let _game = desktop.open("");
    let click = |x: u32, y: u32| {
        // Hover over the row and wait for its highlight before clicking, as a person would.
        desktop.run_tool(&format!(
            "xdotool mousemove --window {} {x} {} mousemove_relative 0 1",
            desktop.window_id(),
            y - 1
        ));
        desktop.wait_for_screenshot("the row under the pointer", |screen| {
            (y - 14..y).any(|row| screen.has_highlight(row as usize, LEFT_COLOR))
        });
        desktop.run_tool("xdotool click 1");
    };
    desktop.wait_for_screenshot("the title", |screen| screen.has_menu(LEFT_COLOR));
    click(140, 160);
    desktop.wait_for_screenshot("the quick match", |screen| {
        (85..95).any(|y| screen.has_highlight(y, LEFT_COLOR))
    });
    click(240, 194);
    desktop.wait_for_setting("arcade_points = 7");
    click(139, 194);
    desktop.wait_for_setting("arcade_points = 5");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_court_file_edited_while_the_game_runs_is_reloaded_and_a_broken_file_is_reported() {
    let desktop = X11Desktop::new();
    std::fs::create_dir(desktop.home.path("pong/courts")).unwrap();
    let write = |size: u32| {
        desktop
            .home
            .write("pong/courts/mine.toml", format!("[[piece]]\nshape='circle'\nat=[0,300]\nsize={size}"))
    };
    write(40);
    let mut game = desktop.spawn_and_focus(&mut desktop.command("play --court mine --record match"));
    desktop.wait_for_screenshot("the match", |screen| screen.middle_y(76, LEFT_COLOR).is_some());
    write(90);
    desktop.home.write("pong/courts/wrong.toml", "size = 1");
    desktop.press_keys("Escape");
    desktop.wait_for_screenshot("the pause menu", |screen| screen.has_menu(LEFT_COLOR));
    desktop.press_keys("Down Return");
    desktop.wait_for_screenshot("the match again", |screen| !screen.has_menu(LEFT_COLOR));
    desktop.run_tool("wmctrl -c Pong");
    assert_eq!(game.finish().err.matches("wrong.toml: line 1").count(), 1);

    let mut watched = crate::harness::Game::new(0, [pong::Player::Easy; 2], |_| {});
    pong::replay::watch(
        watched.world_mut(),
        pong::replay::Replay::open(desktop.home.path("match-2")).unwrap(),
    );
    assert!(serde_json::to_string(&watched.rules()).unwrap().contains("\"size\":[90,90]"));
}

#[test]
#[ignore = "needs Xvfb"]
fn quick_match_defaults_to_arcade_and_remembers_a_choice_but_the_play_subcommand_is_modern() {
    let desktop = X11Desktop::new();
    let rules_of = |arguments: &str, keys: &str| {
        let mut game = desktop.open(arguments);
        if !keys.is_empty() {
            desktop.wait_for_screenshot("the title", |screen| screen.has_menu(LEFT_COLOR));
            desktop.press_keys(keys);
        }
        desktop.wait_for_screenshot("the match", |screen| {
            screen.middle_y(76, LEFT_COLOR).is_some() && !screen.has_menu(LEFT_COLOR)
        });
        desktop.run_tool("xdotool keydown w");
        let folder = desktop.home.path("pong/replays/recent");
        let replay = eventually("a replay", || {
            // The folder also holds a lock file while the game is writing.
            let mut paths = folder.read_dir().ok()?.flatten().map(|entry| entry.path());
            paths.find(|path| path.extension() == Some("pongreplay".as_ref()))
        });
        desktop.run_tool("xdotool keyup w");
        desktop.run_tool("wmctrl -c Pong");
        game.finish();
        let mut watched = crate::harness::Game::new(0, [pong::Player::Easy; 2], |_| {});
        pong::replay::watch(watched.world_mut(), pong::replay::Replay::open(&replay).unwrap());
        std::fs::remove_file(replay).unwrap();
        let rules = serde_json::to_string(&watched.rules()).unwrap();
        ["Arcade", "Modern"].into_iter().find(|style| rules.contains(style)).unwrap()
    };
    let quick_match = "Down Down Return Return";
    assert_eq!(rules_of("", quick_match), "Arcade");
    assert_eq!(rules_of("play", ""), "Modern");
    assert_eq!(rules_of("", "Down Down Return Down Down Right Up Up Return"), "Modern");
    assert_eq!(rules_of("", quick_match), "Modern");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_clip_that_is_cancelled_leaves_nothing_and_one_that_is_not_is_saved() {
    let desktop = X11Desktop::new();
    desktop
        .home
        .run("simulate --rules arcade --left hard --right pip --points 1 --seed 3 --record match")
        .result();
    let _game = desktop.open("replay match");
    let clips =
        || Vec::from_iter(desktop.home.path("Pictures/Pong").read_dir().into_iter().flatten().flatten());
    desktop.wait_for_screenshot("the replay", |screen| screen.middle_y(76, LEFT_COLOR).is_some());
    desktop.press_keys("space Prior c");
    eventually("the clips' folder", || desktop.home.path("Pictures/Pong").exists().then_some(()));
    desktop.press_keys("Escape");
    assert!(clips().is_empty());
    desktop.press_keys("c");
    let clip = eventually("the clip", || {
        clips().pop().filter(|entry| entry.path().extension() == Some("gif".as_ref()))
    });
    let (frames, duration) = crate::clips::decode_gif(&clip.path());
    assert!(
        clips().len() == 1 && duration as usize == 2 * frames.len() && frames[0] != frames[frames.len() - 1]
    );
}

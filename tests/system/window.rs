//! The real window under Xvfb, with real keys. `scripts/test` installs the tools and runs these.

use crate::desk::{Desk, LEFT_COLOR, Picture};
use crate::program::{Finished, eventually};

#[test]
#[ignore = "needs Xvfb"]
fn keys_move_the_drawn_paddle_and_switch_vsync() {
    let desk = Desk::new();
    let _game = desk.open("play --points 99 --tick-rate 60 --trace trace");
    // The left paddle's column, and the rows of the court's centre and of a paddle at the top.
    let paddle_at =
        |row: f32| move |seen: &Picture| seen.middle(76, LEFT_COLOR).is_some_and(|y| (y - row).abs() < 2.0);
    desk.see("the paddle in the middle", paddle_at(180.0));
    desk.tool("xdotool keydown w");
    desk.traced("the paddle at the top", |row| row[6] == "375" && row[8] == "vsync");
    desk.tool("xdotool keyup w");
    desk.see("the paddle at the top", paddle_at(55.0));
    desk.traced("a serve", |row| row[4] != "0");

    desk.keys("v");
    desk.traced("vsync off", |row| row[8] == "immediate");
    desk.saved("immediate");
    assert!(!desk.home.text("pong/settings.toml").contains("tick_rate"), "a flag was saved");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_player_walks_from_the_title_to_a_result_and_a_restart_remembers() {
    let desk = Desk::new();
    let mut game = desk.open("");
    desk.see("the title", |seen| seen.has_menu(LEFT_COLOR));
    desk.keys("Up Up Return Return Down Right Right");
    desk.saved("theme = \"high-contrast\"");
    desk.keys("Escape Escape Down Down Down Down Return Down Right Down Down Down Left Left Left Left");
    desk.saved("points = 1\n");

    let cyan = [0, 255, 255];
    let playing = |seen: &Picture| seen.middle(76, cyan).is_some() && !seen.has_menu(cyan);
    desk.keys("Up Up Up Up Return");
    desk.see("the match", playing);
    desk.keys("Escape");
    desk.see("the pause menu", |seen| seen.has_menu(cyan));
    desk.keys("Return");
    desk.see("the match again", playing);
    desk.tool("xdotool keydown w");
    desk.see("the result", |seen| seen.has_menu(cyan));
    desk.tool("xdotool keyup w");
    desk.keys("Escape Escape Return");
    assert_eq!(game.finish().code, Some(0));

    let replay = desk.home.path("pong/replays/recent").read_dir().unwrap().next().unwrap().unwrap().path();
    let verified = Finished::from(desk.home.command("replay --verify").arg(replay).output().unwrap());
    assert!(verified.result()["winner"].is_string());
    assert!(desk.home.text("pong/settings.toml").contains("# mine\n"));
    let _game = desk.open("play");
    desk.see("the remembered theme", playing);
}

#[test]
#[ignore = "needs Xvfb"]
fn cycling_every_present_mode_while_resizing_does_not_crash() {
    let desk = Desk::new();
    let mut game = desk.open("play --left easy --trace trace");
    desk.traced("a frame", |_| true);
    desk.keys("F3 Escape Down Down Return Up Up Return");
    for (step, mode) in ["adaptive", "mailbox", "immediate", "vsync"].into_iter().enumerate() {
        desk.tool(&format!("xdotool windowsize {} {} 400 key Right", desk.window(), 700 + 50 * step));
        desk.traced(mode, |row| row[8] == mode);
    }
    desk.saved("width = 850");
    assert!(game.0.try_wait().unwrap().is_none());
}

#[test]
#[ignore = "needs Xvfb"]
fn starting_with_no_graphics_adapter_says_so() {
    let desk = Desk::new();
    let mut command = desk.command("play");
    command.env("WGPU_BACKEND", "vulkan");
    command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, "none.json")));
    Finished::from(command.output().unwrap()).assert_refused(1, "no graphics adapter");
}

#[test]
#[ignore = "needs Xvfb"]
fn the_mouse_alone_opens_a_page_and_steps_a_value_both_ways() {
    let desk = Desk::new();
    let _game = desk.open("");
    let click = |x: u32, y: u32| {
        // A menu follows the pointer first, as a hand would let it.
        desk.tool(&format!(
            "xdotool mousemove --window {} {x} {} mousemove_relative 0 1",
            desk.window(),
            y - 1
        ));
        desk.see("the row under the pointer", |seen| {
            (y - 14..y).any(|row| seen.has_frame(row as usize, LEFT_COLOR))
        });
        desk.tool("xdotool click 1");
    };
    desk.see("the title", |seen| seen.has_menu(LEFT_COLOR));
    click(140, 163);
    desk.see("the quick match", |seen| (85..95).any(|y| seen.has_frame(y, LEFT_COLOR)));
    click(240, 194);
    desk.saved("arcade_points = 7");
    click(139, 194);
    desk.saved("arcade_points = 5");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_court_that_is_edited_or_broken_while_the_game_runs_shows() {
    let desk = Desk::new();
    std::fs::create_dir(desk.home.path("pong/courts")).unwrap();
    let write = |size: u32| {
        desk.home
            .write("pong/courts/mine.toml", format!("[[piece]]\nshape='circle'\nat=[0,300]\nsize={size}"))
    };
    write(40);
    let mut game = desk.show(&mut desk.command("play --court mine --record match"));
    desk.see("the match", |seen| seen.middle(76, LEFT_COLOR).is_some());
    write(90);
    desk.home.write("pong/courts/wrong.toml", "size = 1");
    desk.keys("Escape");
    desk.see("the pause menu", |seen| seen.has_menu(LEFT_COLOR));
    desk.keys("Down Return");
    desk.see("the match again", |seen| !seen.has_menu(LEFT_COLOR));
    desk.tool("wmctrl -c Pong");
    assert_eq!(game.finish().err.matches("wrong.toml: line 1").count(), 1);

    let mut watched = crate::harness::Game::new(0, [pong::Player::Easy; 2], |_| {});
    pong::replay::watch(watched.world_mut(), pong::replay::Replay::open(desk.home.path("match-2")).unwrap());
    assert!(serde_json::to_string(&watched.rules()).unwrap().contains("\"size\":[90,90]"));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_new_players_quick_match_is_arcade_and_a_choice_or_a_subcommand_is_not() {
    let desk = Desk::new();
    let rules_of = |arguments: &str, keys: &str| {
        let mut game = desk.open(arguments);
        if !keys.is_empty() {
            desk.see("the title", |seen| seen.has_menu(LEFT_COLOR));
            desk.keys(keys);
        }
        desk.see("the match", |seen| seen.middle(76, LEFT_COLOR).is_some() && !seen.has_menu(LEFT_COLOR));
        desk.tool("xdotool keydown w");
        let folder = desk.home.path("pong/replays/recent");
        let replay = eventually("a replay", || Some(folder.read_dir().ok()?.next()?.ok()?.path()));
        desk.tool("xdotool keyup w");
        desk.tool("wmctrl -c Pong");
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
    let desk = Desk::new();
    desk.home
        .run("simulate --rules arcade --left hard --right pip --points 1 --seed 3 --record match")
        .result();
    let _game = desk.open("replay match");
    let clips = || Vec::from_iter(desk.home.path("pong/clips").read_dir().into_iter().flatten().flatten());
    desk.see("the replay", |seen| seen.middle(76, LEFT_COLOR).is_some());
    desk.keys("space Prior c");
    eventually("the clips' folder", || desk.home.path("pong/clips").exists().then_some(()));
    desk.keys("Escape");
    assert!(clips().is_empty());
    desk.keys("c");
    let clip =
        eventually("the clip", || clips().pop().filter(|it| it.path().extension() == Some("gif".as_ref())));
    let (frames, length) = crate::clips::frames(&clip.path());
    assert!(
        clips().len() == 1 && length as usize == 2 * frames.len() && frames[0] != frames[frames.len() - 1]
    );
}

//! The game on the real things: a window manager, other layouts, Weston and a sound server.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use crate::desk::{Desk, HEIGHT, LEFT_COLOR, WIDTH, weston};
use crate::network::address_of;
use crate::program::{Finished, Home, Running, eventually};

#[test]
#[ignore = "needs Xvfb"]
fn a_scaled_window_fits_its_monitor() {
    // At 150% it would be just as large as the monitor, with no room for its title bar.
    for scale in ["1.5", "1.75"] {
        let desk = Desk::new();
        desk.home.write("pong/settings.toml", "");
        let _game = desk.show(desk.command("").env("WINIT_X11_SCALE_FACTOR", scale));
        desk.sized(|width, height| (1500..1920).contains(&width) && height <= 1000);
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_window_comes_back_as_it_was_left() {
    let desk = Desk::new();
    let is_small = |width, height| (width, height) == (WIDTH as u32, HEIGHT as u32);
    let maximise = |how: &str| desk.tool(&format!("wmctrl -r Pong -b {how},maximized_vert,maximized_horz"));
    let quit = |mut game: Running| {
        desk.tool("wmctrl -c Pong");
        assert_eq!(game.finish().code, Some(0));
    };
    let game = desk.open("");
    desk.see("the title", |seen| seen.has_menu(LEFT_COLOR));
    maximise("add");
    desk.saved("maximised = true");
    quit(game);

    let game = desk.open("");
    desk.sized(|width, _| width == 1920);
    maximise("remove");
    desk.sized(is_small);
    desk.saved("maximised = false");
    desk.keys("alt+Return");
    desk.saved("fullscreen = true");
    quit(game);

    let _game = desk.open("");
    desk.sized(|width, height| (width, height) == (1920, 1080));
    desk.keys("F11");
    desk.sized(is_small);
}

#[test]
#[ignore = "needs Xvfb"]
fn on_a_french_keyboard_with_escape_swapped_the_labels_are_what_count() {
    let desk = Desk::new();
    desk.tool("setxkbmap fr -option caps:swapescape");
    let _game = desk.open("play --trace trace");
    desk.traced("a frame", |_| true);
    // xdotool presses whichever key bears the label.
    desk.keys("m");
    desk.saved("mute = true");
    desk.tool("xdotool keydown z");
    desk.traced("the paddle at the top", |row| row[6] == "375");
    desk.tool("xdotool keyup z key Escape");
    desk.see("the pause menu", |seen| seen.has_menu(LEFT_COLOR));
}

#[test]
#[ignore = "needs Xvfb"]
fn the_screen_saver_waits_for_a_match_and_the_steering_pointer_stays_in() {
    let desk = Desk::new();
    let _game = desk.open("play --points 99 --trace trace");
    desk.traced("a frame", |_| true);
    for y in [100, 120, 140] {
        desk.tool(&format!("xdotool mousemove --window {} 300 {y} sleep 0.1", desk.window()));
    }
    desk.traced("the mouse steering", |row| row[6] != "0");
    let flick = || {
        desk.tool("xdotool mousemove_relative 1500 0");
        desk.said("xdotool getmouselocation").starts_with("x:1919")
    };
    assert!(!flick(), "the pointer left the window");

    // The saver covers the screen, and the game with it.
    desk.tool("xset s noblank s 2");
    let has_court = || desk.tool("import -silent -window root -format %k info:").len() > 1;
    let ticks = |row: &[&str]| row[1].parse::<u32>().unwrap();
    let from = ticks(&desk.traced("a tick", |_| true).iter().map(String::as_str).collect::<Vec<_>>());
    desk.traced("four seconds of play", |row| ticks(row) > from + 480);
    assert!(has_court());
    desk.keys("Escape");
    eventually("the pointer to be freed", || flick().then_some(()));
    eventually("the screen saver", || (!has_court()).then_some(()));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_missing_library_is_named_and_in_a_box_if_there_is_no_terminal() {
    use std::os::unix::fs::PermissionsExt;
    for names in [
        ["libXcursor.so.1", "libXcursor.so"],
        ["libXi.so.6", "libXi.so"],
        ["libX11-xcb.so.1", "libX11-xcb.so"],
    ] {
        let desk = Desk::new();
        // The loader finds these empty files first, and the program that shows a box is this script.
        names.iter().for_each(|name| desk.home.write(name, ""));
        desk.home.write("zenity", "#!/bin/sh\necho \"$@\" > box\n");
        std::fs::set_permissions(desk.home.path("zenity"), std::fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = desk.command("");
        command.env("LD_LIBRARY_PATH", desk.home.path("")).env("PATH", desk.home.path(""));
        Finished::from(command.output().unwrap()).assert_refused(1, names[1]);
        assert!(desk.home.text("box").contains(names[1]));
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_host_who_has_looked_away_is_called_and_play_waits() {
    let desk = Desk::new();
    let mut host = desk.show(&mut desk.command("host 127.0.0.1:0 --code ACDEFH --points 1 --rules arcade"));
    let (address, window) = (address_of(&mut host), desk.window());
    desk.tool(&format!("xdotool windowminimize --sync {window}"));
    let mut guest = desk.home.start(&format!("join {address} --code ACDEFH --as zenith --headless"));
    eventually("the attention flag", || {
        desk.said(&format!("xprop -id {window} WM_HINTS")).contains("urgency").then_some(())
    });
    desk.tool(&format!("xdotool windowactivate --sync {window}"));
    eventually("the match to end", || {
        desk.keys("x");
        guest.0.try_wait().unwrap()
    });
    assert_eq!(guest.finish().result()["winner"], "right");
}

#[test]
#[ignore = "needs Weston"]
fn under_wayland_a_window_opens_to_fit_its_screen_and_so_does_fullscreen() {
    // The screen is 1024 by 640, and a title bar is 35 high.
    for (state, size) in [("", "901, 542"), ("video.fullscreen = true", "1024, 640")] {
        let home = Home::new();
        let mut server = weston(&home, 1);
        home.write("first.toml", state);
        let mut command = home.command("play --left easy --present-mode mailbox --config first.toml");
        command.env("WAYLAND_DISPLAY", "screen").env("WAYLAND_DEBUG", "client");
        let mut game = Running(command.spawn().unwrap());
        let mut calls = BufReader::new(game.0.stderr.take().unwrap()).lines().map(Result::unwrap);
        let has_size = |call: String| call.contains("set_window_geometry") && call.contains(size);
        assert!(calls.by_ref().take(2000).any(has_size), "{state}");
        assert_eq!(calls.filter(|call| call.contains(".commit()")).take(30).count(), 30, "{state}");
        assert_eq!(server.0.try_wait().unwrap(), None, "{state}");
    }
}

#[test]
#[ignore = "needs Weston and Xvfb"]
fn measuring_the_window_says_whether_the_compositor_reported_its_figures() {
    let (desk, arguments) = (Desk::new(), "measure --window --seconds 1 --json");
    let _server = weston(&desk.home, 0);
    let mut wayland = desk.home.command(arguments);
    wayland.env("WAYLAND_DISPLAY", "screen");
    for (mut command, source) in [(wayland, "reported"), (desk.command(arguments), "estimated")] {
        let printed = String::from_utf8(command.output().unwrap().stdout).unwrap();
        assert_eq!(printed.lines().count(), 2, "{source}");
        for (line, timing) in printed.lines().zip(["stock", "ours"]) {
            let found: serde_json::Value = serde_json::from_str(line).unwrap();
            assert!(found["timing"] == timing && found["source"] == source, "{line}");
            // Xvfb's vsync does not wait, so it has no refreshes to find.
            assert_eq!(
                found["refresh_hz"] == 60.0 && found["age_ms"].is_number(),
                source == "reported",
                "{line}"
            );
        }
    }
}

#[test]
#[ignore = "needs Weston"]
fn under_wayland_frames_stop_waiting_with_vsync_off() {
    let home = Home::new();
    let _server = weston(&home, 1);
    // A frame that waited for the blank screen would wait for ever.
    let mut command =
        home.command("play --left easy --present-mode immediate --quit-after 6 --config small.toml");
    assert_eq!(Running(command.env("WAYLAND_DISPLAY", "screen").spawn().unwrap()).finish().code, Some(0));
}

/// Starts a sound server, and returns once something is heard on it.
fn hear(home: &Home) -> Running {
    let mut command = home.program("pulseaudio");
    command.args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]);
    command.args(["-L", "module-null-sink sink_name=null norewinds=1", "-L", "module-native-protocol-unix"]);
    let server = Running(command.stderr(Stdio::null()).spawn().expect("pulseaudio"));
    // Twice, since a stream that ends as soon as it begins is no new loss.
    for _ in 0..2 {
        eventually("a sound", || {
            let mut command = home.program("parec");
            command.args(["-d", "null.monitor", "--format=s16le", "--latency-msec=20", "--raw"]);
            let (mut ear, mut second) = (Running(command.spawn().expect("parec")), vec![0; 176_400]);
            ear.0.stdout.as_mut()?.read_exact(&mut second).ok()?;
            second
                .as_chunks()
                .0
                .iter()
                .any(|&sample| i16::from_le_bytes(sample).unsigned_abs() > 300)
                .then_some(())
        });
    }
    server
}

#[test]
#[ignore = "needs Xvfb and PulseAudio"]
fn sound_comes_when_its_server_does_and_each_loss_is_one_line() {
    let desk = Desk::new();
    desk.home.write(".asoundrc", "pcm.!default { type pulse }");
    desk.home.write("pulse.conf", "autospawn = no");
    let mut game =
        desk.show(desk.command("play --left hard --points 99").env("PULSE_CLIENTCONFIG", "pulse.conf"));
    let lines = BufReader::new(game.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut lines = lines.filter(|line| !line.contains("WARN"));
    assert!(lines.next().unwrap().contains("No sound"));
    drop(hear(&desk.home));
    assert!(lines.next().unwrap().contains("No sound"));
    let _server = hear(&desk.home);
    drop(game);
    assert_eq!(lines.collect::<Vec<_>>(), [""; 0]);
}

#[test]
#[ignore = "needs Xvfb"]
fn the_setting_follows_a_window_that_its_manager_makes_fullscreen() {
    let desk = Desk::new();
    let _game = desk.open("");
    desk.see("the title", |seen| seen.has_menu(LEFT_COLOR));
    for leave in ["xdotool key F11", "wmctrl -r Pong -b remove,fullscreen"] {
        desk.tool("wmctrl -r Pong -b add,fullscreen");
        desk.saved("fullscreen = true");
        desk.tool(leave);
        desk.saved("fullscreen = false");
        desk.sized(|width, height| (width, height) == (WIDTH as u32, HEIGHT as u32));
        desk.saved(&format!("width = {WIDTH}"));
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_signal_ends_the_window_quietly_and_its_replay_whole() {
    for name in ["INT", "TERM", "HUP"] {
        let desk = Desk::new();
        // Tests that were started in the background would pass on their deafness to some signals.
        let mut command = desk.home.program("env");
        command.args(["--default-signal", env!("CARGO_BIN_EXE_pong")]).env("DISPLAY", &desk.display);
        let flags = "play --left easy --points 99 --trace trace --record match";
        let mut game = desk.show(command.args(flags.split(' ')));
        desk.traced("a tick", |row| row[1] != "0");
        game.signal(name);
        let ended = game.finish();
        assert!(ended.code == Some(0) && !ended.err.contains("stopped"), "{name}: {}", ended.err);
        assert!(desk.home.run("replay match --verify").result()["ticks"].as_u64() > Some(0));
    }
}

#[test]
fn a_signal_ends_a_game_with_no_window_with_its_replay_whole_and_its_peer_told() {
    let home = Home::new();
    let mut host = home.start("host 127.0.0.1:0 --code ACDEFH --points 99 --headless --record hosted");
    let mut guest = home.start(&format!("join {} --code ACDEFH --headless", address_of(&mut host)));
    // As a script's `&` starts it.
    let line = "trap '' INT; exec \"$0\" simulate --points 99 --matches 99 --left expert --right expert --record alone";
    let mut alone =
        Running(home.program("sh").args(["-c", line, env!("CARGO_BIN_EXE_pong")]).spawn().unwrap());
    for (program, file) in [(&mut alone, "alone"), (&mut host, "hosted")] {
        eventually("a recording", || home.path(file).exists().then_some(()));
        program.signal("TERM");
        assert_eq!(program.finish().code, Some(130));
        assert_eq!(home.run(&format!("replay {file} --verify")).code, Some(0));
    }
    guest.finish().assert_refused(1, "has left");
}

//! Integration with real desktop software: a window manager, keyboard layouts, Weston and a sound server.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use crate::network::address_of;
use crate::program::{Finished, Home, Running, eventually};
use crate::x11_desktop::{HEIGHT, LEFT_COLOR, WIDTH, X11Desktop, weston};

#[test]
#[ignore = "needs Xvfb"]
fn a_scaled_window_fits_its_monitor() {
    // At 150% the default window would be exactly as large as the monitor, with no room for its title bar.
    for scale in ["1.5", "1.75"] {
        let desktop = X11Desktop::new();
        desktop.home.write("pong/settings.toml", "");
        let _game = desktop.spawn_and_focus(desktop.command("").env("WINIT_X11_SCALE_FACTOR", scale));
        desktop.wait_for_size(|width, height| (1500..1920).contains(&width) && height <= 1000);
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn window_state_is_restored_after_a_restart() {
    let desktop = X11Desktop::new();
    let is_small = |width, height| (width, height) == (WIDTH as u32, HEIGHT as u32);
    let maximise =
        |how: &str| desktop.run_tool(&format!("wmctrl -r Pong -b {how},maximized_vert,maximized_horz"));
    let quit = |mut game: Running| {
        desktop.run_tool("wmctrl -c Pong");
        assert_eq!(game.finish().code, Some(0));
    };
    let game = desktop.open("");
    desktop.wait_for_screenshot("the title", |screen| screen.has_menu(LEFT_COLOR));
    maximise("add");
    desktop.wait_for_setting("maximised = true");
    quit(game);

    let game = desktop.open("");
    desktop.wait_for_size(|width, _| width == 1920);
    maximise("remove");
    desktop.wait_for_size(is_small);
    desktop.wait_for_setting("maximised = false");
    desktop.press_keys("alt+Return");
    desktop.wait_for_setting("fullscreen = true");
    quit(game);

    let _game = desktop.open("");
    desktop.wait_for_size(|width, height| (width, height) == (1920, 1080));
    desktop.press_keys("F11");
    desktop.wait_for_size(is_small);
}

#[test]
#[ignore = "needs Xvfb"]
fn keys_work_by_label_on_a_french_layout_with_escape_swapped() {
    let desktop = X11Desktop::new();
    desktop.run_tool("setxkbmap fr -option caps:swapescape");
    let _game = desktop.open("play --trace trace");
    desktop.wait_for_trace("a frame", |_| true);
    // xdotool presses whichever key bears the label.
    desktop.press_keys("m");
    desktop.wait_for_setting("mute = true");
    desktop.run_tool("xdotool keydown z");
    desktop.wait_for_trace("the paddle at the top", |row| row[6] == "375");
    desktop.run_tool("xdotool keyup z key Escape");
    desktop.wait_for_screenshot("the pause menu", |screen| screen.has_menu(LEFT_COLOR));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_match_inhibits_the_screen_saver_and_confines_a_steering_mouse() {
    let desktop = X11Desktop::new();
    let _game = desktop.open("play --points 99 --trace trace");
    desktop.wait_for_trace("a frame", |_| true);
    for y in [100, 120, 140] {
        desktop.run_tool(&format!("xdotool mousemove --window {} 300 {y} sleep 0.1", desktop.window_id()));
    }
    desktop.wait_for_trace("the mouse steering", |row| row[6] != "0");
    let move_mouse_out = || {
        desktop.run_tool("xdotool mousemove_relative 1500 0");
        desktop.tool_output("xdotool getmouselocation").starts_with("x:1919")
    };
    assert!(!move_mouse_out(), "the pointer left the window");

    // The screen saver blanks the whole screen, so a screenshot then has only one colour.
    desktop.run_tool("xset s noblank s 2");
    let is_game_visible = || desktop.run_tool("import -silent -window root -format %k info:").len() > 1;
    let ticks = |row: &[&str]| row[1].parse::<u32>().unwrap();
    let from =
        ticks(&desktop.wait_for_trace("a tick", |_| true).iter().map(String::as_str).collect::<Vec<_>>());
    desktop.wait_for_trace("four seconds of play", |row| ticks(row) > from + 480);
    assert!(is_game_visible());
    desktop.press_keys("Escape");
    eventually("the pointer to be freed", || move_mouse_out().then_some(()));
    eventually("the screen saver", || (!is_game_visible()).then_some(()));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_missing_library_is_reported_with_a_message_box_if_there_is_no_terminal() {
    use std::os::unix::fs::PermissionsExt;
    for names in [
        ["libXcursor.so.1", "libXcursor.so"],
        ["libXi.so.6", "libXi.so"],
        ["libX11-xcb.so.1", "libX11-xcb.so"],
    ] {
        let desktop = X11Desktop::new();
        // Empty files shadow the real libraries, and a script stands in for the `zenity` message box.
        names.iter().for_each(|name| desktop.home.write(name, ""));
        desktop.home.write("zenity", "#!/bin/sh\necho \"$@\" > box\n");
        std::fs::set_permissions(desktop.home.path("zenity"), std::fs::Permissions::from_mode(0o755))
            .unwrap();
        let mut command = desktop.command("");
        command.env("LD_LIBRARY_PATH", desktop.home.path("")).env("PATH", desktop.home.path(""));
        Finished::from(command.output().unwrap()).assert_refused(1, names[1]);
        assert!(desktop.home.text("box").contains(names[1]));
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_minimised_host_window_requests_attention_and_the_match_waits() {
    let desktop = X11Desktop::new();
    let mut host = desktop
        .spawn_and_focus(&mut desktop.command("host 127.0.0.1:0 --code ACDEFH --points 1 --rules arcade"));
    let (address, window) = (address_of(&mut host), desktop.window_id());
    desktop.run_tool(&format!("xdotool windowminimize --sync {window}"));
    let mut guest = desktop.home.start(&format!("join {address} --code ACDEFH --as zenith --headless"));
    eventually("the attention flag", || {
        desktop.tool_output(&format!("xprop -id {window} WM_HINTS")).contains("urgency").then_some(())
    });
    desktop.run_tool(&format!("xdotool windowactivate --sync {window}"));
    eventually("the match to end", || {
        desktop.press_keys("x");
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
    let (desktop, arguments) = (X11Desktop::new(), "measure --window --seconds 1 --json");
    let _server = weston(&desktop.home, 0);
    let mut wayland = desktop.home.command(arguments);
    wayland.env("WAYLAND_DISPLAY", "screen");
    for (mut command, source) in [(wayland, "reported"), (desktop.command(arguments), "estimated")] {
        let printed = String::from_utf8(command.output().unwrap().stdout).unwrap();
        assert_eq!(printed.lines().count(), 2, "{source}");
        for (line, timing) in printed.lines().zip(["stock", "ours"]) {
            let found: serde_json::Value = serde_json::from_str(line).unwrap();
            assert!(found["timing"] == timing && found["source"] == source, "{line}");
            // Xvfb's vsync does not block, so no refresh rate can be measured there.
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
    // The screen blanks after a second. A frame that waited for vsync then would wait for ever.
    let mut command =
        home.command("play --left easy --present-mode immediate --quit-after 6 --config small.toml");
    assert_eq!(Running(command.env("WAYLAND_DISPLAY", "screen").spawn().unwrap()).finish().code, Some(0));
}

/// Starts a sound server, and returns once the game is playing sound through it.
fn start_sound_server(home: &Home) -> Running {
    let mut command = home.program("pulseaudio");
    command.args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]);
    command.args(["-L", "module-null-sink sink_name=null norewinds=1", "-L", "module-native-protocol-unix"]);
    let server = Running(command.stderr(Stdio::null()).spawn().expect("pulseaudio"));
    // Listen twice, because the game does not report the loss of a stream that ends right after it starts.
    for _ in 0..2 {
        eventually("a sound", || {
            let mut command = home.program("parec");
            command.args(["-d", "null.monitor", "--format=s16le", "--latency-msec=20", "--raw"]);
            let (mut recorder, mut samples) = (Running(command.spawn().expect("parec")), vec![0; 176_400]);
            recorder.0.stdout.as_mut()?.read_exact(&mut samples).ok()?;
            samples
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
fn sound_starts_when_its_server_appears_and_each_loss_is_reported_once() {
    let desktop = X11Desktop::new();
    desktop.home.write(".asoundrc", "pcm.!default { type pulse }");
    desktop.home.write("pulse.conf", "autospawn = no");
    let mut game = desktop.spawn_and_focus(
        desktop.command("play --left hard --points 99").env("PULSE_CLIENTCONFIG", "pulse.conf"),
    );
    let lines = BufReader::new(game.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut lines = lines.filter(|line| !line.contains("WARN"));
    assert!(lines.next().unwrap().contains("No sound"));
    drop(start_sound_server(&desktop.home));
    assert!(lines.next().unwrap().contains("No sound"));
    let _server = start_sound_server(&desktop.home);
    drop(game);
    assert_eq!(lines.collect::<Vec<_>>(), [""; 0]);
}

#[test]
#[ignore = "needs Xvfb"]
fn the_setting_follows_a_window_that_its_manager_makes_fullscreen() {
    let desktop = X11Desktop::new();
    let _game = desktop.open("");
    desktop.wait_for_screenshot("the title", |screen| screen.has_menu(LEFT_COLOR));
    for leave in ["xdotool key F11", "wmctrl -r Pong -b remove,fullscreen"] {
        desktop.run_tool("wmctrl -r Pong -b add,fullscreen");
        desktop.wait_for_setting("fullscreen = true");
        desktop.run_tool(leave);
        desktop.wait_for_setting("fullscreen = false");
        desktop.wait_for_size(|width, height| (width, height) == (WIDTH as u32, HEIGHT as u32));
        desktop.wait_for_setting(&format!("width = {WIDTH}"));
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_signal_closes_the_window_cleanly_and_completes_the_replay() {
    for name in ["INT", "TERM", "HUP"] {
        let desktop = X11Desktop::new();
        // A test run that was started in the background ignores some signals, and the game would inherit
        // that.
        let mut command = desktop.home.program("env");
        command.args(["--default-signal", env!("CARGO_BIN_EXE_pong")]).env("DISPLAY", &desktop.display);
        let flags = "play --left easy --points 99 --trace trace --record match";
        let mut game = desktop.spawn_and_focus(command.args(flags.split(' ')));
        desktop.wait_for_trace("a tick", |row| row[1] != "0");
        game.signal(name);
        let ended = game.finish();
        assert!(ended.code == Some(0) && !ended.err.contains("stopped"), "{name}: {}", ended.err);
        assert!(desktop.home.run("replay match --verify").result()["ticks"].as_u64() > Some(0));
    }
}

#[test]
fn a_signal_ends_a_headless_game_completes_its_replay_and_notifies_its_peer() {
    let home = Home::new();
    let mut host = home.start("host 127.0.0.1:0 --code ACDEFH --points 99 --headless --record hosted");
    let mut guest = home.start(&format!("join {} --code ACDEFH --headless", address_of(&mut host)));
    // Ignore SIGINT, as a shell does for a program that a script starts with `&`.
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

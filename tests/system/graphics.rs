//! The choice of graphics driver, memory use while resizing, and behaviour while the window is hidden.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::network::address_of;
use crate::program::{Home, Running, eventually};
use crate::x11_desktop::{HEIGHT, LEFT_COLOR, WIDTH, X11Desktop, weston};

/// Leaves the program with no Vulkan driver.
fn without_vulkan(command: &mut Command) -> &mut Command {
    command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, "none.json")))
}

/// Makes Mesa's OpenGL driver claim to be a GPU, beside its software Vulkan driver.
fn with_opengl_only_gpu(command: &mut Command) -> &mut Command {
    command.env("force_gl_vendor", "Intel").env("force_gl_renderer", "Mesa Intel(R) HD Graphics 3000")
}

#[test]
#[ignore = "needs Xvfb"]
fn without_a_vulkan_driver_the_game_runs_on_opengl() {
    let desktop = X11Desktop::new();
    let _game = desktop.spawn_and_focus(without_vulkan(&mut desktop.command("")));
    desktop.wait_for_screenshot("the title", |screen| screen.has_menu(LEFT_COLOR));
}

#[test]
#[ignore = "needs Xvfb"]
fn a_gpu_with_only_opengl_plays_a_match_in_preference_to_software_vulkan() {
    let desktop = X11Desktop::new();
    let mut command = desktop.command("play --rules arcade --points 1 --right expert --record match");
    let game = desktop.spawn_and_focus(with_opengl_only_gpu(&mut command));
    desktop.wait_for_screenshot("the result", |screen| screen.has_menu(LEFT_COLOR));
    // The software Vulkan driver stays loaded only if the game renders with it.
    let libraries = std::fs::read_to_string(format!("/proc/{}/maps", game.0.id())).unwrap();
    assert!(libraries.contains("libEGL") && !libraries.contains("libvulkan_lvp"));
    let result = eventually("the replay", || {
        let verified = desktop.home.run("replay match --verify");
        (verified.code == Some(0)).then(|| verified.result())
    });
    assert!(result["winner"].is_string());
}

#[test]
#[ignore = "needs Xvfb"]
fn memory_stays_flat_through_200_window_sizes() {
    let desktop = X11Desktop::new();
    let game = desktop.open("play --points 99 --trace trace");
    desktop.wait_for_trace("a tick", |row| row[1] != "0");
    desktop.press_keys("Escape");
    desktop.wait_for_screenshot("the pause menu", |screen| screen.has_menu(LEFT_COLOR));
    let window = desktop.window_id();
    let frame = |row: &[&str]| row[0].parse::<u32>().unwrap();
    let resize = |width: usize, height: usize, frames: u32| {
        desktop.run_tool(&format!("xdotool windowsize {window} {width} {height}"));
        let now: u32 = desktop.wait_for_trace("a frame", |_| true)[0].parse().unwrap();
        desktop.wait_for_trace("later frames", |row| frame(row) >= now + frames);
    };
    let megabytes = || {
        resize(WIDTH, HEIGHT, 10);
        let status = std::fs::read_to_string(format!("/proc/{}/status", game.0.id())).unwrap();
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        resident.trim().trim_end_matches(" kB").parse::<u64>().unwrap() / 1000
    };
    let before = megabytes();
    for step in 1..=200 {
        resize(WIDTH + 5 * step, HEIGHT + 3 * step, 1);
    }
    let after = megabytes();
    println!("{before} MB before, and {after} MB after");
    assert!(after <= before + 50, "{before} MB grew to {after}");
    desktop.wait_for_screenshot("the pause menu", |screen| screen.has_menu(LEFT_COLOR));
}

#[test]
#[ignore = "needs Weston"]
fn under_wayland_a_host_plays_on_while_its_window_is_out_of_sight() {
    for has_vulkan in [true, false] {
        let home = Home::new();
        let _server = weston(&home, 1);
        let mut command =
            home.command("host 127.0.0.1:0 --code ACDEFH --points 2 --seed 1 --as hard --config small.toml");
        if !has_vulkan {
            without_vulkan(&mut command);
        }
        let mut host = Running(command.env("WAYLAND_DISPLAY", "screen").spawn().unwrap());
        let address = address_of(&mut host);
        let guest = home.start(&format!("join {address} --code ACDEFH --as easy --headless")).finish();
        assert_eq!(guest.result()["winner"], "left", "with Vulkan: {has_vulkan}");
    }
}

#[test]
#[ignore = "needs Weston and Xvfb"]
fn under_wayland_an_online_host_keeps_vsync_and_draws_again_when_its_window_is_back() {
    // This Weston is a window on the X server, so that a key can wake its blank screen.
    let desktop = X11Desktop::new();
    desktop.home.write("weston.ini", "[shell]\nlocking=false\n");
    let mut server = desktop.home.program("weston");
    server.args(["--backend=x11-backend.so", "--use-pixman", "--idle-time=4", "--socket=screen"]);
    let _server = Running(server.env("DISPLAY", &desktop.display).stderr(Stdio::null()).spawn().unwrap());
    eventually("Weston", || desktop.home.path("screen").exists().then_some(()));
    let mut command = desktop.home.command("host 127.0.0.1:0");
    let mut host =
        Running(command.env("WAYLAND_DISPLAY", "screen").env("WAYLAND_DEBUG", "client").spawn().unwrap());

    // The number of frame callbacks that each presented frame asked for.
    let (sender, frames) = std::sync::mpsc::channel();
    let mut calls = BufReader::new(host.0.stderr.take().unwrap()).lines().map_while(Result::ok).peekable();
    std::thread::spawn(move || {
        while calls.peek().is_some() {
            let frame = calls.by_ref().take_while(|call| !call.contains(".feedback("));
            _ = sender.send(frame.filter(|call| call.contains(".frame(")).count());
        }
    });
    let next_frame = |seconds| frames.recv_timeout(std::time::Duration::from_secs(seconds)).ok();
    // With vsync, the driver and the game each request a frame callback, which makes two. In mailbox mode the
    // driver requests none.
    let frames_with_vsync = || {
        let mut count = 0;
        for _ in 0..30 {
            desktop.press_keys("shift");
            count += usize::from(next_frame(180).expect("no frame was presented") >= 2);
        }
        count
    };
    assert!(frames_with_vsync() >= 20);
    eventually("presenting to stop", || next_frame(2).is_none().then_some(()));
    assert!(frames_with_vsync() >= 20);
}

//! The real window under Xvfb, with real keys. `scripts/test` installs the tools and runs these.

use std::io::{BufRead, BufReader, Cursor};
use std::process::{Command, Stdio};

use crate::program::{Finished, Home, Running, eventually};

const LEFT_COLOR: [u8; 3] = [0x35, 0xd0, 0xff];
const INK: [u8; 3] = [0xf3, 0xf5, 0xf9];
const WIDTH: usize = 640;
const HEIGHT: usize = 360;

struct Desk {
    home: Home,
    display: String,
    _server: Running,
}

struct Picture(Vec<[u8; 3]>);

impl Picture {
    fn is(&self, x: usize, y: usize, color: [u8; 3]) -> bool {
        self.0[y * WIDTH + x].iter().zip(color).all(|(&seen, wanted)| seen.abs_diff(wanted) < 6)
    }

    /// The middle of what has `color` in a column of pixels.
    fn middle(&self, x: usize, color: [u8; 3]) -> Option<f32> {
        let rows: Vec<_> = (0..HEIGHT).filter(|&y| self.is(x, y, color)).collect();
        Some((rows.first()? + rows.last()?) as f32 / 2.0)
    }

    /// Whether a menu's focused row is there: a long run of `ink`.
    fn has_menu(&self, ink: [u8; 3]) -> bool {
        (0..HEIGHT).any(|y| self.has_frame(y, ink))
    }

    fn has_frame(&self, y: usize, ink: [u8; 3]) -> bool {
        (240..400).all(|x| self.is(x, y, ink))
    }
}

impl Desk {
    fn new() -> Self {
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x720x24"]);
        let mut server = Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let home = Home::new();
        std::fs::create_dir(home.path("pong")).unwrap();
        home.write("pong/settings.toml", format!("# mine\n[video]\nwidth = {WIDTH}\nheight = {HEIGHT}\n"));
        Self { home, display: format!(":{number}"), _server: server }
    }

    fn tool(&self, line: &str) -> Vec<u8> {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap());
        command.args(words).env("DISPLAY", &self.display).output().expect(line).stdout
    }

    fn window(&self) -> String {
        let found = || String::from_utf8(self.tool("xdotool search --onlyvisible --name ^Pong$")).ok();
        eventually("the window", || found().filter(|id| !id.is_empty()))
    }

    fn open(&self, arguments: &str) -> Running {
        let mut command = self.home.command(arguments);
        let game = Running(command.env("DISPLAY", &self.display).stderr(Stdio::inherit()).spawn().unwrap());
        self.tool(&format!("xdotool mousemove 1279 719 windowfocus --sync {}", self.window()));
        game
    }

    fn keys(&self, keys: &str) {
        self.tool(&format!("xdotool key {keys}"));
    }

    #[track_caller]
    fn see(&self, what: &str, test: impl Fn(&Picture) -> bool) {
        eventually(what, || {
            let file = self.tool(&format!("import -silent -window {} PNG24:-", self.window()));
            let mut reader = png::Decoder::new(Cursor::new(file)).read_info().ok()?;
            let mut pixels = vec![0; reader.output_buffer_size()?];
            reader.next_frame(&mut pixels).ok()?;
            test(&Picture(pixels.as_chunks().0.to_vec())).then_some(())
        });
    }

    /// Waits for a whole row of the trace that passes `test`, and returns its cells.
    #[track_caller]
    fn traced(&self, what: &str, test: impl Fn(&[&str]) -> bool) -> Vec<String> {
        eventually(what, || {
            let trace = self.home.text("trace");
            let cells: Vec<_> =
                trace.lines().skip(1).collect::<Vec<_>>().iter().nth_back(1)?.split(',').collect();
            test(&cells).then(|| cells.into_iter().map(str::to_owned).collect())
        })
    }

    #[track_caller]
    fn saved(&self, line: &str) {
        eventually(line, || self.home.text("pong/settings.toml").contains(line).then_some(()));
    }
}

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
    desk.see("the title", |seen| seen.has_menu(INK));
    desk.keys("Up Up Up Return Return Right Right");
    desk.saved("theme = \"high-contrast\"");
    desk.keys("Escape Escape Down Down Down Return Down Right Right Down Down Left Left Left Left");
    desk.saved("points = 1\n");

    let (white, cyan) = ([255; 3], [0, 255, 255]);
    let playing = |seen: &Picture| seen.middle(76, cyan).is_some();
    desk.keys("Up Up Up Return");
    desk.see("the match", playing);
    desk.keys("Escape");
    desk.see("the pause menu", |seen| !playing(seen) && seen.has_menu(white));
    desk.keys("Return");
    desk.see("the match again", playing);
    desk.tool("xdotool keydown w");
    desk.see("the result", |seen| !playing(seen) && seen.has_menu(white));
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
    let mut command = desk.home.command("play");
    command.env("DISPLAY", &desk.display).env("WGPU_BACKEND", "vulkan");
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
            (y - 14..y).any(|row| seen.has_frame(row as usize, INK))
        });
        desk.tool("xdotool click 1");
    };
    desk.see("the title", |seen| seen.has_menu(INK));
    click(320, 128);
    desk.see("a wide page", |seen| (0..HEIGHT).any(|y| seen.is(140, y, INK) && seen.has_frame(y, INK)));
    click(495, 188);
    desk.saved("points = 15");
    click(359, 188);
    desk.saved("points = 11");
}

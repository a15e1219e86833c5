//! An X server with a window manager, and the game's real window on it.

use std::io::{BufRead, BufReader, Cursor};
use std::process::{Command, Stdio};

use crate::program::{Home, Running, eventually};

pub const LEFT_COLOR: [u8; 3] = [0x35, 0xd0, 0xff];
pub const WIDTH: usize = 640;
pub const HEIGHT: usize = 360;

pub struct Desk {
    pub home: Home,
    pub display: String,
    _manager: Running,
    _server: Running,
}

pub struct Picture(Vec<[u8; 3]>);

impl Picture {
    fn is(&self, x: usize, y: usize, color: [u8; 3]) -> bool {
        self.0[y * WIDTH + x].iter().zip(color).all(|(&seen, wanted)| seen.abs_diff(wanted) < 6)
    }

    /// The middle of what has `color` in a column of pixels.
    pub fn middle(&self, x: usize, color: [u8; 3]) -> Option<f32> {
        let rows: Vec<_> = (0..HEIGHT).filter(|&y| self.is(x, y, color)).collect();
        Some((rows.first()? + rows.last()?) as f32 / 2.0)
    }

    /// Whether a menu's focused row is there: a long run of its plate's colour.
    pub fn has_menu(&self, ink: [u8; 3]) -> bool {
        (0..HEIGHT).any(|y| self.has_frame(y, ink))
    }

    pub fn has_frame(&self, y: usize, ink: [u8; 3]) -> bool {
        (0..WIDTH - 180).step_by(10).any(|from| (from..from + 180).all(|x| self.is(x, y, ink)))
    }
}

impl Desk {
    pub fn new() -> Self {
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1920x1080x24"]);
        let mut server = Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let home = Home::new();
        std::fs::create_dir(home.path("pong")).unwrap();
        home.write("pong/settings.toml", format!("# mine\n[video]\nwidth = {WIDTH}\nheight = {HEIGHT}\n"));
        let (mut manager, display) = (home.program("openbox"), format!(":{number}"));
        let manager =
            Running(manager.env("DISPLAY", &display).stderr(Stdio::null()).spawn().expect("openbox"));
        let desk = Self { home, display, _manager: manager, _server: server };
        eventually("the window manager", || desk.said("wmctrl -m").contains("Openbox").then_some(()));
        desk
    }

    pub fn said(&self, line: &str) -> String {
        String::from_utf8(self.tool(line)).unwrap()
    }

    /// Waits until the window has this size.
    #[track_caller]
    pub fn sized(&self, test: impl Fn(u32, u32) -> bool) {
        eventually("the window's size", || {
            let words = self.said(&format!("xdotool getwindowgeometry {}", self.window()));
            let (width, height) = words.split_whitespace().last()?.split_once('x')?;
            test(width.parse().ok()?, height.parse().ok()?).then_some(())
        });
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.home.command(arguments);
        command.env("DISPLAY", &self.display);
        command
    }

    pub fn tool(&self, line: &str) -> Vec<u8> {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap());
        command.args(words).env("DISPLAY", &self.display).output().expect(line).stdout
    }

    pub fn window(&self) -> String {
        let found = || String::from_utf8(self.tool("xdotool search --onlyvisible --name ^Pong$")).ok();
        eventually("the window", || found().filter(|id| !id.is_empty()))
    }

    pub fn open(&self, arguments: &str) -> Running {
        self.show(self.command(arguments).stderr(Stdio::null()))
    }

    pub fn show(&self, command: &mut Command) -> Running {
        let game = Running(command.spawn().unwrap());
        self.tool(&format!("xdotool mousemove 1919 1079 windowactivate --sync {}", self.window()));
        game
    }

    pub fn keys(&self, keys: &str) {
        self.tool(&format!("xdotool key {keys}"));
    }

    #[track_caller]
    pub fn see(&self, what: &str, test: impl Fn(&Picture) -> bool) {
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
    pub fn traced(&self, what: &str, test: impl Fn(&[&str]) -> bool) -> Vec<String> {
        eventually(what, || {
            let trace = self.home.text("trace");
            let cells: Vec<_> =
                trace.lines().skip(1).collect::<Vec<_>>().iter().nth_back(1)?.split(',').collect();
            test(&cells).then(|| cells.into_iter().map(str::to_owned).collect())
        })
    }

    #[track_caller]
    pub fn saved(&self, line: &str) {
        eventually(line, || self.home.text("pong/settings.toml").contains(line).then_some(()));
    }
}

/// A Weston that blanks its screen after `idle` seconds, or never if that is 0.
pub fn weston(home: &Home, idle: u32) -> Running {
    let mut command = home.program("weston");
    command.args([
        "--backend=headless-backend.so",
        "--use-pixman",
        &format!("--idle-time={idle}"),
        "--socket=screen",
        "--no-config",
    ]);
    let server = Running(command.stderr(Stdio::null()).spawn().expect("weston"));
    eventually("Weston", || home.path("screen").exists().then_some(()));
    home.write("small.toml", "video = { width = 640, height = 360 }");
    server
}

//! Test helper: runs the game's real window on a private X server with a window manager.

use std::io::{BufRead, BufReader, Cursor};
use std::process::{Command, Stdio};

use crate::program::{Home, Running, eventually};

/// The left paddle's colour in the default theme, which also highlights the focused menu row.
pub const LEFT_COLOR: [u8; 3] = [0x35, 0xd0, 0xff];
/// The size of the game's window, in pixels.
pub const WIDTH: usize = 640;
pub const HEIGHT: usize = 360;

/// An Xvfb server with Openbox. Both are killed when this is dropped.
pub struct X11Desktop {
    pub home: Home,
    pub display: String,
    _manager: Running,
    _server: Running,
}

/// The RGB pixels of the game's window, row by row.
pub struct Screenshot(Vec<[u8; 3]>);

impl Screenshot {
    fn has_color_at(&self, x: usize, y: usize, color: [u8; 3]) -> bool {
        self.0[y * WIDTH + x].iter().zip(color).all(|(&actual, wanted)| actual.abs_diff(wanted) < 6)
    }

    /// The y coordinate halfway between the first and the last pixel of `color` in column `x`.
    pub fn middle_y(&self, x: usize, color: [u8; 3]) -> Option<f32> {
        let rows: Vec<_> = (0..HEIGHT).filter(|&y| self.has_color_at(x, y, color)).collect();
        Some((rows.first()? + rows.last()?) as f32 / 2.0)
    }

    /// Whether a menu is visible, judged by the highlight of its focused row, which has `color`.
    pub fn has_menu(&self, color: [u8; 3]) -> bool {
        (0..HEIGHT).any(|y| self.has_highlight(y, color))
    }

    /// Whether pixel row `y` crosses a menu row's highlight, which is a long run of `color`.
    pub fn has_highlight(&self, y: usize, color: [u8; 3]) -> bool {
        (0..WIDTH - 180).step_by(10).any(|from| (from..from + 180).all(|x| self.has_color_at(x, y, color)))
    }
}

impl X11Desktop {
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
        let desktop = Self { home, display, _manager: manager, _server: server };
        eventually("the window manager", || {
            desktop.tool_output("wmctrl -m").contains("Openbox").then_some(())
        });
        desktop
    }

    /// Like [`Self::run_tool`], but returns the output as text.
    pub fn tool_output(&self, line: &str) -> String {
        String::from_utf8(self.run_tool(line)).unwrap()
    }

    /// Waits until the window's width and height pass `test`.
    #[track_caller]
    pub fn wait_for_size(&self, test: impl Fn(u32, u32) -> bool) {
        eventually("the window's size", || {
            let geometry = self.tool_output(&format!("xdotool getwindowgeometry {}", self.window_id()));
            let (width, height) = geometry.split_whitespace().last()?.split_once('x')?;
            test(width.parse().ok()?, height.parse().ok()?).then_some(())
        });
    }

    /// A command that runs the game on this desktop.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.home.command(arguments);
        command.env("DISPLAY", &self.display);
        command
    }

    /// Runs a command line such as `xdotool ...` on this desktop, and returns its standard output.
    pub fn run_tool(&self, line: &str) -> Vec<u8> {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap());
        command.args(words).env("DISPLAY", &self.display).output().expect(line).stdout
    }

    /// Waits for the game's window to appear, and returns its X id.
    pub fn window_id(&self) -> String {
        let found = || String::from_utf8(self.run_tool("xdotool search --onlyvisible --name ^Pong$")).ok();
        eventually("the window", || found().filter(|id| !id.is_empty()))
    }

    /// Starts the game with `arguments`, and focuses its window.
    pub fn open(&self, arguments: &str) -> Running {
        self.spawn_and_focus(self.command(arguments).stderr(Stdio::null()))
    }

    /// Spawns `command`, focuses the game's window and moves the mouse out of the way.
    pub fn spawn_and_focus(&self, command: &mut Command) -> Running {
        let game = Running(command.spawn().unwrap());
        self.run_tool(&format!("xdotool mousemove 1919 1079 windowactivate --sync {}", self.window_id()));
        game
    }

    /// Presses and releases each key in turn. Names are those of `xdotool`, separated by spaces.
    pub fn press_keys(&self, keys: &str) {
        self.run_tool(&format!("xdotool key {keys}"));
    }

    /// Waits until a screenshot of the window passes `test`. `what` names the wait in the failure message.
    #[track_caller]
    pub fn wait_for_screenshot(&self, what: &str, test: impl Fn(&Screenshot) -> bool) {
        eventually(what, || {
            let file = self.run_tool(&format!("import -silent -window {} PNG24:-", self.window_id()));
            let mut reader = png::Decoder::new(Cursor::new(file)).read_info().ok()?;
            let mut pixels = vec![0; reader.output_buffer_size()?];
            reader.next_frame(&mut pixels).ok()?;
            test(&Screenshot(pixels.as_chunks().0.to_vec())).then_some(())
        });
    }

    /// Waits until the latest complete row of the `--trace` file passes `test`, and returns that row's cells.
    #[track_caller]
    pub fn wait_for_trace(&self, what: &str, test: impl Fn(&[&str]) -> bool) -> Vec<String> {
        eventually(what, || {
            let trace = self.home.text("trace");
            let cells: Vec<_> =
                trace.lines().skip(1).collect::<Vec<_>>().iter().nth_back(1)?.split(',').collect();
            test(&cells).then(|| cells.into_iter().map(str::to_owned).collect())
        })
    }

    /// Waits until the settings file contains `line`.
    #[track_caller]
    pub fn wait_for_setting(&self, line: &str) {
        eventually(line, || self.home.text("pong/settings.toml").contains(line).then_some(()));
    }
}

/// Starts a headless Weston compositor that blanks its screen after `idle` seconds, or never if that is 0.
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

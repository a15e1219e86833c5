//! Runs the built program in a folder of its own, which is its home too.

use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub struct Home(TempDir);

pub struct Finished {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

/// Kills its process when a test fails before that has ended.
pub struct Running(pub Child);

impl Home {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_pong"));
        command.args(arguments.split_whitespace());
        command
    }

    /// It reaches no display, sound server or session but those that the test starts.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.current_dir(self.0.path());
        command.envs(
            ["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"].map(|name| (name, self.0.path())),
        );
        for name in
            ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "PULSE_SERVER", "DBUS_SESSION_BUS_ADDRESS"]
        {
            command.env_remove(name);
        }
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Finished {
        self.command(arguments).output().unwrap().into()
    }

    pub fn start(&self, arguments: &str) -> Running {
        Running(self.command(arguments).spawn().unwrap())
    }
}

impl From<Output> for Finished {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Finished {
    #[track_caller]
    pub fn results(&self) -> Vec<Value> {
        assert_eq!(self.code, Some(0), "{}", self.err);
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn result(&self) -> Value {
        let [result] = self.results().try_into().unwrap();
        result
    }

    #[track_caller]
    pub fn assert_refused(&self, code: i32, words: &str) {
        assert!(self.err.contains(words) && !self.err.contains("panicked"), "no {words:?} in: {}", self.err);
        assert_eq!((self.code, self.out.as_str()), (Some(code), ""));
    }
}

impl Running {
    #[cfg(target_os = "linux")]
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    #[track_caller]
    pub fn finish(&mut self) -> Finished {
        let code = eventually("the program to end", || self.0.try_wait().unwrap()).code();
        let out = self.0.stdout.take().map(|pipe| std::io::read_to_string(pipe).unwrap());
        let err = self.0.stderr.take().map(|pipe| std::io::read_to_string(pipe).unwrap());
        Finished { code, out: out.unwrap_or_default(), err: err.unwrap_or_default() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// The limit only turns a hang into a failure.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(180), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

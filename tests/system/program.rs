//! Test helper: runs the built program in a temporary folder.

use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// A temporary folder that is the program's working directory, home directory and XDG directories.
pub struct Home(TempDir);

/// The exit code, standard output and standard error of a process that has ended.
pub struct Finished {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

/// A child process that is killed on drop, so that a failed test leaves nothing running.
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

    /// The contents of a file, or an empty string if it cannot be read.
    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// A command that runs the game with `arguments`, which are split at whitespace.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_pong"));
        command.args(arguments.split_whitespace());
        command
    }

    /// A command that runs any program in this folder, cut off from the user's display, sound server and
    /// D-Bus.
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
    /// Asserts that the program succeeded, and parses each line of its output as JSON.
    #[track_caller]
    pub fn results(&self) -> Vec<Value> {
        assert_eq!(self.code, Some(0), "{}", self.err);
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Like [`Self::results`], for output of exactly one line.
    #[track_caller]
    pub fn result(&self) -> Value {
        let [result] = self.results().try_into().unwrap();
        result
    }

    /// Asserts that the program exited with `code`, printed `message` as an error, and neither panicked nor
    /// wrote to standard output.
    #[track_caller]
    pub fn assert_refused(&self, code: i32, message: &str) {
        assert!(
            self.err.contains(message) && !self.err.contains("panicked"),
            "no {message:?} in: {}",
            self.err
        );
        assert_eq!((self.code, self.out.as_str()), (Some(code), ""));
    }
}

impl Running {
    #[cfg(target_os = "linux")]
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits for the process to end.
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

/// Calls `poll` until it returns a value. The timeout is long because its only job is to turn a hang into a
/// failure. `what` names the wait in the failure message.
#[track_caller]
pub fn eventually<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(180), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

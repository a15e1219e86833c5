//! Writes a match as it goes. Another thread does the writing, so the disk never costs a frame.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::thread::JoinHandle;

use bevy::prelude::*;

use super::Library;
use super::format::{Chunk, Encoder, Header, MOST_MEGABYTES, MOST_RALLY_TICKS, MOST_SECONDS, Rally};
use super::library::{create_numbered, numbered};
use super::{Replay, ReplayError};
use crate::files::complain;
use crate::game::{GameState, MatchBegan, PaddleCommand, PaddleCommands, Snapshot, TickGate};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Recordings>()
        .add_systems(FixedPostUpdate, record_tick)
        .add_observer(|_: On<MatchBegan>, mut commands: Commands| commands.remove_resource::<Recorder>());
}

/// Records the match that has just been started, until it ends, another begins or the app is
/// dropped.
///
/// # Errors
/// If the file cannot be made, or the match has already had a tick.
pub fn record(world: &mut World, path: impl AsRef<Path>) -> io::Result<()> {
    if world.resource::<crate::game::Match>().tick > 0 {
        return Err(io::Error::other("a recording must start with its match"));
    }
    let sink = Sink::Open(path.as_ref().into(), File::create(path)?);
    let recorder = Recorder::new(Snapshot::take(world), ["left", "right"], vec![sink]);
    world.insert_resource(recorder);
    Ok(())
}

/// Where this run's matches are recorded.
#[derive(Resource, Default)]
pub(crate) struct Recordings {
    /// The name from `--record`. The first match takes it, and later ones add a number.
    named: Option<PathBuf>,
    /// That file, if it was there already. It is held open because it may be a pipe.
    existing: Option<File>,
    matches: u32,
    pub(crate) library: Option<Library>,
}

impl Recordings {
    /// Fails now, not when the match begins, if `path` cannot be written.
    pub(crate) fn name(&mut self, path: &Path) -> io::Result<()> {
        let existed = path.symlink_metadata().is_ok();
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        self.existing = existed.then_some(file);
        if !existed {
            // There may never be a match.
            std::fs::remove_file(path)?;
        }
        self.named = Some(path.into());
        Ok(())
    }

    pub(crate) fn is_named(&self) -> bool {
        self.named.is_some()
    }

    /// Starts to record the match that has just begun. `keep` puts it in the library too.
    pub(crate) fn begin(world: &mut World, names: [&str; 2], keep: bool) {
        let mut this = world.resource_mut::<Self>();
        this.matches = this.matches.saturating_add(1);
        let named = this.named.clone().map(|path| match this.existing.take() {
            Some(file) => Sink::Open(path, file),
            None => Sink::Numbered(path, this.matches),
        });
        let sinks =
            named.into_iter().chain(this.library.clone().filter(|_| keep).map(Sink::Library)).collect();
        let recorder = Recorder::new(Snapshot::take(world), names, sinks);
        world.insert_resource(recorder);
    }
}

enum Sink {
    Open(PathBuf, File),
    Numbered(PathBuf, u32),
    Library(Library),
}

impl Sink {
    fn path(&self) -> PathBuf {
        match self {
            Self::Open(path, _) => path.clone(),
            Self::Numbered(path, number) => numbered(path, *number),
            Self::Library(library) => library.recent(),
        }
    }

    fn open(self) -> io::Result<File> {
        match self {
            // A pipe or a device has no length to set.
            Self::Open(_, file) if !file.metadata()?.is_file() => Ok(file),
            Self::Open(_, file) => file.set_len(0).map(|()| file),
            Self::Numbered(ref path, number) => {
                let (wanted, (made, file)) = (self.path(), create_numbered(path, number)?);
                if made != wanted {
                    complain(format_args!(
                        "{} exists, so this match goes to {}",
                        wanted.display(),
                        made.display()
                    ));
                }
                Ok(file)
            }
            Self::Library(library) => library.create(),
        }
    }

    /// `parts` holds new bytes, each with whether a point has been finished by then.
    fn write_all(self, parts: mpsc::Receiver<(Vec<u8>, bool)>) -> io::Result<()> {
        // A match that is left before its first point must not push a real one out of the library.
        let mut first = Vec::new();
        let waits = matches!(self, Self::Library(_));
        let wanted = parts.iter().any(|(bytes, has_point)| {
            first.extend(bytes);
            has_point || !waits
        });
        if wanted {
            let mut file = self.open()?;
            file.write_all(&first)?;
            parts.iter().try_for_each(|(bytes, _)| file.write_all(&bytes))?;
        }
        Ok(())
    }
}

#[derive(Resource)]
pub(crate) struct Recorder {
    encoder: Encoder,
    /// The rally so far, and the state that it began in.
    rally: Rally,
    start: Snapshot,
    seconds_left: f64,
    finished: bool,
    writers: Vec<mpsc::Sender<(Vec<u8>, bool)>>,
    threads: Vec<JoinHandle<()>>,
    problems: (mpsc::Sender<String>, Mutex<mpsc::Receiver<String>>),
}

impl Recorder {
    fn new(opening: Snapshot, names: [&str; 2], sinks: Vec<Sink>) -> Self {
        let (report, problems) = mpsc::channel();
        let (writers, threads) = (sinks.into_iter())
            .map(|sink| {
                let ((writer, parts), report) = (mpsc::channel(), report.clone());
                let thread = std::thread::spawn(move || {
                    let path = sink.path();
                    if let Err(error) = sink.write_all(parts) {
                        _ = report.send(format!("cannot record to {}: {error}", path.display()));
                    }
                });
                (writer, thread)
            })
            .unzip();
        let mut recorder = Self {
            encoder: Encoder::new(),
            rally: Rally { runs: default(), end: opening },
            start: opening,
            seconds_left: MOST_SECONDS,
            finished: false,
            writers,
            threads,
            problems: (report, Mutex::new(problems)),
        };
        let began = jiff::Timestamp::now().as_second();
        recorder.encoder.push(&Chunk::Header(Header { began, names: names.map(str::to_owned), opening }));
        recorder.send_from(0);
        recorder
    }

    /// Adds one tick: its commands, and the state after it.
    pub(crate) fn tick(&mut self, commands: [PaddleCommand; 2], after: Snapshot) {
        if self.finished {
            return;
        }
        if after.game.tick != self.rally.end.game.tick + 1 {
            return self.give_up("the game jumped to another tick");
        }
        if after.rules != self.rally.end.rules {
            self.end_rally();
        }
        for (runs, command) in self.rally.runs.iter_mut().zip(commands) {
            match runs.last_mut() {
                Some((ticks, same)) if *same == command => *ticks += 1,
                _ => runs.push((1, command)),
            }
        }
        self.rally.end = after;
        if after.game.winner().is_some() {
            self.finish();
        } else if after.game.score != self.start.game.score
            || after.game.tick - self.start.game.tick == MOST_RALLY_TICKS
        {
            self.end_rally();
        }
    }

    fn end_rally(&mut self) {
        if self.rally.runs[0].is_empty() || self.finished {
            return;
        }
        let rally = Rally { runs: std::mem::take(&mut self.rally.runs), end: self.rally.end };
        self.seconds_left -=
            (rally.end.game.tick - self.start.game.tick) as f64 / f64::from(rally.end.rules.tick_rate.get());
        // Four bytes are the most that a run takes, and a thousand cover the rest and the end.
        let size = (self.encoder.bytes.len() + (rally.runs[0].len() + rally.runs[1].len()) * 4 + 1000) as u64;
        if self.seconds_left < 0.0 || size > MOST_MEGABYTES * 1_000_000 {
            return self.give_up("it reached the limit of 16 MB or 24 hours");
        }
        self.start = rally.end;
        self.push(&Chunk::Rally(rally));
    }

    fn give_up(&mut self, cause: &str) {
        _ = self.problems.0.send(format!("the recording stopped early: {cause}"));
        self.finished = true;
        self.writers.clear();
    }

    fn finish(&mut self) {
        self.end_rally();
        if !std::mem::replace(&mut self.finished, true) {
            self.push(&Chunk::End);
            self.writers.clear();
        }
    }

    fn push(&mut self, chunk: &Chunk) {
        let from = self.encoder.bytes.len();
        self.encoder.push(chunk);
        self.send_from(from);
    }

    fn send_from(&self, from: usize) {
        for writer in &self.writers {
            // A writer that has failed has said so already.
            _ = writer.send((self.encoder.bytes[from..].to_vec(), self.start.game.points_played() > 0));
        }
    }

    /// Ends the recording, and waits until all of it is written.
    pub(crate) fn close(&mut self) {
        self.finish();
        for thread in self.threads.drain(..) {
            _ = thread.join();
        }
    }

    /// A failure that has not been reported yet.
    pub(crate) fn take_problem(&mut self) -> Option<String> {
        self.problems.1.get_mut().ok()?.try_recv().ok()
    }

    /// The match so far, from memory, so it is there even if the disk was full.
    pub(crate) fn replay(&self) -> Result<Replay, ReplayError> {
        Replay::decode(&self.encoder.bytes)
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.close();
        while let Some(problem) = self.take_problem() {
            complain(problem);
        }
    }
}

fn record_tick(
    recorder: Option<ResMut<Recorder>>,
    gate: Res<TickGate>,
    commands: Res<PaddleCommands>,
    state: GameState,
) {
    if let Some(mut recorder) = recorder.filter(|_| gate.open) {
        recorder.tick(commands.0, state.snapshot());
    }
}

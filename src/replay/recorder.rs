//! Records the current match, and writes each rally to disk as it ends.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::{Arc, Weak};

use bevy::prelude::*;

use super::format::{Chunk, Encoder, Header, MAX_MEGABYTES, MAX_RALLY_TICKS, MAX_SECONDS, Rally, VERSION};
use super::sinks::{Recordings, Sink};
use super::{Replay, ReplayError};
use crate::game::{MatchBegan, PaddleCommand, Player, Snapshot, TickHistory, TickSystems};
use crate::storage::{Disk, SaveSystems, Saver, print_stderr};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedPostUpdate, record_ticks.after(TickSystems::Announce))
        .add_systems(Last, finish_at_exit.run_if(on_message::<AppExit>).in_set(SaveSystems))
        .add_observer(begin_recording);
}

/// Records the match that has just been started, until it ends, another begins or the app is
/// dropped. Another thread writes the file, so call [`finish_recording`] before you read it.
///
/// Recording stops early at 16 MB or 24 hours, or if the match jumps to another tick or changes its court.
///
/// # Errors
/// If the file cannot be made, or the match has already had a tick.
pub fn record(world: &mut World, path: impl AsRef<Path>) -> io::Result<()> {
    if world.resource::<crate::game::Match>().tick > 0 {
        return Err(io::Error::other("a recording must start with its match"));
    }
    let opening = Snapshot::take(world);
    // An earlier recording may still be going to the same file.
    world.remove_resource::<Recorder>();
    let mut disk = world.resource_mut::<Disk>();
    disk.flush();
    let sink = Sink::Open(path.as_ref().into(), File::create(path)?);
    let recorder = Recorder::new(opening, ["left", "right"].map(Into::into), vec![sink], &mut disk);
    world.insert_resource(recorder);
    Ok(())
}

/// Ends the recording, if there is one, and returns once the whole file is written.
///
/// # Errors
/// If any of the recording was lost, for example because the disk is full.
pub fn finish_recording(world: &mut World) -> io::Result<()> {
    let problem = world.get_resource_mut::<Recorder>().and_then(|mut recorder| {
        recorder.finish();
        // Every saver must finish, even after one has failed.
        let mut errors =
            Vec::from_iter(recorder.savers.iter().filter_map(|saver| saver.upgrade()?.finish().err()));
        errors.pop().or_else(|| recorder.take_problem())
    });
    // Recordings of earlier matches may still be waiting to be written.
    if let Some(mut disk) = world.get_resource_mut::<Disk>() {
        disk.flush();
    }
    problem.map_or(Ok(()), |problem| Err(io::Error::other(problem)))
}

fn finish_at_exit(mut recorder: If<ResMut<Recorder>>) {
    recorder.finish();
}

fn begin_recording(
    start: On<MatchBegan>,
    recordings: Option<ResMut<Recordings>>,
    mut disk: ResMut<Disk>,
    mut commands: Commands,
) {
    commands.remove_resource::<Recorder>();
    let should_record = start.mode.info().is_recorded;
    if let Some(mut recordings) = recordings.filter(|_| should_record) {
        let sinks = recordings.next_sinks(start.players.contains(&Player::Human));
        commands.insert_resource(Recorder::new(start.opening, start.names.clone(), sinks, &mut disk));
    }
}

/// A file that the recording goes to.
struct Output {
    saver: Arc<Saver<u8>>,
    /// How many of the recording's bytes the saver has been given.
    sent: usize,
    /// Whether to delay creating the file until a point is scored, so that an abandoned match does not push
    /// an older recording out of the library.
    waits_for_a_point: bool,
}

/// The recording of the current match.
#[derive(Resource)]
pub(crate) struct Recorder {
    encoder: Encoder,
    /// The rally being recorded.
    rally: Rally,
    /// The state at the start of `rally`.
    start: Snapshot,
    /// Match time left before the recording reaches [`MAX_SECONDS`].
    seconds_left: f64,
    finished: bool,
    /// Cleared when the recording ends, so that each file closes as soon as it is written.
    outputs: Vec<Output>,
    /// The savers of `outputs`, for as long as they have anything left to write.
    savers: Vec<Weak<Saver<u8>>>,
    problems: Vec<String>,
}

impl Recorder {
    fn new(opening: Snapshot, names: [String; 2], sinks: Vec<Sink>, disk: &mut Disk) -> Self {
        let outputs = Vec::from_iter(sinks.into_iter().map(|sink| {
            let waits_for_a_point = matches!(sink, Sink::Library(_));
            let saver = sink.into_saver();
            disk.watch(&saver);
            Output { saver, sent: 0, waits_for_a_point }
        }));
        let mut recorder = Self {
            encoder: Encoder::new(if opening.rules.fit_version_1() { 1 } else { VERSION }),
            rally: Rally { runs: default(), end: opening },
            start: opening,
            seconds_left: MAX_SECONDS,
            finished: false,
            savers: outputs.iter().map(|output| Arc::downgrade(&output.saver)).collect(),
            outputs,
            problems: Vec::new(),
        };
        let began = jiff::Timestamp::now().as_second();
        recorder.push(Chunk::Header(Header { began, names, opening }));
        recorder
    }

    /// Adds one tick: its commands, and the state after it.
    fn tick(&mut self, commands: [PaddleCommand; 2], after: Snapshot) {
        if self.finished {
            return;
        }
        if after.game.tick != self.rally.end.game.tick + 1 {
            return self.abort("the game jumped to another tick");
        }
        if (after.rules.shots, after.rules.layout) != (self.start.rules.shots, self.start.rules.layout) {
            return self.abort("the game changed to other rules or another court");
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
            || after.game.tick - self.start.game.tick == MAX_RALLY_TICKS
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
        // A run takes at most 4 bytes, and 2000 bytes cover the rest of this chunk and the end chunk.
        let size = (self.encoder.bytes.len() + (rally.runs[0].len() + rally.runs[1].len()) * 4 + 2000) as u64;
        if self.seconds_left < 0.0 || size > MAX_MEGABYTES * 1_000_000 {
            return self.abort("it reached the limit of 16 MB or 24 hours");
        }
        self.start = rally.end;
        self.push(Chunk::Rally(rally));
    }

    /// Stops recording without an end chunk, so the file reads as truncated.
    fn abort(&mut self, cause: &str) {
        self.problems.push(format!("the recording stopped early: {cause}"));
        self.finished = true;
        self.outputs.clear();
    }

    fn finish(&mut self) {
        self.end_rally();
        if !std::mem::replace(&mut self.finished, true) {
            self.push(Chunk::End);
            self.outputs.clear();
        }
    }

    /// Encodes `chunk`, and sends each output the bytes that it has not had yet.
    fn push(&mut self, chunk: Chunk) {
        self.encoder.push(chunk);
        let bytes = &self.encoder.bytes;
        let has_a_point = self.start.game.points_played() > 0;
        for output in self.outputs.iter_mut().filter(|output| has_a_point || !output.waits_for_a_point) {
            output.saver.save(bytes[output.sent..].to_vec());
            output.sent = bytes.len();
        }
    }

    /// Takes the reason that the recording stopped early, if any. [`Disk`] reports failed writes separately.
    pub(crate) fn take_problem(&mut self) -> Option<String> {
        self.problems.pop()
    }

    /// The match up to its last finished rally. It is decoded from memory, so a full disk does not matter.
    pub(crate) fn replay(&self) -> Result<Replay, ReplayError> {
        Replay::decode(&self.encoder.bytes)
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.finish();
        while let Some(problem) = self.take_problem() {
            print_stderr(problem);
        }
    }
}

fn record_ticks(mut recorder: If<ResMut<Recorder>>, history: Res<TickHistory>) {
    for played in &history.newly_confirmed {
        recorder.tick(played.commands, played.after);
    }
}

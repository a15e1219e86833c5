//! Writes a match as it goes.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::mpsc;

use bevy::prelude::*;

use super::format::{Chunk, Encoder, Header, MOST_MEGABYTES, MOST_RALLY_TICKS, MOST_SECONDS, Rally, VERSION};
use super::sinks::{Recordings, Sink};
use super::{Replay, ReplayError};
use crate::game::{Ledger, MatchBegan, PaddleCommand, Player, Purpose, Snapshot, TickSystems};
use crate::storage::{Saver, complain};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedPostUpdate, record_ticks.after(TickSystems::Announce)).add_observer(begin_recording);
}

/// Records the match that has just been started, until it ends, another begins or the app is
/// dropped. Another thread writes the file, so call [`finish_recording`] before you read it.
///
/// # Errors
/// If the file cannot be made, or the match has already had a tick.
pub fn record(world: &mut World, path: impl AsRef<Path>) -> io::Result<()> {
    if world.resource::<crate::game::Match>().tick > 0 {
        return Err(io::Error::other("a recording must start with its match"));
    }
    let sink = Sink::Open(path.as_ref().into(), File::create(path)?);
    let recorder = Recorder::new(Snapshot::take(world), ["left", "right"].map(Into::into), vec![sink]);
    world.insert_resource(recorder);
    Ok(())
}

/// Ends the recording, if there is one, and returns once the whole file is written.
///
/// # Errors
/// If any of it was lost, as on a full disk.
pub fn finish_recording(world: &mut World) -> io::Result<()> {
    let problem = world.get_resource_mut::<Recorder>().and_then(|mut recorder| {
        recorder.close();
        recorder.take_problem()
    });
    problem.map_or(Ok(()), |problem| Err(io::Error::other(problem)))
}

fn begin_recording(start: On<MatchBegan>, recordings: Option<ResMut<Recordings>>, mut commands: Commands) {
    commands.remove_resource::<Recorder>();
    let is_a_match =
        matches!(start.purpose, Purpose::Friendly | Purpose::Ladder(_) | Purpose::Daily | Purpose::Online);
    if let Some(mut recordings) = recordings.filter(|_| is_a_match) {
        let sinks = recordings.next_sinks(start.players.contains(&Player::Human));
        commands.insert_resource(Recorder::new(start.opening, start.names.clone(), sinks));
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
    saver: Saver,
    problems: Vec<String>,
}

impl Recorder {
    fn new(opening: Snapshot, names: [String; 2], sinks: Vec<Sink>) -> Self {
        let mut saver = Saver::default();
        let writers = Vec::from_iter(sinks.into_iter().map(|sink| {
            let ((writer, parts), path) = (mpsc::channel(), sink.path());
            saver.begin(move || {
                sink.write_all(parts).map_err(|error| format!("cannot record to {}: {error}", path.display()))
            });
            writer
        }));
        let mut recorder = Self {
            encoder: Encoder::new(if opening.rules.fit_version_1() { 1 } else { VERSION }),
            rally: Rally { runs: default(), end: opening },
            start: opening,
            seconds_left: MOST_SECONDS,
            finished: false,
            writers,
            saver,
            problems: Vec::new(),
        };
        let began = jiff::Timestamp::now().as_second();
        recorder.encoder.push(Chunk::Header(Header { began, names, opening }));
        recorder.send_from(0);
        recorder
    }

    /// Adds one tick: its commands, and the state after it.
    fn tick(&mut self, commands: [PaddleCommand; 2], after: Snapshot) {
        if self.finished {
            return;
        }
        if after.game.tick != self.rally.end.game.tick + 1 {
            return self.give_up("the game jumped to another tick");
        }
        if (after.rules.shots, after.rules.layout) != (self.start.rules.shots, self.start.rules.layout) {
            return self.give_up("the game changed to other rules or another court");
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
        // Four bytes are the most that a run takes, and two thousand cover the rest and the end.
        let size = (self.encoder.bytes.len() + (rally.runs[0].len() + rally.runs[1].len()) * 4 + 2000) as u64;
        if self.seconds_left < 0.0 || size > MOST_MEGABYTES * 1_000_000 {
            return self.give_up("it reached the limit of 16 MB or 24 hours");
        }
        self.start = rally.end;
        self.push(Chunk::Rally(rally));
    }

    fn give_up(&mut self, cause: &str) {
        self.problems.push(format!("the recording stopped early: {cause}"));
        self.finished = true;
        self.writers.clear();
    }

    fn finish(&mut self) {
        self.end_rally();
        if !std::mem::replace(&mut self.finished, true) {
            self.push(Chunk::End);
            self.writers.clear();
        }
    }

    fn push(&mut self, chunk: Chunk) {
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
    fn close(&mut self) {
        self.finish();
        self.problems.extend(self.saver.ended(true).filter_map(Result::err));
    }

    /// A failure that has not been reported yet.
    pub(crate) fn take_problem(&mut self) -> Option<String> {
        self.problems.pop().or_else(|| self.saver.ended(false).find_map(Result::err))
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

fn record_ticks(mut recorder: If<ResMut<Recorder>>, ledger: Res<Ledger>) {
    for played in &ledger.settled {
        recorder.tick(played.commands, played.after);
    }
}

//! `--trace`: writes the drawn positions of the ball and paddles in each frame, as CSV.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy::window::ExitSystems;

use super::{CommandResult, EarlyExit, cannot_write};
use crate::game::{Ball, CourtEntities, Match, Rules};
use crate::pacing::Pacing;
use crate::storage::print_stderr;

/// An open trace file.
pub(super) struct Trace {
    path: PathBuf,
    file: BufWriter<File>,
    /// The number of the next row, counted from 0.
    frame: u64,
}

impl Trace {
    pub(super) fn create(path: &Path) -> CommandResult<Self> {
        let mut file = BufWriter::new(File::create(path).map_err(cannot_write(path))?);
        writeln!(file, "frame,tick,ball_x,ball_y,ball_vx,ball_vy,left_y,right_y,present_mode")
            .map_err(cannot_write(path))?;
        Ok(Self { path: path.into(), file, frame: 0 })
    }

    pub(super) fn flush(&mut self) -> CommandResult {
        self.file.flush().map_err(cannot_write(&self.path))
    }

    /// Writes the frame number, and then `row`, which comes from [`format_row`].
    pub(super) fn write_row(&mut self, row: &str) -> CommandResult {
        writeln!(self.file, "{},{row}", self.frame).map_err(cannot_write(&self.path))?;
        self.frame += 1;
        Ok(())
    }

    /// Adds a system that traces every frame of `app`. The app exits if a write fails.
    ///
    /// Unlike the game's own files, the trace is written and flushed within the frame. Measuring tools rely
    /// on a frame's row being in the file when that frame is presented.
    pub(super) fn attach_to(mut self, app: &mut App) {
        let trace_frame =
            move |world: &mut World| match self.write_row(&format_row(world)).and_then(|()| self.flush()) {
                Ok(()) | Err(EarlyExit::Interrupted) => {}
                Err(EarlyExit::PipeClosed) => _ = world.write_message(AppExit::Success),
                Err(EarlyExit::Failed(cause) | EarlyExit::Usage(cause)) => {
                    print_stderr(cause);
                    world.write_message(AppExit::error());
                }
            };
        app.add_systems(Last, trace_frame.before(ExitSystems));
    }
}

/// Formats the columns after `frame`, for the frame that `world` has just finished.
pub(super) fn format_row(world: &World) -> String {
    let court = world.resource::<CourtEntities>();
    let drawn = |entity| world.get::<Transform>(entity).map_or(Vec3::NAN, |pose| pose.translation);
    let [Vec3 { x, y, .. }, Vec3 { y: left, .. }, Vec3 { y: right, .. }] = court.moving().map(drawn);
    let velocity = world.get::<Ball>(court.ball).map_or(Vec2::NAN, |ball| ball.velocity);
    let Vec2 { x: vx, y: vy } = velocity * world.resource::<Rules>().speed_factor();
    let (tick, mode) = (world.resource::<Match>().tick, world.resource::<Pacing>().present_mode);
    format!("{tick},{x},{y},{vx},{vy},{left},{right},{mode}")
}

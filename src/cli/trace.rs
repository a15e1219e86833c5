//! Writes what each frame draws, as CSV.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use bevy::prelude::*;
use bevy::window::ExitSystems;

use super::{Outcome, Stop, cannot_write};
use crate::game::{Ball, CourtEntities, Match, Rules};
use crate::pacing::Pacing;
use crate::storage::{Disk, Saver, complain};

pub(super) struct Trace {
    path: PathBuf,
    file: BufWriter<File>,
    frame: u64,
}

impl Trace {
    pub(super) fn create(path: &Path) -> Outcome<Self> {
        let mut file = BufWriter::new(File::create(path).map_err(cannot_write(path))?);
        writeln!(file, "frame,tick,ball_x,ball_y,ball_vx,ball_vy,left_y,right_y,present_mode")
            .map_err(cannot_write(path))?;
        Ok(Self { path: path.into(), file, frame: 0 })
    }

    pub(super) fn flush(&mut self) -> Outcome {
        self.file.flush().map_err(cannot_write(&self.path))
    }

    pub(super) fn write_row(&mut self, row: &str) -> Outcome {
        writeln!(self.file, "{},{row}", self.frame).map_err(cannot_write(&self.path))?;
        self.frame += 1;
        Ok(())
    }

    /// Traces each frame of `app` from a background thread, and exits if the file cannot be written.
    pub(super) fn follow(mut self, app: &mut App) {
        let (stop, stops) = mpsc::channel();
        let saver = Saver::new(move |rows: &mut Vec<String>| {
            // Flushing lets the trace be followed live, and survive a kill.
            if let Err(cause) =
                rows.iter().try_for_each(|row| self.write_row(row)).and_then(|()| self.flush())
            {
                _ = stop.send(cause);
            }
            Ok(())
        });
        app.world_mut().resource_mut::<Disk>().watch(&saver);
        let stops = std::sync::Mutex::new(stops);
        let trace_frame = move |world: &mut World| {
            saver.save(vec![row(world)]);
            if !world.resource::<Messages<AppExit>>().is_empty() {
                _ = saver.finish();
            }
            match stops.lock().ok().and_then(|stops| stops.try_recv().ok()) {
                None | Some(Stop::Interrupted) => {}
                Some(Stop::PipeClosed) => _ = world.write_message(AppExit::Success),
                Some(Stop::Failed(cause) | Stop::Usage(cause)) => {
                    complain(cause);
                    world.write_message(AppExit::error());
                }
            }
        };
        app.add_systems(Last, trace_frame.before(ExitSystems));
    }
}

/// The columns after `frame`, for the frame that `world` has just finished.
pub(super) fn row(world: &World) -> String {
    let court = world.resource::<CourtEntities>();
    let drawn = |entity| world.get::<Transform>(entity).map_or(Vec3::NAN, |pose| pose.translation);
    let [Vec3 { x, y, .. }, Vec3 { y: left, .. }, Vec3 { y: right, .. }] = court.moving().map(drawn);
    let velocity = world.get::<Ball>(court.ball).map_or(Vec2::NAN, |ball| ball.velocity);
    let Vec2 { x: vx, y: vy } = velocity * world.resource::<Rules>().speed_factor();
    let (tick, mode) = (world.resource::<Match>().tick, world.resource::<Pacing>().present_mode);
    format!("{tick},{x},{y},{vx},{vy},{left},{right},{mode}")
}

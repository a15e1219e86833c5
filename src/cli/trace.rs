//! Writes what each frame draws, as CSV.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use bevy::prelude::*;

use super::{Outcome, cannot_write};
use crate::game::{Ball, CourtEntities, Match, Rules};
use crate::pacing::Pacing;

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

    /// Adds the frame that `world` has just finished.
    pub(super) fn add(&mut self, world: &World) -> Outcome {
        self.write_row(world).map_err(cannot_write(&self.path))
    }

    pub(super) fn flush(&mut self) -> Outcome {
        self.file.flush().map_err(cannot_write(&self.path))
    }

    fn write_row(&mut self, world: &World) -> io::Result<()> {
        let court = world.resource::<CourtEntities>();
        let drawn = |entity| world.get::<Transform>(entity).map_or(Vec3::NAN, |pose| pose.translation);
        let [Vec3 { x, y, .. }, Vec3 { y: left, .. }, Vec3 { y: right, .. }] = court.moving().map(drawn);
        let velocity = world.get::<Ball>(court.ball).map_or(Vec2::NAN, |ball| ball.velocity);
        let Vec2 { x: vx, y: vy } = velocity * world.resource::<Rules>().speed_factor();
        let (tick, mode) = (world.resource::<Match>().tick, world.resource::<Pacing>().present_mode.name());
        writeln!(self.file, "{},{tick},{x},{y},{vx},{vy},{left},{right},{mode}", self.frame)?;
        self.frame += 1;
        Ok(())
    }
}

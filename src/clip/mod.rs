//! Saves one point of the replay that is being watched as a GIF.
//!
//! A second camera draws the real view into an image. Time goes on by one even step for each frame of the clip, and
//! stands still while the encoder's thread catches up, so the machine's speed changes nothing.

mod encoder;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::render::renderer::RenderDevice;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;

use crate::game::MatchBegan;
use crate::pacing::Pacing;
use crate::replay::{Point, seek};
use crate::storage::{Disk, LockedFolder, replaceable};
use crate::ui::{CANVAS, Pixels, PixelsHeld};
use encoder::Encoder;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Last, film.run_if(resource_exists::<Filming>))
        .add_observer(|_: On<MatchBegan>, mut commands: Commands| commands.queue(stop));
}

const MOST_BYTES: usize = 7_900_000;

/// A width, and the hundredths of a second in a frame. A clip that grows too large begins again with the next.
const QUALITIES: [(u32, u16); 4] = [(960, 2), (640, 2), (640, 4), (320, 4)];

/// Of a longer point, this much of the end is filmed. Then the goal's sparks get a moment, before the next serve.
const MOST_SECONDS: f64 = 45.0;
const AFTER_SECONDS: f64 = 0.6;

/// The frames in which shaders and images get ready, and that may be waiting for the encoder.
const WARM_UP: u32 = 8;
const BACKLOG: u32 = 8;

/// The folder for the clips that the menus save.
#[derive(Resource)]
pub(crate) struct ClipFolder(pub(crate) PathBuf);

/// How the latest clip ended: with its path and its bytes, or with a message.
#[derive(Resource)]
pub(crate) struct Clipped(pub(crate) Result<(PathBuf, usize), String>);

#[derive(Resource)]
pub(crate) struct Filming {
    path: PathBuf,
    point: Point,
    quality: usize,
    camera: Entity,
    image: Handle<Image>,
    frames: u32,
    warm_up: u32,
    asked: u32,
    /// This frame's time went on by a step.
    has_stepped: bool,
    encoded: Arc<AtomicU32>,
    sender: mpsc::Sender<(u32, Vec<u8>)>,
    /// It ends with the file's bytes, unless they were too many or it was stopped.
    encoder: JoinHandle<io::Result<Option<Vec<u8>>>>,
    /// What is put back afterward.
    usual: (TimeUpdateStrategy, bool),
}

impl Filming {
    pub(crate) fn percent(&self) -> u32 {
        100 * self.encoded.load(Ordering::Relaxed) / self.frames
    }
}

fn failure(path: &Path, cause: impl std::fmt::Display) -> Clipped {
    Clipped(Err(format!("cannot write {}: {cause}", path.display())))
}

/// Begins a clip of `point`, of the replay that is being watched. [`Clipped`] is inserted when it has ended.
pub(crate) fn begin(world: &mut World, point: Point, path: PathBuf) {
    world.remove_resource::<Clipped>();
    if world.contains_resource::<RenderDevice>() {
        roll(world, point, path, 0);
    } else {
        world.insert_resource(failure(&path, "this game has no renderer"));
    }
}

fn roll(world: &mut World, point: Point, path: PathBuf, quality: usize) {
    let ((width, delay), seconds) = (QUALITIES[quality], point.seconds.min(MOST_SECONDS));
    let (size, ticks) = (UVec2::new(width, width * 9 / 16), (point.ticks.end - point.ticks.start) as f64);
    let frames = ((seconds + AFTER_SECONDS) * 100.0 / f64::from(delay)) as u32;
    seek(world, point.ticks.end - (ticks * seconds / point.seconds).round() as u64);
    let mut fixed = world.resource_mut::<Time<Fixed>>();
    let overstep = fixed.overstep();
    fixed.discard_overstep(overstep);
    world.resource_mut::<Time<Virtual>>().set_relative_speed(1.0);

    world.insert_resource(PixelsHeld);
    world.insert_resource(Pixels(width as f32 / CANVAS.x));
    let image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
    let image = world.resource_mut::<Assets<Image>>().add(image);
    let target = (Camera { order: -1, ..default() }, RenderTarget::Image(image.clone().into()));
    let camera = world.spawn((crate::view::camera(), target)).id();

    let ((sender, shots), encoded) = (mpsc::channel(), Arc::new(AtomicU32::new(0)));
    let count = encoded.clone();
    let encoder = std::thread::spawn(move || encode(Encoder::new(size, delay)?, shots, &count, frames));
    let usual = (
        std::mem::replace(&mut *world.resource_mut(), TimeUpdateStrategy::ManualDuration(Duration::ZERO)),
        std::mem::take(&mut world.resource_mut::<Pacing>().steady_clock),
    );
    let (warm_up, asked, has_stepped) = (WARM_UP, 0, false);
    world.insert_resource(Filming {
        path,
        point,
        quality,
        camera,
        image,
        frames,
        warm_up,
        asked,
        has_stepped,
        encoded,
        sender,
        encoder,
        usual,
    });
}

fn encode(
    mut encoder: Encoder,
    shots: mpsc::Receiver<(u32, Vec<u8>)>,
    encoded: &AtomicU32,
    frames: u32,
) -> io::Result<Option<Vec<u8>>> {
    // The renderer may hand them back in any order.
    let mut waiting = BTreeMap::new();
    for (frame, pixels) in shots {
        waiting.insert(frame, pixels);
        while let Some(pixels) = waiting.remove(&encoded.load(Ordering::Relaxed)) {
            if encoder.add(&pixels)? > MOST_BYTES {
                return Ok(None);
            }
            if encoded.fetch_add(1, Ordering::Relaxed) + 1 == frames {
                return encoder.finish().map(Some);
            }
        }
    }
    Ok(None)
}

/// Gives up the clip that is being filmed, if one is. Nothing has been written yet.
pub(crate) fn stop(world: &mut World) {
    if let Some(filming) = world.remove_resource() {
        wrap(world, filming);
    }
}

fn wrap(world: &mut World, filming: Filming) -> JoinHandle<io::Result<Option<Vec<u8>>>> {
    world.despawn(filming.camera);
    world.remove_resource::<PixelsHeld>();
    world.insert_resource(filming.usual.0);
    world.resource_mut::<Pacing>().steady_clock = filming.usual.1;
    filming.encoder
}

fn film(world: &mut World) {
    let Some(mut filming) = world.remove_resource::<Filming>() else { return };
    if filming.encoder.is_finished() {
        return finish(world, filming);
    }
    if filming.has_stepped {
        let (frame, sender) = (filming.asked, filming.sender.clone());
        world.spawn(Screenshot::image(filming.image.clone())).observe(
            move |mut shot: On<ScreenshotCaptured>| {
                _ = sender.send((frame, shot.image.data.take().unwrap_or_default()));
            },
        );
        filming.asked += 1;
    }
    filming.warm_up = filming.warm_up.saturating_sub(1);
    let most = filming.frames.min(filming.encoded.load(Ordering::Relaxed) + BACKLOG);
    filming.has_stepped = filming.warm_up == 0 && filming.asked < most;
    let step = Duration::from_millis(10) * QUALITIES[filming.quality].1.into() * filming.has_stepped.into();
    world.insert_resource(TimeUpdateStrategy::ManualDuration(step));
    world.insert_resource(filming);
}

fn finish(world: &mut World, filming: Filming) {
    let (path, point, next) = (filming.path.clone(), filming.point.clone(), filming.quality + 1);
    let bytes = wrap(world, filming).join().unwrap_or_else(|_| Err(io::Error::other("the encoder stopped")));
    let bytes = match bytes {
        Ok(None) if next < QUALITIES.len() => return roll(world, point, path, next),
        Ok(None) => Err(io::Error::other("the clip is over 8 MB even at its smallest")),
        Ok(Some(bytes)) => Ok(bytes),
        Err(error) => Err(error),
    };
    let save = move || match bytes.and_then(|bytes| write(&path, &bytes).map(|()| bytes.len())) {
        Ok(length) => Clipped(Ok((path, length))),
        Err(error) => failure(&path, error),
    };
    world.remove_resource::<Clipped>();
    world.resource_mut::<Disk>().run(save, |world, clipped| world.insert_resource(clipped));
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = replaceable(path)?;
    LockedFolder::containing(&path)?.write(&path, bytes).map(drop)
}

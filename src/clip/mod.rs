//! Saves one point of the replay that is being watched as a GIF.
//!
//! A second camera renders the game's view into an image. Time advances by one fixed step for each frame of
//! the clip, and stops while the encoder catches up, so the result does not depend on the machine's
//! speed.

mod encoder;
mod frame_queue;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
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
use crate::storage::{Disk, Saver, export};
use crate::ui::{CANVAS, PixelScale, PixelScaleLock};
use crate::view::HudState;
use frame_queue::{Outcome, Progress, start_encoder};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Last, capture_frame.run_if(resource_exists::<ClipCapture>))
        .add_observer(|_: On<MatchBegan>, mut commands: Commands| commands.queue(stop));
}

/// Keeps a clip under 8 MB.
const MAX_BYTES: usize = 7_900_000;

/// Pairs of width in pixels and frame duration in hundredths of a second, best first. A clip that exceeds
/// [`MAX_BYTES`] is captured again at the next quality.
const QUALITIES: [(u32, u16); 4] = [(960, 2), (640, 2), (640, 4), (320, 4)];

/// The most seconds of a point that a clip shows. Only the end of a longer point is captured.
const MAX_SECONDS: f64 = 45.0;
/// Extra time captured after the goal, to show its sparks. The clip still ends before the next serve.
const SECONDS_AFTER_GOAL: f64 = 0.6;

/// Frames to wait before capturing, while shaders compile and images load.
const WARM_UP_FRAMES: u32 = 8;
/// The most frames that may have been requested but not yet encoded.
const MAX_BACKLOG_FRAMES: u32 = 8;

/// The folder for the clips that the menus save.
#[derive(Resource)]
pub(crate) struct ClipFolder(pub(crate) PathBuf);

/// The outcome of the latest clip: the file's path and size in bytes, or an error message.
#[derive(Resource)]
pub(crate) struct ClipResult(pub(crate) Result<(PathBuf, usize), String>);

/// The clip being captured. This resource exists only during a capture.
#[derive(Resource)]
pub(crate) struct ClipCapture {
    path: PathBuf,
    point: Point,
    /// An index into [`QUALITIES`].
    quality: usize,
    camera: Entity,
    image: Handle<Image>,
    /// The total number of frames in the clip.
    frames: u32,
    /// Frames left to wait before capturing starts.
    warm_up: u32,
    /// The number of screenshots requested so far.
    requested: u32,
    /// Whether time advanced by a step in this frame, so that the frame needs a screenshot.
    has_stepped: bool,
    /// Takes each screenshot's frame number and pixels, and encodes them in the background.
    encoder: Arc<Saver<(u32, Vec<u8>)>>,
    progress: Arc<Progress>,
    /// The app's time strategy before the capture, which is restored afterward.
    saved_time_strategy: TimeUpdateStrategy,
    /// The value of `Pacing::steady_clock` before the capture, which is restored afterward.
    saved_steady_clock: bool,
}

impl ClipCapture {
    /// How much of the clip has been encoded, from 0 to 100.
    pub(crate) fn percent(&self) -> u32 {
        100 * self.progress.encoded() / self.frames
    }
}

fn failure(path: &Path, cause: impl std::fmt::Display) -> ClipResult {
    ClipResult(Err(format!("cannot write {}: {cause}", path.display())))
}

/// Starts saving `point` of the replay being watched to `path`. [`ClipResult`] is inserted when that ends,
/// unless the capture is cancelled.
pub(crate) fn begin(world: &mut World, point: Point, path: PathBuf) {
    world.remove_resource::<ClipResult>();
    if world.contains_resource::<RenderDevice>() {
        start_capture(world, point, path, 0);
    } else {
        world.insert_resource(failure(&path, "this game has no renderer"));
    }
}

/// Seeks to the start of the clip, and sets up the camera and the encoder for `QUALITIES[quality]`.
fn start_capture(world: &mut World, point: Point, path: PathBuf, quality: usize) {
    let ((width, delay), seconds) = (QUALITIES[quality], point.seconds.min(MAX_SECONDS));
    let (size, ticks) = (UVec2::new(width, width * 9 / 16), (point.ticks.end - point.ticks.start) as f64);
    let frames = ((seconds + SECONDS_AFTER_GOAL) * 100.0 / f64::from(delay)) as u32;
    seek(world, point.ticks.end - (ticks * seconds / point.seconds).round() as u64);
    let mut fixed = world.resource_mut::<Time<Fixed>>();
    let overstep = fixed.overstep();
    fixed.discard_overstep(overstep);
    world.resource_mut::<Time<Virtual>>().set_relative_speed(1.0);

    world.resource_mut::<HudState>().is_for_others = true;
    world.insert_resource(PixelScaleLock);
    world.insert_resource(PixelScale(width as f32 / CANVAS.x));
    let image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
    let image = world.resource_mut::<Assets<Image>>().add(image);
    let target = (Camera { order: -1, ..default() }, RenderTarget::Image(image.clone().into()));
    let camera = world.spawn((crate::view::camera(), target)).id();

    let (encoder, progress) = start_encoder(size, delay, frames);
    let saved_time_strategy =
        std::mem::replace(&mut *world.resource_mut(), TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    let saved_steady_clock = std::mem::take(&mut world.resource_mut::<Pacing>().steady_clock);
    world.insert_resource(ClipCapture {
        path,
        point,
        quality,
        camera,
        image,
        frames,
        warm_up: WARM_UP_FRAMES,
        requested: 0,
        has_stepped: false,
        encoder,
        progress,
        saved_time_strategy,
        saved_steady_clock,
    });
}

/// Cancels the capture in progress, if any. No file has been written at that stage.
pub(crate) fn stop(world: &mut World) {
    if let Some(capture) = world.remove_resource() {
        end_capture(world, capture);
    }
}

/// Removes the capture camera and restores normal timing.
fn end_capture(world: &mut World, capture: ClipCapture) {
    world.despawn(capture.camera);
    world.resource_mut::<HudState>().is_for_others = false;
    world.remove_resource::<PixelScaleLock>();
    world.insert_resource(capture.saved_time_strategy);
    world.resource_mut::<Pacing>().steady_clock = capture.saved_steady_clock;
}

/// Requests this frame's screenshot, and advances time for the next frame unless the encoder is behind.
fn capture_frame(world: &mut World) {
    let Some(mut capture) = world.remove_resource::<ClipCapture>() else { return };
    if let Some(outcome) = capture.progress.take_outcome() {
        return finish(world, capture, outcome);
    }
    if capture.has_stepped {
        let (frame, encoder) = (capture.requested, capture.encoder.clone());
        world.spawn(Screenshot::image(capture.image.clone())).observe(
            move |mut screenshot: On<ScreenshotCaptured>| {
                encoder.save(vec![(frame, screenshot.image.data.take().unwrap_or_default())]);
            },
        );
        capture.requested += 1;
    }
    capture.warm_up = capture.warm_up.saturating_sub(1);
    let request_limit = capture.frames.min(capture.progress.encoded() + MAX_BACKLOG_FRAMES);
    capture.has_stepped = capture.warm_up == 0 && capture.requested < request_limit;
    let step = Duration::from_millis(10) * QUALITIES[capture.quality].1.into() * capture.has_stepped.into();
    world.insert_resource(TimeUpdateStrategy::ManualDuration(step));
    world.insert_resource(capture);
}

/// Saves the encoded GIF, or starts again at a lower quality if it was too large.
fn finish(world: &mut World, capture: ClipCapture, outcome: Outcome) {
    let (path, point, next) = (capture.path.clone(), capture.point.clone(), capture.quality + 1);
    end_capture(world, capture);
    let bytes = match outcome {
        Ok(None) if next < QUALITIES.len() => return start_capture(world, point, path, next),
        Ok(None) => Err(io::Error::other("the clip is over 8 MB even at its smallest")),
        Ok(Some(bytes)) => Ok(bytes),
        Err(error) => Err(error),
    };
    let save = move || match bytes.and_then(|bytes| export(&path, &bytes).map(|()| bytes.len())) {
        Ok(length) => ClipResult(Ok((path, length))),
        Err(error) => failure(&path, error),
    };
    world.remove_resource::<ClipResult>();
    world.resource_mut::<Disk>().run(save, |world, clipped| world.insert_resource(clipped));
}

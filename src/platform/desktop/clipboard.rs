//! Copies and pastes text on other threads, because the program that owns the clipboard may not respond.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use bevy::clipboard::{Clipboard, ClipboardError};
use bevy::prelude::*;

use crate::ui::{Menu, Notice};

pub(super) fn plugin(app: &mut App) {
    // A headless app has no `Clipboard`, and must not touch the user's.
    if app.world().contains_resource::<Clipboard>() {
        app.insert_resource(ClipboardAccess(Arc::new(SystemClipboard)));
    }
    app.add_systems(PreUpdate, finish_request.run_if(resource_exists::<Request>));
}

/// A copy or a paste that takes longer than this is reported as failed.
const TIMEOUT: Duration = Duration::from_secs(3);

/// While a request is pending, menus defer key presses for up to this long, so that Enter right after Ctrl+V
/// acts on the pasted text.
const MAX_PRESS_DELAY: Duration = Duration::from_millis(250);

/// Reads and writes a clipboard. Each call may block.
pub(crate) trait ClipboardBackend: Send + Sync {
    fn read(&self) -> Result<String, ClipboardError>;
    fn write(&self, text: &str) -> Result<(), ClipboardError>;
}

/// The desktop's clipboard. Under X11, copied text stays available because Bevy's [`Clipboard`] resource
/// outlives the temporary ones that are created here.
struct SystemClipboard;

impl ClipboardBackend for SystemClipboard {
    fn read(&self) -> Result<String, ClipboardError> {
        let result = Clipboard::default().fetch_text().poll_result();
        result.unwrap_or(Err(ClipboardError::ContentNotAvailable))
    }

    fn write(&self, text: &str) -> Result<(), ClipboardError> {
        Clipboard::default().set_text(text)
    }
}

/// The clipboard that the game uses. Tests insert their own.
#[derive(Resource, Clone)]
pub(crate) struct ClipboardAccess(pub(crate) Arc<dyn ClipboardBackend>);

/// What to do on the main thread once the clipboard has answered.
type Completion = Box<dyn FnOnce(&mut World) + Send>;

/// The copy or paste that is in progress.
#[derive(Resource)]
struct Request {
    worker: JoinHandle<Completion>,
    /// The real time at which the request was made.
    started: Duration,
    /// The start of a failure notice, such as "Cannot paste".
    failure: &'static str,
}

/// A command that copies `text`, and then shows the notice `confirmation`.
pub(crate) fn copy(text: String, confirmation: String) -> impl FnOnce(&mut World) {
    request("Cannot copy", move |clipboard| {
        let message = match clipboard.write(&text) {
            Ok(()) => confirmation,
            Err(_) => "Cannot copy: the clipboard is not available.".into(),
        };
        Box::new(move |world| notify(world, message))
    })
}

/// A command that passes the clipboard's text to `receive` in a later frame, or shows why it cannot.
pub(crate) fn paste(receive: impl FnOnce(&mut World, String) + Send + 'static) -> impl FnOnce(&mut World) {
    request("Cannot paste", move |clipboard| match clipboard.read() {
        Ok(text) => Box::new(move |world| receive(world, text)),
        Err(ClipboardError::ContentNotAvailable | ClipboardError::ConversionFailure) => {
            Box::new(|world| notify(world, "Cannot paste: there is no text on the clipboard."))
        }
        Err(_) => Box::new(|world| notify(world, "Cannot paste: the clipboard is not available.")),
    })
}

/// A command that runs `work` on a new thread. `failure` is the start of any failure notice.
fn request(
    failure: &'static str,
    work: impl FnOnce(&dyn ClipboardBackend) -> Completion + Send + 'static,
) -> impl FnOnce(&mut World) {
    move |world| {
        let Some(ClipboardAccess(clipboard)) = world.get_resource().cloned() else {
            return notify(world, format!("{failure}: the clipboard is not available."));
        };
        // Allow one request at a time, so that holding Ctrl+V leaves at most one more blocked thread behind
        // for each `TIMEOUT`.
        if world.contains_resource::<Request>() {
            return notify(world, format!("{failure}: the clipboard is still busy."));
        }
        let started = world.resource::<Time<Real>>().elapsed();
        let worker = std::thread::spawn(move || work(&*clipboard));
        world.insert_resource(Request { worker, started, failure });
    }
}

/// Completes the pending request if its thread has finished, or reports a timeout.
fn finish_request(world: &mut World) {
    let Some(request) = world.remove_resource::<Request>() else { return };
    let waited = world.resource::<Time<Real>>().elapsed() - request.started;
    if request.worker.is_finished() {
        match request.worker.join() {
            Ok(complete) => complete(world),
            Err(_) => notify(world, format!("{}: the clipboard is not available.", request.failure)),
        }
    } else if waited >= TIMEOUT {
        notify(world, format!("{}: the program that owns the clipboard is not responding.", request.failure));
    } else {
        world.resource_mut::<Menu>().defers_presses = waited < MAX_PRESS_DELAY;
        world.insert_resource(request);
    }
}

fn notify(world: &mut World, message: impl Into<String>) {
    world.write_message(Notice::about("clipboard", message));
}

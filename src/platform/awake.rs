//! Holds the screen saver off while something plays. Another thread asks, since a desktop can be slow.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use bevy::prelude::*;

use crate::pacing::Pacing;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, keep_awake.run_if(resource_exists::<bevy::winit::DisplayHandleWrapper>));
}

/// How often an X server is told that the screen is in use. Its timer counts in seconds.
const NUDGE: Duration = Duration::from_millis(500);

/// The thread lasts for as long as its sender does.
fn keep_awake(pacing: Res<Pacing>, mut held: Local<Option<Sender<()>>>) {
    if pacing.idle {
        *held = None;
    } else if held.is_none() {
        let (sender, ended) = mpsc::channel();
        std::thread::spawn(move || hold(&ended));
        *held = Some(sender);
    }
}

fn hold(ended: &Receiver<()>) {
    // It fails where the desktop has no such service. A bare X server has a screen saver of its own.
    let _inhibited = keepawake::Builder::default()
        .display(true)
        .app_name("Pong")
        .app_reverse_domain("pong")
        .reason("Playing")
        .create();
    #[cfg(target_os = "linux")]
    let server = x11rb::connect(None).ok();
    while ended.recv_timeout(NUDGE) == Err(RecvTimeoutError::Timeout) {
        #[cfg(target_os = "linux")]
        if let Some((server, _)) = &server {
            use x11rb::protocol::xproto::{ConnectionExt, ScreenSaver};
            _ = server.force_screen_saver(ScreenSaver::RESET).map(|request| request.check());
        }
    }
}

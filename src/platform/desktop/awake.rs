//! Keeps the screen saver off during play. A separate thread does this, because the desktop can be slow to
//! reply.

use std::sync::mpsc::{self, Receiver, Sender};

use bevy::prelude::*;

use crate::pacing::Pacing;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, keep_awake.run_if(resource_exists::<bevy::winit::DisplayHandleWrapper>));
}

/// Runs a thread that inhibits the screen saver while `Pacing::idle` is false: during a match, a running
/// replay or the lab, and on any screen while in an online room. Dropping the sender ends the thread.
fn keep_awake(pacing: Res<Pacing>, mut inhibitor: Local<Option<Sender<()>>>) {
    if pacing.idle {
        *inhibitor = None;
    } else if inhibitor.is_none() {
        let (sender, ended) = mpsc::channel();
        std::thread::spawn(move || inhibit_screen_saver(&ended));
        *inhibitor = Some(sender);
    }
}

/// Keeps the screen saver off until the sender of `ended` is dropped.
#[cfg(not(target_os = "linux"))]
fn inhibit_screen_saver(ended: &Receiver<()>) {
    let _inhibitor = keepawake::Builder::default()
        .display(true)
        .app_name("Pong")
        .app_reverse_domain("pong")
        .reason("Playing")
        .create();
    _ = ended.recv();
}

/// Keeps the screen saver off until the sender of `ended` is dropped.
#[cfg(target_os = "linux")]
fn inhibit_screen_saver(ended: &Receiver<()>) {
    use std::sync::mpsc::RecvTimeoutError;
    use std::time::Duration;
    use x11rb::protocol::xproto::{ConnectionExt, ScreenSaver};

    /// How often the X server's idle timer is reset. The timer counts in seconds.
    const RESET_INTERVAL: Duration = Duration::from_millis(500);

    // The D-Bus request fails on a desktop with no screen saver service. A bare X server has its own screen
    // saver, so reset that as well.
    let _inhibitor = inhibit_over_dbus();
    let server = x11rb::connect(None).ok();
    while ended.recv_timeout(RESET_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        if let Some((server, _)) = &server {
            _ = server.force_screen_saver(ScreenSaver::RESET).map(|request| request.check());
        }
    }
}

/// Asks the desktop to keep its screen saver off. The request lasts until the connection is dropped.
#[cfg(target_os = "linux")]
fn inhibit_over_dbus() -> Option<rustbus::RpcConn> {
    use rustbus::connection::{Timeout, ll_conn::force_finish_on_error};

    let mut bus = rustbus::RpcConn::session_conn(Timeout::Infinite).ok()?;
    let mut call = rustbus::MessageBuilder::new()
        .call("Inhibit")
        .with_interface("org.freedesktop.ScreenSaver")
        .on("/org/freedesktop/ScreenSaver")
        .at("org.freedesktop.ScreenSaver")
        .build();
    call.body.push_param2("pong", "Playing").ok()?;
    bus.send_message(&mut call).ok()?.write_all().map_err(force_finish_on_error).ok()?;
    Some(bus)
}

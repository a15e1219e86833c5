//! Copying and pasting with a clipboard that is slow, or does not respond at all.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};

use bevy::clipboard::ClipboardError;

use super::*;
use crate::platform::clipboard::{ClipboardAccess, ClipboardBackend};

/// A clipboard on which every call blocks until the test sends a reply.
struct Blocking(Mutex<Receiver<String>>);

impl ClipboardBackend for Blocking {
    fn read(&self) -> Result<String, ClipboardError> {
        self.0.lock().unwrap().recv().map_err(|_| ClipboardError::ContentNotAvailable)
    }

    fn write(&self, _: &str) -> Result<(), ClipboardError> {
        self.read().map(drop)
    }
}

fn with_blocking_clipboard() -> (Rig, Sender<String>) {
    let (answers, inbox) = mpsc::channel();
    let mut rig = Rig::new();
    rig.insert_resource(ClipboardAccess(Arc::new(Blocking(Mutex::new(inbox)))));
    (rig, answers)
}

fn press_ctrl_v(rig: &mut Rig) {
    rig.hold(KeyCode::ControlLeft);
    rig.key(KeyCode::KeyV);
    rig.set_key(KeyCode::ControlLeft, ButtonState::Released);
}

#[test]
fn frames_continue_while_the_clipboard_does_not_respond_and_a_notice_says_so() {
    let (mut rig, _answers) = with_blocking_clipboard();
    rig.choose("Online");
    press_ctrl_v(&mut rig);
    rig.run_until(|rig| rig.shows("Cannot paste: the program that owns the clipboard is not responding"));

    let (mut rig, _answers) = with_blocking_clipboard();
    rig.choose("Workshop");
    rig.choose("Share");
    rig.run_until(|rig| rig.shows("Cannot copy: the program that owns the clipboard is not responding"));
}

#[test]
fn a_key_pressed_just_after_a_paste_acts_on_the_pasted_text() {
    let (mut rig, answers) = with_blocking_clipboard();
    rig.choose("Online");
    rig.choose("Join");
    press_ctrl_v(&mut rig);
    rig.key(KeyCode::Backspace);
    answers.send("example.test".into()).unwrap();
    // These frames take no game time, so the paste cannot time out.
    let is_edited = (0..5000).any(|_| {
        std::thread::sleep(Duration::from_millis(1));
        rig.frame(0.0);
        rig.page().rows[0].value == "example.tes|"
    });
    assert!(is_edited, "{}", rig.page().rows[0].value);
}

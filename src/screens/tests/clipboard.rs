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

/// A clipboard that works.
struct InMemory(Mutex<String>);

impl ClipboardBackend for InMemory {
    fn read(&self) -> Result<String, ClipboardError> {
        Ok(self.0.lock().unwrap().clone())
    }

    fn write(&self, text: &str) -> Result<(), ClipboardError> {
        *self.0.lock().unwrap() = text.into();
        Ok(())
    }
}

impl Rig {
    /// Runs `action` with `text` on the clipboard, waits for it to finish, and returns the clipboard's text.
    fn with_clipboard(&mut self, text: &str, action: impl FnOnce(&mut Self)) -> String {
        let clipboard = Arc::new(InMemory(Mutex::new(text.into())));
        self.insert_resource(ClipboardAccess(clipboard.clone()));
        action(self);
        // The worker thread holds a reference until it has finished.
        while Arc::strong_count(&clipboard) > 2 {
            std::thread::yield_now();
        }
        for _ in 0..10 {
            std::thread::sleep(Duration::from_millis(2));
            self.frame(0.0);
        }
        clipboard.read().unwrap()
    }

    /// Chooses the row `label`, and returns what it copied.
    pub(super) fn copy_with(&mut self, label: &str) -> String {
        self.with_clipboard("", |rig| rig.choose(label))
    }
}

#[test]
fn pasting_on_the_title_screen_offers_a_court_or_a_room_or_says_why_not() {
    let court = crate::Court::built_in().nth(3).unwrap().named("gift");
    let code = crate::game::share_code::write(&court);
    for (text, screen, shown) in [
        (format!("try {code}!"), Screen::SharedCourt, "Gift"),
        ("join me: 22222-22222-22222-22222 :)".into(), Screen::Join, "22222-22222-22222-22222"),
        ("192.168.1.20:7664 K7M2QX".into(), Screen::Join, "K7M2QX"),
        (code[..30].into(), Screen::Title, "incomplete"),
        ("many thanks".into(), Screen::Title, "Nothing to paste"),
    ] {
        let mut rig = Rig::new();
        rig.with_clipboard(&text, press_ctrl_v);
        assert!(rig.screen() == screen && rig.shows(shown), "{text}: {:?}", rig.page());
        if screen == Screen::SharedCourt {
            rig.choose("Play");
            rig.finish_match(Side::Left);
            rig.choose("Rematch");
            assert_eq!(
                (rig.world().resource::<Rules>().layout, rig.world().resource::<Settings>().court),
                (court, default())
            );
        }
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
    rig.choose("Copy share code");
    rig.run_until(|rig| rig.shows("Cannot copy: the program that owns the clipboard is not responding"));
}

#[test]
fn a_key_pressed_just_after_a_paste_acts_on_the_pasted_text() {
    let (mut rig, answers) = with_blocking_clipboard();
    rig.choose("Online");
    rig.choose("Join a room");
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

//! Tests the game in a real window while its process is suspended, or the clipboard's owner does not respond.

use std::time::Duration;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::ConnectionExt;

use crate::program::eventually;
use crate::x11_desktop::{LEFT_COLOR, X11Desktop};

#[test]
#[ignore = "needs Xvfb"]
fn a_suspended_match_comes_back_paused() {
    let desktop = X11Desktop::new();
    let game = desktop.open("play --points 99 --trace trace");
    desktop.wait_for_trace("the serve", |row| row[4] != "0");
    game.signal("STOP");
    std::thread::sleep(Duration::from_secs(2));
    game.signal("CONT");
    desktop.wait_for_screenshot("the pause menu", |screen| screen.has_menu(LEFT_COLOR));
}

#[test]
#[ignore = "needs Xvfb"]
fn frames_continue_while_the_clipboards_owner_does_not_answer() {
    let desktop = X11Desktop::new();
    let _game = desktop.open("play --points 99 --trace trace");
    desktop.wait_for_trace("a tick", |row| row[1] != "0");

    let (owner, screen) = x11rb::connect(Some(&desktop.display)).unwrap();
    let clipboard = owner.intern_atom(false, b"CLIPBOARD").unwrap().reply().unwrap().atom;
    let root = owner.setup().roots[screen].root;
    owner.set_selection_owner(root, clipboard, x11rb::CURRENT_TIME).unwrap().check().unwrap();
    let got_request = || matches!(owner.poll_for_event().unwrap(), Some(Event::SelectionRequest(_)));

    desktop.press_keys("Escape");
    desktop.wait_for_screenshot("the pause menu", |screen| screen.has_menu(LEFT_COLOR));
    // Quit is the pause menu's last row, and Online is the title screen's fifth.
    desktop.press_keys("Up Return Down Down Down Down Return ctrl+v");
    eventually("a request for the clipboard's text", || got_request().then_some(()));

    // The paste asks for each text format in turn, seconds apart. Frames must pass before it has finished.
    let frame: u32 = desktop.wait_for_trace("a frame", |_| true)[0].parse().unwrap();
    desktop.wait_for_trace("later frames", |row| row[0].parse::<u32>().unwrap() > frame + 10);
    while got_request() {}
    eventually("the paste to ask again", || got_request().then_some(()));
}

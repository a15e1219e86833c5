//! The real window, when its process is suspended or the clipboard's owner does not respond.

use std::time::Duration;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::ConnectionExt;

use crate::desk::{Desk, LEFT_COLOR};
use crate::program::eventually;

#[test]
#[ignore = "needs Xvfb"]
fn a_suspended_match_comes_back_paused() {
    let desk = Desk::new();
    let game = desk.open("play --points 99 --trace trace");
    desk.traced("the serve", |row| row[4] != "0");
    game.signal("STOP");
    std::thread::sleep(Duration::from_secs(2));
    game.signal("CONT");
    desk.see("the pause menu", |seen| seen.has_menu(LEFT_COLOR));
}

#[test]
#[ignore = "needs Xvfb"]
fn frames_continue_while_the_clipboards_owner_does_not_answer() {
    let desk = Desk::new();
    let _game = desk.open("play --points 99 --trace trace");
    desk.traced("a tick", |row| row[1] != "0");

    let (owner, screen) = x11rb::connect(Some(&desk.display)).unwrap();
    let clipboard = owner.intern_atom(false, b"CLIPBOARD").unwrap().reply().unwrap().atom;
    let root = owner.setup().roots[screen].root;
    owner.set_selection_owner(root, clipboard, x11rb::CURRENT_TIME).unwrap().check().unwrap();
    let is_asked = || matches!(owner.poll_for_event().unwrap(), Some(Event::SelectionRequest(_)));

    desk.keys("Escape");
    desk.see("the pause menu", |seen| seen.has_menu(LEFT_COLOR));
    // Quit is the pause menu's last row, and Online is the title screen's fifth.
    desk.keys("Up Return Down Down Down Down Return ctrl+v");
    eventually("a request for the clipboard's text", || is_asked().then_some(()));

    // The paste asks for each text format in turn, seconds apart. Frames must pass before it has finished.
    let frame: u32 = desk.traced("a frame", |_| true)[0].parse().unwrap();
    desk.traced("later frames", |row| row[0].parse::<u32>().unwrap() > frame + 10);
    while is_asked() {}
    eventually("the paste to ask again", || is_asked().then_some(()));
}

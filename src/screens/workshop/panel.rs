//! The rows beside the editor's court: the pieces and the look to choose from, or the chosen piece's numbers.

use std::fmt::Debug;

use bevy::prelude::*;

use super::hand::Hand;
use crate::content::word;
use crate::game::{Finish, Floor, Palette, Piece, Shape, Twins};
use crate::ui::{Menu, capitalised, cycled};
use crate::workshop::{Dial, Draft};

/// A shape's name, its icon, and what it does.
pub(super) fn about(shape: Shape) -> (&'static str, &'static str, &'static str) {
    match shape {
        Shape::Circle => (
            "Circle",
            "....###....\n...#####...\n...#####...\n...#####...\n....###....",
            "A round bumper, which throws the ball anywhere.",
        ),
        Shape::Bar => (
            "Bar",
            "...........\n.#########.\n###########\n.#########.\n...........",
            "A rail with round ends. Give it spin, and it is a windmill.",
        ),
        Shape::Box => (
            "Box",
            "...#####...\n...#####...\n...#####...\n...#####...\n...#####...",
            "A block with flat sides.",
        ),
        Shape::Bricks => (
            "Bricks",
            "...........\n###.###.###\n###.###.###\n###.###.###\n...........",
            "Each breaks when the ball hits it, and is back for the next point.",
        ),
        Shape::Booster => (
            "Booster",
            "..#.#.#.#..\n.#.#...#.#.\n#.#.....#.#\n.#.#...#.#.\n..#.#.#.#..",
            "Speeds the ball up once in a shot, and turns it along the arrows.",
        ),
        Shape::Portal => (
            "Portals",
            ".###...###.\n#...#.#...#\n#.#.#.#.#.#\n#...#.#...#\n.###...###.",
            "The ball goes into one and comes out of its twin, once in a shot.",
        ),
        Shape::Well => (
            "Well",
            "..#######..\n..#.....#..\n..#.###.#..\n..#.#...#..\n..#.#####..",
            "Bends the ball toward its centre.",
        ),
    }
}

fn stepped<T: Copy + Debug + PartialEq>(menu: &mut Menu, label: &str, all: &[T], now: T, help: &str) -> T {
    menu.choice(label, &capitalised(&word(now)), help).map_or(now, |step| cycled(all, &now, step))
}

pub(super) fn court_rows(menu: &mut Menu, draft: &mut Draft, hand: &mut Hand) {
    let (mut twins, mut look) = (draft.court().twins, draft.court().look);
    for &shape in Shape::ALL {
        let (name, icon, help) = about(shape);
        if menu.pictured(name, icon, help) && draft.add(shape) {
            hand.carry();
        }
    }
    if menu.button_if(draft.count() > 0, "Choose a piece", "To move, change or delete it. Or click on it.") {
        draft.chosen = Some(draft.count() - 1);
    }
    let before = (twins, look);
    look.palette =
        stepped(menu, "Palette", Palette::ALL, look.palette, "The court's colours, in the default theme.");
    look.floor = stepped(menu, "Floor", Floor::ALL, look.floor, "The pattern on the floor.");
    look.finish =
        stepped(menu, "Finish", Finish::ALL, look.finish, "What the walls and the solid pieces are made of.");
    let help = "Every piece has a twin: mirrored across the net, or turned about the centre.";
    twins = stepped(menu, "Twins", Twins::ALL, twins, help);
    if (twins, look) != before {
        draft.change(|court| (court.twins, court.look) = (twins, look));
    }
}

fn dial_row(menu: &mut Menu, dial: Dial, piece: &Piece) -> Option<i32> {
    let (label, help) = match dial {
        Dial::Size => ("Size", "Or drag the square at its corner."),
        Dial::Length => ("Length", "Or drag the square at its corner."),
        Dial::Thickness => ("Width", "Or drag the square at its corner."),
        Dial::Angle => ("Angle", "In degrees. Or drag the round knob."),
        Dial::Spin => ("Spin", "It turns all the time, by this many degrees a second."),
        Dial::SlideAcross => ("Slide across", "It goes this far to the left and right, and back."),
        Dial::SlideUp => ("Slide up", "It goes this far up and down, and back."),
        Dial::Period => ("Slide time", "The seconds that a slide takes, there and back."),
    };
    let value = dial.get(piece);
    menu.choice(
        label,
        &if dial == Dial::Period { format!("{:.1} s", value as f32 / 1e3) } else { value.to_string() },
        help,
    )
}

pub(super) fn piece_rows(
    menu: &mut Menu,
    draft: &mut Draft,
    hand: &mut Hand,
    (index, piece): (usize, Piece),
) {
    let count = draft.count();
    let is_done =
        menu.button("Add another", "Back to the list of pieces, and the court's look.") | menu.backed_out();
    if let Some(step) = menu.choice("Piece", &format!("{} of {count}", index + 1), about(piece.shape).2) {
        draft.chosen = Some((index as i32 + step).rem_euclid(count as i32) as usize);
    }
    if menu.button("Move", "Or drag it on the court.") {
        draft.grab();
        hand.carry();
    }
    for &dial in Dial::of(&piece) {
        if let Some(step) = dial_row(menu, dial, &piece) {
            draft.reshape(dial.turned(piece, step, !hand.off_grid));
        }
    }
    let by_key = menu.press.is_command('d') && !hand.is_full();
    if (menu.button("Copy", "Make another like it. [Ctrl+D]") || by_key) && draft.copy() {
        hand.carry();
    }
    let by_key = matches!(menu.press.key, Some(KeyCode::Delete | KeyCode::Backspace)) && !hand.is_full();
    if menu.button("Delete", "Remove it, and its twin. [Delete]") || by_key {
        draft.delete();
    }
    if is_done {
        draft.chosen = None;
    }
}

//! The rows beside the editor's court: the pieces and the look to choose from, or the chosen piece's numbers.

use std::fmt::Display;

use bevy::prelude::*;
use strum::VariantArray;

use super::hand::Hand;
use crate::game::{Piece, Shape};
use crate::ui::{Menu, capitalised, cycled};
use crate::workshop::{Dial, Draft};

fn stepped<T: Copy + Display + PartialEq + VariantArray>(
    menu: &mut Menu,
    label: &str,
    now: T,
    help: &str,
) -> T {
    menu.choice(label, &capitalised(&now.to_string()), help)
        .map_or(now, |step| cycled(T::VARIANTS, &now, step))
}

pub(super) fn court_rows(menu: &mut Menu, draft: &mut Draft, hand: &mut Hand) {
    let (mut twins, mut look) = (draft.court().twins, draft.court().look);
    for &shape in Shape::VARIANTS {
        let info = shape.info();
        if menu.pictured(info.label, info.icon, info.help) && draft.add(shape) {
            hand.carry();
        }
    }
    if menu.button_if(draft.count() > 0, "Choose a piece", "To move, change or delete it. Or click on it.") {
        draft.chosen = Some(draft.count() - 1);
    }
    let before = (twins, look);
    look.palette = stepped(menu, "Palette", look.palette, "The court's colours, in the default theme.");
    look.floor = stepped(menu, "Floor", look.floor, "The pattern on the floor.");
    look.finish = stepped(menu, "Finish", look.finish, "What the walls and the solid pieces are made of.");
    let help = "Every piece has a twin: mirrored across the net, or turned about the centre.";
    twins = stepped(menu, "Twins", twins, help);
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
    if let Some(step) = menu.choice("Piece", &format!("{} of {count}", index + 1), piece.shape.info().help) {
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

//! The editor's side panel: the shapes and the court's look, or the properties of the selected piece.

use std::fmt::Display;

use bevy::prelude::*;
use strum::VariantArray;

use super::drag::DragState;
use crate::game::{Piece, Shape};
use crate::ui::{Menu, capitalised, cycled};
use crate::workshop::{Draft, PieceProperty};

/// Adds a row that cycles through an enum's variants, and returns the value after this frame's input.
fn enum_row<T: Copy + Display + PartialEq + VariantArray>(
    menu: &mut Menu,
    label: &str,
    now: T,
    help: &str,
) -> T {
    menu.choice(label, &capitalised(&now.to_string()), help)
        .map_or(now, |step| cycled(T::VARIANTS, &now, step))
}

/// The panel when no piece is selected.
pub(super) fn court_rows(menu: &mut Menu, draft: &mut Draft, drag: &mut DragState) {
    let (mut twins, mut look) = (draft.court().twins, draft.court().look);
    for &shape in Shape::VARIANTS {
        let info = shape.info();
        if menu.icon_button(info.label, info.icon, info.help) && draft.add(shape) {
            drag.carry();
        }
    }
    if menu.button_if(draft.count() > 0, "Choose a piece", "To move, change or delete it. Or click on it.") {
        draft.selected = Some(draft.count() - 1);
    }
    let before = (twins, look);
    look.palette = enum_row(menu, "Palette", look.palette, "The court's colours, in the default theme.");
    look.floor = enum_row(menu, "Floor", look.floor, "The pattern on the floor.");
    look.finish = enum_row(menu, "Finish", look.finish, "What the walls and the solid pieces are made of.");
    let help = "Every piece has a twin: mirrored across the net, or turned about the centre.";
    twins = enum_row(menu, "Twins", twins, help);
    if (twins, look) != before {
        draft.change(|court| (court.twins, court.look) = (twins, look));
    }
}

/// Adds the row for one property. Returns 1 or -1 if the player stepped its value.
fn property_row(menu: &mut Menu, property: PieceProperty, piece: &Piece) -> Option<i32> {
    let (label, help) = match property {
        PieceProperty::Size => ("Size", "Or drag the square at its corner."),
        PieceProperty::Length => ("Length", "Or drag the square at its corner."),
        PieceProperty::Thickness => ("Width", "Or drag the square at its corner."),
        PieceProperty::Angle => ("Angle", "In degrees. Or drag the round knob."),
        PieceProperty::Spin => ("Spin", "It turns all the time, by this many degrees a second."),
        PieceProperty::SlideAcross => ("Slide across", "It goes this far to the left and right, and back."),
        PieceProperty::SlideUp => ("Slide up", "It goes this far up and down, and back."),
        PieceProperty::Period => ("Slide time", "The seconds that a slide takes, there and back."),
    };
    let value = property.get(piece);
    menu.choice(
        label,
        &if property == PieceProperty::Period {
            format!("{:.1} s", value as f32 / 1e3)
        } else {
            value.to_string()
        },
        help,
    )
}

/// The panel for the selected piece.
pub(super) fn piece_rows(
    menu: &mut Menu,
    draft: &mut Draft,
    drag: &mut DragState,
    (index, piece): (usize, Piece),
) {
    let count = draft.count();
    let is_done =
        menu.button("Add another", "Back to the list of pieces, and the court's look.") | menu.backed_out();
    if let Some(step) = menu.choice("Piece", &format!("{} of {count}", index + 1), piece.shape.info().help) {
        draft.selected = Some((index as i32 + step).rem_euclid(count as i32) as usize);
    }
    if menu.button("Move", "Or drag it on the court.") {
        draft.grab();
        drag.carry();
    }
    for &property in PieceProperty::of(&piece) {
        if let Some(step) = property_row(menu, property, &piece) {
            draft.reshape(property.stepped(piece, step, !drag.off_grid));
        }
    }
    let by_key = menu.press.is_command('d') && !drag.is_holding();
    if (menu.button("Copy", "Make another like it. [Ctrl+D]") || by_key) && draft.copy() {
        drag.carry();
    }
    let by_key = matches!(menu.press.key, Some(KeyCode::Delete | KeyCode::Backspace)) && !drag.is_holding();
    if menu.button("Delete", "Remove it, and its twin. [Delete]") || by_key {
        draft.delete();
    }
    if is_done {
        draft.selected = None;
    }
}

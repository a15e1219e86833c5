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
    if menu.button_if(
        draft.count() > 0,
        "Edit a piece",
        "Change a piece, make it slide or spin, or delete it. You can also click on it.",
    ) {
        draft.selected = Some(draft.count() - 1);
    }
    let before = (twins, look);
    look.palette = enum_row(menu, "Colours", look.palette, "The court's colours. Some themes replace them.");
    look.floor = enum_row(menu, "Floor", look.floor, "The pattern on the floor.");
    look.finish = enum_row(menu, "Wall style", look.finish, "How the walls and the solid pieces look.");
    let help = "Each piece has a twin on the other side, which is mirrored or rotated by 180 degrees.";
    twins = enum_row(menu, "Symmetry", twins, help);
    if (twins, look) != before {
        draft.change(|court| (court.twins, court.look) = (twins, look));
    }
}

/// Adds the row for one property. Returns 1 or -1 if the player stepped its value.
fn property_row(menu: &mut Menu, property: PieceProperty, piece: &Piece) -> Option<i32> {
    const RESIZE_HELP: &str = "You can also resize the piece by dragging its square handle.";
    let (label, help) = match property {
        PieceProperty::Size => ("Size", RESIZE_HELP),
        PieceProperty::Length => ("Length", RESIZE_HELP),
        PieceProperty::Thickness => ("Width", RESIZE_HELP),
        PieceProperty::Angle => ("Angle", "You can also turn the piece by dragging its round handle."),
        PieceProperty::Spin => ("Spin", "Makes the piece keep turning, by this many degrees per second."),
        PieceProperty::SlideAcross => {
            ("Slide sideways", "Makes the piece keep sliding left and right, by this distance.")
        }
        PieceProperty::SlideUp => {
            ("Slide up/down", "Makes the piece keep sliding up and down, by this distance.")
        }
        PieceProperty::Period => ("Round trip", "How long the piece takes to slide there and back."),
    };
    let value = property.get(piece);
    let value = match property {
        PieceProperty::Spin | PieceProperty::SlideAcross | PieceProperty::SlideUp if value == 0 => {
            "Off".into()
        }
        PieceProperty::Period => format!("{:.1} s", value as f32 / 1e3),
        PieceProperty::Angle => format!("{value}°"),
        PieceProperty::Spin => format!("{value}°/s"),
        _ => value.to_string(),
    };
    menu.choice(label, &value, help)
}

/// The panel for the selected piece.
pub(super) fn piece_rows(
    menu: &mut Menu,
    draft: &mut Draft,
    drag: &mut DragState,
    (index, piece): (usize, Piece),
) {
    let count = draft.count();
    let is_done = menu.button("Done", "Go back to adding pieces.") | menu.backed_out();
    if let Some(step) = menu.choice("Piece", &format!("{} of {count}", index + 1), piece.shape.info().help) {
        draft.selected = Some((index as i32 + step).rem_euclid(count as i32) as usize);
    }
    if menu.button("Reposition", "Pick the piece up and place it again. You can also drag it.") {
        draft.grab();
        drag.carry();
    }
    for &property in PieceProperty::of(&piece) {
        if let Some(step) = property_row(menu, property, &piece) {
            draft.reshape(property.stepped(piece, step, !drag.off_grid));
        }
    }
    let by_key = menu.press.is_command('d') && !drag.is_holding();
    if (menu.button("Duplicate", "Add a copy of this piece. [Ctrl+D]") || by_key) && draft.copy() {
        drag.carry();
    }
    let by_key = matches!(menu.press.key, Some(KeyCode::Delete | KeyCode::Backspace)) && !drag.is_holding();
    if menu.destructive("Delete", "Delete this piece and its twin. [Delete]") || by_key {
        draft.delete();
    }
    if is_done {
        draft.selected = None;
    }
}

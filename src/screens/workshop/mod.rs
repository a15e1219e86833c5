//! The workshop: the list of courts, the editor, and what is done with a court's file or its line.

mod editor;
mod errands;
mod hand;
mod list;
mod naming;
mod panel;

use bevy::prelude::*;

pub(super) use errands::Keeper;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((list::plugin, editor::plugin, naming::plugin));
}

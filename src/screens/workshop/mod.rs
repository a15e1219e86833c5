//! The workshop's pages: the court list, the editor, and actions on court files and share codes.

mod drag;
mod editor;
mod errands;
mod list;
mod naming;
mod panel;

use bevy::prelude::*;

pub(super) use errands::Keeper;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((list::plugin, editor::plugin, naming::plugin));
}

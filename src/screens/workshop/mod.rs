//! The workshop's pages: the court list, the editor, and actions on court files and share codes.

mod actions;
mod drag;
mod editor;
mod list;
mod naming;
mod offer;
mod panel;

use bevy::prelude::*;

pub(super) use actions::SaveCourtPrompt;
pub(crate) use offer::offer_court;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((list::plugin, editor::plugin, naming::plugin, offer::plugin));
}

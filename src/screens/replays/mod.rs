//! The screens for replays: the list, the viewer and saving a clip.

pub(super) mod list;
mod open_folder;
mod save_clip;
mod timeline;
pub(super) mod viewer;

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((list::plugin, open_folder::plugin, save_clip::plugin, timeline::plugin, viewer::plugin));
}

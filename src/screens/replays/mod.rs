//! The screens for replays: the list, the viewer and saving a clip.

pub(super) mod list;
mod save_clip;
mod timeline;
pub(super) mod viewer;

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((list::plugin, save_clip::plugin, timeline::plugin, viewer::plugin));
}

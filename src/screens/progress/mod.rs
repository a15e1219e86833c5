//! The screens of the single-player modes: the ladder, the daily run and practice.

pub(super) mod daily;
mod ending;
pub(super) mod ladder;
mod practice;

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((daily::plugin, ending::plugin, ladder::plugin, practice::plugin));
}

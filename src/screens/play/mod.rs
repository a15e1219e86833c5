//! The screens of a match: play itself, the pause menu and the result.
//!
//! The `pause` module decides whether the match is paused.

mod hints;
mod in_match;
pub(super) mod modes;
pub(super) mod pause;
mod pause_menu;
pub(super) mod result;
pub(super) mod summary;
mod suspension;

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((in_match::plugin, summary::plugin, pause::plugin, pause_menu::plugin, result::plugin));
}

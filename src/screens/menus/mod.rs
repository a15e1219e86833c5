//! The general menus: the title screen, the options and the lab, and the match that plays behind them.

pub(super) mod backdrop;
pub(super) mod court_gallery;
mod court_refresh;
pub(super) mod lab;
pub(super) mod options;
mod shortcuts;
mod title;

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((
        backdrop::plugin,
        court_gallery::plugin,
        court_refresh::plugin,
        lab::plugin,
        options::plugin,
        shortcuts::plugin,
        title::plugin,
    ));
}

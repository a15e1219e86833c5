//! The screens of online play: hosting, joining and the room.

mod alerts;
pub(super) mod form;
mod join;
pub(super) mod lobby;
mod navigation;
mod room;
mod status;

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((
        alerts::plugin,
        form::plugin,
        join::plugin,
        lobby::plugin,
        navigation::plugin,
        room::plugin,
        status::plugin,
    ));
}

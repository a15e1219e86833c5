//! How a tick runs: its schedule, the source of its commands, its events, snapshots and rollback.

pub(super) mod history;
pub(super) mod mode;
pub(super) mod mods;
pub(super) mod rollback;
pub(super) mod schedule;
pub(super) mod snapshot;
pub(super) mod start;

pub(super) fn plugin(app: &mut bevy::app::App) {
    app.add_plugins((schedule::plugin, start::plugin, mods::plugin, history::plugin, rollback::plugin));
}

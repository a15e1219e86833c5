//! How a tick runs: its order, who drives it, and how it is announced, copied and taken back.

pub(super) mod ledger;
pub(super) mod mode;
pub(super) mod mods;
pub(super) mod rollback;
pub(super) mod snapshot;
pub(super) mod start;
pub(super) mod turn;

pub(super) fn plugin(app: &mut bevy::app::App) {
    app.add_plugins((turn::plugin, start::plugin, mods::plugin, ledger::plugin, rollback::plugin));
}

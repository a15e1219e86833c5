//! Places the plugin's system sets around Bevy's fixed loop, and tracks whether that loop is running.

use bevy::app::FixedMain;
use bevy::prelude::*;

use crate::PacingSystems;

pub(crate) fn plugin(app: &mut App) {
    use RunFixedMainLoopSystems::{AfterFixedMainLoop, BeforeFixedMainLoop, FixedMainLoop};

    app.init_resource::<FixedLoop>()
        .configure_sets(
            RunFixedMainLoop,
            (
                PacingSystems::Restore.after(BeforeFixedMainLoop).before(FixedMainLoop),
                PacingSystems::Blend.after(FixedMainLoop).before(AfterFixedMainLoop),
            ),
        )
        .configure_sets(FixedMain, PacingSystems::BeginTick.before(FixedMain::run_fixed_main))
        .add_systems(
            RunFixedMainLoop,
            (
                enter_loop.in_set(PacingSystems::Restore).ambiguous_with(PacingSystems::Restore),
                leave_loop.in_set(PacingSystems::Blend).ambiguous_with(PacingSystems::Blend),
            ),
        );
}

#[derive(Resource, Default)]
pub(crate) struct FixedLoop {
    /// Whether Bevy's fixed loop is running. A tick at any other time was run by the app itself.
    pub(crate) is_running: bool,
}

fn enter_loop(mut fixed_loop: ResMut<FixedLoop>) {
    fixed_loop.is_running = true;
}

fn leave_loop(mut fixed_loop: ResMut<FixedLoop>) {
    fixed_loop.is_running = false;
}

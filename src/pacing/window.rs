//! Carries [`Pacing`] to the window, and keeps the window when its monitor goes away.

use std::num::NonZero;

use bevy::prelude::*;
use bevy::window::{HasWindows, Monitor, OnMonitor, PresentMode};

use super::{Pacing, PacingSystems, Present};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, configure_windows.in_set(PacingSystems)).add_observer(outlive_monitor);
}

fn configure_windows(pacing: Res<Pacing>, mut windows: Query<&mut Window>) {
    // Not `AutoVsync`: it prefers `FifoRelaxed`, which can tear.
    let mode = match pacing.present_mode {
        Present::Vsync => PresentMode::Fifo,
        Present::Adaptive => PresentMode::FifoRelaxed,
        Present::Mailbox => PresentMode::Mailbox,
        Present::Immediate => PresentMode::Immediate,
    };
    let queue = NonZero::new(pacing.frame_queue.get().into());
    for mut window in &mut windows {
        if (window.present_mode, window.desired_maximum_frame_latency) != (mode, queue) {
            window.present_mode = mode;
            window.desired_maximum_frame_latency = queue;
        }
    }
}

/// Bevy despawns a monitor's windows with it, so closing a lid would quit the app.
fn outlive_monitor(gone: On<Despawn, Monitor>, mut monitors: Query<&mut HasWindows>, mut commands: Commands) {
    if let Ok(mut windows) = monitors.get_mut(gone.entity) {
        for window in windows.collection_mut_risky().drain(..) {
            commands.entity(window).try_remove::<OnMonitor>();
        }
    }
}

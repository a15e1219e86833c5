//! Keeps [`Pacing`] and the windows in sync, and keeps a window open when its monitor is unplugged.

use std::num::NonZero;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::window::{HasWindows, Monitor, OnMonitor, PresentMode, RawHandleWrapper};

use crate::{LowLag, Pacing, PacingSystems, Present};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, sync_with_windows.in_set(PacingSystems::Apply))
        .add_observer(detach_windows_from_monitor);
}

/// The minimum frame queue in low-lag mode. A shorter queue leaves a slow GPU idle, and a longer queue adds
/// no lag when frames start just in time.
const MIN_LOW_LAG_QUEUE: u16 = 2;

impl Present {
    fn to_bevy(self, has_surface: bool) -> PresentMode {
        // Not `AutoVsync`: it prefers `FifoRelaxed`, which can tear.
        match self {
            Self::Vsync => PresentMode::Fifo,
            Self::Adaptive => PresentMode::FifoRelaxed,
            Self::Mailbox => PresentMode::Mailbox,
            // Bevy falls back from `Immediate` straight to vsync, but `AutoNoVsync` tries `Mailbox` first.
            Self::Immediate if has_surface => PresentMode::AutoNoVsync,
            Self::Immediate => PresentMode::Immediate,
        }
    }

    fn from_bevy(mode: PresentMode) -> Self {
        match mode {
            PresentMode::Fifo => Self::Vsync,
            PresentMode::FifoRelaxed | PresentMode::AutoVsync => Self::Adaptive,
            PresentMode::Mailbox => Self::Mailbox,
            PresentMode::Immediate | PresentMode::AutoNoVsync => Self::Immediate,
        }
    }
}

/// The values from the previous frame, used to detect whether `Pacing` or a `Window` has been changed since.
#[derive(Default)]
pub(crate) struct LastSynced {
    pacing: Pacing,
    mode: Option<Present>,
    modes: EntityHashMap<PresentMode>,
}

/// Copies a change of present mode from [`Pacing`] to the windows or the other way, and sets the queue
/// length. A new window keeps any value that differs from Bevy's default. If `Pacing` changes the same value
/// in the same frame, `Pacing` wins.
pub(crate) fn sync_with_windows(
    mut pacing: ResMut<Pacing>,
    mut windows: Query<(Entity, &mut Window, Has<RawHandleWrapper>)>,
    mut last: Local<LastSynced>,
) {
    let queue = |pacing: &Pacing| {
        let min = if pacing.low_lag == LowLag::Off { 1 } else { MIN_LOW_LAG_QUEUE };
        NonZero::new(pacing.frame_queue.get().max(min).into())
    };
    let requested = Some(pacing.present_mode).filter(|&mode| mode != last.mode.unwrap_or(Present::Vsync));
    for (entity, mut window, has_surface) in &mut windows {
        let before = last.modes.get(&entity).copied();
        if let Some(requested) = requested {
            window.present_mode = requested.to_bevy(has_surface);
        } else if window.present_mode != before.unwrap_or_default() {
            pacing.present_mode = Present::from_bevy(window.present_mode);
        } else if before.is_none() {
            window.present_mode = pacing.present_mode.to_bevy(has_surface);
        }
        if window.desired_maximum_frame_latency.is_none() || queue(&pacing) != queue(&last.pacing) {
            window.desired_maximum_frame_latency = queue(&pacing);
        }
        last.modes.insert(entity, window.present_mode);
    }
    last.modes.retain(|&entity, _| windows.contains(entity));
    last.pacing.clone_from(&pacing);
    last.mode = Some(pacing.present_mode);
}

/// Detaches the windows from a monitor that is being despawned. Bevy would otherwise despawn them too, so
/// closing a laptop's lid would quit the app.
fn detach_windows_from_monitor(
    gone: On<Despawn, Monitor>,
    mut monitors: Query<&mut HasWindows>,
    mut commands: Commands,
) {
    if let Ok(mut windows) = monitors.get_mut(gone.entity) {
        for window in windows.collection_mut_risky().drain(..) {
            commands.entity(window).try_remove::<OnMonitor>();
        }
    }
}

//! Keeps [`Pacing`] and the windows in agreement, and keeps a window when its monitor goes away.

use std::num::NonZero;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::window::{HasWindows, Monitor, OnMonitor, PresentMode, RawHandleWrapper};

use crate::{LowLag, Pacing, PacingSystems, Present};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, agree_with_windows.in_set(PacingSystems::Apply))
        .add_observer(outlive_monitor);
}

/// A shorter queue leaves a slow GPU idle. With a lead, a longer one costs no lag.
const LOW_LAG_QUEUE: u16 = 2;

impl Present {
    fn to_bevy(self, has_surface: bool) -> PresentMode {
        // Not `AutoVsync`: it prefers `FifoRelaxed`, which can tear.
        match self {
            Self::Vsync => PresentMode::Fifo,
            Self::Adaptive => PresentMode::FifoRelaxed,
            Self::Mailbox => PresentMode::Mailbox,
            // Bevy falls back from `Immediate` straight to vsync, but from this by way of `Mailbox`.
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

/// How things stood a frame ago, which tells who has written since.
#[derive(Default)]
pub(crate) struct Agreed {
    pacing: Pacing,
    mode: Option<Present>,
    modes: EntityHashMap<PresentMode>,
}

/// Whichever was written last stands. In a new window, only what is not Bevy's default was written.
pub(crate) fn agree_with_windows(
    mut pacing: ResMut<Pacing>,
    mut windows: Query<(Entity, &mut Window, Has<RawHandleWrapper>)>,
    mut agreed: Local<Agreed>,
) {
    let queue = |pacing: &Pacing| {
        let least = if pacing.low_lag == LowLag::Off { 1 } else { LOW_LAG_QUEUE };
        NonZero::new(pacing.frame_queue.get().max(least).into())
    };
    let asked = Some(pacing.present_mode).filter(|&mode| mode != agreed.mode.unwrap_or(Present::Vsync));
    for (entity, mut window, has_surface) in &mut windows {
        let before = agreed.modes.get(&entity).copied();
        if let Some(asked) = asked {
            window.present_mode = asked.to_bevy(has_surface);
        } else if window.present_mode != before.unwrap_or_default() {
            pacing.present_mode = Present::from_bevy(window.present_mode);
        } else if before.is_none() {
            window.present_mode = pacing.present_mode.to_bevy(has_surface);
        }
        if window.desired_maximum_frame_latency.is_none() || queue(&pacing) != queue(&agreed.pacing) {
            window.desired_maximum_frame_latency = queue(&pacing);
        }
        agreed.modes.insert(entity, window.present_mode);
    }
    agreed.modes.retain(|&entity, _| windows.contains(entity));
    agreed.pacing.clone_from(&pacing);
    agreed.mode = Some(pacing.present_mode);
}

/// Bevy despawns a monitor's windows with it, so closing a lid would quit the app.
fn outlive_monitor(gone: On<Despawn, Monitor>, mut monitors: Query<&mut HasWindows>, mut commands: Commands) {
    if let Ok(mut windows) = monitors.get_mut(gone.entity) {
        for window in windows.collection_mut_risky().drain(..) {
            commands.entity(window).try_remove::<OnMonitor>();
        }
    }
}

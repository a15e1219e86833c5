//! Keeps [`Pacing`] and the primary window in sync, and keeps a window open when its monitor is unplugged.

use std::num::NonZero;

use bevy::prelude::*;
use bevy::window::{HasWindows, Monitor, OnMonitor, PresentMode, PrimaryWindow, RawHandleWrapper};

use crate::{LowLag, Pacing, PacingSystems, Present};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<PacedWindow>()
        .add_systems(PostUpdate, (choose_paced_window, sync_with_window).chain().in_set(PacingSystems::Apply))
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
            // The renderer is given `Fifo` in place of `AutoVsync`.
            PresentMode::Fifo | PresentMode::AutoVsync => Self::Vsync,
            PresentMode::FifoRelaxed => Self::Adaptive,
            PresentMode::Mailbox => Self::Mailbox,
            PresentMode::Immediate | PresentMode::AutoNoVsync => Self::Immediate,
        }
    }
}

/// The window that the plugin paces: the primary window, or another window while there is no primary one.
#[derive(Resource, Default, Clone, Copy, PartialEq)]
pub(super) struct PacedWindow(pub(super) Option<Entity>);

fn choose_paced_window(
    windows: Query<(Entity, Has<PrimaryWindow>), With<Window>>,
    mut paced: ResMut<PacedWindow>,
) {
    let best = windows.iter().max_by_key(|&(entity, is_primary)| (is_primary, Some(entity) == paced.0));
    paced.set_if_neq(PacedWindow(best.map(|(entity, _)| entity)));
}

/// The values from the previous frame, used to detect whether `Pacing` or the `Window` has been changed
/// since.
#[derive(Default)]
pub(super) struct LastSynced {
    pacing: Pacing,
    window_mode: Option<PresentMode>,
}

/// Copies a change of present mode from [`Pacing`] to the paced window or the other way, and sets the queue
/// length. A new window keeps any value that differs from Bevy's default. If `Pacing` changes the same value
/// in the same frame, `Pacing` wins.
pub(super) fn sync_with_window(
    paced: Res<PacedWindow>,
    mut pacing: ResMut<Pacing>,
    mut windows: Query<(&mut Window, Has<RawHandleWrapper>)>,
    mut last: Local<LastSynced>,
) {
    let queue = |pacing: &Pacing| {
        let min = if pacing.low_lag == LowLag::Off { 1 } else { MIN_LOW_LAG_QUEUE };
        NonZero::new(pacing.frame_queue.get().max(min).into())
    };
    if let Some((mut window, has_surface)) = paced.0.and_then(|entity| windows.get_mut(entity).ok()) {
        let before = last.window_mode.filter(|_| !paced.is_changed());
        if pacing.present_mode != last.pacing.present_mode {
            window.present_mode = pacing.present_mode.to_bevy(has_surface);
        } else if window.present_mode != before.unwrap_or_default() {
            pacing.present_mode = Present::from_bevy(window.present_mode);
        } else if before.is_none() {
            window.present_mode = pacing.present_mode.to_bevy(has_surface);
        }
        if window.desired_maximum_frame_latency.is_none() || queue(&pacing) != queue(&last.pacing) {
            window.desired_maximum_frame_latency = queue(&pacing);
        }
        last.window_mode = Some(window.present_mode);
    }
    last.pacing.clone_from(&pacing);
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

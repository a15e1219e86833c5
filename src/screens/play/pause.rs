//! The one place that decides whether the match is paused, and whether the window may idle or wait.

use bevy::prelude::*;
use bevy::winit::WinitSettings;

use crate::game::{MatchBegan, MatchMode, PauseRule, Paused};
use crate::online::Online;
use crate::pacing::Pacing;
use crate::screens::Screen;
use crate::settings::Settings;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Hold>()
        .insert_resource(WinitSettings::continuous())
        .add_systems(
            RunFixedMainLoop,
            (decide_pause, idle_unless_playing).chain().in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
        )
        .add_observer(|_: On<MatchBegan>, mut hold: ResMut<Hold>| *hold = default());
}

/// What the screens ask of the pause.
#[derive(Resource, Default)]
pub(crate) struct Hold {
    /// The seconds until a match goes on after its pause menu.
    pub(super) resuming: f32,
    /// The viewer has stopped a replay.
    pub(crate) stopped: bool,
    /// [`Paused`] is written only when this changes, so that a mod's own write stands.
    decided: bool,
}

fn decide_pause(
    mode: Res<MatchMode>,
    screen: Res<State<Screen>>,
    settings: Res<Settings>,
    time: Res<Time<Real>>,
    mut hold: ResMut<Hold>,
    mut paused: ResMut<Paused>,
) {
    hold.resuming = (hold.resuming - time.delta_secs().min(0.1)).max(0.0);
    let decided = match mode.info().pause {
        PauseRule::InMenus => **screen != Screen::Playing || hold.resuming > 0.0,
        PauseRule::WithReducedMotion => settings.reduced_motion,
        PauseRule::ByViewer => hold.stopped,
        PauseRule::Never => false,
    };
    if std::mem::replace(&mut hold.decided, decided) != decided {
        paused.0 = decided;
    }
}

fn idle_unless_playing(
    screen: Res<State<Screen>>,
    paused: Res<Paused>,
    online: Option<Res<Online>>,
    mut pacing: ResMut<Pacing>,
) {
    let is_online = online.is_some_and(|online| online.failure().is_none());
    pacing.reborrow().map_unchanged(|pacing| &mut pacing.never_block).set_if_neq(is_online);

    let idle = match **screen {
        _ if is_online => false,
        Screen::Playing | Screen::Lab => false,
        Screen::Watching | Screen::Clipping => paused.0,
        _ => true,
    };
    pacing.reborrow().map_unchanged(|pacing| &mut pacing.idle).set_if_neq(idle);
}

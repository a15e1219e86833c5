//! Decides whether the match is paused, and whether the frame loop may idle, block or miss a refresh.

use bevy::prelude::*;
use bevy::winit::WinitSettings;

use crate::game::{Match, MatchBegan, MatchMode, Paddle, PauseRule, Paused, Phase, Rules};
use crate::pacing::Pacing;
use crate::screens::Screen;
use crate::screens::room_status::RoomStatus;
use crate::settings::Settings;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PauseState>()
        .insert_resource(WinitSettings::continuous())
        .add_systems(
            RunFixedMainLoop,
            (decide_pause, idle_unless_playing, report_stillness)
                .chain()
                .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
        )
        .add_observer(|_: On<MatchBegan>, mut pause: ResMut<PauseState>| *pause = default());
}

/// The state that the screens set to keep a match paused.
#[derive(Resource, Default)]
pub(crate) struct PauseState {
    /// The seconds left in the countdown before the match resumes.
    pub(super) resume_seconds: f32,
    /// The player has paused the replay that they are watching.
    pub(crate) is_replay_paused: bool,
    /// The last value written to [`Paused`]. Writing only on a change lets a mod set its own value.
    last_decision: bool,
}

fn decide_pause(
    mode: Res<MatchMode>,
    screen: Res<State<Screen>>,
    settings: Res<Settings>,
    time: Res<Time<Real>>,
    mut pause: ResMut<PauseState>,
    mut paused: ResMut<Paused>,
) {
    pause.resume_seconds = (pause.resume_seconds - time.delta_secs().min(0.1)).max(0.0);
    let should_pause = match mode.info().pause {
        PauseRule::InMenus => **screen != Screen::Playing || pause.resume_seconds > 0.0,
        PauseRule::WithReducedMotion => settings.reduced_motion,
        PauseRule::ByViewer => pause.is_replay_paused,
        PauseRule::Never => false,
    };
    if std::mem::replace(&mut pause.last_decision, should_pause) != should_pause {
        paused.0 = should_pause;
    }
}

/// Lets the frame loop idle (slow down while the window is unfocused or hidden) in menus and paused replays.
/// In an online room, even in its menus, the loop must neither idle nor block.
fn idle_unless_playing(
    screen: Res<State<Screen>>,
    paused: Res<Paused>,
    room: Option<Res<RoomStatus>>,
    mut pacing: ResMut<Pacing>,
) {
    let is_online = room.is_some_and(|room| room.is_connected);
    pacing.reborrow().map_unchanged(|pacing| &mut pacing.never_block).set_if_neq(is_online);

    let idle = match **screen {
        _ if is_online => false,
        Screen::Playing | Screen::Lab => false,
        Screen::ReplayViewer | Screen::SavingClip => paused.0,
        _ => true,
    };
    pacing.reborrow().map_unchanged(|pacing| &mut pacing.idle).set_if_neq(idle);
}

/// The loop stops measuring this many seconds before a serve, so that its last frames have been shown by
/// then.
const SERVE_WARNING_SECONDS: f32 = 0.15;

/// Tells the frame loop when nothing on the court moves, so that it may miss refreshes to measure the
/// display. That is so in a menu over a paused or finished match, and before the first serve, also in the
/// match behind the menus.
fn report_stillness(
    screen: Res<State<Screen>>,
    paused: Res<Paused>,
    pause: Res<PauseState>,
    game: Res<Match>,
    rules: Res<Rules>,
    paddles: Query<&Paddle>,
    mut pacing: ResMut<Pacing>,
) {
    let is_still = match game.phase {
        _ if matches!(**screen, Screen::Lab | Screen::HowToPlay | Screen::Lesson) => false,
        _ if paused.0 => pause.resume_seconds == 0.0 || pause.resume_seconds > SERVE_WARNING_SECONDS,
        Phase::Over { .. } => **screen != Screen::Playing,
        Phase::Countdown { seconds_left, .. } => {
            // A goal's effects fill the countdown to any later serve.
            game.score == [0, 0]
                && seconds_left > SERVE_WARNING_SECONDS
                && paddles.iter().all(|paddle| paddle.speed == 0.0)
                && !rules.layout.slots().any(|(_, piece)| piece.moves())
        }
        Phase::Rally => false,
    };
    pacing.reborrow().map_unchanged(|pacing| &mut pacing.nothing_moves).set_if_neq(is_still);
}

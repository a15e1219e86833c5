//! The screen of a running match.

use bevy::ecs::system::SystemParam;
use bevy::input::gamepad::GamepadConnectionEvent;
use bevy::prelude::*;
use bevy::window::{WindowFocused, WindowOccluded};

use super::hints::Hints;
use super::modes::{screens_of, start_drill};
use super::pause::PauseState;
use super::summary::MatchSummary;
use super::suspension::Suspension;
use crate::game::{MatchMode, Player, Scoreboard};
use crate::input::Shortcut;
use crate::screens::room_status::RoomStatus;
use crate::screens::{AddScreen, Screen, show};
use crate::session::drills::Drill;
use crate::ui::{Device, Menu, MenuSystems, Notice};
use crate::view::{HudState, PlaySound, Scene};
use pong_audio::Effect;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PauseRequests>()
        .add_screen(Screen::Playing, match_screen)
        .add_systems(PreUpdate, pause_after_suspension)
        .add_systems(Update, collect_pause_requests.before(MenuSystems))
        .add_systems(
            Update,
            (update_captions, update_prompt).run_if(in_state(Screen::Playing)).in_set(MenuSystems),
        );
}

/// The length of the countdown before a paused match resumes.
pub(super) const RESUME_SECONDS: f32 = 1.5;

/// How long the player is praised for finishing a lesson.
const PRAISE_SECONDS: f32 = 4.0;

/// The court stays on screen this long after the last point, so late presses do not skip what follows.
const END_DELAY_SECONDS: f32 = 0.9;

/// The controls are shown until the ball has been hit this many times, or a point is scored. Some modes
/// always show the controls.
const CONTROLS_HINT_HITS: u32 = 2;

/// The reasons to pause the match that arose in this frame.
#[derive(Resource, Default)]
pub(super) struct PauseRequests {
    /// The player pressed the pause key or button. In the pause menu, this resumes the match.
    pub(super) by_player: bool,
    /// The window lost focus or was hidden, or a gamepad was disconnected.
    by_focus_or_gamepad_loss: bool,
    /// The process was suspended, or the computer was asleep.
    by_suspension: bool,
}

/// Read-only access to the match on screen.
#[derive(SystemParam)]
struct CurrentMatch<'w> {
    score: Res<'w, Scoreboard>,
    summary: Res<'w, MatchSummary>,
    drill: Option<Res<'w, Drill>>,
    room: Option<Res<'w, RoomStatus>>,
    time: Res<'w, Time<Real>>,
}

impl CurrentMatch<'_> {
    /// Whether the match has ended. An online match ends only when both players have confirmed the result.
    fn is_over(&self) -> bool {
        self.room.as_ref().map_or(self.score.winner().is_some(), |room| room.has_result)
    }

    /// Whether an interruption should pause the match: it is offline and has a human player.
    fn should_auto_pause(&self) -> bool {
        self.room.is_none() && self.summary.players.humans().count() > 0
    }
}

/// Tracks the window's focus and visibility.
#[derive(SystemParam)]
struct WindowAttention<'w, 's> {
    focus: MessageReader<'w, 's, WindowFocused>,
    hidden: MessageReader<'w, 's, WindowOccluded>,
    had_focus: Local<'s, bool>,
}

impl WindowAttention<'_, '_> {
    /// Whether the window lost focus, or was hidden while focused, since the last call.
    fn was_lost(&mut self) -> bool {
        let mut lost = self.hidden.read().filter(|event| event.occluded).count() > 0 && *self.had_focus;
        // A new window can report "unfocused" before it was ever focused.
        for event in self.focus.read() {
            lost |= std::mem::replace(&mut *self.had_focus, event.focused) && !event.focused;
        }
        lost
    }
}

/// Pauses the match right after a suspension. The pause menu alone would open only after this frame's ticks.
fn pause_after_suspension(
    mut suspension: Suspension,
    current: CurrentMatch,
    screen: Res<State<Screen>>,
    mut requests: ResMut<PauseRequests>,
    mut pause: ResMut<PauseState>,
) {
    requests.by_suspension = suspension.just_ended() && **screen == Screen::Playing;
    if requests.by_suspension && current.should_auto_pause() && !current.is_over() {
        pause.resume_seconds = RESUME_SECONDS;
    }
}

fn collect_pause_requests(
    mut shortcuts: MessageReader<Shortcut>,
    keys: Res<ButtonInput<KeyCode>>,
    mut window: WindowAttention,
    mut pads: MessageReader<GamepadConnectionEvent>,
    mut notices: MessageWriter<Notice>,
    mut requests: ResMut<PauseRequests>,
) {
    // Esc also arrives as the menu's back action, so it is ignored here to avoid handling it twice.
    requests.by_player = shortcuts.read().filter(|&&shortcut| shortcut == Shortcut::Pause).count() > 0
        && !keys.just_pressed(KeyCode::Escape);
    requests.by_focus_or_gamepad_loss = window.was_lost();
    for event in pads.read() {
        requests.by_focus_or_gamepad_loss |= event.disconnected();
        notices.write(Notice::about(
            "gamepad",
            if event.connected() { "Gamepad connected" } else { "Gamepad disconnected" },
        ));
    }
}

/// Leaves the match screen on a pause or an interruption, or when the match, drill or wall practice ends.
/// After a match, the winning point is first replayed in slow motion.
fn match_screen(
    current: CurrentMatch,
    requests: Res<PauseRequests>,
    mut menu: ResMut<Menu>,
    mut scene: ResMut<Scene>,
    mut hud_state: ResMut<HudState>,
    mut seconds_since_end: Local<f32>,
    mut commands: Commands,
) {
    let MatchSummary { mode, best_before, players, .. } = *current.summary;
    // A gamepad's back button does not pause, because it may be bound to a paddle action.
    let backed_out = menu.device() != Device::Gamepad && menu.backed_out();
    let go_to = |screen| show(screens_of(mode).exit.unwrap_or(screen));
    if mode == MatchMode::Practice && current.score.points_played() > 0 {
        hud_state.confetti = current.score.longest_rally > best_before;
        return commands.queue(show(Screen::WallResult));
    }
    if let Some(drill) = current.drill.as_deref().filter(|_| mode == MatchMode::Drill) {
        *seconds_since_end =
            if drill.is_over() { *seconds_since_end + current.time.delta_secs() } else { 0.0 };
        if drill.is_demo
            && (*seconds_since_end > END_DELAY_SECONDS
                || menu.any_press() && !backed_out && !requests.by_player)
        {
            return commands.queue(start_drill(drill.lesson, false));
        } else if *seconds_since_end > END_DELAY_SECONDS {
            hud_state.confetti = drill.score > drill.best_before;
            return commands.queue(show(Screen::DrillResult));
        } else if drill.is_over() {
            return;
        }
    }
    if !current.is_over() {
        *seconds_since_end = 0.0;
        let is_interrupted = requests.by_focus_or_gamepad_loss || requests.by_suspension;
        if backed_out || requests.by_player || is_interrupted && current.should_auto_pause() {
            commands.queue(go_to(Screen::Paused));
        }
        return;
    }

    let was_in_end_delay = *seconds_since_end <= END_DELAY_SECONDS;
    *seconds_since_end += current.time.delta_secs();
    if was_in_end_delay && *seconds_since_end > END_DELAY_SECONDS {
        scene.start_slow_motion();
    }
    if backed_out || !was_in_end_delay && (menu.any_press() || !scene.is_in_slow_motion()) {
        scene.stop_slow_motion();
        hud_state.confetti =
            current.score.winner().is_some_and(|winner| players.lone_human() != Some(winner.opposite()));
        let is_champion = hud_state.confetti && mode == MatchMode::Ladder(Player::RIVALS.len() - 1);
        commands.queue(go_to(if is_champion { Screen::Ending } else { Screen::Result }));
    }
}

/// Sets the text under the court, the resume countdown and the connection status.
fn update_captions(
    current: CurrentMatch,
    hints: Hints,
    pause: Res<PauseState>,
    menu: Res<Menu>,
    scene: Res<Scene>,
    mut hud_state: ResMut<HudState>,
) {
    let shows_controls = current.score.points_played() == 0 && current.score.hits < CONTROLS_HINT_HITS
        || screens_of(current.summary.mode).always_shows_controls
        || current.summary.mode == MatchMode::Drill && current.summary.players.lone_human().is_none();
    hud_state.footer = match () {
        () if scene.is_in_slow_motion() && menu.device() == Device::Touch => "Tap to skip".into(),
        () if scene.is_in_slow_motion() => "Press any key to skip".into(),
        () if shows_controls => hints.controls(menu.device()),
        () => String::new(),
    };
    hud_state.resuming = (pause.resume_seconds > 0.0).then_some(pause.resume_seconds / RESUME_SECONDS);
    hud_state.smash_hint_side = hints.smash_learner();
    hud_state.hides_meters = hints.hides_meters();

    let Some(room) = &current.room else { return };
    hud_state.banner = room.warning.as_ref().map(|_| "reconnecting".into());
    if let Some(warning) = &room.warning {
        hud_state.footer.clone_from(warning);
    } else if let Some(ping) = &room.ping {
        hud_state.footer = format!("{}      {ping}", hud_state.footer).trim_start().into();
    }
}

/// Sets the prompt at the top of the court: a daily match's rule, or a lesson until the player has done it.
fn update_prompt(
    current: CurrentMatch,
    hints: Hints,
    menu: Res<Menu>,
    mut hud_state: ResMut<HudState>,
    mut sounds: MessageWriter<PlaySound>,
    mut praise_seconds: Local<f32>,
) {
    let praise = hints.praise();
    if praise.is_some() && !hud_state.is_praise {
        sounds.write(PlaySound::centred(Effect::Goal));
        *praise_seconds = 0.0;
    }
    *praise_seconds += current.time.delta_secs();
    hud_state.is_praise = praise.is_some();
    let prompt = match praise {
        _ if current.is_over() => None,
        Some(praise) => (*praise_seconds < PRAISE_SECONDS).then(|| praise.into()),
        None => hints.instructions(menu.device()).or_else(|| hints.daily_rule()),
    };
    hud_state.prompt = prompt.unwrap_or_default();
}

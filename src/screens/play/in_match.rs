//! The screen of a running match, and its pause menu.

use bevy::ecs::system::SystemParam;
use bevy::input::gamepad::GamepadConnectionEvent;
use bevy::prelude::*;
use bevy::window::{WindowFocused, WindowOccluded};

use super::hints::Hints;
use super::modes::{restart, screens_of, start_drill};
use super::pause::PauseState;
use super::summary::MatchSummary;
use super::suspension::Suspension;
use crate::game::{MatchMode, Player, Rules, Scoreboard};
use crate::input::Shortcut;
use crate::online::{PlayedMatch, RoomClient, Route};
use crate::screens::online::room::leave_help;
use crate::screens::workshop::SaveCourtPrompt;
use crate::screens::{AddScreen, Screen, quit_to, show};
use crate::session::drills::Drill;
use crate::ui::{Device, Layout, Menu, MenuSystems, Notice};
use crate::view::{HudState, Scene};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PauseRequests>()
        .add_screen(Screen::Playing, match_screen)
        .add_screen(Screen::Paused, pause_menu)
        .add_systems(PreUpdate, pause_after_suspension)
        .add_systems(Update, collect_pause_requests.before(MenuSystems))
        .add_systems(Update, update_captions.run_if(in_state(Screen::Playing)).in_set(MenuSystems));
}

/// The length of the countdown before a paused match resumes.
const RESUME_SECONDS: f32 = 1.5;

/// The court stays on screen this long after the last point, so late presses do not skip what follows.
const END_DELAY_SECONDS: f32 = 0.9;

/// The controls are shown until the ball has been hit this many times, or a point is scored. Some modes
/// always show the controls.
const CONTROLS_HINT_HITS: u32 = 2;

/// The reasons to pause the match that arose in this frame.
#[derive(Resource, Default)]
struct PauseRequests {
    /// The player pressed the pause key or button. In the pause menu, this resumes the match.
    by_player: bool,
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
    online: Option<Res<'w, RoomClient>>,
    time: Res<'w, Time<Real>>,
}

impl CurrentMatch<'_> {
    /// The online match that this machine is playing in. `None` offline and while spectating.
    fn online_match(&self) -> Option<&PlayedMatch> {
        self.online.as_ref()?.played_match()
    }

    /// Whether the match has ended. An online match ends only when both players have confirmed the result.
    fn is_over(&self) -> bool {
        self.online.as_ref().map_or(self.score.winner().is_some(), |online| online.result().is_some())
    }

    /// Whether an interruption should pause the match: it is offline and has a human player.
    fn should_auto_pause(&self) -> bool {
        self.online.is_none() && self.summary.players.humans().count() > 0
    }

    /// The message to show while the other player or the host is not responding.
    fn connection_warning(&self) -> Option<String> {
        match self.online_match() {
            Some(game) => {
                let seconds = game.time_until_timeout(self.time.elapsed())?.as_secs() + 1;
                Some(format!("The other player has gone silent. Waiting {seconds} more seconds."))
            }
            None => {
                (self.online.as_ref()?.route()? == Route::Silent).then(|| "The host has gone silent.".into())
            }
        }
    }

    /// The round-trip time in milliseconds, and a label for the network route between the players.
    fn ping(&self) -> Option<(u128, &'static str)> {
        let milliseconds = self.online_match()?.stats().ping?.as_millis();
        Some((milliseconds, self.online.as_ref()?.room()?.route_between_players()?))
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

/// Sets the text and cues around the court: hints, the resume countdown and the connection status.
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
    let daily_rule = (current.score.points_played() == 0).then(|| hints.daily_rule()).flatten();
    let lines =
        [daily_rule, hints.lesson(menu.device()), shows_controls.then(|| hints.controls(menu.device()))];
    hud_state.footer = match scene.is_in_slow_motion() {
        true => "Press anything to skip".into(),
        false => lines.into_iter().flatten().collect::<Vec<_>>().join("\n"),
    };
    hud_state.resuming = (pause.resume_seconds > 0.0).then_some(pause.resume_seconds / RESUME_SECONDS);
    hud_state.smash_hint_side = hints.smash_learner();

    if let Some(message) = current.connection_warning() {
        (hud_state.banner, hud_state.footer) = (Some("reconnecting".into()), message);
    } else if let Some((ping, route)) = current.ping() {
        hud_state.footer = format!("{}      ping {ping} ms, {route}", hud_state.footer).trim_start().into();
    }
}

fn pause_menu(
    current: CurrentMatch,
    requests: Res<PauseRequests>,
    mut menu: ResMut<Menu>,
    rules: Res<Rules>,
    mut pause: ResMut<PauseState>,
    mut save_prompt: SaveCourtPrompt,
    mut commands: Commands,
) {
    let local = current.online.is_none();
    menu.open(Layout::Column, if local { "paused" } else { "menu" });
    if rules.wall.is_none() {
        menu.page.big_text = format!("{} - {}", current.score.score[0], current.score.score[1]);
    }
    if !local {
        let no_pause_message = || "An online match does not pause: it is going on behind this menu.".into();
        menu.line(current.connection_warning().unwrap_or_else(no_pause_message));
    }
    // The pause key resumes, unless it is also a key that navigates the menu.
    if menu.back("Resume") || requests.by_player && !menu.pressed() || current.score.winner().is_some() {
        pause.resume_seconds = if local { RESUME_SECONDS } else { 0.0 };
        commands.queue(show(Screen::Playing));
    }
    if local && menu.button("Restart", "Begin again from nothing.") {
        commands.queue(restart(current.summary.mode, current.summary.players));
    }
    save_prompt.offer(&mut menu, rules.layout);
    if menu.link("Options", "") {
        commands.queue(show(Screen::Options));
    }
    if !local && menu.button("Give up", "Lose this match, and go back to the room.") {
        commands.run_system_cached(|mut online: If<ResMut<RoomClient>>| online.give_up());
    }
    if menu.button("Quit", current.online.as_deref().map_or("Leave this match.", leave_help)) {
        commands.queue(quit_to(screens_of(current.summary.mode).home));
    }
}

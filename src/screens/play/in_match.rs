//! A match on screen, and its pause menu.

use bevy::ecs::system::SystemParam;
use bevy::input::gamepad::GamepadConnectionEvent;
use bevy::prelude::*;
use bevy::window::{WindowFocused, WindowOccluded};

use super::hints::Advice;
use super::lineup::Lineup;
use super::modes::{drill, restart, screens_of};
use super::pause::Hold;
use super::suspension::Suspension;
use crate::game::{MatchMode, Player, Rules, Scoreboard};
use crate::input::Shortcut;
use crate::online::{Game, Online, Route};
use crate::screens::online::room::leaving;
use crate::screens::workshop::Keeper;
use crate::screens::{Screen, Screens, leave_for, show};
use crate::session::drills::Drill;
use crate::ui::{Device, Layout, Menu, MenuSystems, Notice};
use crate::view::{Scene, Stage};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PauseAsked>()
        .add_screen(Screen::Playing, playing)
        .add_screen(Screen::Paused, paused)
        .add_systems(PreUpdate, hold_after_suspension)
        .add_systems(Update, watch_for_pause.before(MenuSystems))
        .add_systems(Update, caption.run_if(in_state(Screen::Playing)).in_set(MenuSystems));
}

const RESUME_SECONDS: f32 = 1.5;

/// The last point stays on screen for this many seconds, which also lets go of stray presses.
const VICTORY_SECONDS: f32 = 0.9;

/// The controls are shown until the ball has been hit this many times, or a point is scored.
const HINTED_HITS: u32 = 2;

/// What, in this frame, asks for the match to pause.
#[derive(Resource, Default)]
struct PauseAsked {
    /// The pause key or button, which also resumes.
    by_player: bool,
    by_accident: bool,
    /// The process was suspended, or the computer was asleep.
    by_suspension: bool,
}

/// The match on screen.
#[derive(SystemParam)]
struct Live<'w> {
    score: Res<'w, Scoreboard>,
    lineup: Res<'w, Lineup>,
    drill: Option<Res<'w, Drill>>,
    online: Option<Res<'w, Online>>,
    time: Res<'w, Time<Real>>,
}

impl Live<'_> {
    fn game(&self) -> Option<&Game> {
        self.online.as_ref()?.game()
    }

    /// Online, it is over only once both players have said so.
    fn is_over(&self) -> bool {
        self.online.as_ref().map_or(self.score.winner().is_some(), |online| online.result().is_some())
    }

    /// Whether a person would lose points if play went on without them, and a pause can prevent that.
    fn needs_attention(&self) -> bool {
        self.online.is_none() && self.lineup.players.humans().count() > 0
    }

    fn silence(&self) -> Option<String> {
        match self.game() {
            Some(game) => {
                let seconds = game.reconnecting(self.time.elapsed())?.as_secs() + 1;
                Some(format!("The other player has gone silent. Waiting {seconds} more seconds."))
            }
            None => {
                (self.online.as_ref()?.route()? == Route::Silent).then(|| "The host has gone silent.".into())
            }
        }
    }

    /// In milliseconds, with the way that the players' packets go.
    fn ping(&self) -> Option<(u128, &'static str)> {
        Some((self.game()?.figures().ping?.as_millis(), self.online.as_ref()?.room()?.way_between_players()?))
    }
}

#[derive(SystemParam)]
struct WindowWatch<'w, 's> {
    focus: MessageReader<'w, 's, WindowFocused>,
    hidden: MessageReader<'w, 's, WindowOccluded>,
    had_focus: Local<'s, bool>,
}

impl WindowWatch<'_, '_> {
    /// Whether the player has just lost sight or control of the window.
    fn was_left(&mut self) -> bool {
        let mut left = self.hidden.read().filter(|event| event.occluded).count() > 0 && *self.had_focus;
        // A new window can report "unfocused" before it was ever focused.
        for event in self.focus.read() {
            left |= std::mem::replace(&mut *self.had_focus, event.focused) && !event.focused;
        }
        left
    }
}

/// Stops the match before this frame's ticks, which come before the pause menu can open.
fn hold_after_suspension(
    mut suspension: Suspension,
    live: Live,
    screen: Res<State<Screen>>,
    mut asked: ResMut<PauseAsked>,
    mut hold: ResMut<Hold>,
) {
    asked.by_suspension = suspension.just_ended() && **screen == Screen::Playing;
    if asked.by_suspension && live.needs_attention() && !live.is_over() {
        hold.resuming = RESUME_SECONDS;
    }
}

fn watch_for_pause(
    mut shortcuts: MessageReader<Shortcut>,
    keys: Res<ButtonInput<KeyCode>>,
    mut window: WindowWatch,
    mut pads: MessageReader<GamepadConnectionEvent>,
    mut notices: MessageWriter<Notice>,
    mut asked: ResMut<PauseAsked>,
) {
    // Esc reaches the screen through the menu, in its turn, and must not count twice.
    asked.by_player = shortcuts.read().filter(|&&shortcut| shortcut == Shortcut::Pause).count() > 0
        && !keys.just_pressed(KeyCode::Escape);
    asked.by_accident = window.was_left();
    for event in pads.read() {
        asked.by_accident |= event.disconnected();
        notices.write(Notice::about(
            "gamepad",
            if event.connected() { "Gamepad connected" } else { "Gamepad disconnected" },
        ));
    }
}

fn playing(
    live: Live,
    asked: Res<PauseAsked>,
    mut menu: ResMut<Menu>,
    mut scene: ResMut<Scene>,
    mut stage: ResMut<Stage>,
    mut over_for: Local<f32>,
    mut commands: Commands,
) {
    let Lineup { mode, best_before, players, .. } = *live.lineup;
    // On a gamepad, B may be bound to a paddle.
    let backed_out = menu.device() != Device::Gamepad && menu.backed_out();
    let go_to = |screen| show(screens_of(mode).exit.unwrap_or(screen));
    if mode == MatchMode::Practice && live.score.points_played() > 0 {
        stage.confetti = live.score.longest_rally > best_before;
        return commands.queue(show(Screen::RunOver));
    }
    if let Some(own) = live.drill.as_deref().filter(|_| mode == MatchMode::Drill) {
        *over_for = if own.is_over() { *over_for + live.time.delta_secs() } else { 0.0 };
        if own.is_shown
            && (*over_for > VICTORY_SECONDS || menu.any_press() && !backed_out && !asked.by_player)
        {
            return commands.queue(drill(own.lesson, false));
        } else if *over_for > VICTORY_SECONDS {
            stage.confetti = own.score > own.best_before;
            return commands.queue(show(Screen::DrillOver));
        } else if own.is_over() {
            return;
        }
    }
    if !live.is_over() {
        *over_for = 0.0;
        let is_interrupted = asked.by_accident || asked.by_suspension;
        if backed_out || asked.by_player || is_interrupted && live.needs_attention() {
            commands.queue(go_to(Screen::Paused));
        }
        return;
    }

    let was_lingering = *over_for <= VICTORY_SECONDS;
    *over_for += live.time.delta_secs();
    if was_lingering && *over_for > VICTORY_SECONDS {
        scene.play_again();
    }
    if backed_out || !was_lingering && (menu.any_press() || !scene.is_playing_again()) {
        scene.stop();
        stage.confetti =
            live.score.winner().is_some_and(|winner| players.lone_human() != Some(winner.opposite()));
        let is_champion = stage.confetti && mode == MatchMode::Ladder(Player::RIVALS.len() - 1);
        commands.queue(go_to(if is_champion { Screen::Ending } else { Screen::Result }));
    }
}

fn caption(
    live: Live,
    advice: Advice,
    hold: Res<Hold>,
    menu: Res<Menu>,
    scene: Res<Scene>,
    mut stage: ResMut<Stage>,
) {
    let opening = live.score.points_played() == 0 && live.score.hits < HINTED_HITS
        || screens_of(live.lineup.mode).always_shows_controls
        || live.lineup.mode == MatchMode::Drill && live.lineup.players.lone_human().is_none();
    let twist = (live.score.points_played() == 0).then(|| advice.twist()).flatten();
    let lines = [twist, advice.lesson(menu.device()), opening.then(|| advice.controls(menu.device()))];
    stage.footer = match scene.is_playing_again() {
        true => "Press anything to skip".into(),
        false => lines.into_iter().flatten().collect::<Vec<_>>().join("\n"),
    };
    stage.resuming = (hold.resuming > 0.0).then_some(hold.resuming / RESUME_SECONDS);
    stage.coached = advice.coached();

    if let Some(words) = live.silence() {
        (stage.banner, stage.footer) = (Some("reconnecting".into()), words);
    } else if let Some((ping, route)) = live.ping() {
        stage.footer = format!("{}      ping {ping} ms, {route}", stage.footer).trim_start().into();
    }
}

fn paused(
    live: Live,
    asked: Res<PauseAsked>,
    mut menu: ResMut<Menu>,
    rules: Res<Rules>,
    mut hold: ResMut<Hold>,
    mut keeper: Keeper,
    mut commands: Commands,
) {
    let local = live.online.is_none();
    menu.open(Layout::Column, if local { "paused" } else { "menu" });
    if rules.wall.is_none() {
        menu.page.figure = format!("{} - {}", live.score.score[0], live.score.score[1]);
    }
    if !local {
        let going_on = || "An online match does not pause: it is going on behind this menu.".into();
        menu.line(live.silence().unwrap_or_else(going_on));
    }
    // The pause key may be one that steers the menu.
    if menu.back("Resume") || asked.by_player && !menu.pressed() || live.score.winner().is_some() {
        hold.resuming = if local { RESUME_SECONDS } else { 0.0 };
        commands.queue(show(Screen::Playing));
    }
    if local && menu.button("Restart", "Begin again from nothing.") {
        commands.queue(restart(live.lineup.mode, live.lineup.players));
    }
    keeper.offer(&mut menu, rules.layout);
    if menu.link("Options", "") {
        commands.queue(show(Screen::Options));
    }
    if !local && menu.button("Give up", "Lose this match, and go back to the room.") {
        commands.run_system_cached(|mut online: If<ResMut<Online>>| online.give_up());
    }
    if menu.button("Quit", live.online.as_deref().map_or("Leave this match.", leaving)) {
        commands.queue(leave_for(screens_of(live.lineup.mode).home));
    }
}

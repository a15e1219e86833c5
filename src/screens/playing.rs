//! A match on screen, and its pause menu.

use bevy::ecs::system::SystemParam;
use bevy::input::gamepad::GamepadConnectionEvent;
use bevy::prelude::*;
use bevy::window::{WindowFocused, WindowOccluded};

use super::pausing::Hold;
use super::{Screen, Screens, Seeds, leave_for, play, show};
use crate::bounded::Bounded;
use crate::game::{Driver, Player, Players, Rules, Scoreboard, Side, Snapshot, Start};
use crate::online::{Game, Online};
use crate::players::{Binding, Control, Pads, Shortcut};
use crate::settings::Settings;
use crate::ui::{Device, Layout, Menu, MenuSystems, Notice};
use crate::view::Stage;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PauseAsked>()
        .add_screen(Screen::Playing, playing)
        .add_screen(Screen::Paused, paused)
        .add_systems(Update, watch_for_pause.before(MenuSystems))
        .add_systems(Update, remember_best_rally.run_if(resource_equals(Driver::Players)))
        .add_systems(Update, caption.run_if(in_state(Screen::Playing)).in_set(MenuSystems));
}

const RESUME_SECONDS: f32 = 1.5;

/// The last point stays on screen for this many seconds, which also lets go of stray presses.
const VICTORY_SECONDS: f32 = 1.2;

/// The controls are shown until the ball has been hit this many times, or a point is scored.
const HINTED_HITS: u32 = 2;

/// What, in this frame, asks for the match to pause.
#[derive(Resource, Default)]
struct PauseAsked {
    /// The pause key or button, which also resumes.
    by_player: bool,
    by_accident: bool,
}

/// The match on screen.
#[derive(SystemParam)]
struct Live<'w> {
    score: Res<'w, Scoreboard>,
    rules: Res<'w, Rules>,
    players: Res<'w, Players>,
    online: Option<Res<'w, Online>>,
    time: Res<'w, Time<Real>>,
}

impl Live<'_> {
    fn game(&self) -> Option<&Game> {
        self.online.as_ref()?.game()
    }

    fn silence(&self) -> Option<String> {
        let seconds = self.game()?.reconnecting(self.time.elapsed())?.as_secs() + 1;
        Some(format!("The other player has gone silent. Waiting {seconds} more seconds."))
    }
}

pub(super) fn practise(world: &mut World) {
    let (seed, settings) = (Seeds::next(world), world.resource::<Settings>());
    let rules = Rules { wall: Some(settings.side.opposite()), ..settings.rules() };
    let mut players = [Player::External; 2];
    players[settings.side] = Player::Human;
    Start { opening: Snapshot::opening(rules, seed), driver: Driver::Players, players }.apply(world);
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
    mut won_for: Local<f32>,
    mut commands: Commands,
) {
    let over = live.game().map_or(live.score.winner().is_some(), |game| game.result().is_some());
    *won_for = if over { *won_for + live.time.delta_secs() } else { 0.0 };
    let at_risk = live.online.is_none() && live.players.humans().count() > 0;
    // On a gamepad, B may be bound to a paddle.
    let backed_out = menu.device() != Device::Gamepad && menu.backed_out();
    if *won_for > VICTORY_SECONDS || over && backed_out {
        commands.queue(show(Screen::Result));
    } else if !over && (backed_out || asked.by_player || asked.by_accident && at_risk) {
        commands.queue(show(Screen::Paused));
    }
}

fn controls(settings: &Settings, players: Players, pads: &Pads, (device, verb): (Device, &str)) -> String {
    let key = |binding| settings.bindings.key(binding).name();
    let keys = |side| format!("[{}/{}]", key(Binding::Up(side)), key(Binding::Down(side)));
    let pad = |present: bool| if present { " or stick" } else { "" };
    let mouse = if settings.devices.mouse { " or mouse" } else { "" };
    let pause = match device {
        Device::Keyboard => key(Binding::Shortcut(Shortcut::Pause)),
        Device::Gamepad => settings.bindings.pad_pause.name(),
        Device::Mouse => "Right click".into(),
    };
    let pause = format!("[{pause}] {verb}");
    let ([left, right], [left_pad, right_pad]) = (Side::ALL.map(keys), pads.0.map(|pad| pad.is_some()));
    match players.humans().count() {
        0 => pause,
        1 => format!("{left} or {right}{}{mouse} to move      {pause}", pad(left_pad || right_pad)),
        _ => format!(
            "Player 1: {left}{}      {pause}      Player 2: {right}{}{mouse}",
            pad(left_pad),
            pad(right_pad)
        ),
    }
}

fn caption(
    live: Live,
    settings: Res<Settings>,
    pads: Res<Pads>,
    hold: Res<Hold>,
    menu: Res<Menu>,
    mut stage: ResMut<Stage>,
) {
    let pause = (menu.device(), if live.online.is_some() { "menu" } else { "pause" });
    let opening = live.score.points_played() == 0 && live.score.hits < HINTED_HITS;
    stage.footer = if opening { controls(&settings, *live.players, &pads, pause) } else { String::new() };
    stage.banner = (hold.resuming > 0.0).then(|| (3.0 * hold.resuming / RESUME_SECONDS).ceil().to_string());

    if let Some(game) = live.game() {
        stage.banner = (!game.has_started()).then(|| "connecting".into());
        if let Some(words) = live.silence() {
            (stage.banner, stage.footer) = (Some("reconnecting".into()), words);
        } else if let Some(ping) = game.ping() {
            stage.footer = format!("{}      ping {} ms", stage.footer, ping.as_millis()).trim_start().into();
        }
    }
}

fn paused(
    live: Live,
    asked: Res<PauseAsked>,
    mut menu: ResMut<Menu>,
    mut hold: ResMut<Hold>,
    mut commands: Commands,
) {
    let local = live.game().is_none();
    menu.open(Layout::Column, if local { "paused" } else { "menu" });
    if live.rules.wall.is_none() {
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
        match live.rules.wall {
            Some(_) => commands.queue(practise),
            None => commands.queue(play(**live.players)),
        }
    }
    if menu.link("Options", "") {
        commands.queue(show(Screen::Options));
    }
    if menu.button("Quit", "Leave this match, and go to the title.") {
        commands.queue(leave_for(Screen::Title));
    }
}

fn remember_best_rally(score: Res<Scoreboard>, rules: Res<Rules>, mut settings: ResMut<Settings>) {
    let longest = Bounded::clamped(score.longest_rally.try_into().unwrap_or(u16::MAX));
    if rules.wall.is_some() && longest > settings.best_rally {
        settings.best_rally = longest;
    }
}

//! A match on screen, and its pause menu.

use bevy::input::gamepad::GamepadConnectionEvent;
use bevy::prelude::*;
use bevy::window::{WindowFocused, WindowOccluded};

use super::{Activity, Screen, Screens, leave_for, show, take_stage};
use crate::game::{Paused, Rules, Scoreboard, Side, Snapshot};
use crate::online::{Game, Online, random};
use crate::pacing::Bounded;
use crate::players::{Binding, Control, Pads, Player, Players, Shortcut};
use crate::replay::Recordings;
use crate::settings::{Settings, start_local, start_match};
use crate::ui::{Device, Layout, Menu, MenuSystems, Notice};
use crate::view::Stage;

pub(super) fn plugin(app: &mut App) {
    let local = || resource_equals(Activity::Local);
    app.init_resource::<Resuming>()
        .init_resource::<PauseAsked>()
        .add_screen(Screen::Playing, playing)
        .add_screen(Screen::Paused, paused)
        .add_systems(Update, (watch_for_pause.before(MenuSystems), remember_best_rally.run_if(local())))
        .add_systems(Update, caption.run_if(in_state(Screen::Playing)).in_set(MenuSystems))
        .add_systems(
            RunFixedMainLoop,
            hold_game.run_if(local()).in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
        );
}

const RESUME_SECONDS: f32 = 1.5;

/// The last point stays on screen for this many seconds, which also lets go of stray presses.
const VICTORY_SECONDS: f32 = 1.2;

/// The controls are shown until the ball has been hit this many times, or a point is scored.
const HINTED_HITS: u32 = 2;

/// The seconds until play goes on.
#[derive(Resource, Default)]
struct Resuming(f32);

/// What, in this frame, asks for the match to pause.
#[derive(Resource, Default)]
struct PauseAsked {
    /// The pause key or button, which also resumes.
    by_player: bool,
    by_accident: bool,
}

/// Starts a local match, and shows it.
pub(crate) fn play(world: &mut World, seed: u64, players: [Player; 2]) {
    start_match(world, seed, players);
    let names = Players(players).names();
    Recordings::begin(world, names, players.contains(&Player::Human));
    enter(world, names);
}

pub(super) fn practise(world: &mut World) {
    let settings = world.resource::<Settings>();
    let (side, rules) = (settings.side, Rules { wall: Some(settings.side.opposite()), ..settings.rules() });
    let (mut players, mut names) = ([Player::External; 2], ["best"; 2]);
    (players[side], names[side]) = (Player::Human, "rally");
    start_local(world, &Snapshot::opening(rules, random()), players);
    enter(world, names);
}

fn enter(world: &mut World, names: [&str; 2]) {
    take_stage(world, Activity::Local, names);
    world.insert_resource(Resuming(0.0));
    show(Screen::Playing)(world);
}

/// The same players again, with a new seed.
pub(super) fn restart(world: &mut World) {
    match world.resource::<Rules>().wall {
        Some(_) => practise(world),
        None => play(world, random(), **world.resource::<Players>()),
    }
}

fn hold_game(
    screen: Res<State<Screen>>,
    time: Res<Time<Real>>,
    mut resuming: ResMut<Resuming>,
    mut paused: ResMut<Paused>,
) {
    resuming.0 = (resuming.0 - time.delta_secs().min(0.1)).max(0.0);
    paused.0 = **screen != Screen::Playing || resuming.0 > 0.0;
}

fn watch_for_pause(
    (mut shortcuts, keys): (MessageReader<Shortcut>, Res<ButtonInput<KeyCode>>),
    (mut focus, mut hidden, mut had_focus): (
        MessageReader<WindowFocused>,
        MessageReader<WindowOccluded>,
        Local<bool>,
    ),
    (mut pads, mut notices): (MessageReader<GamepadConnectionEvent>, MessageWriter<Notice>),
    mut asked: ResMut<PauseAsked>,
) {
    // Esc reaches the screen through the menu, in its turn, and must not count twice.
    asked.by_player = shortcuts.read().filter(|&&shortcut| shortcut == Shortcut::Pause).count() > 0
        && !keys.just_pressed(KeyCode::Escape);
    asked.by_accident = hidden.read().filter(|event| event.occluded).count() > 0 && *had_focus;
    // A new window can report "unfocused" before it was ever focused.
    for event in focus.read() {
        asked.by_accident |= std::mem::replace(&mut *had_focus, event.focused) && !event.focused;
    }
    for event in pads.read() {
        asked.by_accident |= event.disconnected();
        notices.write(Notice::about(
            "gamepad",
            if event.connected() { "Gamepad connected" } else { "Gamepad disconnected" },
        ));
    }
}

fn playing(
    (mut menu, asked, time): (ResMut<Menu>, Res<PauseAsked>, Res<Time<Real>>),
    (score, players, online): (Res<Scoreboard>, Res<Players>, Option<Res<Online>>),
    mut won_for: Local<f32>,
    mut commands: Commands,
) {
    let over = online
        .as_ref()
        .and_then(|online| online.game())
        .map_or(score.winner().is_some(), |game| game.result().is_some());
    *won_for = if over { *won_for + time.delta_secs() } else { 0.0 };
    let at_risk = online.is_none() && players.humans().count() > 0;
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

fn silence(game: &Game, time: &Time<Real>) -> Option<String> {
    let seconds = game.reconnecting(time.elapsed())?.as_secs() + 1;
    Some(format!("The other player has gone silent. Waiting {seconds} more seconds."))
}

fn caption(
    (score, players, settings, pads): (Res<Scoreboard>, Res<Players>, Res<Settings>, Res<Pads>),
    (resuming, time, online): (Res<Resuming>, Res<Time<Real>>, Option<Res<Online>>),
    (menu, mut stage): (Res<Menu>, ResMut<Stage>),
) {
    let pause = (menu.device(), if online.is_some() { "menu" } else { "pause" });
    let opening = score.points_played() == 0 && score.hits < HINTED_HITS;
    stage.footer = if opening { controls(&settings, *players, &pads, pause) } else { String::new() };
    stage.banner = (resuming.0 > 0.0).then(|| (3.0 * resuming.0 / RESUME_SECONDS).ceil().to_string());

    if let Some(game) = online.as_ref().and_then(|online| online.game()) {
        stage.banner = (!game.has_started()).then(|| "connecting".into());
        if let Some(words) = silence(game, &time) {
            (stage.banner, stage.footer) = (Some("reconnecting".into()), words);
        } else if let Some(ping) = game.ping() {
            stage.footer = format!("{}      ping {} ms", stage.footer, ping.as_millis()).trim_start().into();
        }
    }
}

fn paused(
    (mut menu, mut resuming): (ResMut<Menu>, ResMut<Resuming>),
    (asked, activity, score, rules): (Res<PauseAsked>, Res<Activity>, Res<Scoreboard>, Res<Rules>),
    (online, time): (Option<Res<Online>>, Res<Time<Real>>),
    mut commands: Commands,
) {
    let local = *activity == Activity::Local;
    menu.open(Layout::Column, if local { "paused" } else { "menu" });
    if rules.wall.is_none() {
        menu.page.figure = format!("{} - {}", score.score[0], score.score[1]);
    }
    if let Some(game) = online.as_ref().and_then(|online| online.game()) {
        let going_on = || "An online match does not pause: it is going on behind this menu.".into();
        menu.line(silence(game, &time).unwrap_or_else(going_on));
    }
    // The pause key may be one that steers the menu.
    if menu.back("Resume") || asked.by_player && !menu.pressed() || score.winner().is_some() {
        resuming.0 = if local { RESUME_SECONDS } else { 0.0 };
        commands.queue(show(Screen::Playing));
    }
    if local && menu.button("Restart", "Begin again from nothing.") {
        commands.queue(restart);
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

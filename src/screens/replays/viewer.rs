//! The replay viewer and its playback controls.

use bevy::prelude::*;

use super::save_clip::save_clip;
use crate::clip::ClipFolder;
use crate::game::{Match, MatchBegan, MatchMode};
use crate::replay::{self, Playback, Replay, best, seek};
use crate::screens::play::pause::PauseState;
use crate::screens::workshop::SaveCourtPrompt;
use crate::screens::{AddScreen, Screen, minutes_and_seconds, quit_to, show};
use crate::ui::{Layout, Menu, Notice};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::ReplayViewer, playback_controls)
        .add_systems(Update, loop_point.run_if(in_state(Screen::ReplayViewer)))
        .add_systems(Update, report_divergence.run_if(resource_exists::<Playback>))
        .add_observer(reset_viewer);
}

/// The index of the Save clip button, which gets the focus when the viewer opens on the best point.
const CLIP_ROW: usize = 4;

const SPEEDS: [f32; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

/// Within this many seconds of the start of a point, "previous" goes to the point before. After that it
/// restarts the current point.
const GRACE_SECONDS: u64 = 1;

/// A looping point restarts this many seconds after its goal, which is before the next serve.
const LOOP_DELAY_SECONDS: f32 = 0.6;

#[derive(Resource)]
struct ViewerState {
    /// The screen that Back returns to.
    came_from: Screen,
    /// The index in `Playback::points` of the point (one rally) that loops until the player seeks.
    looped_point: Option<usize>,
}

/// Opens `replay` in the viewer. With `loop_best_point`, the viewer starts at the best point and loops it.
pub(crate) fn watch(world: &mut World, replay: Replay, came_from: Screen, loop_best_point: bool) {
    replay::watch(world, replay);
    let points = &world.resource::<Playback>().points;
    let looped_point = best(points).filter(|_| loop_best_point);
    seek(world, looped_point.map_or(0, |index| points[index].ticks.start));
    world.insert_resource(ViewerState { came_from, looped_point });
}

/// A command that seeks to `tick` and stops any looping.
pub(super) fn jump_to(tick: u64) -> impl FnOnce(&mut World) {
    move |world| {
        world.resource_mut::<ViewerState>().looped_point = None;
        seek(world, tick);
    }
}

fn loop_point(
    viewer: Res<ViewerState>,
    playback: If<Res<Playback>>,
    game: Res<Match>,
    pause: Res<PauseState>,
    time: Res<Time>,
    mut seconds_since_end: Local<f32>,
    mut commands: Commands,
) {
    let ended = viewer
        .looped_point
        .map(|index| playback.points[index].ticks.clone())
        .filter(|ticks| game.tick >= ticks.end);
    *seconds_since_end =
        if ended.is_some() && !pause.is_replay_paused { *seconds_since_end + time.delta_secs() } else { 0.0 };
    if let Some(ticks) = ended.filter(|_| *seconds_since_end > LOOP_DELAY_SECONDS) {
        commands.queue(move |world: &mut World| seek(world, ticks.start));
    }
}

/// Resets the viewer when any match starts, and warns if a replay is truncated.
fn reset_viewer(start: On<MatchBegan>, playback: Option<Res<Playback>>, mut commands: Commands) {
    commands.insert_resource(ViewerState { came_from: Screen::Title, looped_point: None });
    if start.mode == MatchMode::Replay && playback.is_some_and(|playback| !playback.replay.is_complete()) {
        commands.write_message(Notice::problem(
            "This replay is incomplete, so it stops before the end of the match.",
        ));
    }
}

#[expect(clippy::too_many_arguments, reason = "each parameter supplies a different control")]
fn playback_controls(
    mut menu: ResMut<Menu>,
    mut pause: ResMut<PauseState>,
    mut time: ResMut<Time<Virtual>>,
    // May be missing: a mod can start another match after this frame's screen was chosen.
    playback: If<Res<Playback>>,
    game: Res<Match>,
    viewer: Res<ViewerState>,
    clips: Option<Res<ClipFolder>>,
    mut save_prompt: SaveCourtPrompt,
    mut commands: Commands,
) {
    menu.open_at(
        Layout::Bar,
        "watching",
        if viewer.looped_point.is_some() && clips.is_some() { CLIP_ROW } else { 0 },
    );
    let (replay, tick) = (&playback.replay, game.tick);
    let ended = tick >= replay.ticks() && viewer.looped_point.is_none();
    let mut target = None;

    let clock = format!(
        "{} / {}",
        minutes_and_seconds(game.seconds),
        minutes_and_seconds(replay.last().game.seconds)
    );
    let label = if ended {
        "[Space] Restart"
    } else if pause.is_replay_paused {
        "[Space] Play "
    } else {
        "[Space] Pause"
    };
    if menu.shortcut(KeyCode::Space, 1).entry(label, &clock, "") && !menu.press.repeat {
        (pause.is_replay_paused, target) = (!pause.is_replay_paused && !ended, ended.then_some(0));
    }

    let starts = Vec::from_iter(playback.points.iter().map(|point| point.ticks.start));
    let shown = viewer.looped_point.or(starts.partition_point(|&start| start <= tick).checked_sub(1));
    let point = format!("{} of {}", shown.map_or(0, |index| index + 1), starts.len());
    menu.shortcut(KeyCode::PageUp, -1).shortcut(KeyCode::PageDown, 1);
    if let Some(step) = menu.choice(
        "[PgUp PgDn] Point",
        &point,
        "Go to the previous or the next point, or select a point on the timeline. Taller bars are better points.",
    ) {
        let grace = GRACE_SECONDS * u64::from(replay.last().rules.tick_rate.get());
        target = Some(match step > 0 {
            true => starts.iter().find(|&&start| start > tick).map_or(replay.ticks(), |&start| start),
            false => starts.iter().rfind(|&&start| start + grace < tick).map_or(0, |&start| start),
        });
    }

    let tick_label = if pause.is_replay_paused || ended { tick.to_string() } else { "-".into() };
    menu.shortcut(KeyCode::Comma, -1).shortcut(KeyCode::Period, 1);
    if let Some(step) = menu.choice("[, .] Step", &tick_label, "Pause, and go back or forward by one tick.") {
        (pause.is_replay_paused, target) = (true, Some(tick.saturating_add_signed(step.into())));
    }

    let speed = time.relative_speed();
    menu.shortcut(KeyCode::Minus, -1).shortcut(KeyCode::Equal, 1);
    if let Some(step) = menu.choice("[- =] Speed", &format!("{speed}x"), "Play the replay slower or faster.")
    {
        let index = SPEEDS.partition_point(|&slower| slower < speed).saturating_add_signed(step as isize);
        time.set_relative_speed(SPEEDS[index.min(SPEEDS.len() - 1)]);
    }

    if let Some(index) = shown.filter(|_| clips.is_some()) {
        let which = if best(&playback.points) == shown {
            "This is the best point. Save it"
        } else {
            "Save this point"
        };
        if menu.shortcut(KeyCode::KeyC, 1).button("[C] Save clip", &format!("{which} as an animated GIF.")) {
            commands.queue(save_clip(index));
        }
    }
    save_prompt.offer(&mut menu, replay.last().rules.layout);
    if menu.back("Back") {
        if viewer.came_from == Screen::Result {
            target = Some(replay.ticks());
            commands.queue(show(Screen::Result));
        } else {
            commands.queue(quit_to(viewer.came_from));
        }
    }
    if let Some(tick) = target {
        commands.queue(jump_to(tick));
    }
}

/// Tells the player when playback of a point has diverged from the recording.
fn report_divergence(mut playback: ResMut<Playback>, mut notices: MessageWriter<Notice>) {
    if let Some(point) = playback.differing_point.take() {
        let message = format!(
            "Point {point} did not play as it was recorded. The replay continues from the recorded score."
        );
        notices.write(Notice::about("replay", message));
    }
}

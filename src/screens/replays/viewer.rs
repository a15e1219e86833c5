//! A replay on screen, with its controls.

use bevy::prelude::*;

use super::save_clip::save_clip;
use crate::clip::ClipFolder;
use crate::game::{Match, MatchBegan, MatchMode};
use crate::replay::{self, Playback, Replay, best, seek};
use crate::screens::play::pause::Hold;
use crate::screens::workshop::Keeper;
use crate::screens::{Screen, Screens, leave_for, minutes_and_seconds, show};
use crate::ui::{Layout, Menu, Notice};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Watching, controls)
        .add_systems(Update, repeat_point.run_if(in_state(Screen::Watching)))
        .add_systems(Update, report_difference.run_if(resource_exists::<Playback>))
        .add_observer(begin_watching);
}

const CLIP_ROW: usize = 4;

const SPEEDS: [f32; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

/// For this many seconds into a point, "previous" goes to the point before, not to its own start.
const GRACE_SECONDS: u64 = 1;

/// A point that repeats begins again this many seconds after its goal, before the next serve.
const ENCORE_SECONDS: f32 = 0.6;

#[derive(Resource)]
struct Viewing {
    came_from: Screen,
    /// The point that plays again and again, until the viewer goes to another.
    repeated: Option<usize>,
}

pub(crate) fn watch(world: &mut World, replay: Replay, came_from: Screen, only_best: bool) {
    replay::watch(world, replay);
    let points = &world.resource::<Playback>().points;
    let repeated = best(points).filter(|_| only_best);
    seek(world, repeated.map_or(0, |index| points[index].ticks.start));
    world.insert_resource(Viewing { came_from, repeated });
}

/// A command that seeks for the viewer.
pub(super) fn jump_to(tick: u64) -> impl FnOnce(&mut World) {
    move |world| {
        world.resource_mut::<Viewing>().repeated = None;
        seek(world, tick);
    }
}

fn repeat_point(
    viewing: Res<Viewing>,
    playback: If<Res<Playback>>,
    game: Res<Match>,
    hold: Res<Hold>,
    time: Res<Time>,
    mut over_for: Local<f32>,
    mut commands: Commands,
) {
    let ended =
        viewing.repeated.map(|index| playback.points[index].ticks.clone()).filter(|it| game.tick >= it.end);
    *over_for = if ended.is_some() && !hold.stopped { *over_for + time.delta_secs() } else { 0.0 };
    if let Some(ticks) = ended.filter(|_| *over_for > ENCORE_SECONDS) {
        commands.queue(move |world: &mut World| seek(world, ticks.start));
    }
}

fn begin_watching(start: On<MatchBegan>, playback: Option<Res<Playback>>, mut commands: Commands) {
    commands.insert_resource(Viewing { came_from: Screen::Title, repeated: None });
    if start.mode == MatchMode::Replay && playback.is_some_and(|playback| !playback.replay.is_complete()) {
        commands.write_message(Notice::problem("This replay was cut short. It plays as far as it goes."));
    }
}

#[expect(clippy::too_many_arguments, reason = "each has its own part of the bar")]
fn controls(
    mut menu: ResMut<Menu>,
    mut hold: ResMut<Hold>,
    mut time: ResMut<Time<Virtual>>,
    // A mod can start another match after this frame's screen was chosen.
    playback: If<Res<Playback>>,
    game: Res<Match>,
    viewing: Res<Viewing>,
    clips: Option<Res<ClipFolder>>,
    mut keeper: Keeper,
    mut commands: Commands,
) {
    menu.open_at(
        Layout::Bar,
        "watching",
        if viewing.repeated.is_some() && clips.is_some() { CLIP_ROW } else { 0 },
    );
    let (replay, tick) = (&playback.replay, game.tick);
    let ended = tick >= replay.ticks() && viewing.repeated.is_none();
    let mut target = None;

    let clock = format!(
        "{} / {}",
        minutes_and_seconds(game.seconds),
        minutes_and_seconds(replay.last().game.seconds)
    );
    let label = if ended {
        "[Space] Again"
    } else if hold.stopped {
        "[Space] Play "
    } else {
        "[Space] Pause"
    };
    if menu.shortcut(KeyCode::Space, 1).entry(label, &clock, "") && !menu.press.repeat {
        (hold.stopped, target) = (!hold.stopped && !ended, ended.then_some(0));
    }

    let starts = Vec::from_iter(playback.points.iter().map(|point| point.ticks.start));
    let shown = viewing.repeated.or(starts.partition_point(|&start| start <= tick).checked_sub(1));
    let point = format!("{} of {}", shown.map_or(0, |index| index + 1), starts.len());
    menu.shortcut(KeyCode::PageUp, -1).shortcut(KeyCode::PageDown, 1);
    if let Some(step) = menu.choice(
        "[PgUp PgDn] Point",
        &point,
        "The previous or the next point. Or click on the timeline, where a better point stands taller.",
    ) {
        let grace = GRACE_SECONDS * u64::from(replay.last().rules.tick_rate.get());
        target = Some(match step > 0 {
            true => starts.iter().find(|&&start| start > tick).map_or(replay.ticks(), |&start| start),
            false => starts.iter().rfind(|&&start| start + grace < tick).map_or(0, |&start| start),
        });
    }

    let exact = if hold.stopped || ended { tick.to_string() } else { "-".into() };
    menu.shortcut(KeyCode::Comma, -1).shortcut(KeyCode::Period, 1);
    if let Some(step) = menu.choice("[, .] Step", &exact, "Pause, and go one step back or forward.") {
        (hold.stopped, target) = (true, Some(tick.saturating_add_signed(step.into())));
    }

    let speed = time.relative_speed();
    menu.shortcut(KeyCode::Minus, -1).shortcut(KeyCode::Equal, 1);
    if let Some(step) =
        menu.choice("[- =] Speed", &format!("{speed}x"), "From a tenth of the real speed to eight times.")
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
        if menu
            .shortcut(KeyCode::KeyC, 1)
            .button("[C] Save clip", &format!("{which} as a GIF, to show to a friend."))
        {
            commands.queue(save_clip(index));
        }
    }
    keeper.offer(&mut menu, replay.last().rules.layout);
    if menu.back("Back") {
        if viewing.came_from == Screen::Result {
            target = Some(replay.ticks());
            commands.queue(show(Screen::Result));
        } else {
            commands.queue(leave_for(viewing.came_from));
        }
    }
    if let Some(tick) = target {
        commands.queue(jump_to(tick));
    }
}

fn report_difference(mut playback: ResMut<Playback>, mut notices: MessageWriter<Notice>) {
    if let Some(point) = playback.differing_point.take() {
        let words = format!(
            "Point {point} did not play as it was recorded. The match goes on from the recorded score."
        );
        notices.write(Notice::about("replay", words));
    }
}

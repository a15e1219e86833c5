//! A replay on screen, with its controls and its timeline.

use bevy::prelude::*;
use bevy::ui::RelativeCursorPosition;

use super::pausing::Hold;
use super::workshop::Keeper;
use super::{Screen, Screens, leave_for, minutes_and_seconds, show};
use crate::game::{Match, MatchBegan, Purpose};
use crate::replay::{self, Playback, Replay, seek};
use crate::ui::{Layout, Menu, Notice, Theme, canvas};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Watching, controls)
        .add_systems(OnEnter(Screen::Watching), spawn_timeline)
        .add_systems(Update, (follow_timeline, report_difference).run_if(resource_exists::<Playback>))
        .add_observer(begin_watching);
}

const SPEEDS: [f32; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

/// For this many seconds into a point, "previous" goes to the point before, not to its own start.
const GRACE_SECONDS: u64 = 1;

/// The screen to go back to.
#[derive(Resource)]
struct CameFrom(Screen);

#[derive(Component)]
struct Timeline;

#[derive(Component)]
struct Progress;

pub(super) fn watch(world: &mut World, replay: Replay, came_from: Screen) {
    replay::watch(world, replay);
    world.insert_resource(CameFrom(came_from));
}

fn begin_watching(start: On<MatchBegan>, playback: Option<Res<Playback>>, mut commands: Commands) {
    commands.insert_resource(CameFrom(Screen::Title));
    if start.purpose == Purpose::Watching && playback.is_some_and(|playback| !playback.replay.is_complete()) {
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
    came_from: Res<CameFrom>,
    mut keeper: Keeper,
    mut commands: Commands,
) {
    menu.open(Layout::Bar, "watching");
    let (replay, tick) = (&playback.replay, game.tick);
    let ended = tick >= replay.ticks();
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

    let starts: Vec<_> = replay.point_starts().collect();
    let point = format!("{} of {}", starts.partition_point(|&start| start <= tick), starts.len());
    menu.shortcut(KeyCode::PageUp, -1).shortcut(KeyCode::PageDown, 1);
    if let Some(step) =
        menu.choice("[PgUp PgDn] Point", &point, "The previous or the next point. Or click on the timeline.")
    {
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

    keeper.offer(&mut menu, replay.last().rules.layout);
    if menu.back("Back") {
        if came_from.0 == Screen::Result {
            target = Some(replay.ticks());
            commands.queue(show(Screen::Result));
        } else {
            commands.queue(leave_for(came_from.0));
        }
    }
    if let Some(tick) = target {
        commands.queue(move |world: &mut World| seek(world, tick));
    }
}

fn spawn_timeline(playback: If<Res<Playback>>, theme: Res<Theme>, mut commands: Commands) {
    let part = |left: f32, width: Val, height: f32, color: Color| {
        let node = Node {
            position_type: PositionType::Absolute,
            left: percent(left),
            width,
            height: px(height),
            ..default()
        };
        (node, BackgroundColor(color))
    };
    let track = Node {
        position_type: PositionType::Absolute,
        bottom: px(136),
        width: px(1220),
        height: px(24),
        align_items: AlignItems::Center,
        ..default()
    };
    let root = commands.spawn((canvas(), DespawnOnExit(Screen::Watching), GlobalZIndex(2))).id();
    commands
        .spawn((ChildOf(root), Timeline, track, Interaction::None, RelativeCursorPosition::default()))
        .with_children(|track| {
            track.spawn(part(0.0, percent(100), 6.0, theme.faded(theme.dim, 0.3)));
            track.spawn((Progress, part(0.0, px(0), 6.0, theme.sides[0])));
            // Any more marks would run together.
            for start in playback.replay.point_starts().take(400) {
                track.spawn(part(
                    100.0 * start as f32 / playback.replay.ticks() as f32,
                    px(2),
                    16.0,
                    theme.dim,
                ));
            }
        });
}

fn follow_timeline(
    playback: Res<Playback>,
    game: Res<Match>,
    timeline: Single<(&Interaction, &RelativeCursorPosition), With<Timeline>>,
    mut progress: Single<&mut Node, With<Progress>>,
    mut commands: Commands,
) {
    let ticks = playback.replay.ticks() as f32;
    progress.width = percent(100.0 * game.tick as f32 / ticks.max(1.0));
    if let (Interaction::Pressed, RelativeCursorPosition { normalized: Some(at), .. }) = *timeline {
        let tick = ((at.x + 0.5) * ticks) as u64;
        commands.queue(move |world: &mut World| seek(world, tick));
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

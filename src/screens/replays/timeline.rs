//! The replay viewer's clickable timeline.
//!
//! Each point is a bar, and better points have taller bars. The best point's bar is gold and the tallest.

use bevy::prelude::*;
use bevy::ui::RelativeCursorPosition;

use super::viewer::jump_to;
use crate::game::Match;
use crate::replay::{Playback, best};
use crate::screens::Screen;
use crate::ui::{Theme, canvas};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::ReplayViewer), spawn_timeline)
        .add_systems(Update, update_timeline.run_if(resource_exists::<Playback>));
}

/// The height of the whole timeline, in UI pixels.
const HEIGHT: f32 = 34.0;
/// The height of the progress bar below the points, in UI pixels.
const TRACK_HEIGHT: f32 = 5.0;

/// Only this many points get a bar, from the start of the match, because more bars would merge.
const MAX_BARS: usize = 400;

#[derive(Component)]
struct Timeline;

#[derive(Component)]
struct ProgressBar;

fn spawn_timeline(playback: If<Res<Playback>>, theme: Res<Theme>, mut commands: Commands) {
    let percent_of_replay = |tick: u64| percent(100.0 * tick as f32 / playback.replay.ticks() as f32);
    let bar = |left: Val, width: Val, bottom: f32, height: f32, color: Color| {
        let (bottom, height, border) = (px(bottom), px(height), UiRect::right(px(2)));
        let node =
            Node { position_type: PositionType::Absolute, left, width, bottom, height, border, ..default() };
        (node, BackgroundColor(color), BorderColor::all(theme.background))
    };
    let track = Node {
        position_type: PositionType::Absolute,
        bottom: px(137),
        width: px(1220),
        height: px(HEIGHT),
        ..default()
    };
    let root = commands.spawn((canvas(), DespawnOnExit(Screen::ReplayViewer), GlobalZIndex(2))).id();
    let (points, best) = (&playback.points, best(&playback.points));
    commands
        .spawn((ChildOf(root), Timeline, track, Interaction::None, RelativeCursorPosition::default()))
        .with_children(|track| {
            track.spawn(bar(px(0), percent(100), 0.0, TRACK_HEIGHT, theme.faded(theme.dim, 0.3)));
            track.spawn((ProgressBar, bar(px(0), px(0), 0.0, TRACK_HEIGHT, theme.sides[0])));
            let top = best.map_or(1.0, |best| points[best].rating.max(1.0));
            for (index, point) in points.iter().enumerate().take(MAX_BARS) {
                let (height, color) = match Some(index) == best {
                    true => (HEIGHT - TRACK_HEIGHT - 2.0, theme.gold),
                    false => (2.0 + 20.0 * point.rating / top, theme.faded(theme.dim, 0.55)),
                };
                let (left, width) = (
                    percent_of_replay(point.ticks.start),
                    percent_of_replay(point.ticks.end - point.ticks.start),
                );
                track.spawn(bar(left, width, TRACK_HEIGHT + 2.0, height, color));
            }
        });
}

/// Updates the progress bar, and seeks while the mouse is pressed on the timeline.
fn update_timeline(
    playback: Res<Playback>,
    game: Res<Match>,
    timeline: Single<(&Interaction, &RelativeCursorPosition), With<Timeline>>,
    mut progress: Single<&mut Node, With<ProgressBar>>,
    mut commands: Commands,
) {
    let ticks = playback.replay.ticks() as f32;
    progress.width = percent(100.0 * game.tick as f32 / ticks.max(1.0));
    if let (Interaction::Pressed, RelativeCursorPosition { normalized: Some(at), .. }) = *timeline {
        commands.queue(jump_to(((at.x + 0.5) * ticks) as u64));
    }
}

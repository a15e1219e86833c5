//! The frame statistics overlay. While it is hidden, it has no entities and none of its systems run.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::percentile;
use crate::pacing::{FrameTiming, Pacing};
use crate::ui::{SMALL_FONT, Theme, set_text, text};

pub(super) fn plugin(app: &mut App) {
    let shown = resource_exists::<Statistics>;
    app.add_systems(FixedLast, count_tick.run_if(shown).ambiguous_with_all()).add_systems(
        Update,
        (
            spawn_overlay.run_if(resource_added::<Statistics>),
            despawn_overlay.run_if(resource_removed::<Statistics>),
            (record_frame, draw_graph).chain().run_if(shown),
        )
            .chain(),
    );
}

/// The percentiles cover this many frames.
const HISTORY_FRAMES: usize = 600;
/// The graph has a bar for each of this many recent frames.
const GRAPH_BARS: usize = 140;
const GRAPH_HEIGHT: f32 = 60.0;

const LABELS: &str = "Frames per second\nTicks per second\nMedian frame\n99th percentile\nWorst frame\nDropped frames\nPresent mode\nRefresh rate\nFrame lead";

/// The seconds between updates of the numbers. Faster updates would be unreadable.
const UPDATE_SECONDS: f32 = 0.5;

/// The overlay's data. The overlay is shown for as long as this resource exists.
#[derive(Resource, Default)]
pub(crate) struct Statistics {
    /// Recent frame times in milliseconds, newest first.
    frame_times: VecDeque<f32>,
    since_update: Totals,
    /// The frame time that fills the graph's height, in milliseconds.
    graph_max: f32,
    /// The running count of missed refreshes when the overlay was opened.
    missed_before: Option<u64>,
}

/// What has been counted since the numbers were last updated.
#[derive(Default)]
struct Totals {
    frames: u32,
    ticks: u32,
    seconds: f32,
}

#[derive(Component)]
struct Overlay;

/// Marks the text that shows the numbers.
#[derive(Component)]
struct ValuesText;

/// A bar of the graph. It shows the frame time from this many frames ago.
#[derive(Component)]
struct Bar(usize);

/// The overlay is placed clear of the paddles and the score, and is translucent so that the ball shows.
fn spawn_overlay(theme: Res<Theme>, mut commands: Commands) {
    let panel = Node {
        position_type: PositionType::Absolute,
        right: percent(50),
        top: percent(50),
        margin: UiRect::px(0.0, 12.0, -70.0, 0.0),
        padding: px(12).all(),
        row_gap: px(8),
        flex_direction: FlexDirection::Column,
        ..default()
    };
    let graph = Node { height: px(GRAPH_HEIGHT), align_items: AlignItems::End, ..default() };
    commands
        .spawn((Overlay, panel, BackgroundColor(theme.panel.with_alpha(0.9)), GlobalZIndex(2)))
        .with_children(|panel| {
            let columns = children![
                text(LABELS, SMALL_FONT, theme.dim),
                (ValuesText, text("measuring...", SMALL_FONT, theme.ink))
            ];
            panel.spawn((Node { column_gap: px(20), ..default() }, columns));
            panel.spawn((graph, BackgroundColor(theme.background))).with_children(|graph| {
                for age in (0..GRAPH_BARS).rev() {
                    graph.spawn((
                        Bar(age),
                        Node { width: px(3), ..default() },
                        BackgroundColor(theme.sides[0]),
                    ));
                }
            });
        });
}

fn despawn_overlay(overlay: Single<Entity, With<Overlay>>, mut commands: Commands) {
    commands.entity(*overlay).despawn();
}

fn count_tick(mut statistics: ResMut<Statistics>) {
    statistics.since_update.ticks += 1;
}

fn record_frame(
    timing: Res<FrameTiming>,
    pacing: Res<Pacing>,
    mut statistics: ResMut<Statistics>,
    mut values_text: Single<&mut Text, With<ValuesText>>,
) {
    statistics.frame_times.truncate(HISTORY_FRAMES - 1);
    // In low-lag mode, frames start at uneven times on purpose, so use each frame's time on screen instead.
    let frame = if timing.lead.is_some() { timing.shown } else { timing.measured };
    statistics.frame_times.push_front(frame.as_secs_f32() * 1e3);
    statistics.since_update.frames += 1;
    statistics.since_update.seconds += frame.as_secs_f32();
    let missed = timing.missed_refreshes - *statistics.missed_before.get_or_insert(timing.missed_refreshes);
    if statistics.since_update.seconds < UPDATE_SECONDS {
        return;
    }

    let Totals { frames, ticks, seconds } = std::mem::take(&mut statistics.since_update);
    let mut sorted = Vec::from(statistics.frame_times.clone());
    sorted.sort_by(f32::total_cmp);
    let [median, p99, worst] = [0.5, 0.99, 1.0].map(|fraction| percentile(&sorted, fraction));
    statistics.graph_max = 2.5 * median;
    let (refresh, dropped) = match timing.refresh_period {
        Some(period) => (format!("{:.2} Hz", period.as_secs_f64().recip()), missed.to_string()),
        None => ("not fixed".into(), "unknown".into()),
    };
    let cap = timing.cap.map_or("off".into(), |cap| format!("{cap:.0}"));
    let lead = timing.lead.map_or("none".into(), |lead| format!("{:.1} ms", lead.as_secs_f32() * 1e3));
    let lines = [
        format!("{:.1}", frames as f32 / seconds),
        format!("{:.0}", ticks as f32 / seconds),
        format!("{median:.2} ms"),
        format!("{p99:.2} ms"),
        format!("{worst:.2} ms"),
        dropped,
        format!("{}, limit {cap}", pacing.present_mode),
        refresh,
        lead,
    ];
    set_text(&mut values_text, &lines.join("\n"));
}

fn draw_graph(statistics: Res<Statistics>, mut bars: Query<(&Bar, &mut Node)>) {
    for (bar, mut node) in bars.iter_mut().filter(|_| statistics.graph_max > 0.0) {
        let fraction = statistics.frame_times.get(bar.0).map_or(0.0, |frame| frame / statistics.graph_max);
        node.height = px(fraction.min(1.0) * GRAPH_HEIGHT);
    }
}

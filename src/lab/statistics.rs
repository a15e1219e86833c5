//! The frame statistics overlay. While it is hidden, it has no entities and none of its systems run.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::percentile;
use crate::pacing::{FrameTiming, Pacing};
use crate::ui::{SMALL, Theme, set_text, text};

pub(super) fn plugin(app: &mut App) {
    let shown = resource_exists::<Statistics>;
    app.add_systems(FixedLast, count_tick.run_if(shown).ambiguous_with_all()).add_systems(
        Update,
        (
            spawn_overlay.run_if(resource_added::<Statistics>),
            despawn_overlay.run_if(resource_removed::<Statistics>),
            (note_frame, draw_graph).chain().run_if(shown),
        )
            .chain(),
    );
}

/// The figures cover this many frames, and the graph the latest [`BARS`] of them.
const FRAMES: usize = 600;
const BARS: usize = 140;
const GRAPH_HEIGHT: f32 = 60.0;

const LABELS: &str = "Frames a second\nSteps a second\nMedian\n99th\nWorst\nDropped\nAsked\nRefresh\nLead";

/// The figures are rewritten this often, in seconds: any faster could not be read.
const REFRESH_SECONDS: f32 = 0.5;

/// The overlay is shown for as long as this resource exists.
#[derive(Resource, Default)]
pub(crate) struct Statistics {
    milliseconds: VecDeque<f32>,
    /// The frames, ticks and seconds since the figures were last written.
    since: (u32, u32, f32),
    /// The frame time that fills the graph's height.
    ceiling: f32,
    missed_before: Option<u64>,
}

#[derive(Component)]
struct Overlay;

#[derive(Component)]
struct Figures;

/// How many frames ago.
#[derive(Component)]
struct Bar(usize);

/// It stands clear of the paddles and the score, and the ball shows through it.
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
            let columns =
                children![text(LABELS, SMALL, theme.dim), (Figures, text("measuring...", SMALL, theme.ink))];
            panel.spawn((Node { column_gap: px(20), ..default() }, columns));
            panel.spawn((graph, BackgroundColor(theme.background))).with_children(|graph| {
                for age in (0..BARS).rev() {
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
    statistics.since.1 += 1;
}

fn note_frame(
    timing: Res<FrameTiming>,
    pacing: Res<Pacing>,
    mut statistics: ResMut<Statistics>,
    mut figures: Single<&mut Text, With<Figures>>,
) {
    statistics.milliseconds.truncate(FRAMES - 1);
    // With a lead, frames start unevenly on purpose.
    let frame = if timing.lead.is_some() { timing.shown } else { timing.measured };
    statistics.milliseconds.push_front(frame.as_secs_f32() * 1e3);
    statistics.since.0 += 1;
    statistics.since.2 += frame.as_secs_f32();
    let missed = timing.missed_refreshes - *statistics.missed_before.get_or_insert(timing.missed_refreshes);
    if statistics.since.2 < REFRESH_SECONDS {
        return;
    }

    let (frames, ticks, seconds) = std::mem::take(&mut statistics.since);
    let mut sorted = Vec::from(statistics.milliseconds.clone());
    sorted.sort_by(f32::total_cmp);
    let [median, p99, worst] = [0.5, 0.99, 1.0].map(|share| percentile(&sorted, share));
    statistics.ceiling = 2.5 * median;
    let (refresh, dropped) = match timing.refresh_period {
        Some(period) => (format!("{:.2} Hz", period.as_secs_f64().recip()), missed.to_string()),
        None => ("no grid".into(), "unknown".into()),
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
    set_text(&mut figures, &lines.join("\n"));
}

fn draw_graph(statistics: Res<Statistics>, mut bars: Query<(&Bar, &mut Node)>) {
    for (bar, mut node) in bars.iter_mut().filter(|_| statistics.ceiling > 0.0) {
        let share = statistics.milliseconds.get(bar.0).map_or(0.0, |frame| frame / statistics.ceiling);
        node.height = px(share.min(1.0) * GRAPH_HEIGHT);
    }
}

//! Draws each side's smash meter behind its goal. Cells that add up to a smash are wide and hot.

use bevy::prelude::*;

use super::art::{Painted, paint, posed, unit};
use super::cues::Seen;
use super::{Light, ViewSystems};
use crate::game::{COURT, MOST_CELLS, Rules, Side};
use crate::ui::{BlockText, Theme};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_meters).add_systems(Update, paint_meters.in_set(ViewSystems));
}

/// From one cell to the next, and what is added between two smashes.
const PITCH: f32 = 34.0;
const GAP: f32 = 16.0;

/// A cell, counted from the bottom, or else the label.
#[derive(Component)]
struct Part(Side, Option<u8>);

fn spawn_meters(mut commands: Commands) {
    for side in Side::ALL {
        commands.spawn((Part(side, None), BlockText::new("smash", 4.5), Sprite::default()));
        commands.spawn_batch((0..MOST_CELLS).map(move |cell| (Part(side, Some(cell)), unit(&default()))));
    }
}

fn paint_meters(
    rules: Res<Rules>,
    seen: Res<Seen>,
    light: Res<Light>,
    theme: Res<Theme>,
    mut parts: Query<(&Part, Painted)>,
) {
    for (&Part(side, cell), painted) in &mut parts {
        let is_shown = light.markings && rules.wall != Some(side);
        let Some(meter) = rules.meter.filter(|meter| is_shown && cell < Some(meter.cells)) else {
            paint(painted, Color::NONE, default());
            continue;
        };
        let charge = meter.charge(seen.play.spent[side]);
        let above = |cell: u8| f32::from(cell) * PITCH + f32::from(cell / meter.price) * GAP;
        let bottom = Vec2::new(side.sign() * (COURT.x / 2.0 + 86.0), -above(meter.cells - 1) / 2.0);
        let (color, at, size) = match cell {
            None => (if charge >= meter.price { theme.hot } else { theme.line }, -50.0, Vec2::ONE),
            Some(cell) if cell < charge - charge % meter.price => {
                (theme.hot, above(cell), Vec2::new(48.0, PITCH))
            }
            Some(cell) if cell < charge => (light.sides[side], above(cell), Vec2::new(30.0, PITCH - 8.0)),
            Some(cell) => (theme.line, above(cell), Vec2::new(30.0, 6.0)),
        };
        paint(painted, color, posed(bottom + Vec2::Y * at, -2.0, size));
    }
}

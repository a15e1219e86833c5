//! Draws each side's smash meter behind its goal. Charged cells that add up to a whole smash are wide and
//! highlighted.

use bevy::prelude::*;

use super::art::{SpriteParts, paint, sprite_transform, unit_sprite};
use super::cues::DrawnMatch;
use super::{Appearance, HudState, ViewSystems};
use crate::game::{COURT, MAX_METER_CELLS, Rules, Side};
use crate::ui::{BlockText, Theme};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_meters).add_systems(Update, paint_meters.in_set(ViewSystems));
}

/// The distance from one cell to the next, in court units.
const CELL_SPACING: f32 = 34.0;
/// The extra space between the cells of one smash and the next.
const SMASH_GAP: f32 = 16.0;

/// A part of a side's meter. `Some` is a cell's index, counted from the bottom, and `None` is the label.
#[derive(Component)]
struct MeterPart(Side, Option<u8>);

fn spawn_meters(mut commands: Commands) {
    for side in Side::ALL {
        commands.spawn((MeterPart(side, None), BlockText::new("smash", 4.5), Sprite::default()));
        commands.spawn_batch(
            (0..MAX_METER_CELLS).map(move |cell| (MeterPart(side, Some(cell)), unit_sprite(&default()))),
        );
    }
}

fn paint_meters(
    rules: Res<Rules>,
    drawn_match: Res<DrawnMatch>,
    appearance: Res<Appearance>,
    hud_state: Res<HudState>,
    theme: Res<Theme>,
    mut parts: Query<(&MeterPart, SpriteParts)>,
) {
    for (&MeterPart(side, cell), sprite_parts) in &mut parts {
        let is_shown = appearance.show_hud && !hud_state.hides_meters && rules.wall != Some(side);
        let Some(meter) = rules.meter.filter(|meter| is_shown && cell < Some(meter.cells)) else {
            paint(sprite_parts, Color::NONE, default());
            continue;
        };
        let charge = meter.charge(drawn_match.play.spent[side]);
        let above = |cell: u8| f32::from(cell) * CELL_SPACING + f32::from(cell / meter.price) * SMASH_GAP;
        let bottom = Vec2::new(side.sign() * (COURT.x / 2.0 + 86.0), -above(meter.cells - 1) / 2.0);
        let (color, at, size) = match cell {
            None => (if charge >= meter.price { theme.hot } else { theme.line }, -50.0, Vec2::ONE),
            Some(cell) if cell < charge - charge % meter.price => {
                (theme.hot, above(cell), Vec2::new(48.0, CELL_SPACING))
            }
            Some(cell) if cell < charge => {
                (appearance.sides[side], above(cell), Vec2::new(30.0, CELL_SPACING - 8.0))
            }
            Some(cell) => (theme.line, above(cell), Vec2::new(30.0, 6.0)),
        };
        paint(sprite_parts, color, sprite_transform(bottom + Vec2::Y * at, -2.0, size));
    }
}

//! Draws a drill's target on the wall, with a bullseye that sticks out of it.

use bevy::prelude::*;

use super::art::{SharedImages, SpriteParts, paint, sprite_transform, unit_sprite};
use super::{Appearance, HudState, ViewSystems};
use crate::game::{BALL_RADIUS, PADDLE_WIDTH, PADDLE_X, Rules};
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_target).add_systems(Update, paint_target.in_set(ViewSystems));
}

#[derive(Component, Clone, Copy)]
enum TargetPart {
    Glow,
    Whole,
    Bullseye,
    /// Marks where the latest ball met the wall.
    Impact,
}

fn spawn_target(art: Res<SharedImages>, mut commands: Commands) {
    commands.spawn((TargetPart::Glow, unit_sprite(&art.gradient)));
    commands.spawn((TargetPart::Impact, unit_sprite(&art.disc)));
    commands
        .spawn_batch([TargetPart::Whole, TargetPart::Bullseye].map(|part| (part, unit_sprite(&default()))));
}

fn paint_target(
    hud_state: Res<HudState>,
    rules: Res<Rules>,
    appearance: Res<Appearance>,
    theme: Res<Theme>,
    mut parts: Query<(&TargetPart, SpriteParts)>,
) {
    for (&part, sprite_parts) in &mut parts {
        let Some((drill, wall)) = hud_state.drill.as_ref().zip(rules.wall).filter(|_| appearance.show_hud)
        else {
            paint(sprite_parts, Color::NONE, default());
            continue;
        };
        let mut y = drill.target;
        let (color, inward, z, size) = match part {
            TargetPart::Impact => {
                y = drill.impact.unwrap_or(y);
                let color = theme.ink.with_alpha(drill.impact.map_or(0.0, |_| 0.7));
                (color, PADDLE_WIDTH / 2.0 + BALL_RADIUS, 0.3, Vec2::splat(2.0 * BALL_RADIUS))
            }
            TargetPart::Glow => (
                theme.hot.with_alpha(0.4 * theme.glow),
                160.0,
                -3.0,
                Vec2::new(-300.0 * wall.sign(), drill.heights[0]),
            ),
            TargetPart::Whole => (theme.hot, -4.0, 0.1, Vec2::new(30.0, drill.heights[0])),
            TargetPart::Bullseye => (theme.ink, -20.0, 0.2, Vec2::new(62.0, drill.heights[1])),
        };
        paint(
            sprite_parts,
            color,
            sprite_transform(Vec2::new(wall.sign() * (PADDLE_X - inward), y), z, size),
        );
    }
}

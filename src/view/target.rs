//! Draws a drill's target on the wall, with a bullseye that sticks out of it.

use bevy::prelude::*;

use super::art::{SharedImages, SpriteParts, paint, sprite_transform, unit_sprite};
use super::{Appearance, HudState, ViewSystems};
use crate::game::{PADDLE_X, Rules};
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_target).add_systems(Update, paint_target.in_set(ViewSystems));
}

#[derive(Component, Clone, Copy)]
enum TargetPart {
    Glow,
    Whole,
    Bullseye,
}

fn spawn_target(art: Res<SharedImages>, mut commands: Commands) {
    commands.spawn((TargetPart::Glow, unit_sprite(&art.gradient)));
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
        let (color, inward, z, size) = match part {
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
            sprite_transform(Vec2::new(wall.sign() * (PADDLE_X - inward), drill.target), z, size),
        );
    }
}

//! Draws a drill's target on the wall: its whole height, and the bullseye that stands out of it.

use bevy::prelude::*;

use super::art::{Art, Painted, paint, posed, unit};
use super::{Light, Stage, ViewSystems};
use crate::game::{PADDLE_X, Rules};
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_target).add_systems(Update, paint_target.in_set(ViewSystems));
}

#[derive(Component, Clone, Copy)]
enum Part {
    Glow,
    Whole,
    Bullseye,
}

fn spawn_target(art: Res<Art>, mut commands: Commands) {
    commands.spawn((Part::Glow, unit(&art.wash)));
    commands.spawn_batch([Part::Whole, Part::Bullseye].map(|part| (part, unit(&default()))));
}

fn paint_target(
    stage: Res<Stage>,
    rules: Res<Rules>,
    light: Res<Light>,
    theme: Res<Theme>,
    mut parts: Query<(&Part, Painted)>,
) {
    for (&part, painted) in &mut parts {
        let Some((drill, wall)) = stage.drill.as_ref().zip(rules.wall).filter(|_| light.markings) else {
            paint(painted, Color::NONE, default());
            continue;
        };
        let (color, inward, z, size) = match part {
            Part::Glow => (
                theme.hot.with_alpha(0.4 * theme.glow),
                160.0,
                -3.0,
                Vec2::new(-300.0 * wall.sign(), drill.heights[0]),
            ),
            Part::Whole => (theme.hot, -4.0, 0.1, Vec2::new(30.0, drill.heights[0])),
            Part::Bullseye => (theme.ink, -20.0, 0.2, Vec2::new(62.0, drill.heights[1])),
        };
        paint(painted, color, posed(Vec2::new(wall.sign() * (PADDLE_X - inward), drill.target), z, size));
    }
}

//! The ball's trail: fading copies of it, each where it was drawn a fixed time ago.

use bevy::prelude::*;

use super::art::{Art, Painted, paint, posed, unit};
use super::{Light, Scene, ViewSystems};
use crate::game::{BALL_RADIUS, Side, Stroke};
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_trail).add_systems(Update, draw_trail.in_set(ViewSystems));
}

const GHOSTS: u8 = 56;

/// A straight ball's trail, and what a spin adds so that its bend can be read.
const TRAIL_SECONDS: f32 = 0.11;
const SPIN_SECONDS: f32 = 0.17;

/// No longer than this, in court units, or the copies would come apart.
const LONGEST: f32 = 420.0;

/// Its place in the trail, from 0 at the ball to 1 at the tip.
#[derive(Component)]
pub(super) struct Ghost(f32);

fn spawn_trail(art: Res<Art>, mut commands: Commands) {
    for index in 1..=GHOSTS {
        commands.spawn((Ghost(f32::from(index) / f32::from(GHOSTS)), unit(&art.disc), Visibility::Hidden));
    }
}

fn draw_trail(scene: Res<Scene>, theme: Res<Theme>, light: Res<Light>, mut ghosts: Query<(&Ghost, Painted)>) {
    let now = &scene.now;
    let seconds = (TRAIL_SECONDS + SPIN_SECONDS * now.spin.abs()).min(LONGEST / now.velocity.length());
    let wanted = now.ball.is_some() && now.velocity != Vec2::ZERO && !light.still && !light.hidden;
    for (&Ghost(place), painted) in &mut ghosts {
        let then =
            wanted.then(|| scene.at(now.time - f64::from(seconds * place))).flatten().unwrap_or_default();
        let (color, width) = match then.stroke {
            Stroke::Smash => (theme.hot, 1.3),
            _ if then.marks.boost > 0.0 => (light.colors.accent, 1.2),
            _ => (light.sides[Side::toward(-then.velocity.x)], 0.95),
        };
        let color = then.ball.map_or(Color::NONE, |_| light.floor.mix(&color, 0.75 * width * (1.0 - place)));
        let size = 2.0 * BALL_RADIUS * width * (1.0 - 0.55 * place);
        paint(painted, color, posed(then.ball.unwrap_or_default(), -0.5 - place, Vec2::splat(size)));
    }
}

//! Draws the ball's trail: fading copies of the ball at its past positions, evenly spaced in time.

use bevy::prelude::*;

use super::art::{SharedImages, SpriteParts, paint, sprite_transform, unit_sprite};
use super::{Appearance, Scene, ViewSystems};
use crate::game::{BALL_RADIUS, Side, Stroke};
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_trail).add_systems(Update, draw_trail.in_set(ViewSystems));
}

const COPIES: u8 = 56;

/// How many seconds of flight the trail covers for a ball without spin.
const TRAIL_SECONDS: f32 = 0.11;
/// The extra seconds of trail at full spin, so that players can see the curve.
const SPIN_SECONDS: f32 = 0.17;

/// The trail's greatest length, in court units. Any longer, and gaps would show between the copies.
const MAX_LENGTH: f32 = 420.0;

/// One copy of the ball, with its place in the trail: from 0 at the ball to 1 at the tip.
#[derive(Component)]
pub(super) struct TrailCopy(f32);

fn spawn_trail(art: Res<SharedImages>, mut commands: Commands) {
    for index in 1..=COPIES {
        commands.spawn((
            TrailCopy(f32::from(index) / f32::from(COPIES)),
            unit_sprite(&art.disc),
            Visibility::Hidden,
        ));
    }
}

fn draw_trail(
    scene: Res<Scene>,
    theme: Res<Theme>,
    appearance: Res<Appearance>,
    mut copies: Query<(&TrailCopy, SpriteParts)>,
) {
    let now = &scene.now;
    let seconds = (TRAIL_SECONDS + SPIN_SECONDS * now.spin.abs()).min(MAX_LENGTH / now.velocity.length());
    let wanted =
        now.ball.is_some() && now.velocity != Vec2::ZERO && !appearance.reduced_motion && !appearance.hidden;
    for (&TrailCopy(place), sprite_parts) in &mut copies {
        let past =
            wanted.then(|| scene.at(now.time - f64::from(seconds * place))).flatten().unwrap_or_default();
        let (color, width) = match past.stroke {
            Stroke::Smash => (theme.hot, 1.3),
            _ if past.piece_state.boost > 0.0 => (appearance.colors.accent, 1.2),
            _ => (appearance.sides[Side::toward(-past.velocity.x)], 0.95),
        };
        let color =
            past.ball.map_or(Color::NONE, |_| appearance.floor.mix(&color, 0.75 * width * (1.0 - place)));
        let size = 2.0 * BALL_RADIUS * width * (1.0 - 0.55 * place);
        paint(
            sprite_parts,
            color,
            sprite_transform(past.ball.unwrap_or_default(), -0.5 - place, Vec2::splat(size)),
        );
    }
}

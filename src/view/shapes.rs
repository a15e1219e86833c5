//! Draws the ball, the paddles, the walls and the net.
//!
//! What moves is a texture made at the window's own resolution, with a one-pixel soft edge. Linear
//! filtering then places it between pixels, so it glides even in slow motion.

use bevy::image::ImageSampler;
use bevy::prelude::*;

use super::effects::Moments;
use super::{Light, ViewSystems, visible};
use crate::game::{BALL_RADIUS, COURT, Court, Rules, Side, WORLD};
use crate::ui::{CANVAS, Pixels, Theme, white_image};

pub(super) fn plugin(app: &mut App) {
    let stale =
        resource_changed::<Pixels>.or_else(resource_changed::<Theme>).or_else(resource_changed::<Rules>);
    app.add_systems(Startup, spawn_shapes).add_systems(
        Update,
        (cut_shapes.run_if(stale), paint_moving, paint_lines)
            .chain()
            .in_set(ShapeSystems)
            .in_set(ViewSystems),
    );
}

#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct ShapeSystems;

const LINE_WIDTH: f32 = 6.0;
const NET_DASHES: u8 = 19;

/// Clear texels around a shape, for its edge to fade into.
const PADDING: f32 = 2.0;

/// The size at which a moving sprite has one texel to a pixel.
#[derive(Component, Default)]
pub(super) struct Cut(pub(super) Vec2);

#[derive(Component, PartialEq)]
enum Line {
    Wall,
    Net,
}

fn spawn_shapes(court: Res<Court>, mut commands: Commands) {
    for entity in court.moving() {
        commands.entity(entity).insert((Sprite::default(), Cut::default()));
    }
    let mut line = |line: Line, size: Vec2, y: f32| {
        commands.spawn((line, Sprite::sized(size), Transform::from_xyz(0.0, y, -3.0)));
    };
    for up in [-1.0, 1.0] {
        line(Line::Wall, Vec2::new(COURT.x, LINE_WIDTH), up * (COURT.y + LINE_WIDTH) / 2.0);
    }
    let pitch = COURT.y / f32::from(NET_DASHES);
    for dash in 0..NET_DASHES {
        line(Line::Net, Vec2::new(LINE_WIDTH, pitch / 2.0), (f32::from(dash) + 0.5) * pitch - COURT.y / 2.0);
    }
}

fn cut_shapes(
    pixels: Res<Pixels>,
    theme: Res<Theme>,
    rules: Res<Rules>,
    court: Res<Court>,
    mut sprites: Query<(&mut Sprite, &mut Cut)>,
    mut images: ResMut<Assets<Image>>,
) -> Result {
    let texels_per_unit = pixels.0 * CANVAS.x / WORLD.x;
    let [left, right] = Side::ALL.map(|side| rules.paddle_size(side));
    for (entity, size) in court.moving().into_iter().zip([Vec2::splat(2.0 * BALL_RADIUS), left, right]) {
        let half = size * texels_per_unit / 2.0;
        let radius = theme.corner * half.min_element();
        let texels = ((half + PADDING) * 2.0).ceil();
        let image = white_image(texels.as_uvec2(), ImageSampler::linear(), |texel| {
            let from_core = (texel.as_vec2() + 0.5 - texels / 2.0).abs() - (half - radius);
            let outside = from_core.max(Vec2::ZERO).length() + from_core.max_element().min(0.0) - radius;
            (0.5 - outside).clamp(0.0, 1.0)
        });
        let (mut sprite, mut cut) = sprites.get_mut(entity)?;
        (sprite.image, cut.0) = (images.add(image), texels / texels_per_unit);
    }
    Ok(())
}

fn paint_moving(
    theme: Res<Theme>,
    light: Res<Light>,
    moments: Res<Moments>,
    rules: Res<Rules>,
    court: Res<Court>,
    mut sprites: Query<(&mut Sprite, &mut Visibility, &Cut)>,
) -> Result {
    let mut paint = |entity, color, strength: f32, stretch: Vec2| -> Result {
        let (mut sprite, mut visibility, cut) = sprites.get_mut(entity)?;
        // The sprite is squashed, not the `Transform`: Rapier would scale the collider with that.
        (sprite.color, sprite.custom_size) = (theme.faded(color, strength), Some(cut.0 * stretch));
        visibility.set_if_neq(visible(strength > 0.0));
        Ok(())
    };
    paint(court.ball, theme.ink, light.ball, Vec2::ONE)?;
    for side in Side::ALL {
        let is_wall = rules.wall == Some(side);
        let struck = if is_wall { 0.0 } else { moments.struck(side) };
        let color = if is_wall { theme.line } else { theme.sides[side].mix(&theme.ink, struck * 0.8) };
        paint(court.paddles[side], color, light.court, Vec2::ONE + Vec2::new(-0.3, 0.08) * struck)?;
    }
    Ok(())
}

fn paint_lines(
    theme: Res<Theme>,
    light: Res<Light>,
    mut lines: Query<(&Line, &mut Sprite, &mut Visibility)>,
) {
    if theme.is_changed() || light.is_changed() {
        for (line, mut sprite, mut visibility) in &mut lines {
            sprite.color = theme.faded(theme.line, light.court);
            *visibility = visible(light.markings || (*line == Line::Wall && light.court > 0.5));
        }
    }
}

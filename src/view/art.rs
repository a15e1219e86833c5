//! Generates the white and grey images that the court's sprites tint, and has helpers to update sprites.
//!
//! A solid shape is rasterized at the window's resolution, with a one-pixel soft edge. Linear filtering can
//! then place it between pixels, so it moves smoothly even in slow motion.

use bevy::image::ImageSampler;
use bevy::prelude::*;

use super::ViewSystems;
use super::surfaces::{SamplePoint, Surface};
use crate::game::WORLD;
use crate::ui::{CANVAS, PixelScale, color_image, white_image};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<SharedImages>().add_systems(Update, rasterize_boxes.after(ViewSystems));
}

/// Transparent texels around a shape, for its edge to fade into.
const PADDING: f32 = 2.0;

/// The width and height of the largest image in [`SharedImages`].
const TEXELS: u32 = 256;

/// White images that many sprites tint and scale.
#[derive(Resource)]
pub(super) struct SharedImages {
    pub(super) disc: Handle<Image>,
    pub(super) ring: Handle<Image>,
    /// A round glow, brightest in the middle.
    pub(super) halo: Handle<Image>,
    /// A horizontal fade, brightest at the left edge.
    pub(super) gradient: Handle<Image>,
}

impl FromWorld for SharedImages {
    fn from_world(world: &mut World) -> Self {
        let mut images = world.resource_mut::<Assets<Image>>();
        let mut add = |texels: u32, alpha: fn(Vec2) -> f32| {
            let alpha = |at: UVec2| alpha((at.as_vec2() + 0.5) / texels as f32 * 2.0 - 1.0).clamp(0.0, 1.0);
            images.add(white_image(UVec2::splat(texels), ImageSampler::linear(), alpha))
        };
        Self {
            disc: add(TEXELS / 8, |at| (1.0 - at.length()) * 10.0),
            ring: add(TEXELS, |at| (0.025 - (at.length() - 0.96).abs()) * 90.0),
            halo: add(TEXELS / 2, |at| (1.0 - at.length()).max(0.0).powi(3)),
            gradient: add(TEXELS / 2, |at| ((1.0 - at.x) / 2.0).powi(3)),
        }
    }
}

/// A rounded box, in court units. The entity's sprite gets a new image whenever this changes.
#[derive(Component, Debug, Default, Clone, Copy, PartialEq)]
#[require(Sprite)]
pub(super) struct RoundedBox {
    pub(super) size: Vec2,
    pub(super) radius: f32,
    pub(super) surface: Surface,
}

/// A shape that needs more texels than this gets a lower resolution, so that no court stalls a frame for
/// long.
const MAX_TEXELS: f32 = 150_000.0;

pub(super) fn texels_per_unit(pixels: &PixelScale) -> f32 {
    pixels.0 * CANVAS.x / WORLD.x
}

impl RoundedBox {
    /// Returns the box's image, and that image's size in court units.
    fn image(&self, texels_per_unit: f32) -> (Image, Vec2) {
        let whole = self.size + 2.0 * self.surface.fringe();
        let texel = texels_per_unit.recip().max((whole.element_product() / MAX_TEXELS).sqrt());
        let texels = (whole / texel + 2.0 * PADDING).ceil();
        let image = color_image(texels.as_uvec2(), ImageSampler::linear(), |place| {
            let at = (place.as_vec2() + 0.5 - texels / 2.0) * texel;
            let (shade, opacity) =
                self.surface.shade(&SamplePoint { at, half: self.size / 2.0, radius: self.radius, texel });
            [shade, shade, shade, opacity].map(|share| (share * 255.0 + 0.5) as u8)
        });
        (image, texels * texel)
    }
}

fn rasterize_boxes(
    pixels: Res<PixelScale>,
    mut shapes: Query<(Ref<RoundedBox>, &mut Sprite)>,
    mut images: ResMut<Assets<Image>>,
) {
    // Identical boxes, such as a piece and its twin or the bricks of a row, share one image.
    let mut cache: Vec<(RoundedBox, Handle<Image>, Vec2)> = Vec::new();
    for (rounded_box, mut sprite) in
        shapes.iter_mut().filter(|(rounded_box, _)| rounded_box.is_changed() || pixels.is_changed())
    {
        let index = cache.iter().position(|(same, ..)| *same == *rounded_box).unwrap_or_else(|| {
            let (image, size) = rounded_box.image(texels_per_unit(&pixels));
            cache.push((*rounded_box, images.add(image), size));
            cache.len() - 1
        });
        (sprite.image, sprite.custom_size) = (cache[index].1.clone(), Some(cache[index].2));
    }
}

/// The parts of a sprite that the view changes from frame to frame.
pub(super) type SpriteParts = (&'static mut Sprite, &'static mut Transform, &'static mut Visibility);

/// Sets a sprite's colour and transform, or only hides it if `color` is transparent. Writes only the values
/// that differ, because each change makes work for the renderer.
pub(super) fn paint(parts: (Mut<Sprite>, Mut<Transform>, Mut<Visibility>), color: Color, pose: Transform) {
    let (sprite, mut transform, mut visibility) = parts;
    let shown = color.alpha() > 0.002;
    visibility.set_if_neq(if shown { Visibility::Inherited } else { Visibility::Hidden });
    if shown {
        sprite.map_unchanged(|sprite| &mut sprite.color).set_if_neq(color);
        transform.set_if_neq(pose);
    }
}

/// A sprite that is one unit square, so that its `Transform`'s scale is its size.
pub(super) fn unit_sprite(image: &Handle<Image>) -> Sprite {
    Sprite { image: image.clone(), ..Sprite::sized(Vec2::ONE) }
}

pub(super) fn sprite_transform(at: Vec2, z: f32, size: Vec2) -> Transform {
    Transform::from_translation(at.extend(z)).with_scale(size.extend(1.0))
}

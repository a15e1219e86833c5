//! The white and grey images that everything on the court is tinted from.
//!
//! A solid shape is made at the window's own resolution, with a one-pixel soft edge. Linear filtering
//! then places it between pixels, so it glides even in slow motion.

use bevy::image::ImageSampler;
use bevy::prelude::*;

use super::ViewSystems;
use super::surfaces::{Spot, Surface};
use crate::game::WORLD;
use crate::ui::{CANVAS, Pixels, drawn_image, white_image};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Art>().add_systems(Update, cut_shapes.after(ViewSystems));
}

/// Clear texels around a shape, for its edge to fade into.
const PADDING: f32 = 2.0;

const TEXELS: u32 = 256;

#[derive(Resource)]
pub(super) struct Art {
    pub(super) disc: Handle<Image>,
    pub(super) ring: Handle<Image>,
    /// Brightest in the middle.
    pub(super) halo: Handle<Image>,
    /// Brightest at its left edge.
    pub(super) wash: Handle<Image>,
}

impl FromWorld for Art {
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
            wash: add(TEXELS / 2, |at| ((1.0 - at.x) / 2.0).powi(3)),
        }
    }
}

/// A rounded box, which its sprite is cut to.
#[derive(Component, Debug, Default, Clone, Copy, PartialEq)]
#[require(Sprite)]
pub(super) struct Cut {
    pub(super) size: Vec2,
    pub(super) radius: f32,
    pub(super) surface: Surface,
}

/// A larger shape is cut more coarsely, so that no court holds up a frame for long.
const MOST_TEXELS: f32 = 150_000.0;

pub(super) fn texels_per_unit(pixels: &Pixels) -> f32 {
    pixels.0 * CANVAS.x / WORLD.x
}

impl Cut {
    /// With its size in court units.
    fn image(&self, texels_per_unit: f32) -> (Image, Vec2) {
        let whole = self.size + 2.0 * self.surface.fringe();
        let texel = texels_per_unit.recip().max((whole.element_product() / MOST_TEXELS).sqrt());
        let texels = (whole / texel + 2.0 * PADDING).ceil();
        let image = drawn_image(texels.as_uvec2(), ImageSampler::linear(), |place| {
            let at = (place.as_vec2() + 0.5 - texels / 2.0) * texel;
            let (shade, opacity) =
                self.surface.shade(&Spot { at, half: self.size / 2.0, radius: self.radius, texel });
            [shade, shade, shade, opacity].map(|share| (share * 255.0 + 0.5) as u8)
        });
        (image, texels * texel)
    }
}

fn cut_shapes(
    pixels: Res<Pixels>,
    mut shapes: Query<(Ref<Cut>, &mut Sprite)>,
    mut images: ResMut<Assets<Image>>,
) {
    // Twins, and the bricks of a row, share one image.
    let mut made: Vec<(Cut, Handle<Image>, Vec2)> = Vec::new();
    for (cut, mut sprite) in shapes.iter_mut().filter(|(cut, _)| cut.is_changed() || pixels.is_changed()) {
        let index = made.iter().position(|(same, ..)| *same == *cut).unwrap_or_else(|| {
            let (image, size) = cut.image(texels_per_unit(&pixels));
            made.push((*cut, images.add(image), size));
            made.len() - 1
        });
        (sprite.image, sprite.custom_size) = (made[index].1.clone(), Some(made[index].2));
    }
}

/// The parts of a sprite that the view changes from frame to frame.
pub(super) type Painted = (&'static mut Sprite, &'static mut Transform, &'static mut Visibility);

/// Changes only what differs, since each change costs the renderer. A clear sprite is hidden.
pub(super) fn paint(parts: (Mut<Sprite>, Mut<Transform>, Mut<Visibility>), color: Color, pose: Transform) {
    let (sprite, mut transform, mut visibility) = parts;
    let shown = color.alpha() > 0.002;
    visibility.set_if_neq(if shown { Visibility::Inherited } else { Visibility::Hidden });
    if shown {
        sprite.map_unchanged(|sprite| &mut sprite.color).set_if_neq(color);
        transform.set_if_neq(pose);
    }
}

/// A sprite one unit across, for its `Transform` to size.
pub(super) fn unit(image: &Handle<Image>) -> Sprite {
    Sprite { image: image.clone(), ..Sprite::sized(Vec2::ONE) }
}

pub(super) fn posed(at: Vec2, z: f32, size: Vec2) -> Transform {
    Transform::from_translation(at.extend(z)).with_scale(size.extend(1.0))
}

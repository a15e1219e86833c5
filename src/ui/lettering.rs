//! Large block lettering, drawn from the bitmap font in `assets/lettering.txt`.
//!
//! That file has groups of six lines: a heading that lists some characters, then five rows that draw each
//! character's glyph below it. Text becomes an image with one texel per block, drawn unfiltered, so it is
//! sharp at any size.

use std::collections::HashMap;
use std::sync::LazyLock;

use bevy::asset::RenderAssetUsages;
use bevy::image::ImageSampler;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

use super::{DrawSystems, PixelScale};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, draw_lettering.in_set(DrawSystems));
}

/// The height of a glyph, in blocks.
const ROWS: usize = 5;

static GLYPHS: LazyLock<HashMap<&str, [&str; ROWS]>> = LazyLock::new(|| {
    let lines: Vec<Vec<&str>> = include_str!("../../assets/lettering.txt")
        .lines()
        .filter(|line| !line.is_empty())
        .map(|line| line.split_whitespace().collect())
        .collect();
    let paragraphs = lines.chunks(ROWS + 1).flat_map(|lines| {
        let glyph = |column: usize| std::array::from_fn(|row| lines[row + 1][column]);
        lines[0].iter().enumerate().map(move |(column, &name)| (name, glyph(column)))
    });
    paragraphs.collect()
});

/// Text or a picture made of square blocks. It is drawn into the entity's `ImageNode` or `Sprite`, whose
/// colour tints it.
#[derive(Component, Debug, Clone, PartialEq)]
pub(crate) struct BlockText {
    /// One line of text, or a picture: several lines of `#` (filled) and `.` (empty).
    pub(crate) text: String,
    /// The side length of one block. On a UI node it is in canvas units (the UI is laid out at 1280 by 720,
    /// then scaled to the window), and is rounded to whole pixels. On a sprite it is in world units.
    pub(crate) block: f32,
}

impl BlockText {
    pub(crate) fn new(text: impl Into<String>, block: f32) -> Self {
        Self { text: text.into(), block }
    }

    /// The width and height, in the same units as [`Self::block`].
    pub(crate) fn size(&self) -> Vec2 {
        let rows = self.rows();
        Vec2::new(rows[0].len() as f32, rows.len() as f32) * self.block
    }

    /// The bitmap, as rows of `#` and `.`. A character with no glyph becomes a space.
    fn rows(&self) -> Vec<String> {
        if self.text.contains('\n') {
            return self.text.split_terminator('\n').map(str::to_owned).collect();
        }
        let upper = self.text.to_uppercase();
        let glyphs =
            upper.split_inclusive(|_| true).map(|letter| GLYPHS.get(letter).unwrap_or(&[".."; ROWS]));
        (0..ROWS).map(|row| glyphs.clone().map(|glyph| glyph[row]).collect::<Vec<_>>().join(".")).collect()
    }
}

/// A white image whose opacity at each texel is `alpha`, from 0 to 1.
pub(crate) fn white_image(size: UVec2, sampler: ImageSampler, alpha: impl Fn(UVec2) -> f32) -> Image {
    color_image(size, sampler, |at| [255, 255, 255, (alpha(at) * 255.0).round() as u8])
}

/// An image with the sRGB colour and alpha that `color` returns for each texel.
pub(crate) fn color_image(size: UVec2, sampler: ImageSampler, color: impl Fn(UVec2) -> [u8; 4]) -> Image {
    let size = size.max(UVec2::ONE);
    let texels = (0..size.element_product()).map(|index| color(UVec2::new(index % size.x, index / size.x)));
    let data = Vec::from_iter(texels).into_flattened();
    let extent = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    let format = TextureFormat::Rgba8UnormSrgb;
    Image { sampler, ..Image::new(extent, TextureDimension::D2, data, format, RenderAssetUsages::default()) }
}

pub(super) fn draw_lettering(
    pixels: Res<PixelScale>,
    mut images: ResMut<Assets<Image>>,
    mut texts: Query<(Ref<BlockText>, Option<(&mut ImageNode, &mut Node)>, Option<&mut Sprite>)>,
) {
    for (text, node, sprite) in &mut texts {
        if !text.is_changed() && !pixels.is_changed() {
            continue;
        }
        let rows = text.rows();
        let blocks = UVec2::new(rows[0].len() as u32, rows.len() as u32);
        let filled = |at: UVec2| rows[at.y as usize].as_bytes().get(at.x as usize) == Some(&b'#');
        let image = images.add(white_image(blocks, ImageSampler::nearest(), |at| f32::from(filled(at))));
        if let Some((mut picture, mut node)) = node {
            // A whole number of pixels per block keeps every stroke the same width.
            let size = blocks.as_vec2() * (text.block * pixels.0).round().max(1.0) / pixels.0;
            (picture.image, picture.image_mode) = (image, NodeImageMode::Stretch);
            (node.width, node.height, node.flex_shrink) = (px(size.x), px(size.y), 0.0);
        } else if let Some(mut sprite) = sprite {
            (sprite.image, sprite.custom_size) = (image, Some(blocks.as_vec2() * text.block));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_letter_and_digit_has_a_unique_rectangular_glyph() {
        let mut seen = Vec::new();
        for letter in ('A'..='Z').chain('0'..='9') {
            let rows = BlockText::new(letter, 1.0).rows();
            assert!(rows.iter().all(|row| row.len() == rows[0].len() && row.contains('#')), "{letter}");
            assert!(!seen.contains(&rows), "{letter} looks like another");
            seen.push(rows);
        }
    }
}

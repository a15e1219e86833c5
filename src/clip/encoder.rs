//! Encodes frames as an animated GIF. Each GIF frame stores only the pixels that changed, with its own
//! palette.

use std::collections::HashMap;
use std::io;

use bevy::math::{URect, UVec2};
use color_quant::NeuQuant;

/// A pixel is not redrawn if every channel is within this much of the colour already displayed.
const COLOR_TOLERANCE: u8 = 2;

/// The most colours in a palette. A GIF allows 256, and one is the transparent index for unchanged pixels.
const MAX_COLORS: usize = 255;

/// How many samples train the colour quantiser when a frame has more than [`MAX_COLORS`] colours.
const PALETTE_SAMPLES: usize = 6000;

type Rgb = [u8; 3];

pub(super) struct Encoder {
    gif: gif::Encoder<Vec<u8>>,
    width: u32,
    /// The duration of each frame, in hundredths of a second.
    delay: u16,
    /// The colour that a viewer displays at each pixel after the frames so far. `None` before the first
    /// frame.
    displayed: Vec<Option<Rgb>>,
}

impl Encoder {
    pub(super) fn new(size: UVec2, delay: u16) -> io::Result<Self> {
        let mut gif =
            gif::Encoder::new(Vec::new(), size.x as u16, size.y as u16, &[]).map_err(io::Error::other)?;
        gif.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        Ok(Self { gif, width: size.x, delay, displayed: vec![None; size.element_product() as usize] })
    }

    /// Appends a frame of RGBA pixels, and returns the file's size so far in bytes.
    pub(super) fn add(&mut self, rgba: &[u8]) -> io::Result<usize> {
        let is_near =
            |old: Rgb, new: Rgb| (0..3).all(|channel| old[channel].abs_diff(new[channel]) <= COLOR_TOLERANCE);
        let pixels = rgba.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).enumerate();
        let changed =
            Vec::from_iter(pixels.filter(|&(pixel_index, new)| {
                !self.displayed[pixel_index].is_some_and(|old| is_near(old, new))
            }));
        let (palette, index_of) = build_palette(&changed);

        let position_of =
            |pixel_index: usize| UVec2::new(pixel_index as u32 % self.width, pixel_index as u32 / self.width);
        let pixel_rects = changed
            .iter()
            .map(|&(pixel_index, _)| URect::from_corners(position_of(pixel_index), position_of(pixel_index)));
        let area = pixel_rects.reduce(|bounds, rect| bounds.union(rect)).unwrap_or_default();
        let (size, transparent_index) = (area.size() + 1, palette.len() as u8);
        let mut indices = vec![transparent_index; size.element_product() as usize];
        for (pixel_index, color) in changed {
            let (index, inside) = (index_of[&color], position_of(pixel_index) - area.min);
            indices[(inside.y * size.x + inside.x) as usize] = index;
            self.displayed[pixel_index] = Some(palette[usize::from(index)]);
        }

        let palette = [palette.as_flattened(), &[0; 3]].concat();
        let frame = gif::Frame {
            left: area.min.x as u16,
            top: area.min.y as u16,
            delay: self.delay,
            dispose: gif::DisposalMethod::Keep,
            ..gif::Frame::from_palette_pixels(
                size.x as u16,
                size.y as u16,
                indices,
                palette,
                Some(transparent_index),
            )
        };
        self.gif.write_frame(&frame).map_err(io::Error::other)?;
        Ok(self.gif.get_ref().len())
    }

    pub(super) fn finish(self) -> io::Result<Vec<u8>> {
        self.gif.into_inner().map_err(io::Error::other)
    }
}

/// Builds a palette for `pixels`, which are pairs of pixel index and colour. Also returns the palette index
/// for each of their colours.
fn build_palette(pixels: &[(usize, Rgb)]) -> (Vec<Rgb>, HashMap<Rgb, u8>) {
    let mut colors = Vec::from_iter(pixels.iter().map(|&(_, color)| color));
    colors.sort_unstable();
    colors.dedup();
    if colors.len() <= MAX_COLORS {
        let palette_indices = colors.iter().enumerate().map(|(index, &color)| (color, index as u8)).collect();
        return (colors, palette_indices);
    }
    let opaque = |[red, green, blue]: Rgb| [red, green, blue, u8::MAX];
    // Sample half from all pixels and half from the distinct colours, so that a large background does not
    // crowd a small bright object out of the palette.
    let samples = (0..PALETTE_SAMPLES).flat_map(|sample| match sample % 2 {
        0 => opaque(pixels[sample * pixels.len() / PALETTE_SAMPLES].1),
        _ => opaque(colors[sample * colors.len() / PALETTE_SAMPLES]),
    });
    let quantiser = NeuQuant::new(1, MAX_COLORS, &Vec::from_iter(samples));
    let palette_indices =
        colors.into_iter().map(|color| (color, quantiser.index_of(&opaque(color)) as u8)).collect();
    (quantiser.color_map_rgb().as_chunks().0.to_vec(), palette_indices)
}

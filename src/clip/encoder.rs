//! Turns frames into a GIF. Each holds only the pixels that are shown wrongly by then, in colours of its own.

use std::collections::HashMap;
use std::io;

use bevy::math::{URect, UVec2};
use color_quant::NeuQuant;

/// A pixel whose channels are all this near is left as it is shown.
const NEAR_ENOUGH: u8 = 2;

/// One of a GIF's 256 stands for "as before".
const COLORS: usize = 255;

/// The pixels that a palette is learned from, where there are too many colours to list.
const SAMPLES: usize = 6000;

type Rgb = [u8; 3];

pub(super) struct Encoder {
    gif: gif::Encoder<Vec<u8>>,
    width: u32,
    /// In hundredths of a second.
    delay: u16,
    shown: Vec<Option<Rgb>>,
}

impl Encoder {
    pub(super) fn new(size: UVec2, delay: u16) -> io::Result<Self> {
        let mut gif =
            gif::Encoder::new(Vec::new(), size.x as u16, size.y as u16, &[]).map_err(io::Error::other)?;
        gif.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        Ok(Self { gif, width: size.x, delay, shown: vec![None; size.element_product() as usize] })
    }

    /// Takes four bytes to a pixel, and returns the file's length so far.
    pub(super) fn add(&mut self, rgba: &[u8]) -> io::Result<usize> {
        let is_near =
            |old: Rgb, new: Rgb| (0..3).all(|channel| old[channel].abs_diff(new[channel]) <= NEAR_ENOUGH);
        let pixels = rgba.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).enumerate();
        let wrong =
            Vec::from_iter(pixels.filter(|&(at, new)| !self.shown[at].is_some_and(|old| is_near(old, new))));
        let (palette, index_of) = quantised(&wrong);

        let place = |at: usize| UVec2::new(at as u32 % self.width, at as u32 / self.width);
        let spots = wrong.iter().map(|&(at, _)| URect::from_corners(place(at), place(at)));
        let area = spots.reduce(|all, spot| all.union(spot)).unwrap_or_default();
        let (size, clear) = (area.size() + 1, palette.len() as u8);
        let mut indices = vec![clear; size.element_product() as usize];
        for (at, color) in wrong {
            let (index, inside) = (index_of[&color], place(at) - area.min);
            indices[(inside.y * size.x + inside.x) as usize] = index;
            self.shown[at] = Some(palette[usize::from(index)]);
        }

        let palette = [palette.as_flattened(), &[0; 3]].concat();
        let frame = gif::Frame {
            left: area.min.x as u16,
            top: area.min.y as u16,
            delay: self.delay,
            dispose: gif::DisposalMethod::Keep,
            ..gif::Frame::from_palette_pixels(size.x as u16, size.y as u16, indices, palette, Some(clear))
        };
        self.gif.write_frame(&frame).map_err(io::Error::other)?;
        Ok(self.gif.get_ref().len())
    }

    pub(super) fn finish(self) -> io::Result<Vec<u8>> {
        self.gif.into_inner().map_err(io::Error::other)
    }
}

/// A palette for these pixels, and each of their colours' place in it.
fn quantised(pixels: &[(usize, Rgb)]) -> (Vec<Rgb>, HashMap<Rgb, u8>) {
    let mut colors = Vec::from_iter(pixels.iter().map(|&(_, color)| color));
    colors.sort_unstable();
    colors.dedup();
    if colors.len() <= COLORS {
        let places = colors.iter().enumerate().map(|(index, &color)| (color, index as u8)).collect();
        return (colors, places);
    }
    let opaque = |[red, green, blue]: Rgb| [red, green, blue, u8::MAX];
    // Half go by area and half by colour, so that a small bright thing is not lost in a large floor.
    let samples = (0..SAMPLES).flat_map(|sample| match sample % 2 {
        0 => opaque(pixels[sample * pixels.len() / SAMPLES].1),
        _ => opaque(colors[sample * colors.len() / SAMPLES]),
    });
    let learned = NeuQuant::new(1, COLORS, &Vec::from_iter(samples));
    let places = colors.into_iter().map(|color| (color, learned.index_of(&opaque(color)) as u8)).collect();
    (learned.color_map_rgb().as_chunks().0.to_vec(), places)
}

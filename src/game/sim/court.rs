//! A court as data: the pieces that stand between its walls. `docs/courts.md` describes the file.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use bevy::prelude::*;

/// Each has a twin, so a court has twice as many colliders at most.
pub(crate) const MOST_PIECES: usize = 12;
pub(crate) const NAME_BYTES: usize = 32;

/// No piece comes nearer to a goal line, so the paddles stay clear.
const FURTHEST_X: f32 = 640.0;
const SIZES: RangeInclusive<i16> = 8..=1000;
const PERIODS: RangeInclusive<u16> = 500..=60_000;
/// No part of a piece moves faster, in court units a second, so any ball can get away from it.
const FASTEST: f32 = 500.0;

/// What stands between the walls. The default is the open court, with nothing.
///
/// Every piece has a twin on the other side, so every court is fair.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Court {
    /// UTF-8, padded with zeros.
    pub(crate) name: [u8; NAME_BYTES],
    pub(crate) twins: Twins,
    pub(crate) pieces: [Option<Piece>; MOST_PIECES],
}

/// Where a piece's twin is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Twins {
    /// In a mirror along the net.
    Mirrored,
    /// Half a turn about the centre.
    Turned,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Circle,
    /// With round ends.
    Bar,
    Box,
}

/// All whole numbers, so that it is the same to the bit in a file, a replay and a packet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Piece {
    pub(crate) shape: Shape,
    pub(crate) at: [i16; 2],
    pub(crate) size: [i16; 2],
    /// Degrees anticlockwise, and degrees a second.
    pub(crate) angle: i16,
    pub(crate) spin: i16,
    /// It swings this far either side of `at`, there and back in `period` milliseconds.
    pub(crate) slide: [i16; 2],
    pub(crate) period: u16,
}

/// Where a piece is at one instant, and how it is moving.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Placing {
    pub(crate) at: Vec2,
    /// Radians, and radians a second.
    pub(crate) angle: f32,
    pub(crate) spin: f32,
    pub(crate) velocity: Vec2,
}

fn vector(pair: [i16; 2]) -> Vec2 {
    Vec2::from(pair.map(f32::from))
}

impl Piece {
    pub(crate) fn size(&self) -> Vec2 {
        vector(self.size)
    }

    /// The radius of its corners.
    pub(crate) fn rounding(&self) -> f32 {
        if self.shape == Shape::Box { 0.0 } else { self.size().min_element() / 2.0 }
    }

    /// Its place at the end of the `step` seconds that lead up to `seconds` on the court's clock.
    pub(crate) fn placing(&self, seconds: f64, step: f32) -> Placing {
        let at = |seconds: f64| {
            let turns = (seconds * 1e3 / f64::from(self.period)).fract();
            vector(self.at) + vector(self.slide) * ops::sin((turns * TAU) as f32)
        };
        let degrees = (f64::from(self.angle) + f64::from(self.spin) * seconds) % 360.0;
        Placing {
            at: at(seconds),
            angle: (degrees as f32).to_radians(),
            spin: f32::from(self.spin).to_radians(),
            velocity: (at(seconds) - at(seconds - f64::from(step))) / step,
        }
    }

    fn twin(self, twins: Twins) -> Self {
        let ([x, y], [across, up]) = (self.at, self.slide);
        match twins {
            Twins::Mirrored => {
                Self { at: [-x, y], slide: [-across, up], angle: -self.angle, spin: -self.spin, ..self }
            }
            Twins::Turned => Self { at: [-x, -y], slide: [-across, -up], ..self },
        }
    }

    fn coincides_with(&self, other: &Self) -> bool {
        let same_way =
            self.shape == Shape::Circle || (self.angle - other.angle) % 180 == 0 && self.spin == other.spin;
        (self.at, self.slide) == (other.at, other.slide) && same_way
    }

    /// Says what is wrong with a piece from a file or a peer, and names the key that holds it.
    pub(crate) fn check(&self) -> Result<(), (&'static str, String)> {
        let refuse = |key, must: String| Err((key, format!("{key} must {must}")));
        let core = self.size() / 2.0 - self.rounding();
        let radius = core.length() + self.rounding();
        let across = match self.spin {
            0 => ops::sin_cos(f32::from(self.angle).to_radians()),
            _ => (core.y / core.length().max(1.0), core.x / core.length().max(1.0)),
        };
        let half_width = core.x * across.1.abs() + core.y * across.0.abs() + self.rounding();
        let reach = (vector(self.at).abs() + vector(self.slide).abs()) + Vec2::X * half_width;
        let sliding = vector(self.slide).length() * std::f32::consts::TAU * 1e3 / f32::from(self.period);
        let speed = sliding + f32::from(self.spin).to_radians().abs() * radius;

        let is_round = self.shape != Shape::Circle || self.size[0] == self.size[1];
        if !(self.size.iter().all(|size| SIZES.contains(size)) && is_round) {
            refuse(
                "size",
                format!("be from {} to {}, and one number for a circle", SIZES.start(), SIZES.end()),
            )
        } else if !(-360..=360).contains(&self.angle) {
            refuse("angle", "be from -360 to 360".into())
        } else if !PERIODS.contains(&self.period) {
            refuse("period", "be from 0.5 to 60 seconds".into())
        } else if reach.x > FURTHEST_X + 0.5 {
            refuse(
                "at",
                format!("keep the piece within {FURTHEST_X} of the net, and it reaches {:.0}", reach.x),
            )
        } else if reach.y > 600.0 {
            refuse(
                "at",
                format!("keep the piece's centre within 600 of the middle, and it reaches {}", reach.y),
            )
        } else if speed > FASTEST {
            let key = if sliding > speed / 2.0 { "slide" } else { "spin" };
            refuse(key, format!("move the piece at {FASTEST} units a second at most, not {speed:.0}"))
        } else {
            Ok(())
        }
    }
}

impl Default for Court {
    fn default() -> Self {
        Self::OPEN
    }
}

impl Court {
    pub(crate) const OPEN: Self = {
        let mut name = [0; NAME_BYTES];
        name.split_at_mut(4).0.copy_from_slice(b"open");
        Self { name, twins: Twins::Mirrored, pieces: [None; MOST_PIECES] }
    };

    /// Keeps as many of the pieces as fit. A name that does not ends in a hash of all of it.
    pub(crate) fn new(name: &str, twins: Twins, pieces: &[Piece]) -> Self {
        let mut name = name.replace(char::is_control, " ");
        if name.len() > NAME_BYTES {
            let hash = format!("~{:06x}", crc32fast::hash(name.as_bytes()) >> 8);
            name.replace_range(name.floor_char_boundary(NAME_BYTES - hash.len()).., &hash);
        }
        let name = name.as_bytes();
        Self {
            name: std::array::from_fn(|index| name.get(index).copied().unwrap_or(0)),
            twins,
            pieces: std::array::from_fn(|index| pieces.get(index).copied()),
        }
    }

    /// Its name: that of its file, without the extension. One of over 32 bytes is shortened.
    pub fn name(&self) -> &str {
        str::from_utf8(&self.name).unwrap_or_default().trim_end_matches('\0')
    }

    /// Each piece and then its twin, unless the two would be one.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = Piece> {
        self.pieces.iter().flatten().flat_map(|&piece| {
            let twin = Some(piece.twin(self.twins)).filter(|twin| !twin.coincides_with(&piece));
            std::iter::once(piece).chain(twin)
        })
    }

    /// Whether a court from a replay or a peer is one that a file could have held.
    pub(crate) fn is_playable(&self) -> bool {
        let name = self.name();
        !name.is_empty()
            && !name.contains(char::is_control)
            && self.pieces.iter().flatten().all(|piece| piece.check().is_ok())
    }
}

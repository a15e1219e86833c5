//! A court piece: its data, its pose at any time, and the limits that it must stay within.

use std::f64::consts::TAU;
use std::fmt;
use std::ops::RangeInclusive;

use bevy::prelude::*;
use strum::{Display, VariantArray};

use super::shape::{Collision, Outline, Shape, ShapeInfo};

/// No part of a piece may be further than this from the net, which keeps pieces clear of the paddles.
pub(crate) const MAX_PIECE_X: f32 = 640.0;
/// No piece's centre may be further than this above or below the middle of the court.
const MAX_PIECE_Y: f32 = 600.0;
/// The allowed slide periods, in milliseconds.
const PERIODS: RangeInclusive<u16> = 500..=60_000;
/// No part of a piece may move faster than this, in court units per second, so the ball can always escape.
const MAX_PIECE_SPEED: f32 = 500.0;

/// A `Shape::Bricks` piece is a row of bricks, each of about this length, in court units. Bricks are longer
/// in a row that would need more than [`MAX_BRICKS`].
const BRICK_LENGTH: f32 = 75.0;
/// The most bricks in a row, so that one byte can record which are broken.
const MAX_BRICKS: f32 = 8.0;

/// The court's symmetry, which decides where each piece's twin (its copy on the other side) is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Twins {
    /// Reflected across the net.
    Mirrored,
    /// Rotated by 180 degrees about the centre of the court.
    Turned,
}

/// One piece of a court. All values are integers, so a piece is identical in a file, a replay and a packet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Piece {
    pub(crate) shape: Shape,
    pub(crate) at: [i16; 2],
    pub(crate) size: [i16; 2],
    /// The starting rotation, in degrees anticlockwise.
    pub(crate) angle: i16,
    /// The angular velocity, in degrees per second.
    pub(crate) spin: i16,
    /// The piece slides this far to either side of `at`.
    pub(crate) slide: [i16; 2],
    /// The duration of one full slide, there and back, in milliseconds.
    pub(crate) period: u16,
}

/// A limit that a piece exceeds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Limit {
    Size(Shape),
    Angle,
    Period,
    /// The piece comes too close to a goal line. Holds its furthest distance from the net.
    Across(f32),
    /// The piece's centre goes too far up or down. Holds its furthest distance from the middle.
    Up(f32),
    /// The piece is too fast, mostly from sliding. Holds its top speed.
    Slide(f32),
    /// The piece is too fast, mostly from spinning. Holds its top speed.
    Spin(f32),
    PortalsOverlap,
}

impl Limit {
    /// The court file key whose value breaks the limit.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Size(_) => "size",
            Self::Angle => "angle",
            Self::Period => "period",
            Self::Across(_) | Self::Up(_) | Self::PortalsOverlap => "at",
            Self::Slide(_) => "slide",
            Self::Spin(_) => "spin",
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} must ", self.key())?;
        match *self {
            Self::Size(shape) => {
                let sizes = &shape.info().sizes;
                let note = if shape.is_round() { ", and one number" } else { "" };
                write!(out, "be from {} to {}{note}", sizes.start(), sizes.end())
            }
            Self::Angle => write!(out, "be from -360 to 360"),
            Self::Period => write!(out, "be from 0.5 to 60 seconds"),
            Self::Across(x) => {
                write!(out, "keep the piece within {MAX_PIECE_X} of the net, and it reaches {x:.0}")
            }
            Self::Up(y) => {
                write!(out, "keep the piece's centre within {MAX_PIECE_Y} of the middle, and it reaches {y}")
            }
            Self::Slide(speed) | Self::Spin(speed) => {
                write!(out, "move the piece at {MAX_PIECE_SPEED} units a second at most, not {speed:.0}")
            }
            Self::PortalsOverlap => write!(out, "keep a portal clear of its twin, which is its other end"),
        }
    }
}

/// Where a piece is at one instant, and how it is moving.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Placement {
    pub(crate) at: Vec2,
    /// In radians anticlockwise.
    pub(crate) angle: f32,
    /// In radians per second.
    pub(crate) spin: f32,
    pub(crate) velocity: Vec2,
}

/// Converts a piece's integer coordinates to a `Vec2`.
pub(crate) fn vector(pair: [i16; 2]) -> Vec2 {
    Vec2::from(pair.map(f32::from))
}

impl Piece {
    /// Creates a piece that is stationary and unrotated.
    pub(crate) fn new(shape: Shape, at: [i16; 2], size: [i16; 2]) -> Self {
        Self { shape, at, size, angle: 0, spin: 0, slide: [0; 2], period: 4000 }
    }

    pub(crate) fn size(&self) -> Vec2 {
        vector(self.size)
    }

    /// The piece's corner radius.
    pub(crate) fn rounding(&self) -> f32 {
        match self.shape.info().outline {
            Outline::Circle | Outline::Capsule => self.size().min_element() / 2.0,
            Outline::Rectangle => 0.0,
        }
    }

    pub(crate) fn moves(&self) -> bool {
        self.spin != 0 || self.slide != [0; 2]
    }

    fn part_count(&self) -> f32 {
        match self.shape.info().collision {
            Collision::Breaks => (self.size().x / BRICK_LENGTH).round().clamp(1.0, MAX_BRICKS),
            Collision::Deflects | Collision::Field | Collision::Teleports => 1.0,
        }
    }

    /// The size of one brick of a row, or of all of any other piece.
    pub(crate) fn part_size(&self) -> Vec2 {
        self.size() / Vec2::new(self.part_count(), 1.0)
    }

    /// The index of each unbroken part, and the offset of its centre along the piece. A part is one brick of
    /// a row, or the whole of any other piece. `broken` is a bit mask of part indices.
    pub(crate) fn parts(&self, broken: u8) -> impl Iterator<Item = (u8, f32)> + use<> {
        let (count, length) = (self.part_count(), self.part_size().x);
        let standing = (0..count as u8).filter(move |part| broken >> part & 1 == 0);
        standing.map(move |part| (part, (f32::from(part) - (count - 1.0) / 2.0) * length))
    }

    /// The piece's pose at `seconds` on the court's clock. The velocity is averaged over the preceding `step`
    /// seconds.
    pub(crate) fn placement(&self, seconds: f64, step: f32) -> Placement {
        let at = |seconds: f64| {
            let turns = (seconds * 1e3 / f64::from(self.period)).fract();
            vector(self.at) + vector(self.slide) * ops::sin((turns * TAU) as f32)
        };
        let degrees = (f64::from(self.angle) + f64::from(self.spin) * seconds) % 360.0;
        Placement {
            at: at(seconds),
            angle: (degrees as f32).to_radians(),
            spin: f32::from(self.spin).to_radians(),
            velocity: (at(seconds) - at(seconds - f64::from(step))) / step,
        }
    }

    pub(crate) fn twin(self, twins: Twins) -> Self {
        let ([x, y], [across, up]) = (self.at.map(i16::saturating_neg), self.slide.map(i16::saturating_neg));
        match twins {
            Twins::Mirrored => Self {
                at: [x, self.at[1]],
                slide: [across, self.slide[1]],
                angle: self.angle.saturating_neg(),
                spin: self.spin.saturating_neg(),
                ..self
            },
            Twins::Turned => Self { at: [x, y], slide: [across, up], ..self },
        }
    }

    pub(super) fn coincides_with(&self, other: &Self) -> bool {
        // Decoding calls this before the court is validated, so the subtraction must not overflow for any
        // angles.
        let turn = i32::from(self.angle) - i32::from(other.angle);
        let same_way = self.shape.is_round() || turn % 180 == 0 && self.spin == other.spin;
        (self.at, self.slide) == (other.at, other.slide) && same_way
    }

    /// Checks the piece against every limit. Court files, share codes, peers and the editor all use this.
    pub(crate) fn check(&self, twins: Twins) -> Result<(), Limit> {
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

        let ShapeInfo { sizes, collision, .. } = self.shape.info();
        let has_valid_proportions = !self.shape.is_round() || self.size[0] == self.size[1];
        let twin = self.twin(twins);
        let (gap, closing) = (vector(self.at) - vector(twin.at), vector(self.slide) - vector(twin.slide));
        // The smallest distance between the piece and its twin over the whole slide.
        let apart = (gap - closing * (gap.dot(closing) / closing.length_squared().max(1.0)).clamp(-1.0, 1.0))
            .length();
        Err(match () {
            () if !(has_valid_proportions && self.size.iter().all(|size| sizes.contains(size))) => {
                Limit::Size(self.shape)
            }
            () if !(-360..=360).contains(&self.angle) => Limit::Angle,
            () if !PERIODS.contains(&self.period) => Limit::Period,
            () if reach.x > MAX_PIECE_X + 0.5 => Limit::Across(reach.x),
            () if reach.y > MAX_PIECE_Y => Limit::Up(reach.y),
            () if speed > MAX_PIECE_SPEED && sliding > speed / 2.0 => Limit::Slide(speed),
            () if speed > MAX_PIECE_SPEED => Limit::Spin(speed),
            () if *collision == Collision::Teleports && apart < self.size().x => Limit::PortalsOverlap,
            () => return Ok(()),
        })
    }
}

//! The surface textures of shapes, in shades of grey for a sprite to tint.
//!
//! Each piece that does more than deflect the ball has its own pattern, so it can be recognized without
//! colour.

use std::f32::consts::TAU;

use bevy::prelude::*;

use crate::game::{Court, Finish, Shape};
use crate::ui::Theme;

/// The width of a shape's rim, in court units.
const RIM: f32 = 5.0;
/// The width of the glow or shadow around a solid, in court units.
const FRINGE: f32 = 14.0;

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(super) enum Surface {
    /// A uniform fill with no pattern.
    #[default]
    Flat,
    /// A bright rim around a dim fill. It replaces `Solid` if the theme's `glow` is 0.
    Outline,
    /// A solid piece, textured with the court's `Finish`: a material such as timber or steel.
    Solid(Finish),
    Brick,
    Booster,
    /// A portal and the number of dots drawn in it. Each pair of linked portals has a different number.
    Portal(u8),
    Well,
}

/// How a court piece is drawn.
#[derive(Clone, Copy)]
pub(super) struct PieceStyle {
    pub(super) surface: Surface,
    /// The z coordinate of the piece's sprite.
    pub(super) depth: f32,
    /// The piece's image rotates, even while the piece stands still.
    pub(super) rotates: bool,
    /// Whether the piece is faded while it is used up, which lasts until the next paddle hit. Entering a
    /// portal uses up both ends, and entering a booster uses up every booster. Solid pieces and bricks are
    /// never used up, so this has no effect on them.
    pub(super) fades: bool,
}

impl PieceStyle {
    /// The style of a piece with this `shape`. `slot` is the piece's index from [`Court::slots`], in which
    /// each piece has an even index and its symmetric twin has the next.
    pub(super) fn of(shape: Shape, slot: usize, court: &Court, theme: &Theme) -> Self {
        let plain = |surface, depth| Self { surface, depth, rotates: false, fades: true };
        match shape {
            Shape::Circle | Shape::Bar | Shape::Box => plain(Surface::solid(court.look.finish, theme), -4.3),
            Shape::Bricks => plain(Surface::Brick, -4.6),
            Shape::Booster => plain(Surface::Booster, -5.3),
            Shape::Portal => {
                let pair = court.originals().take(slot / 2 + 1).filter(|piece| piece.shape == shape).count();
                Self { rotates: true, ..plain(Surface::Portal(pair as u8), -5.0) }
            }
            Shape::Well => Self { rotates: true, fades: false, ..plain(Surface::Well, -5.6) },
        }
    }
}

/// A point at which a rounded box is shaded. Lengths are in court units, from the box's centre, with y down.
pub(super) struct SamplePoint {
    pub(super) at: Vec2,
    /// Half of the box's size.
    pub(super) half: Vec2,
    pub(super) radius: f32,
    /// The width of one texel.
    pub(super) texel: f32,
}

/// Hash noise from 0 to 1, which is always the same for the same cell.
pub(super) fn noise(cell: Vec2) -> f32 {
    let mixed =
        (cell.x as i32 as u32).wrapping_mul(0x9e37_79b1) ^ (cell.y as i32 as u32).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) >> 16) as f32 / 65536.0
}

/// The distance to the nearest multiple of `pitch`.
pub(super) fn distance_to_multiple(value: f32, pitch: f32) -> f32 {
    let steps = (value / pitch).abs();
    (steps - (steps + 0.5) as u32 as f32).abs() * pitch
}

impl SamplePoint {
    /// Antialiased coverage: 1 where `depth` is positive and 0 where it is negative, blended over one texel.
    fn inside(&self, depth: f32) -> f32 {
        (0.5 + depth / self.texel).clamp(0.0, 1.0)
    }

    /// How far the point is outside the box's core on each axis, or negative if inside. The core is the box
    /// shrunk by the corner radius on every side.
    fn beyond_core(&self) -> Vec2 {
        self.at.abs() - (self.half - self.radius)
    }

    /// How far the point is inside the box's edge. Negative outside.
    fn depth(&self) -> f32 {
        let beyond = self.beyond_core();
        self.radius - beyond.max(Vec2::ZERO).length() - beyond.max_element().min(0.0)
    }

    /// How squarely the nearest edge faces the light, from -1 to 1.
    fn facing(&self) -> f32 {
        let beyond = self.beyond_core();
        let axis = Vec2::AXES[usize::from(beyond.y > beyond.x)];
        (beyond.max(Vec2::ZERO).normalize_or(axis) * self.at.signum()).dot(Vec2::new(-0.45, -0.89))
    }

    /// The brightness of `finish` at this point. `depth` is the point's distance inside the box's edge.
    fn finish(&self, finish: Finish, depth: f32) -> f32 {
        let (at, rim) = (self.at, self.inside(RIM - depth));
        let bevelled = |shade: f32| shade.lerp(0.78 + 0.22 * self.facing(), self.inside(0.7 * RIM - depth));
        match finish {
            Finish::Neon => (0.24 + 0.3 * (1.0 - depth / 24.0).max(0.0).powi(2)).lerp(1.0, rim),
            Finish::Gloss => {
                let slope = (1.0 - depth / self.half.min_element().min(60.0)).max(0.0);
                let lit = self.facing() * slope;
                0.76 + 0.26 * lit - 0.12 * slope.powi(4) + 0.3 * (1.0 - (lit - 0.62).abs() * 9.0).max(0.0)
            }
            Finish::Timber => {
                let grain = depth + 1.6 * (at.x / 31.0).sin() + 1.1 * (at.x / 13.0 + at.y / 17.0).sin();
                bevelled(0.62 + 0.24 * distance_to_multiple(grain, 7.0) / 3.5)
            }
            Finish::Stone => {
                let (cell, mut nearest) = ((at / 30.0).floor(), [(f32::MAX, 0.0); 2]);
                for cell in (0..9).map(|index| cell + Vec2::new((index % 3) as f32, (index / 3) as f32) - 1.0)
                {
                    let centre = (cell + 0.15 + 0.7 * Vec2::new(noise(cell), noise(cell + 50.0))) * 30.0;
                    let stone = (at.distance(centre), noise(cell + 90.0));
                    if stone < nearest[1] {
                        nearest = if stone < nearest[0] { [stone, nearest[0]] } else { [nearest[0], stone] };
                    }
                }
                bevelled(
                    0.38.lerp(0.62 + 0.24 * nearest[0].1, self.inside(nearest[1].0 - nearest[0].0 - 2.5)),
                )
            }
            Finish::Steel => {
                let inset = self.half.min_element().min(12.0);
                let along = match self.radius > inset && self.half.x == self.half.y {
                    true => distance_to_multiple(at.to_angle(), TAU / 8.0) * at.length(),
                    false if self.beyond_core().x > self.beyond_core().y && self.half.y > 20.0 => {
                        distance_to_multiple(at.y, 44.0)
                    }
                    false => distance_to_multiple(at.x, 44.0),
                };
                let brushed = 0.66 + 0.1 * (at.x / 70.0).sin() + 0.06 * noise(Vec2::Y * at.y);
                bevelled(brushed).lerp(0.3, self.inside(3.2 - Vec2::new(along, depth - inset).length()))
            }
            Finish::Stripes => 0.22.lerp(
                0.92,
                self.inside(6.5 - distance_to_multiple(at.x + at.y, 38.0) * 0.7)
                    .max(self.inside(2.5 - depth)),
            ),
            Finish::Crystal => {
                let facet = Vec2::new(at.x + 0.6 * at.y, at.x - 0.6 * at.y) / 34.0;
                (0.5 + 0.12 * self.facing() + 0.3 * noise(facet.floor())).lerp(1.0, self.inside(2.5 - depth))
            }
        }
    }
}

impl Surface {
    pub(super) fn solid(finish: Finish, theme: &Theme) -> Self {
        if theme.glow > 0.0 { Self::Solid(finish) } else { Self::Outline }
    }

    /// How far the surface's glow or shadow extends past the shape's edge, in court units.
    pub(super) fn fringe(self) -> f32 {
        if matches!(self, Self::Solid(_)) { FRINGE } else { 0.0 }
    }

    /// The surface's brightness and opacity at a point.
    pub(super) fn shade(self, point: &SamplePoint) -> (f32, f32) {
        let (depth, at, half) = (point.depth(), point.at, point.half);
        let (body, rim) = (point.inside(depth), point.inside(RIM - depth));
        let line = |distance: f32, width: f32| point.inside(width / 2.0 - distance.abs());
        match self {
            Self::Flat => (1.0, body),
            Self::Outline => (0.3.lerp(1.0, rim), body),
            Self::Solid(finish) => {
                let fringe = 0.4 * (1.0 + depth.min(0.0) / FRINGE).max(0.0).powi(2);
                let around = f32::from(finish == Finish::Neon);
                let shade = if body > 0.0 { point.finish(finish, depth) } else { around };
                (around.lerp(shade, body), fringe.lerp(1.0, body))
            }
            // A block with a crack, and mortar around it.
            Self::Brick => {
                let crack = line(at.x - 0.2 * half.x + distance_to_multiple(at.y, 18.0) - 0.3 * at.y, 2.6)
                    * point.inside(0.4 * half.y - at.y);
                let face = 0.8.lerp(0.78 + 0.22 * point.facing(), point.inside(8.0 - depth));
                (face.lerp(0.12, crack.max(point.inside(3.0 - depth))), body)
            }
            // Chevrons that point both ways, between two rails.
            Self::Booster => {
                let across = distance_to_multiple(at.y, 2.0 * half.y / (half.y / 100.0).ceil());
                let tip = at.x.abs() + 0.55 * across;
                let pitch = (half.x - 6.0) / ((half.x - 6.0) / 44.0).round().max(1.0);
                let chevrons = line(distance_to_multiple(tip + 8.0, pitch), 10.0)
                    * point.inside(depth - 8.0)
                    * point.inside(tip - 10.0);
                (1.0, body * 0.55 * chevrons.max(line(half.y - at.y.abs() - 2.0, 4.0)).max(0.08))
            }
            // A hole with dots in it, inside a solid ring and a dashed ring.
            Self::Portal(dots) => {
                let (turn, reach) = (at.to_angle(), at.length());
                let broken = line(depth - 13.0, 5.0)
                    * point.inside(distance_to_multiple(turn, TAU / 6.0) * reach - 4.0);
                let orbit = if dots > 1 { (4.0 + 2.4 * f32::from(dots)).min(half.x - 21.0) } else { 0.0 };
                let dot = Vec2::from_angle(distance_to_multiple(turn, TAU / f32::from(dots))) * reach
                    - Vec2::X * orbit;
                (broken.max(point.inside(7.0 - depth)).max(point.inside(4.5 - dot.length())).max(0.14), body)
            }
            // A spiral on a background that darkens toward the centre.
            Self::Well => {
                let (reach, inward) = (at.length().max(1.0), depth / half.x);
                let arm = distance_to_multiple(at.to_angle() + 2.2 * (reach / half.x).ln(), TAU / 4.0)
                    * reach
                    / 2.4;
                let bright =
                    line(arm, 2.0 + 5.0 * inward) * (0.12 + 0.7 * inward) * point.inside(reach - 12.0);
                let bright = bright.max(0.3 * line(depth - 1.5, 3.0));
                let opacity = bright.lerp(1.0, 0.9 * inward.max(0.0));
                (if opacity > 0.0 { (bright / opacity).sqrt() } else { 1.0 }, body * opacity)
            }
        }
    }
}

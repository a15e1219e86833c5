//! Draws a small picture of a court, for choosing one in a menu.

use bevy::prelude::*;

use super::palette::Colors;
use crate::game::{COURT, Collision, Court, PADDLE_X, Side};
use crate::ui::{Drawing, Figure, Theme};

/// A thumbnail's width, in canvas units.
const WIDTH: f32 = 224.0;

pub(crate) fn thumbnail(court: &Court, theme: &Theme) -> Drawing {
    let (scale, colors) = (WIDTH / COURT.x, Colors::of(court.look.palette, theme));
    let size = COURT * scale;
    let mut figures = vec![
        Figure::rectangle(Vec2::ZERO, size, colors.floor),
        Figure::rectangle(Vec2::ZERO, Vec2::new(2.0, size.y), colors.floor.mix(&colors.wall, 0.45)),
        Figure::rectangle(Vec2::ZERO, size, colors.wall).outlined(2.0),
    ];
    figures.extend(Side::ALL.map(|side| {
        Figure::rectangle(Vec2::X * side.sign() * PADDLE_X * scale, Vec2::new(4.0, 22.0), theme.sides[side])
    }));
    for (_, piece) in court.slots() {
        let pose = piece.placement(0.0, 1.0);
        // The ball passes through the outlined pieces.
        let (color, outline, gap) = match piece.shape.info().collision {
            Collision::Deflects => (colors.piece, None, 0.0),
            Collision::Breaks => (colors.accent, None, 2.0),
            Collision::Field | Collision::Teleports => (colors.accent, Some(2.0), 0.0),
        };
        figures.extend(piece.parts(0).map(|(_, offset)| Figure {
            at: (pose.at + Vec2::from_angle(pose.angle) * offset) * scale,
            size: (piece.part_size() * scale - Vec2::X * gap).max(Vec2::splat(2.0)),
            radius: piece.rounding() * scale,
            angle: pose.angle,
            color,
            outline,
        }));
    }
    Drawing { figures, ..Drawing::new(size) }
}

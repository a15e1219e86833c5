//! The numeric properties of a piece that the editor adjusts in steps.

use crate::game::Piece;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PieceProperty {
    /// The diameter of a round piece.
    Size,
    Length,
    Thickness,
    Angle,
    Spin,
    /// How far the piece slides to the left and right of its position.
    SlideAcross,
    /// How far the piece slides above and below its position.
    SlideUp,
    /// The duration of one slide, there and back.
    Period,
}

impl PieceProperty {
    /// The properties that apply to the shape of `piece`.
    pub(crate) fn of(piece: &Piece) -> &'static [Self] {
        use PieceProperty::{Angle, Length, Period, Size, SlideAcross, SlideUp, Spin, Thickness};
        match piece.shape.is_round() {
            true => &[Size, SlideAcross, SlideUp, Period],
            false => &[Length, Thickness, Angle, Spin, SlideAcross, SlideUp, Period],
        }
    }

    /// Lengths are in court units, angles in degrees, spin in degrees per second and the period in ms.
    pub(crate) fn get(self, piece: &Piece) -> i32 {
        match self {
            Self::Size | Self::Length => piece.size[0].into(),
            Self::Thickness => piece.size[1].into(),
            Self::Angle => piece.angle.into(),
            Self::Spin => piece.spin.into(),
            Self::SlideAcross => piece.slide[0].into(),
            Self::SlideUp => piece.slide[1].into(),
            Self::Period => piece.period.into(),
        }
    }

    fn set(self, mut piece: Piece, value: i32) -> Piece {
        let short = value.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        match self {
            Self::Size => piece.size = [short; 2],
            Self::Length => piece.size[0] = short,
            Self::Thickness => piece.size[1] = short,
            Self::Angle => piece.angle = ((value + 179).rem_euclid(360) - 179) as i16,
            Self::Spin => piece.spin = short,
            Self::SlideAcross => piece.slide[0] = short,
            Self::SlideUp => piece.slide[1] = short,
            Self::Period => piece.period = value.clamp(0, u16::MAX.into()) as u16,
        }
        piece
    }

    /// The size of one step, which is larger when grid snapping is on.
    fn step_size(self, grid: bool) -> i32 {
        let (coarse, fine) = match self {
            Self::Size | Self::Length | Self::Spin => (20, 2),
            Self::Thickness => (10, 2),
            Self::Angle => (15, 1),
            Self::SlideAcross | Self::SlideUp => (25, 5),
            Self::Period => (500, 100),
        };
        if grid { coarse } else { fine }
    }

    /// Returns `piece` with this property at the next multiple of its step size: up if `step` is 1, down if
    /// it is -1.
    pub(crate) fn stepped(self, piece: Piece, step: i32, grid: bool) -> Piece {
        let step_size = self.step_size(grid);
        self.set(piece, ((self.get(&piece) * step).div_euclid(step_size) + 1) * step_size * step)
    }

    /// Returns `piece` with this property set to `value`, rounded to a multiple of its step size.
    pub(crate) fn snapped(self, piece: Piece, value: f32, grid: bool) -> Piece {
        let step_size = self.step_size(grid);
        self.set(piece, (value / step_size as f32).round() as i32 * step_size)
    }
}

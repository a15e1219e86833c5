//! The numbers of a piece that are stepped up and down.

use crate::game::Piece;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dial {
    /// Of a round piece.
    Size,
    Length,
    Thickness,
    Angle,
    Spin,
    SlideAcross,
    SlideUp,
    Period,
}

impl Dial {
    pub(crate) fn of(piece: &Piece) -> &'static [Self] {
        use Dial::{Angle, Length, Period, Size, SlideAcross, SlideUp, Spin, Thickness};
        match piece.shape.is_round() {
            true => &[Size, SlideAcross, SlideUp, Period],
            false => &[Length, Thickness, Angle, Spin, SlideAcross, SlideUp, Period],
        }
    }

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

    /// One step of it, on the grid or off it.
    fn notch(self, grid: bool) -> i32 {
        let (coarse, fine) = match self {
            Self::Size | Self::Length | Self::Spin => (20, 2),
            Self::Thickness => (10, 2),
            Self::Angle => (15, 1),
            Self::SlideAcross | Self::SlideUp => (25, 5),
            Self::Period => (500, 100),
        };
        if grid { coarse } else { fine }
    }

    /// `piece`, at the next notch up for 1 or down for -1.
    pub(crate) fn turned(self, piece: Piece, step: i32, grid: bool) -> Piece {
        let notch = self.notch(grid);
        self.set(piece, ((self.get(&piece) * step).div_euclid(notch) + 1) * notch * step)
    }

    /// `piece`, at the notch that is nearest to `value`.
    pub(crate) fn near(self, piece: Piece, value: f32, grid: bool) -> Piece {
        let notch = self.notch(grid);
        self.set(piece, (value / notch as f32).round() as i32 * notch)
    }
}

//! The frozen layout of a court in replays, the online protocol, share codes and serde.
//!
//! The only change allowed is a new variant at the end of an enum. For example, `Twins::Dressed` and all
//! but the first three shapes were added after replay version 2.

use serde::{Deserialize, Serialize};

use super::v1::impl_conversions;
use crate::game::sim::{court, look::Look, piece, shape::Shape};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Court {
    name: [u8; 32],
    twins: Twins,
    pieces: [Option<Piece>; 12],
}

/// The court's symmetry. `Dressed` also carries a non-default look, because [`Court`] cannot gain a field.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Twins {
    Mirrored,
    Turned,
    Dressed { turned: bool, look: Look },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Piece {
    shape: Shape,
    at: [i16; 2],
    size: [i16; 2],
    angle: i16,
    spin: i16,
    slide: [i16; 2],
    period: u16,
}

impl_conversions!(Piece, piece::Piece, struct { shape, at, size, angle, spin, slide, period });

impl Twins {
    pub(super) fn of(&court::Court { twins, look, .. }: &court::Court) -> Self {
        match twins {
            _ if look != Look::default() => Self::Dressed { turned: twins == piece::Twins::Turned, look },
            piece::Twins::Mirrored => Self::Mirrored,
            piece::Twins::Turned => Self::Turned,
        }
    }

    pub(super) fn unpack(self) -> (piece::Twins, Look) {
        let (turned, look) = match self {
            Self::Dressed { turned, look } => (turned, look),
            _ => (self == Self::Turned, Look::default()),
        };
        (if turned { piece::Twins::Turned } else { piece::Twins::Mirrored }, look)
    }
}

impl From<court::Court> for Court {
    fn from(court: court::Court) -> Self {
        Self {
            name: court.name,
            twins: Twins::of(&court),
            pieces: court.pieces.map(|piece| piece.map(Into::into)),
        }
    }
}

impl From<Court> for court::Court {
    fn from(Court { name, twins, pieces }: Court) -> Self {
        let (twins, look) = twins.unpack();
        Self { name, twins, look, pieces: pieces.map(|piece| piece.map(Into::into)) }
    }
}

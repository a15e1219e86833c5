//! A court as replays, the online protocol, shared lines and serde lay it out. It is frozen but for
//! further variants at the end of an enum: version 2 of a replay has no `Dressed`, and only three shapes.

use serde::{Deserialize, Serialize};

use super::v1::converts;
use crate::game::{self as live, Look, Shape};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Court {
    name: [u8; 32],
    twins: Twins,
    pieces: [Option<Piece>; 12],
}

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

converts!(Piece, live::Piece, struct { shape, at, size, angle, spin, slide, period });

impl Twins {
    pub(super) fn of(&live::Court { twins, look, .. }: &live::Court) -> Self {
        match twins {
            _ if look != Look::default() => Self::Dressed { turned: twins == live::Twins::Turned, look },
            live::Twins::Mirrored => Self::Mirrored,
            live::Twins::Turned => Self::Turned,
        }
    }

    pub(super) fn unpack(self) -> (live::Twins, Look) {
        let (turned, look) = match self {
            Self::Dressed { turned, look } => (turned, look),
            _ => (self == Self::Turned, Look::default()),
        };
        (if turned { live::Twins::Turned } else { live::Twins::Mirrored }, look)
    }
}

impl From<live::Court> for Court {
    fn from(court: live::Court) -> Self {
        Self {
            name: court.name,
            twins: Twins::of(&court),
            pieces: court.pieces.map(|piece| piece.map(Into::into)),
        }
    }
}

impl From<Court> for live::Court {
    fn from(Court { name, twins, pieces }: Court) -> Self {
        let (twins, look) = twins.unpack();
        Self { name, twins, look, pieces: pieces.map(|piece| piece.map(Into::into)) }
    }
}

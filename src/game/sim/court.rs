//! A court as data: its name, its look and the pieces between its walls.

use super::look::Look;
use super::piece::{Limit, Piece, Twins};
use super::shape::{Collision, Shape};

pub(crate) const MAX_PIECES: usize = 12;
/// The number of slots. A slot indexes pieces and twins together: piece `n` is in slot `2n`, and its twin is
/// in slot `2n + 1`.
pub(crate) const SLOTS: usize = 2 * MAX_PIECES;
pub(crate) const MAX_NAME_BYTES: usize = 32;

/// A court: the pieces between the walls, and its appearance. The default is the open court, with no pieces.
///
/// Every piece has a twin on the other side, so every court is fair. A piece that its twin would cover
/// exactly, such as a circle at the centre, appears only once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Court {
    /// UTF-8, padded with zeros.
    pub(crate) name: [u8; MAX_NAME_BYTES],
    pub(crate) twins: Twins,
    pub(crate) pieces: [Option<Piece>; MAX_PIECES],
    pub(crate) look: Look,
}

impl Default for Court {
    fn default() -> Self {
        Self::OPEN
    }
}

impl Court {
    pub(crate) const OPEN: Self = {
        let mut name = [0; MAX_NAME_BYTES];
        name.split_at_mut(4).0.copy_from_slice(b"open");
        Self { name, twins: Twins::Mirrored, pieces: [None; MAX_PIECES], look: Look::PLAIN }
    };

    /// Creates a court from the first [`MAX_PIECES`] of `pieces`. A name that is too long is truncated, and
    /// ends in a hash of the full name.
    pub(crate) fn new(name: &str, twins: Twins, look: Look, pieces: &[Piece]) -> Self {
        let mut name = name.replace(char::is_control, " ");
        if name.len() > MAX_NAME_BYTES {
            let hash = format!("~{:06x}", crc32fast::hash(name.as_bytes()) >> 8);
            name.replace_range(name.floor_char_boundary(MAX_NAME_BYTES - hash.len()).., &hash);
        }
        let name = name.as_bytes();
        Self {
            name: std::array::from_fn(|index| name.get(index).copied().unwrap_or(0)),
            twins,
            look,
            pieces: std::array::from_fn(|index| pieces.get(index).copied()),
        }
    }

    /// The court's name, which is its file name without the extension. A name over 32 bytes is shortened.
    pub fn name(&self) -> &str {
        str::from_utf8(&self.name).unwrap_or_default().trim_end_matches('\0')
    }

    pub(crate) fn named(self, name: &str) -> Self {
        Self { name: Self::new(name, self.twins, self.look, &[]).name, ..self }
    }

    /// This court with the default look, for comparisons that ignore appearance.
    pub(crate) fn without_look(self) -> Self {
        Self { look: Look::PLAIN, ..self }
    }

    /// The pieces as a court file lists them, without their twins.
    pub(crate) fn originals(&self) -> impl Iterator<Item = Piece> {
        self.pieces.iter().flatten().copied()
    }

    /// Each piece followed by its twin, with their slots. A twin that coincides with its piece is left out.
    pub(crate) fn slots(&self) -> impl Iterator<Item = (usize, Piece)> {
        self.originals().enumerate().flat_map(|(index, piece)| {
            let twin = Some(piece.twin(self.twins)).filter(|twin| !twin.coincides_with(&piece));
            std::iter::once((2 * index, piece)).chain(twin.map(|twin| (2 * index + 1, twin)))
        })
    }

    /// A bit for each slot that holds a booster, twins included.
    pub(crate) fn booster_slots(&self) -> u32 {
        let boosters = self.slots().filter(|(_, piece)| piece.shape == Shape::Booster);
        boosters.fold(0, |bits, (slot, _)| bits | 1 << slot)
    }

    pub(crate) fn has_several_boosters(&self) -> bool {
        self.booster_slots().count_ones() > 1
    }

    /// Whether every piece is a plain solid, with no bricks, boosters, portals or wells.
    pub(crate) fn only_deflects(&self) -> bool {
        self.originals().all(|piece| piece.shape.info().collision == Collision::Deflects)
    }

    pub(crate) fn check(&self) -> Result<(), Limit> {
        self.originals().try_for_each(|piece| piece.check(self.twins))
    }

    /// Whether a court from a replay or a peer is within the limits that apply to court files.
    pub(crate) fn is_playable(&self) -> bool {
        !self.name().is_empty() && !self.name().contains(char::is_control) && self.check().is_ok()
    }
}

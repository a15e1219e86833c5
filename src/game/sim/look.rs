//! A court's appearance. It does not affect the simulation, and checksums leave it out.
//!
//! Each enum value is serialized as its index, so add a new variant at the end.

use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Look {
    pub(crate) palette: Palette,
    pub(crate) floor: Floor,
    pub(crate) finish: Finish,
}

impl Look {
    /// The default look, used by the empty court, which is named "open".
    pub(super) const PLAIN: Self = Self { palette: Palette::Navy, floor: Floor::Plain, finish: Finish::Neon };
}

/// A colour palette from `assets/palettes.toml`.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Palette {
    #[default]
    Navy,
    Baize,
    Maple,
    Candy,
    Castle,
    Meadow,
    Casino,
    Space,
    Speedway,
    Violet,
    Clay,
    Lagoon,
    Ice,
    Lava,
}

/// The pattern on the floor.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Floor {
    #[default]
    Plain,
    Pitch,
    Planks,
    Dots,
    Tiles,
    Mown,
    Rays,
    Stars,
    Checks,
    Grid,
    Tennis,
    Rings,
    Hexagons,
    Waves,
}

/// What the walls and the solid pieces seem to be made of.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Finish {
    #[default]
    Neon,
    Gloss,
    Timber,
    Stone,
    Steel,
    Stripes,
    Crystal,
}

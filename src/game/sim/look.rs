//! How a court is dressed. Only the view reads it, and no checksum holds it.

use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Look {
    pub(crate) palette: Palette,
    pub(crate) floor: Floor,
    pub(crate) finish: Finish,
}

impl Look {
    /// The default, which is that of the open court.
    pub(super) const PLAIN: Self = Self { palette: Palette::Navy, floor: Floor::Plain, finish: Finish::Neon };
}

/// Declares a choice that is stored by its place in the list, so a new one goes at the end.
macro_rules! listed {
    ($(#[$doc:meta])* $kind:ident: $first:ident $(, $other:ident)*) => {
        $(#[$doc])*
        #[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub(crate) enum $kind {
            #[default]
            $first,
            $($other),*
        }

        impl $kind {
            pub(crate) const ALL: &[Self] = &[Self::$first $(, Self::$other)*];
        }
    };
}

listed! {
    /// One of `assets/palettes.toml`.
    Palette: Navy, Baize, Maple, Candy, Castle, Meadow, Casino, Space, Speedway, Violet, Clay, Lagoon, Ice, Lava
}

listed! {
    /// The pattern on the floor.
    Floor: Plain, Pitch, Planks, Dots, Tiles, Mown, Rays, Stars, Checks, Grid, Tennis, Rings, Hexagons, Waves
}

listed! {
    /// What the walls and the solid pieces seem to be made of.
    Finish: Neon, Gloss, Timber, Stone, Steel, Stripes, Crystal
}

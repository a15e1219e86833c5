//! A court's colours. They come from the court's palette in `assets/palettes.toml`, unless the theme's `glow`
//! is 0, in which case the theme's own colours replace the palette.

use std::collections::HashMap;
use std::sync::LazyLock;

use bevy::prelude::*;
use serde::Deserialize;
use strum::VariantArray;

use crate::game::Palette;
use crate::ui::{Theme, hex_color};

/// One palette. `mark` is for the floor's pattern, `piece` for pieces that only deflect the ball, and
/// `accent` for the other pieces.
#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
pub(super) struct Colors {
    #[serde(deserialize_with = "hex_color")]
    pub(super) floor: Color,
    #[serde(deserialize_with = "hex_color")]
    pub(super) mark: Color,
    #[serde(deserialize_with = "hex_color")]
    pub(super) wall: Color,
    #[serde(deserialize_with = "hex_color")]
    pub(super) piece: Color,
    #[serde(deserialize_with = "hex_color")]
    pub(super) accent: Color,
}

impl Colors {
    pub(super) fn of(palette: Palette, theme: &Theme) -> Self {
        static PALETTES: LazyLock<Vec<Colors>> = LazyLock::new(|| {
            let named: HashMap<String, Colors> =
                toml_edit::de::from_str(include_str!("../../assets/palettes.toml"))
                    .expect("the palettes are valid");
            Palette::VARIANTS.iter().map(|palette| named[&palette.to_string()]).collect()
        });
        let &Theme { floor, line, dim, hot, pattern, .. } = theme;
        match theme.glow > 0.0 {
            true => PALETTES[palette as usize],
            false => Self { floor, mark: floor.mix(&line, pattern), wall: line, piece: dim, accent: hot },
        }
    }
}

//! The colour themes of `assets/themes.toml`.

use std::sync::LazyLock;

use bevy::prelude::*;
use serde::{Deserialize, Deserializer};

#[derive(Resource, Debug, Clone, PartialEq, Deserialize)]
pub(crate) struct Theme {
    pub(crate) name: String,
    #[serde(deserialize_with = "hex_color")]
    pub(crate) background: Color,
    /// The background of cards and notices.
    #[serde(deserialize_with = "hex_color")]
    pub(crate) panel: Color,
    /// The walls, the net and borders.
    #[serde(deserialize_with = "hex_color")]
    pub(crate) line: Color,
    /// Secondary text.
    #[serde(deserialize_with = "hex_color")]
    pub(crate) dim: Color,
    /// The ball and ordinary text.
    #[serde(deserialize_with = "hex_color")]
    pub(crate) ink: Color,
    /// The left and right players' colours.
    #[serde(deserialize_with = "colors")]
    pub(crate) sides: [Color; 2],
    /// The court's floor, and the fill of menu rows that have a background.
    #[serde(deserialize_with = "hex_color")]
    pub(crate) floor: Color,
    /// Long rallies and smashes.
    #[serde(deserialize_with = "hex_color")]
    pub(crate) hot: Color,
    /// Wins.
    #[serde(deserialize_with = "hex_color")]
    pub(crate) gold: Color,
    /// 1 enables glow effects, and lets rivals and courts use their own colours. 0 disables both.
    pub(crate) glow: f32,
    /// The factor applied to corner radii, from 0 (square corners) to 1.
    pub(crate) corner: f32,
    /// How much the score stands out from the background, from 0 to 1.
    pub(crate) score: f32,
    /// How strongly the floor's pattern shows in a theme without `glow`.
    #[serde(default)]
    pub(crate) pattern: f32,
}

#[derive(Deserialize)]
struct Hex(#[serde(deserialize_with = "hex_color")] Color);

/// Deserialises a colour from an sRGB hex string.
pub(crate) fn hex_color<'de, D: Deserializer<'de>>(from: D) -> Result<Color, D::Error> {
    Srgba::hex(String::deserialize(from)?).map(Color::from).map_err(serde::de::Error::custom)
}

fn colors<'de, D: Deserializer<'de>>(from: D) -> Result<[Color; 2], D::Error> {
    Ok(<[Hex; 2]>::deserialize(from)?.map(|hex| hex.0))
}

impl Theme {
    pub(crate) fn all() -> &'static [Self] {
        #[derive(Deserialize)]
        struct File {
            theme: Vec<Theme>,
        }
        static FILE: LazyLock<File> = LazyLock::new(|| {
            toml_edit::de::from_str(include_str!("../../assets/themes.toml"))
                .expect("the built-in themes are valid")
        });
        &FILE.theme
    }

    /// Returns `own` (such as a rival's colour) if the theme has `glow`, and otherwise the colour of `side`.
    pub(crate) fn tinted(&self, own: Color, side: usize) -> Color {
        if self.glow > 0.0 { own } else { self.sides[side] }
    }

    /// Blends `color` with the background. A `strength` of 1 gives `color`, and 0 gives the background.
    pub(crate) fn faded(&self, color: Color, strength: f32) -> Color {
        self.background.mix(&color, strength)
    }
}

impl Default for Theme {
    fn default() -> Self {
        Self::all()[0].clone()
    }
}

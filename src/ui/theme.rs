//! The colour themes of `assets/themes.toml`.

use std::sync::LazyLock;

use bevy::prelude::*;
use serde::{Deserialize, Deserializer};

#[derive(Resource, Debug, Clone, PartialEq, Deserialize)]
pub(crate) struct Theme {
    pub(crate) name: String,
    #[serde(deserialize_with = "hex_color")]
    pub(crate) background: Color,
    #[serde(deserialize_with = "hex_color")]
    pub(crate) panel: Color,
    #[serde(deserialize_with = "hex_color")]
    pub(crate) line: Color,
    #[serde(deserialize_with = "hex_color")]
    pub(crate) dim: Color,
    #[serde(deserialize_with = "hex_color")]
    pub(crate) ink: Color,
    #[serde(deserialize_with = "colors")]
    pub(crate) sides: [Color; 2],
    #[serde(deserialize_with = "hex_color")]
    pub(crate) floor: Color,
    #[serde(deserialize_with = "hex_color")]
    pub(crate) hot: Color,
    #[serde(deserialize_with = "hex_color")]
    pub(crate) gold: Color,
    pub(crate) glow: f32,
    pub(crate) corner: f32,
    pub(crate) score: f32,
    #[serde(default)]
    pub(crate) pattern: f32,
}

#[derive(Deserialize)]
struct Hex(#[serde(deserialize_with = "hex_color")] Color);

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

    /// Something's own colour, or in a theme that allows none, that of a side.
    pub(crate) fn tinted(&self, own: Color, side: usize) -> Color {
        if self.glow > 0.0 { own } else { self.sides[side] }
    }

    /// `color`, sunk into the background until `strength` of it is left.
    pub(crate) fn faded(&self, color: Color, strength: f32) -> Color {
        self.background.mix(&color, strength)
    }
}

impl Default for Theme {
    fn default() -> Self {
        Self::all()[0].clone()
    }
}

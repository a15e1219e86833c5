//! The colour themes of `assets/themes.toml`.

use std::sync::LazyLock;

use bevy::prelude::*;
use serde::{Deserialize, Deserializer};

#[derive(Resource, Debug, Clone, PartialEq, Deserialize)]
pub(crate) struct Theme {
    pub(crate) name: String,
    #[serde(deserialize_with = "color")]
    pub(crate) background: Color,
    #[serde(deserialize_with = "color")]
    pub(crate) panel: Color,
    #[serde(deserialize_with = "color")]
    pub(crate) line: Color,
    #[serde(deserialize_with = "color")]
    pub(crate) dim: Color,
    #[serde(deserialize_with = "color")]
    pub(crate) ink: Color,
    #[serde(deserialize_with = "colors")]
    pub(crate) sides: [Color; 2],
    pub(crate) corner: f32,
    pub(crate) score: f32,
}

#[derive(Deserialize)]
struct Hex(#[serde(deserialize_with = "color")] Color);

fn color<'de, D: Deserializer<'de>>(from: D) -> Result<Color, D::Error> {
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

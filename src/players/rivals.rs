//! The ladder's rivals, from `assets/rivals.toml`.

use std::sync::LazyLock;

use bevy::prelude::*;
use serde::Deserialize;

use super::computer::Skill;
use crate::game::Player;

#[derive(Deserialize)]
pub(crate) struct Rival {
    name: String,
    /// The name of its home court.
    pub(crate) court: String,
    #[serde(deserialize_with = "crate::ui::hex_color")]
    pub(crate) color: Color,
    /// What it always does, and how to punish that.
    pub(crate) habit: String,
    pub(crate) answer: String,
    pub(crate) lesson: Option<Lesson>,
    /// Rows of `#` and `.`.
    pub(crate) face: String,
    pub(super) skill: Skill,
}

/// A shot that a match teaches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Lesson {
    Aim,
    Curve,
    Smash,
}

impl Rival {
    pub(crate) fn of(player: Player) -> Option<&'static Self> {
        Self::named(player.name())
    }

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        #[derive(Deserialize)]
        struct File {
            rival: Vec<Rival>,
        }
        static FILE: LazyLock<File> = LazyLock::new(|| {
            toml_edit::de::from_str(include_str!("../../assets/rivals.toml"))
                .expect("the built-in rivals are valid")
        });
        FILE.rival.iter().find(|rival| rival.name == name)
    }
}

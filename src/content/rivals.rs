//! The ladder's rivals and the computer's levels, from `assets/rivals.toml` and `assets/levels.toml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use bevy::prelude::*;
use serde::Deserialize;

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
    skill: Skill,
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

/// One level of `assets/levels.toml`, which explains the fields.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Skill {
    pub(crate) reaction: f32,
    pub(crate) effort: f32,
    pub(crate) error: f32,
    pub(crate) attack: f32,
    pub(crate) recover: f32,
    pub(crate) home: f32,
    pub(crate) banks: f32,
    pub(crate) reads: f32,
    pub(crate) curve: f32,
    pub(crate) lean: f32,
    pub(crate) smash: f32,
    pub(crate) timing: f32,
    pub(crate) flinch: f32,
}

impl Skill {
    pub(crate) fn of(player: Player) -> Option<Self> {
        static LEVELS: LazyLock<HashMap<String, Skill>> = LazyLock::new(|| {
            toml_edit::de::from_str(include_str!("../../assets/levels.toml"))
                .expect("the built-in levels are valid")
        });
        LEVELS.get(player.name()).or_else(|| Some(&Rival::of(player)?.skill)).copied()
    }
}

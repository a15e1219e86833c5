//! The ladder's rivals and the computer's levels, from `assets/rivals.toml` and `assets/levels.toml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use bevy::prelude::*;
use serde::Deserialize;

use crate::game::{Court, Player};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rival {
    pub(crate) name: String,
    /// The name of its home court.
    court: String,
    #[serde(deserialize_with = "crate::ui::hex_color")]
    pub(crate) color: Color,
    pub(crate) about: String,
    /// What it always does, and how to punish that.
    pub(crate) habit: String,
    pub(crate) answer: String,
    pub(crate) lesson: Option<Lesson>,
    /// The hits that earn a medal, in a match that is won.
    pub(crate) rally: u32,
    pub(crate) feat: Feat,
    faces: String,
    pub(crate) says: Sayings,
    skill: Skill,
}

#[derive(Deserialize)]
pub(crate) struct Sayings {
    pub(crate) enters: String,
    pub(crate) scores: Vec<String>,
    pub(crate) concedes: Vec<String>,
    pub(crate) wins: String,
    pub(crate) beaten: String,
    /// In the ending.
    pub(crate) bows: String,
}

/// In the order of a rival's faces.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mood {
    #[default]
    Calm,
    Glad,
    Hurt,
    Beaten,
}

/// A way to win that is one rival's own medal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Feat {
    Shutout,
    Curves(u32),
    /// Points that a smash wins.
    Winners(u32),
    NoSwing,
    /// Smashes that are returned.
    Blocks(u32),
    Comeback(u32),
    /// Seconds.
    Within(u32),
    NeverBehind,
}

/// A shot that a match or a drill teaches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Lesson {
    Aim,
    Curve,
    Smash,
}

impl Rival {
    /// The one on a rung of the ladder, counted from 0.
    pub(crate) fn on(rung: usize) -> &'static Self {
        Self::of(Player::RIVALS[rung]).expect("each rung has a rival")
    }

    pub(crate) fn home(&self) -> Court {
        Court::built_in().find(|court| court.name() == self.court).unwrap_or_default()
    }

    /// Rows of `#` and `.`.
    pub(crate) fn face(&self, mood: Mood) -> String {
        Vec::from_iter(self.faces.lines().filter_map(|row| row.split(' ').nth(mood as usize))).join("\n")
    }

    /// Its face and its words once the match is over.
    pub(crate) fn at_the_end(&self, has_won: bool) -> (Mood, &str) {
        if has_won { (Mood::Glad, &self.says.wins) } else { (Mood::Beaten, &self.says.beaten) }
    }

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
    pub(crate) follows: bool,
    pub(crate) reads: f32,
    pub(crate) curve: f32,
    pub(crate) lean: f32,
    pub(crate) smash: f32,
    pub(crate) timing: f32,
    pub(crate) flinch: f32,
    pub(crate) gloats: f32,
    pub(crate) patience: u32,
    pub(crate) tires: f32,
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

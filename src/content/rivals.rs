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
    /// The name of the rival's home court.
    court: String,
    #[serde(deserialize_with = "crate::ui::hex_color")]
    pub(crate) color: Color,
    /// A one-line description of the rival.
    pub(crate) about: String,
    /// A hint shown after a loss: the rival's weakness.
    pub(crate) habit: String,
    /// A hint shown after a loss: how to exploit `habit`.
    pub(crate) answer: String,
    /// The shot that the match against this rival teaches.
    pub(crate) lesson: Option<Lesson>,
    /// The rally length, in hits, that earns a medal. The match must also be won.
    pub(crate) rally: u32,
    pub(crate) feat: Feat,
    /// Pixel art of one face for each [`Mood`], side by side and separated by spaces.
    faces: String,
    pub(crate) says: Dialogue,
    skill: Skill,
}

/// A rival's lines of dialogue, by occasion.
#[derive(Deserialize)]
pub(crate) struct Dialogue {
    pub(crate) enters: String,
    pub(crate) scores: Vec<String>,
    pub(crate) concedes: Vec<String>,
    pub(crate) wins: String,
    pub(crate) beaten: String,
    /// Spoken on the ending screen, after the ladder is complete.
    pub(crate) bows: String,
}

/// A rival's facial expression. The variants are in the order of the faces in `assets/rivals.toml`.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mood {
    #[default]
    Calm,
    Glad,
    Hurt,
    Beaten,
}

/// The condition for a rival's special medal. The match must also be won.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Feat {
    /// Concede no points.
    Shutout,
    /// Hit this many curved shots.
    Curves(u32),
    /// Win this many points with a smash.
    Winners(u32),
    /// Never swing (try to smash) while the ball is in play.
    NoSwing,
    /// Return this many smashes.
    Blocks(u32),
    /// Win after trailing by this many points.
    Comeback(u32),
    /// Win within this many seconds.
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
    /// The rival on a rung of the ladder, counted from 0.
    pub(crate) fn on_rung(rung: usize) -> &'static Self {
        Self::of(Player::RIVALS[rung]).expect("each rung has a rival")
    }

    pub(crate) fn home(&self) -> Court {
        Court::built_in().find(|court| court.name() == self.court).unwrap_or_default()
    }

    /// The pixel art for `mood`, as rows of `#` and `.`.
    pub(crate) fn face(&self, mood: Mood) -> String {
        Vec::from_iter(self.faces.lines().filter_map(|row| row.split(' ').nth(mood as usize))).join("\n")
    }

    /// The rival's expression and line of dialogue after a match. `has_won` is true if the rival won.
    pub(crate) fn post_match_reaction(&self, has_won: bool) -> (Mood, &str) {
        if has_won { (Mood::Glad, &self.says.wins) } else { (Mood::Beaten, &self.says.beaten) }
    }

    /// `None` if `player` is not a ladder rival.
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

/// How a computer player plays. `assets/levels.toml` explains the fields.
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
    /// The skill of a difficulty level or a rival. `None` for any other player.
    pub(crate) fn of(player: Player) -> Option<Self> {
        static LEVELS: LazyLock<HashMap<String, Skill>> = LazyLock::new(|| {
            toml_edit::de::from_str(include_str!("../../assets/levels.toml"))
                .expect("the built-in levels are valid")
        });
        LEVELS.get(player.name()).or_else(|| Some(&Rival::of(player)?.skill)).copied()
    }
}

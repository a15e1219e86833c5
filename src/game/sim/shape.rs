//! The kinds of court piece, and the [`ShapeInfo`] of each. `docs/architecture.md` has the steps to add a
//! kind.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

/// A kind of court piece. Court files hold its name in lower case. Replays and share codes hold its position
/// in this list, so add a new kind at the end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Shape {
    Circle,
    Bar,
    Box,
    Bricks,
    Booster,
    Portal,
    Well,
}

/// What a piece does to the ball.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PieceKind {
    /// The ball bounces off the piece.
    Solid,
    /// The ball bounces off, and the brick is gone until the next point.
    Brick,
    /// The ball speeds up, and turns halfway toward the booster's axis. Only the first booster in a shot
    /// acts.
    Booster,
    /// The ball comes out of the portal's twin, which is the adjacent entry in
    /// [`Rules::pieces`](crate::Rules::pieces). Each pair acts only once in a shot.
    Portal,
    /// The ball curves toward the well's centre.
    Well,
}

/// What happens when the ball reaches a piece.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Collision {
    /// The ball bounces, and nothing else happens.
    Deflects,
    /// The piece is a row of bricks. The ball bounces, and breaks the brick that it hit.
    Breaks,
    /// The ball flies over the piece, which acts on it in `fields.rs`.
    Field,
    /// Like `Field`, but the ball is moved to the piece's twin. The piece and its twin must not overlap.
    Teleports,
}

/// A piece's geometry, which also decides the properties that the editor offers: a circle has one size and no
/// angle or spin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outline {
    Circle,
    Capsule,
    Rectangle,
}

/// What the simulation, court files and the editor need to know about a [`Shape`].
pub(crate) struct ShapeInfo {
    /// What [`Rules::pieces`](crate::Rules::pieces) reports to mods.
    pub(crate) kind: PieceKind,
    pub(crate) collision: Collision,
    pub(crate) outline: Outline,
    /// The limits of both length and thickness, in court units.
    pub(crate) sizes: RangeInclusive<i16>,
    /// The size, and the angle in degrees, of a piece that was just added in the editor.
    pub(crate) default_size: [i16; 2],
    pub(crate) default_angle: i16,
    /// The piece's button in the editor. The icon is five rows of `#` and `.`.
    pub(crate) label: &'static str,
    pub(crate) icon: &'static str,
    pub(crate) help: &'static str,
}

impl Shape {
    pub(crate) fn info(self) -> &'static ShapeInfo {
        match self {
            Self::Circle => &ShapeInfo {
                kind: PieceKind::Solid,
                collision: Collision::Deflects,
                outline: Outline::Circle,
                sizes: 8..=1000,
                default_size: [100, 100],
                default_angle: 0,
                label: "Circle",
                icon: "....###....\n...#####...\n...#####...\n...#####...\n....###....",
                help: "A round bumper. The ball bounces off it.",
            },
            Self::Bar => &ShapeInfo {
                kind: PieceKind::Solid,
                collision: Collision::Deflects,
                outline: Outline::Capsule,
                sizes: 8..=1000,
                default_size: [240, 24],
                default_angle: 0,
                label: "Bar",
                icon: "...........\n.#########.\n###########\n.#########.\n...........",
                help: "A bar with round ends. Add Spin to make a windmill.",
            },
            Self::Box => &ShapeInfo {
                kind: PieceKind::Solid,
                collision: Collision::Deflects,
                outline: Outline::Rectangle,
                sizes: 8..=1000,
                default_size: [100, 100],
                default_angle: 0,
                label: "Box",
                icon: "...#####...\n...#####...\n...#####...\n...#####...\n...#####...",
                help: "A block with flat sides.",
            },
            Self::Bricks => &ShapeInfo {
                kind: PieceKind::Brick,
                collision: Collision::Breaks,
                outline: Outline::Rectangle,
                sizes: 20..=1000,
                default_size: [220, 40],
                default_angle: 90,
                label: "Bricks",
                icon: "...........\n###.###.###\n###.###.###\n###.###.###\n...........",
                help: "Each brick breaks when the ball hits it, and returns for the next point.",
            },
            Self::Booster => &ShapeInfo {
                kind: PieceKind::Booster,
                collision: Collision::Field,
                outline: Outline::Rectangle,
                sizes: 50..=1000,
                default_size: [240, 120],
                default_angle: 0,
                label: "Booster",
                icon: "..#.#.#.#..\n.#.#...#.#.\n#.#.....#.#\n.#.#...#.#.\n..#.#.#.#..",
                help: "Speeds the ball up, and turns it along the arrows. It works once per shot.",
            },
            Self::Portal => &ShapeInfo {
                kind: PieceKind::Portal,
                collision: Collision::Teleports,
                outline: Outline::Circle,
                sizes: 70..=250,
                default_size: [140, 140],
                default_angle: 0,
                label: "Portals",
                icon: ".###...###.\n#...#.#...#\n#.#.#.#.#.#\n#...#.#...#\n.###...###.",
                help: "The ball enters one portal and comes out of the other. It works once per shot.",
            },
            Self::Well => &ShapeInfo {
                kind: PieceKind::Well,
                collision: Collision::Field,
                outline: Outline::Circle,
                sizes: 150..=700,
                default_size: [360, 360],
                default_angle: 0,
                label: "Gravity well",
                icon: "..#######..\n..#.....#..\n..#.###.#..\n..#.#...#..\n..#.#####..",
                help: "Pulls the ball towards its centre.",
            },
        }
    }

    /// Whether the ball bounces off a piece of this shape.
    pub(crate) fn is_solid(self) -> bool {
        match self.info().collision {
            Collision::Deflects | Collision::Breaks => true,
            Collision::Field | Collision::Teleports => false,
        }
    }

    pub(crate) fn is_round(self) -> bool {
        self.info().outline == Outline::Circle
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn released_shapes_keep_their_stored_numbers_and_names() {
        for (number, name) in (0..).zip(["circle", "bar", "box", "bricks", "booster", "portal", "well"]) {
            assert_eq!(postcard::from_bytes::<Shape>(&[number]).unwrap().to_string(), name);
        }
    }
}

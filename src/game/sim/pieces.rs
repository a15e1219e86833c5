//! Keeps the court's solid pieces as Rapier colliders.
//!
//! Their poses are a function of the match's clock, so they can be rebuilt from a snapshot.

use bevy::prelude::*;
use bevy_rapier2d::parry::shape::Cuboid;
use bevy_rapier2d::prelude::{Collider, ColliderDisabled};

use super::piece::{Piece, Placement};
use super::shape::{Collision, Outline, PieceKind};
use crate::game::{Match, Rules, TickSystems};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, move_pieces.in_set(TickSystems::Obstacles));
}

/// A solid piece and its pose at the end of the latest tick. The ball's shape casts read the pose here,
/// because the `Transform`'s quaternion would round the angle.
#[derive(Component)]
pub(crate) struct PlacedPiece {
    pub(super) slot: usize,
    pub(super) piece: Piece,
    pub(super) placement: Placement,
    /// The shape of one brick, if the piece is a row of bricks.
    pub(super) brick: Option<Cuboid>,
    /// A bit mask of the bricks that have been removed from the collider.
    broken: u8,
}

/// One of the court's pieces at one instant: a box, with corners that may be round.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct PiecePose {
    /// What the piece does to the ball.
    pub kind: PieceKind,
    /// The position of the piece's centre.
    pub at: Vec2,
    /// The piece's length and thickness.
    pub size: Vec2,
    /// The corner radius: 0 for a rectangular piece, and half the shorter side for a round piece or a bar.
    pub rounding: f32,
    /// The rotation, in radians anticlockwise.
    pub angle: f32,
    /// The velocity, in court units per second at 100% game speed.
    pub velocity: Vec2,
    /// The angular velocity, in radians per second at 100% game speed.
    pub spin: f32,
}

impl Rules {
    /// The poses of the court's pieces and their twins after `game`'s latest tick. Each unbroken brick has
    /// its own entry.
    pub fn pieces(&self, game: &Match) -> impl Iterator<Item = PiecePose> {
        let (play, step) = (game.play, self.step());
        self.layout.slots().flat_map(move |(slot, piece)| {
            let Placement { at, angle, spin, velocity } = piece.placement(play.clock, step);
            let kind = piece.shape.info().kind;
            piece.parts(play.piece_state.broken[slot]).map(move |(_, along)| {
                let (arm, size, rounding) =
                    (Vec2::from_angle(angle) * along, piece.part_size(), piece.rounding());
                PiecePose {
                    kind,
                    at: at + arm,
                    size,
                    rounding,
                    angle,
                    velocity: velocity + spin * arm.perp(),
                    spin,
                }
            })
        })
    }
}

impl Placement {
    pub(crate) fn transform(&self) -> Transform {
        Transform::from_translation(self.at.extend(0.0)).with_rotation(Quat::from_rotation_z(self.angle))
    }
}

/// Builds a piece's collider without its `broken` bricks. Returns `None` for a row with no bricks left.
fn collider(piece: &Piece, broken: u8) -> Option<Collider> {
    let (half, radius) = (piece.part_size() / 2.0, piece.rounding());
    let part = || match piece.shape.info().outline {
        Outline::Rectangle => Collider::cuboid(half.x, half.y),
        Outline::Capsule if half.x != half.y => Collider::capsule(radius - half, half - radius, radius),
        Outline::Capsule | Outline::Circle => Collider::ball(radius),
    };
    if piece.shape.info().collision != Collision::Breaks {
        return Some(part());
    }
    let bricks = Vec::from_iter(piece.parts(broken).map(|(_, along)| (Vec2::X * along, 0.0, part())));
    (!bricks.is_empty()).then(|| Collider::compound(bricks))
}

/// Replaces the piece entities with those of the court in the current [`Rules`].
pub(crate) fn build(world: &mut World) {
    let old: Vec<_> = world.query_filtered::<Entity, With<PlacedPiece>>().iter(world).collect();
    old.into_iter().for_each(|entity| _ = world.despawn(entity));
    let rules = *world.resource::<Rules>();
    for (slot, piece) in rules.layout.slots().filter(|(_, piece)| piece.shape.is_solid()) {
        let placement = piece.placement(0.0, rules.step());
        let brick =
            (piece.shape.info().collision == Collision::Breaks).then(|| Cuboid::new(piece.part_size() / 2.0));
        let (shape, placed) = (
            collider(&piece, 0).unwrap_or_default(),
            PlacedPiece { slot, piece, placement, brick, broken: 0 },
        );
        world.spawn((Name::new("piece"), shape, placement.transform(), placed));
    }
}

fn move_pieces(
    rules: Res<Rules>,
    game: Res<Match>,
    mut pieces: Query<(Entity, &mut PlacedPiece, &mut Transform)>,
    mut commands: Commands,
) {
    for (entity, mut placed, mut transform) in &mut pieces {
        placed.placement = placed.piece.placement(game.play.clock + f64::from(rules.step()), rules.step());
        transform.set_if_neq(placed.placement.transform());
        let broken = game.play.piece_state.broken[placed.slot];
        if std::mem::replace(&mut placed.broken, broken) != broken {
            let mut row = commands.entity(entity);
            match collider(&placed.piece, broken) {
                Some(standing) => row.insert(standing).remove::<ColliderDisabled>(),
                None => row.insert(ColliderDisabled),
            };
        }
    }
}

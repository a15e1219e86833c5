//! The court's pieces as Rapier colliders. Their poses are a function of the match's clock, so a
//! snapshot has all that is needed to rebuild them.

use bevy::prelude::*;
use bevy_rapier2d::prelude::Collider;

use super::court::{Piece, Placing, Shape};
use crate::game::{Match, Rules, TickSystems};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, move_pieces.in_set(TickSystems::Obstacles));
}

/// A piece, and where it ends the latest tick. Casts read this, as a `Transform` would round it.
#[derive(Component)]
pub(crate) struct Placed {
    piece: Piece,
    pub(crate) placing: Placing,
}

/// One of the court's pieces at one instant: a box, with corners that may be round.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct PiecePose {
    /// Its centre.
    pub at: Vec2,
    /// Its length and thickness.
    pub size: Vec2,
    /// The radius of its corners: 0 for a box, and half its thickness for a circle or a bar.
    pub rounding: f32,
    /// Radians anticlockwise.
    pub angle: f32,
    /// In court units a second at 100% game speed.
    pub velocity: Vec2,
    /// In radians a second at 100% game speed.
    pub spin: f32,
}

impl Rules {
    /// The court's pieces, twins included, where `game`'s latest tick left them.
    pub fn pieces(&self, game: &Match) -> impl Iterator<Item = PiecePose> {
        let (clock, step) = (game.play.clock, self.step());
        self.layout.pieces().map(move |piece| {
            let Placing { at, angle, spin, velocity } = piece.placing(clock, step);
            PiecePose { at, size: piece.size(), rounding: piece.rounding(), angle, velocity, spin }
        })
    }
}

impl Placing {
    pub(crate) fn transform(&self) -> Transform {
        Transform::from_translation(self.at.extend(0.0)).with_rotation(Quat::from_rotation_z(self.angle))
    }
}

fn collider(piece: &Piece) -> Collider {
    let (half, radius) = (piece.size() / 2.0, piece.rounding());
    match piece.shape {
        Shape::Box => Collider::cuboid(half.x, half.y),
        _ if half.x == half.y => Collider::ball(radius),
        _ => Collider::capsule(radius - half, half - radius, radius),
    }
}

/// Replaces the pieces with those of the court in the rules.
pub(crate) fn build(world: &mut World) {
    let old: Vec<_> = world.query_filtered::<Entity, With<Placed>>().iter(world).collect();
    old.into_iter().for_each(|entity| _ = world.despawn(entity));
    let rules = *world.resource::<Rules>();
    for piece in rules.layout.pieces() {
        let placing = piece.placing(0.0, rules.step());
        world.spawn((Name::new("piece"), collider(&piece), placing.transform(), Placed { piece, placing }));
    }
}

fn move_pieces(rules: Res<Rules>, game: Res<Match>, mut pieces: Query<(&mut Placed, &mut Transform)>) {
    for (mut placed, mut transform) in &mut pieces {
        placed.placing = placed.piece.placing(game.play.clock + f64::from(rules.step()), rules.step());
        transform.set_if_neq(placed.placing.transform());
    }
}

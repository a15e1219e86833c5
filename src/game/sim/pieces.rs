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

//! The full game with a custom bumper, which breaks on its third hit and returns for the next point.
//!
//! All of the bumper's state is in one match resource, so it stays correct in replays, when seeking and
//! online.

use bevy::prelude::*;
use pong::bevy_rapier2d::prelude::{Collider, ColliderDisabled};
use pong::{DesktopPlugins, Happened, MatchResources, Player, TickEvents, TickSystems, start_match};

/// The number of hits that break the bumper.
const STRENGTH: u8 = 3;

/// The number of hits left before the bumper breaks.
#[derive(Resource, Debug, Clone, PartialEq)]
pub(crate) struct Strength(pub(crate) u8);

#[derive(Component)]
struct Bumper;

fn main() -> AppExit {
    let mut app = App::new();
    app.add_plugins((DefaultPlugins, DesktopPlugins, plugin));
    start_match(app.world_mut(), 1, [Player::Human, Player::Normal]);
    app.run()
}

pub(crate) fn plugin(app: &mut App) {
    app.match_resource(Strength(STRENGTH))
        .add_systems(
            FixedUpdate,
            (sync_collider.in_set(TickSystems::Obstacles), count_hits.in_set(TickSystems::React)),
        )
        .add_systems(Update, fade_sprite);
    app.world_mut().spawn((
        Bumper,
        Collider::cuboid(110.0, 110.0),
        Sprite::sized(Vec2::splat(220.0)),
        Transform::from_xyz(0.0, -210.0, 0.0).with_rotation(Quat::from_rotation_z(45_f32.to_radians())),
    ));
}

/// Enables or disables the collider from [`Strength`] on every tick, so that the collider is still correct
/// after a seek or a rollback.
fn sync_collider(
    strength: Res<Strength>,
    bumper: Single<(Entity, Has<ColliderDisabled>), With<Bumper>>,
    mut commands: Commands,
) {
    match (strength.0, *bumper) {
        (0, (bumper, false)) => _ = commands.entity(bumper).insert(ColliderDisabled),
        (1.., (bumper, true)) => _ = commands.entity(bumper).remove::<ColliderDisabled>(),
        _ => {}
    }
}

fn count_hits(events: Res<TickEvents>, bumper: Single<Entity, With<Bumper>>, mut strength: ResMut<Strength>) {
    for event in events.iter() {
        match event.happened {
            Happened::Bounce(entity) if entity == *bumper => strength.0 = strength.0.saturating_sub(1),
            Happened::Point(_) => strength.0 = STRENGTH,
            _ => {}
        }
    }
}

fn fade_sprite(strength: Res<Strength>, mut sprite: Single<&mut Sprite, With<Bumper>>) {
    sprite.color = Color::srgba(0.6, 0.45, 1.0, f32::from(strength.0) / f32::from(STRENGTH));
}

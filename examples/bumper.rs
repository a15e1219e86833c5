//! The real game, with a bumper in it that lights up when the ball hits it.

use bevy::prelude::*;
use pong::bevy_rapier2d::prelude::Collider;
use pong::{DesktopPlugins, GameEvent, Happened, Player, start_match};

const RESTING: Color = Color::srgb(0.4, 0.3, 0.7);

#[derive(Component)]
struct Bumper;

fn main() -> AppExit {
    let mut app = App::new();
    app.add_plugins((DefaultPlugins, DesktopPlugins)).add_systems(Update, (fade, light_up).chain());
    app.world_mut().spawn((
        Bumper,
        Collider::cuboid(60.0, 60.0),
        Sprite::from_color(RESTING, Vec2::splat(120.0)),
        Transform::from_xyz(0.0, -190.0, 0.0).with_rotation(Quat::from_rotation_z(45_f32.to_radians())),
    ));
    start_match(app.world_mut(), 1, [Player::Human, Player::Normal]);
    app.run()
}

fn light_up(mut events: MessageReader<GameEvent>, mut bumpers: Query<&mut Sprite, With<Bumper>>) {
    for event in events.read() {
        if let Happened::Bounce(entity) = event.happened
            && let Ok(mut sprite) = bumpers.get_mut(entity)
        {
            info!("bumped in tick {} at {}", event.tick, event.at);
            sprite.color = Color::WHITE;
        }
    }
}

fn fade(time: Res<Time>, mut bumpers: Query<&mut Sprite, With<Bumper>>) {
    for mut sprite in &mut bumpers {
        sprite.color.mix_assign(RESTING, 1.0 - ops::exp(-4.0 * time.delta_secs()));
    }
}

//! bevy_rapier physics at 20 ticks a second. The orange box has `Interpolated`, and the grey box does not.
//! Press Space to kick both.

use bevy::prelude::*;
use bevy_rapier2d::prelude::*;
use bevy_steady_loop::{Interpolated, PacingPlugin};

const TICK_RATE: f32 = 20.0;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PacingPlugin))
        .insert_resource(Time::<Fixed>::from_hz(TICK_RATE.into()))
        // By default Rapier steps once per frame. These two lines make it step once per tick.
        .insert_resource(TimestepMode::Fixed { dt: 1.0 / TICK_RATE, substeps: 4 })
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::pixels_per_meter(100.0).in_fixed_schedule())
        .add_systems(Startup, spawn_scene)
        .add_systems(FixedUpdate, kick.before(PhysicsSet::SyncBackend))
        .run()
}

fn spawn_scene(mut commands: Commands) {
    let block = |color, size: Vec2, x, y| {
        (
            Sprite::from_color(color, size),
            Collider::cuboid(size.x / 2.0, size.y / 2.0),
            Transform::from_xyz(x, y, 0.0),
        )
    };
    let body = |color, x| (block(color, Vec2::splat(60.0), x, 250.0), RigidBody::Dynamic, Velocity::zero());
    commands.spawn(Camera2d);
    commands.spawn(block(Color::WHITE, Vec2::new(4000.0, 20.0), 0.0, -250.0));
    commands.spawn(body(Color::srgb(0.5, 0.5, 0.5), -150.0));
    commands.spawn((body(Color::srgb(0.9, 0.5, 0.2), 150.0), Interpolated::default()));
}

fn kick(keys: Res<ButtonInput<KeyCode>>, mut velocities: Query<&mut Velocity>) {
    if keys.just_pressed(KeyCode::Space) {
        for mut velocity in &mut velocities {
            velocity.linear.y = 900.0;
            velocity.angular = 3.0;
        }
    }
}

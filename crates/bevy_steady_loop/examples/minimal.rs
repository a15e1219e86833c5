//! The least that the plugin needs: `PacingPlugin`, and `Interpolated` on whatever moves in `FixedUpdate`.
//!
//! Both squares move ten times a second. Only the lower one is interpolated.

use bevy::prelude::*;
use bevy_steady_loop::{Interpolated, PacingPlugin};

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PacingPlugin))
        .insert_resource(Time::<Fixed>::from_hz(10.0))
        .add_systems(Startup, spawn_squares)
        .add_systems(FixedUpdate, swing)
        .run()
}

fn spawn_squares(mut commands: Commands) {
    let square = Sprite::sized(Vec2::splat(60.0));
    commands.spawn(Camera2d);
    commands.spawn((square.clone(), Transform::from_xyz(0.0, 60.0, 0.0)));
    commands.spawn((square, Transform::from_xyz(0.0, -60.0, 0.0), Interpolated::default()));
}

fn swing(time: Res<Time>, mut squares: Query<&mut Transform, With<Sprite>>) {
    for mut square in &mut squares {
        square.translation.x = 300.0 * (time.elapsed_secs() * std::f32::consts::FRAC_PI_2).sin();
    }
}

//! A square that is moved ten times a second, and drawn smoothly. Press V to toggle vsync.
//!
//! `PacingPlugin` and the `Interpolated` component are all that frame pacing and interpolation need.

use bevy::prelude::*;
use bevy_steady_loop::{Interpolated, Pacing, PacingPlugin, Present};

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PacingPlugin))
        .insert_resource(Time::<Fixed>::from_hz(10.0))
        .add_systems(Startup, |mut commands: Commands| {
            commands.spawn(Camera2d);
            commands.spawn((Sprite::sized(Vec2::splat(60.0)), Interpolated::default()));
        })
        .add_systems(FixedUpdate, orbit)
        .add_systems(Update, switch_vsync)
        .run()
}

fn orbit(time: Res<Time>, mut square: Single<&mut Transform, With<Sprite>>) {
    square.translation = (Vec2::from_angle(time.elapsed_secs()) * 250.0).extend(0.0);
}

fn switch_vsync(keys: Res<ButtonInput<KeyCode>>, mut pacing: ResMut<Pacing>) {
    if keys.just_pressed(KeyCode::KeyV) {
        let on = pacing.present_mode == Present::Vsync;
        pacing.present_mode = if on { Present::Immediate } else { Present::Vsync };
    }
}

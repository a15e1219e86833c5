//! Avian physics at 20 ticks a second. The orange ball has `Interpolated`, and the grey ball does not. Press
//! Space to kick both.
//!
//! Avian runs in `FixedPostUpdate` by default, so it needs no settings. Do not also give a body Avian's own
//! `TransformInterpolation`.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_steady_loop::{Interpolated, PacingPlugin};

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PacingPlugin, PhysicsPlugins::default()))
        .insert_resource(Time::<Fixed>::from_hz(20.0))
        .add_systems(Startup, spawn_scene)
        .add_systems(FixedUpdate, kick)
        .run()
}

fn spawn_scene(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands
        .spawn((Camera3d::default(), Transform::from_xyz(0.0, 3.0, 12.0).looking_at(Vec3::Y * 3.0, Vec3::Y)));
    commands.spawn((
        DirectionalLight::default(),
        Transform::from_xyz(1.0, 3.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        RigidBody::Static,
        Collider::cuboid(10.0, 0.2, 4.0),
        Mesh3d(meshes.add(Cuboid::new(10.0, 0.2, 4.0))),
        MeshMaterial3d(materials.add(Color::srgb(0.2, 0.3, 0.25))),
    ));
    let mut ball = |x, color| {
        (
            RigidBody::Dynamic,
            Collider::sphere(0.5),
            Restitution::new(0.8).with_combine_rule(CoefficientCombine::Max),
            Transform::from_xyz(x, 6.0, 0.0),
            Mesh3d(meshes.add(Sphere::new(0.5))),
            MeshMaterial3d(materials.add(color)),
        )
    };
    commands.spawn(ball(-1.5, Color::srgb(0.5, 0.5, 0.5)));
    commands.spawn((ball(1.5, Color::srgb(0.9, 0.5, 0.2)), Interpolated::default()));
    commands.spawn(Text::new("Press Space to kick the balls. The orange ball is interpolated."));
}

fn kick(keys: Res<ButtonInput<KeyCode>>, mut velocities: Query<(&RigidBody, &mut LinearVelocity)>) {
    for (body, mut velocity) in &mut velocities {
        if body.is_dynamic() && keys.just_pressed(KeyCode::Space) {
            velocity.y = 10.0;
        }
    }
}

//! The baseline to compare against: a dynamic Rapier ball with continuous collision detection in a box, with
//! one tick per update and no game rules.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_rapier2d::prelude::*;

const SERVE: Vec2 = Vec2::new(800.0, 330.0);

pub fn app() -> App {
    let mut app = App::new();
    app.insert_resource(TimestepMode::Fixed { dt: 1.0 / 120.0, substeps: 1 })
        .add_plugins((MinimalPlugins, TransformPlugin))
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::pixels_per_meter(100.0).in_fixed_schedule())
        .insert_resource(Time::<Fixed>::from_hz(120.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));

    let bouncy = (Restitution::coefficient(1.0), Friction::coefficient(0.0));
    let (world, velocity) = (app.world_mut(), Velocity::linear(SERVE));
    world.spawn((
        RigidBody::Dynamic,
        Transform::default(),
        Collider::ball(12.0),
        Ccd::enabled(),
        GravityScale(0.0),
        velocity,
        bouncy,
    ));
    for sign in [-1.0, 1.0] {
        world.spawn((Collider::cuboid(900.0, 50.0), Transform::from_xyz(0.0, sign * 500.0, 0.0), bouncy));
        let end = Transform::from_xyz(sign * 780.0, 0.0, 0.0);
        world.spawn((RigidBody::KinematicPositionBased, Collider::cuboid(50.0, 450.0), end, bouncy));
    }
    app
}

/// Serves again. Panics if the ball has nearly stopped or has left the box, because that would make the
/// baseline too cheap.
pub fn serve(app: &mut App) {
    let mut balls = app.world_mut().query::<(&mut Velocity, &mut Transform)>();
    let (mut velocity, mut pose) = balls.single_mut(app.world_mut()).expect("there is one ball");
    let (speed, at) = (velocity.linear.length(), pose.translation);
    assert!(speed > 100.0 && at.length() < 900.0, "the ball has speed {speed} at {at}");
    (velocity.linear, pose.translation) = (SERVE, Vec3::ZERO);
}

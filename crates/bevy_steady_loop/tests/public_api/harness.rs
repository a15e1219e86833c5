//! Headless apps whose frames last as long as a test says.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_steady_loop::{Interpolated, PacingPlugin};

/// The walker's speed along x, in units per second.
pub const SPEED: f32 = 100.0;

/// The frame time of a 144 Hz display, in seconds.
pub const FAST_FRAME: f32 = 1.0 / 144.0;

#[derive(Component, Clone)]
pub struct Walker;

/// An app with the plugin and `plugins`. It has run its first update, in which Bevy runs no tick.
pub fn started_app<M>(tick_rate: f64, plugins: impl bevy::app::Plugins<M>) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PacingPlugin))
        .add_plugins(plugins)
        .insert_resource(Time::<Fixed>::from_hz(tick_rate));
    frame(&mut app, 0.0);
    app
}

/// A top-down game at 50 ticks a second, whose walker goes right at [`SPEED`].
pub fn walking_app() -> (App, Entity) {
    walking_app_at(50.0, Interpolated::default())
}

pub fn walking_app_at(tick_rate: f64, interpolated: Interpolated) -> (App, Entity) {
    let mut app = started_app(tick_rate, TransformPlugin);
    app.add_systems(FixedUpdate, walk);
    let walker = app.world_mut().spawn((Walker, interpolated)).id();
    (app, walker)
}

pub fn walk(time: Res<Time<Fixed>>, mut walkers: Query<&mut Transform, With<Walker>>) {
    walkers.iter_mut().for_each(|mut pose| pose.translation.x += SPEED * time.timestep().as_secs_f32());
}

/// Runs one frame that lasts `seconds`.
pub fn frame(app: &mut App, seconds: f32) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(seconds))).update();
}

pub fn pose(app: &App, entity: Entity) -> Transform {
    *app.world().get(entity).unwrap()
}

pub fn true_pose(world: &World, entity: Entity) -> Transform {
    let (interpolated, pose) = world.entity(entity).components::<(&Interpolated, &Transform)>();
    interpolated.true_pose(pose)
}

/// Runs 300 frames at 144 Hz, and asserts that `value` grows by `per_second` in each, after the first few.
#[track_caller]
pub fn assert_even(app: &mut App, per_second: f32, value: impl Fn(&App) -> f32) {
    let mut before = 0.0;
    for number in 0..300 {
        frame(app, FAST_FRAME);
        let step = value(app) - std::mem::replace(&mut before, value(app));
        let error = step / (per_second * FAST_FRAME) - 1.0;
        assert!(number < 20 || error.abs() < 0.01, "frame {number} moved {step}");
    }
}

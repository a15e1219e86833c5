//! 10,000 interpolated entities, with our plugin or with bevy_transform_interpolation, at 64 ticks and
//! 60 frames a second. Nothing propagates transforms, which would cost both the same.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_transform_interpolation::prelude::*;
use pong::pacing::{Interpolated, PacingPlugin};

pub fn ours(moving: bool) -> App {
    app(PacingPlugin, Interpolated::default(), moving)
}

pub fn peer(moving: bool) -> App {
    app(TransformInterpolationPlugin::default(), TransformInterpolation, moving)
}

fn app(plugin: impl Plugin, marker: impl Component + Clone, moving: bool) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, plugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));
    if moving {
        app.add_systems(FixedUpdate, |mut poses: Query<&mut Transform>| {
            poses.iter_mut().for_each(|mut pose| pose.translation.x += 1.0);
        });
    }
    app.world_mut().spawn_batch(
        (0..10_000_u16).map(move |row| (Transform::from_xyz(0.0, row.into(), 0.0), marker.clone())),
    );
    app.finish();
    app
}

/// Whether every entity is drawn between two ticks.
pub fn is_blended(app: &mut App) -> bool {
    app.world_mut().query::<&Transform>().iter(app.world()).all(|pose| pose.translation.x.fract() != 0.0)
}

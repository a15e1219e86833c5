//! Compares the cost of interpolating 10,000 entities with this crate and with bevy_transform_interpolation,
//! at 64 ticks and 60 frames a second. Transform propagation is left out, because it would cost both the
//! same.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_steady_loop::{Interpolated, PacingPlugin};
use bevy_transform_interpolation::prelude::*;

const ROUNDS: usize = 41;
const FRAMES_PER_ROUND: u32 = 48;

fn main() {
    println!("{:<24}{:>10}{:>10}{:>8}  target", "microseconds a frame", "ours", "peer", "ratio");
    for (moving, label, target) in
        [(true, "10,000 moving entities", 1.0), (false, "10,000 still entities", 0.5)]
    {
        let mut ours = app(PacingPlugin, Interpolated::default(), moving);
        let mut peer = app(TransformInterpolationPlugin::default(), TransformInterpolation, moving);
        // The two take turns, so that a change in the machine's speed affects both.
        let rounds =
            (0..ROUNDS).map(|_| (microseconds_per_frame(&mut ours), microseconds_per_frame(&mut peer)));
        let (our_times, peer_times) = rounds.unzip();
        assert_eq!([is_blended(&mut ours), is_blended(&mut peer)], [moving; 2]);

        let (ours, peer) = (median(our_times), median(peer_times));
        let verdict = if ours / peer <= target { "" } else { " MISSED" };
        println!("{label:<24}{ours:>10.2}{peer:>10.2}{:>8.3}  <= {target}{verdict}", ours / peer);
    }
}

fn microseconds_per_frame(app: &mut App) -> f64 {
    let start = Instant::now();
    (0..FRAMES_PER_ROUND).for_each(|_| app.update());
    start.elapsed().as_secs_f64() * 1e6 / f64::from(FRAMES_PER_ROUND)
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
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
fn is_blended(app: &mut App) -> bool {
    app.world_mut().query::<&Transform>().iter(app.world()).all(|pose| pose.translation.x.fract() != 0.0)
}

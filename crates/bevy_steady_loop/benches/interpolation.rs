//! Compares the cost of interpolating 10,000 entities with this crate and with bevy_transform_interpolation,
//! at 64 ticks a second. Each time is that of a whole headless frame.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_steady_loop::{Interpolated, PacingPlugin};
use bevy_transform_interpolation::prelude::*;

const ROUNDS: usize = 41;
const FRAMES_PER_ROUND: u32 = 48;

#[derive(Clone, Copy)]
struct Case {
    label: &'static str,
    moving: bool,
    frame_rate: u32,
    /// Whether Bevy's transform propagation runs, as it does in a real game.
    propagates: bool,
    target: f64,
}

const CASES: [Case; 3] = [
    Case { label: "moving, 60 Hz", moving: true, frame_rate: 60, propagates: false, target: 0.6 },
    Case { label: "still, 60 Hz", moving: false, frame_rate: 60, propagates: false, target: 0.3 },
    Case {
        label: "moving, 144 Hz, propagation",
        moving: true,
        frame_rate: 144,
        propagates: true,
        target: 0.6,
    },
];

fn main() {
    println!("{:<28}{:>10}{:>10}{:>8}  target", "microseconds a frame", "ours", "peer", "ratio");
    for case @ Case { label, moving, target, .. } in CASES {
        let mut ours = app(PacingPlugin, Interpolated::default(), case);
        let mut peer = app(TransformInterpolationPlugin::default(), TransformInterpolation, case);
        // The two take turns, so that a change in the machine's speed affects both.
        let rounds =
            (0..ROUNDS).map(|_| (microseconds_per_frame(&mut ours), microseconds_per_frame(&mut peer)));
        let (our_times, peer_times) = rounds.unzip();
        assert_eq!([is_blended(&mut ours), is_blended(&mut peer)], [moving; 2]);

        let (ours, peer) = (median(our_times), median(peer_times));
        let verdict = if ours / peer <= target { "" } else { " MISSED" };
        println!("{label:<28}{ours:>10.2}{peer:>10.2}{:>8.3}  <= {target}{verdict}", ours / peer);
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

fn app(plugin: impl Plugin, marker: impl Component + Clone, case: Case) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, plugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / case.frame_rate));
    if case.propagates {
        app.add_plugins(TransformPlugin);
    }
    if case.moving {
        app.add_systems(FixedUpdate, |mut poses: Query<&mut Transform>| {
            poses.iter_mut().for_each(|mut pose| pose.translation.x += 1.0);
        });
    }
    app.world_mut().spawn_batch(
        (0..10_000_u16).map(move |row| (Transform::from_xyz(0.0, row.into(), 0.0), marker.clone())),
    );
    app.finish();
    // The first update has no tick. This one is of zero length, so both apps then run the same ticks.
    let frame_time = std::mem::replace(
        &mut *app.world_mut().resource_mut(),
        TimeUpdateStrategy::ManualDuration(Duration::ZERO),
    );
    app.update();
    app.insert_resource(frame_time);
    app
}

/// Whether every entity is drawn between two ticks.
fn is_blended(app: &mut App) -> bool {
    app.world_mut().query::<&Transform>().iter(app.world()).all(|pose| pose.translation.x.fract() != 0.0)
}

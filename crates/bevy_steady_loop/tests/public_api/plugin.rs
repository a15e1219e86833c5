//! Tests that `PacingPlugin` works in any game, and changes only what it is asked to.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_steady_loop::{FrameTiming, Interpolated, Pacing, PacingPlugin, PacingSystems};

use crate::harness::{SPEED, frame, pose, walking_app};

#[test]
fn a_part_written_in_update_is_kept_and_the_others_keep_blending() {
    let writes: [fn(&mut Transform, f32); 4] = [
        |pose, value| pose.rotation = Quat::from_rotation_z(value),
        |pose, value| pose.translation.z = value,
        |pose, value| pose.translation.y = value,
        |pose, value| pose.scale = Vec3::splat(value),
    ];
    for (write, rate) in writes.into_iter().flat_map(|write| [(write, 60.0), (write, 144.0)]) {
        let (mut app, walker) = walking_app();
        for number in 1..300_u16 {
            frame(&mut app, 1.0 / rate);
            let (mut expected, seconds) = (Transform::default(), f32::from(number) / rate);
            expected.translation.x = pose(&app, walker).translation.x;
            assert!((expected.translation.x - SPEED * (seconds - 0.02).max(0.0)).abs() < 0.01, "{rate} Hz");
            if number > 1 {
                write(&mut expected, f32::from(number - 1));
            }
            assert_eq!(pose(&app, walker), expected);
            write(&mut app.world_mut().get_mut(walker).unwrap(), number.into());
        }
    }
}

#[test]
fn writing_the_axis_that_moves_teleports_along_it() {
    let (mut app, walker) = walking_app();
    frame(&mut app, 0.025);
    app.world_mut().get_mut::<Transform>(walker).unwrap().translation.x = 500.0;
    frame(&mut app, 0.005);
    assert_eq!(pose(&app, walker).translation.x, 500.0);
}

#[test]
fn the_true_pose_can_be_read_and_is_left_when_interpolation_is_removed() {
    let (mut app, walker) = walking_app();
    frame(&mut app, 0.05);
    let drawn = pose(&app, walker);
    let truth = app.world().get::<Interpolated>(walker).unwrap().true_pose(&drawn);
    assert_eq!((drawn.translation.x.round(), truth.translation.x), (3.0, 4.0));
    app.world_mut().entity_mut(walker).remove::<Interpolated>();
    assert_eq!(pose(&app, walker), truth);
}

#[derive(Resource, Default)]
struct Recorded(Vec<f32>);

#[test]
fn a_still_entity_is_not_marked_as_changed() {
    let (mut app, _) = walking_app();
    app.world_mut()
        .spawn((Interpolated::default(), Transform::from_xyz(-7.0, 0.3, 0.0).looking_at(Vec3::ONE, Vec3::Y)));
    frame(&mut app, 0.03);
    let changed = |poses: Query<&Transform, Or<(Changed<Transform>, Changed<Interpolated>)>>,
                   mut recorded: ResMut<Recorded>| {
        recorded.0 = poses.iter().map(|pose| pose.translation.x.signum()).collect();
    };
    app.init_resource::<Recorded>().add_systems(Last, changed);
    (0..3).for_each(|_| frame(&mut app, 0.03));
    assert_eq!(app.world().resource::<Recorded>().0, [1.0], "only the walker changes");
}

#[test]
fn a_system_can_be_ordered_against_the_public_sets() {
    let (mut app, _) = walking_app();
    let record = |pose: Single<&Transform>, mut recorded: ResMut<Recorded>| {
        recorded.0.push(pose.translation.x.round())
    };
    frame(&mut app, 0.05);
    app.init_resource::<Recorded>().add_systems(
        RunFixedMainLoop,
        (
            record.before(PacingSystems::Restore),
            record.after(PacingSystems::Restore).before(PacingSystems::Blend),
            record.after(PacingSystems::Blend),
        ),
    );
    frame(&mut app, 0.0);
    assert_eq!(app.world().resource::<Recorded>().0, [3.0, 4.0, 3.0]);
}

#[test]
fn public_types_are_registered_for_reflection() {
    let (app, _) = walking_app();
    let registry = app.world().resource::<AppTypeRegistry>().read();
    assert!(registry.get_type_data::<ReflectComponent>(std::any::TypeId::of::<Interpolated>()).is_some());
    for resource in [std::any::TypeId::of::<Pacing>(), std::any::TypeId::of::<FrameTiming>()] {
        assert!(registry.get_type_data::<ReflectResource>(resource).is_some());
    }
}

#[test]
fn the_apps_own_max_delta_is_kept() {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins)
        .insert_resource(Time::<Virtual>::from_max_delta(Duration::from_secs(2)))
        .add_plugins(PacingPlugin);
    frame(&mut app, 0.0);
    frame(&mut app, 5.0);
    assert_eq!(app.world().resource::<Time>().delta(), Duration::from_secs(2));
}

#[test]
#[should_panic(expected = "after DefaultPlugins or MinimalPlugins")]
fn adding_the_plugin_too_early_says_what_to_do() {
    App::new().add_plugins((PacingPlugin, MinimalPlugins));
}

#[test]
fn the_pacing_plugin_works_without_the_game_and_leaves_real_time_alone() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PacingPlugin))
        .add_systems(FixedUpdate, |time: Res<Time>, mut pose: Single<&mut Transform>| {
            pose.translation.x += 1000.0 * time.delta_secs()
        });
    let mover = app.world_mut().spawn(Interpolated::default()).id();
    let mut drawn_at = 0.0;
    for frame in 0..600 {
        let measured = Duration::from_micros([9_000, 11_000][frame % 2]);
        app.insert_resource(TimeUpdateStrategy::ManualDuration(measured)).update();
        let x = app.world().get::<Transform>(mover).unwrap().translation.x;
        let moved = x - std::mem::replace(&mut drawn_at, x);
        if frame > 200 {
            assert!((moved - 10.0).abs() < 0.02, "frame {frame} moved {moved}");
            assert_eq!(app.world().resource::<Time<Real>>().delta(), measured);
        }
    }
}

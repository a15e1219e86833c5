//! Tests that code written for stock Bevy works unchanged, at 144 frames and 64 ticks a second.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_steady_loop::{InterpolateAllPlugin, Interpolated, PacingPlugin, Part};

use crate::harness::*;

fn game() -> (App, Entity) {
    walking_app_at(64.0, Interpolated::default())
}

const ONE_TICK: f32 = SPEED / 64.0;

#[test]
fn a_camera_that_follows_after_the_fixed_loop_moves_evenly() {
    // Bevy breaks ties by the order in which systems were added, so try both orders.
    for is_added_first in [true, false] {
        let follow = |app: &mut App| {
            let system = |walker: Single<&Transform, With<Walker>>,
                          mut camera: Single<&mut Transform, Without<Walker>>| {
                camera.translation = walker.translation;
            };
            app.add_systems(RunFixedMainLoop, system.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop));
        };
        let mut app = App::new();
        match is_added_first {
            true => app.add_plugins((MinimalPlugins, follow, PacingPlugin)),
            false => app.add_plugins((MinimalPlugins, PacingPlugin, follow)),
        };
        app.add_systems(FixedUpdate, walk).world_mut().spawn((Walker, Interpolated::default()));
        let camera = app.world_mut().spawn(Transform::default()).id();
        assert_even(&mut app, SPEED, |app| pose(app, camera).translation.x);
    }
}

#[test]
fn no_system_in_bevys_own_sets_has_an_ambiguous_order_with_the_plugin() {
    use RunFixedMainLoopSystems::{AfterFixedMainLoop, BeforeFixedMainLoop};
    let (mut app, _) = game();
    let touch = |_: &mut World| {};
    app.add_systems(RunFixedMainLoop, (touch.in_set(BeforeFixedMainLoop), touch.in_set(AfterFixedMainLoop)))
        .add_systems(FixedFirst, touch)
        .add_systems(FixedLast, touch);
    let strict = ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() };
    app.edit_schedule(RunFixedMainLoop, |schedule| _ = schedule.set_build_settings(strict.clone()))
        .edit_schedule(bevy::app::FixedMain, |schedule| _ = schedule.set_build_settings(strict.clone()))
        .edit_schedule(FixedFirst, |schedule| _ = schedule.set_build_settings(strict.clone()))
        .edit_schedule(FixedLast, |schedule| _ = schedule.set_build_settings(strict.clone()));
    // Bevy panics here if a schedule has an ambiguity.
    frame(&mut app, 0.1);
}

#[test]
fn mouse_look_before_the_fixed_loop_turns_evenly_even_while_ticks_turn_too() {
    for turn_in_ticks in [0.0, 0.5] {
        let (mut app, walker) = game();
        let look = |time: Res<Time>, mut pose: Single<&mut Transform>| pose.rotate_z(0.7 * time.delta_secs());
        app.add_systems(RunFixedMainLoop, look.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop))
            .add_systems(FixedUpdate, move |time: Res<Time>, mut pose: Single<&mut Transform>| {
                pose.rotate_z(turn_in_ticks * time.delta_secs());
            });
        assert_even(&mut app, 0.7 + turn_in_ticks, |app| pose(app, walker).rotation.to_scaled_axis().z);
    }
}

#[test]
fn a_mouse_that_reports_in_only_some_frames_loses_none_of_the_ticks_turning() {
    let (mut app, walker) = game();
    let look = |mut pose: Single<&mut Transform>, mut frames: Local<u32>| {
        *frames += 1;
        if frames.is_multiple_of(3) {
            pose.rotate_z(0.001);
        }
    };
    app.add_systems(Update, look)
        .add_systems(FixedUpdate, |mut pose: Single<&mut Transform>| pose.rotate_z(0.01));
    (0..300).for_each(|_| frame(&mut app, FAST_FRAME));
    let ticks = app.world().resource::<Time<Fixed>>().elapsed_secs() * 64.0;
    let turned = true_pose(app.world(), walker).rotation.to_scaled_axis().z;
    assert!((turned - (0.1 + 0.01 * ticks)).abs() < 0.011, "{turned}");
}

#[test]
fn a_teleport_reaches_the_global_transform_before_update() {
    let (mut app, walker) = game();
    let jump = |mut query: Single<(&mut Transform, &mut Interpolated)>| {
        query.0.translation.y += 100.0;
        query.1.teleport();
    };
    let check = move |poses: Query<(&Transform, &GlobalTransform)>| {
        let (pose, global) = poses.get(walker).unwrap();
        assert_eq!(pose.translation, global.translation());
    };
    app.add_systems(FixedUpdate, jump).add_systems(Update, check);
    (0..20).for_each(|_| frame(&mut app, FAST_FRAME));
}

#[test]
fn the_child_of_a_disabled_parent_stays_where_it_was() {
    let (mut app, walker) = game();
    let parent = app.world_mut().spawn(Transform::from_xyz(0.0, 500.0, 0.0)).add_child(walker).id();
    frame(&mut app, 0.1);
    app.world_mut().entity_mut(parent).insert(Disabled);
    frame(&mut app, 0.1);
    assert_eq!(app.world().get::<GlobalTransform>(walker).unwrap().translation().y, 500.0);
}

#[test]
fn a_pause_in_the_first_schedule_is_kept() {
    let (mut app, _) = game();
    let pause = |mut time: ResMut<Time<Virtual>>| time.pause();
    app.add_systems(
        First,
        pause.after(bevy::time::TimeSystems).before(bevy_steady_loop::PacingSystems::Clock),
    );
    frame(&mut app, FAST_FRAME);
    assert!(app.world().resource::<Time<Virtual>>().is_paused());
}

#[test]
fn motion_added_in_every_frame_ends_within_one_tick_of_stock_bevy() {
    for rate in [30_u16, 60, 144, 500] {
        let (mut app, walker) = game();
        app.add_systems(Update, |time: Res<Time>, mut pose: Single<&mut Transform>| {
            pose.translation.x += 10.0 * time.delta_secs();
        });
        (0..rate * 5).for_each(|_| frame(&mut app, 1.0 / f32::from(rate)));
        let ticked = app.world().resource::<Time<Fixed>>().elapsed_secs() * SPEED;
        let error = true_pose(app.world(), walker).translation.x - (ticked + 50.0);
        assert!(error.abs() <= ONE_TICK + 0.01, "{rate} Hz: {error}");
        if rate == 144 {
            assert_even(&mut app, SPEED + 10.0, |app| pose(app, walker).translation.x);
        }
    }
}

#[test]
fn an_entity_that_is_held_in_place_in_every_frame_stays_within_one_tick_of_that_place() {
    let (mut app, walker) = game();
    app.add_systems(Update, |mut pose: Single<&mut Transform>| pose.translation.x = 7.0);
    for _ in 0..300 {
        frame(&mut app, FAST_FRAME);
        assert!((true_pose(app.world(), walker).translation.x - 7.0).abs() <= ONE_TICK + 0.01);
    }
}

#[derive(Component, Default)]
struct Pooled;

#[test]
fn a_pooled_bullet_is_drawn_where_it_was_placed() {
    fn check<Off: Component + Default>() {
        let mut app =
            started_app(64.0, |app: &mut App| app.world_mut().register_disabling_component::<Pooled>());
        let bullet = app.world_mut().spawn((Walker, Interpolated::default())).id();
        let expire = |bullet: Single<(Entity, &Transform)>, mut commands: Commands| {
            if bullet.1.translation.x > 10.0 {
                commands.entity(bullet.0).insert(Off::default());
            }
        };
        app.add_systems(FixedUpdate, (walk, expire).chain());
        for reuse in 0..18 {
            while !app.world().entity(bullet).contains::<Off>() {
                frame(&mut app, FAST_FRAME);
            }
            (0..reuse % 3).for_each(|_| frame(&mut app, FAST_FRAME));
            app.world_mut().entity_mut(bullet).remove::<Off>().insert(Transform::from_xyz(-20.0, 0.0, 0.0));
            frame(&mut app, FAST_FRAME);
            assert!((-20.0..-20.0 + ONE_TICK).contains(&pose(&app, bullet).translation.x), "reuse {reuse}");
        }
    }
    check::<Disabled>();
    check::<Pooled>();
}

#[test]
fn a_nudge_in_a_tick_wraps_around_with_no_pause() {
    let (mut app, walker) = game();
    let wrap = |query: Single<(&mut Transform, &mut Interpolated)>| {
        let (mut pose, mut path) = query.into_inner();
        if pose.translation.x > 40.0 {
            path.nudge(&mut pose, Vec3::X * -40.0);
        }
    };
    app.add_systems(FixedUpdate, wrap.after(walk));
    frame(&mut app, 0.1);
    for _ in 0..300 {
        let before = pose(&app, walker).translation.x;
        frame(&mut app, FAST_FRAME);
        assert!(
            ((pose(&app, walker).translation.x - before).rem_euclid(40.0) - SPEED * FAST_FRAME).abs() < 0.01
        );
    }
}

#[test]
fn an_entity_that_is_disabled_in_update_holds_its_true_pose() {
    let (mut app, walker) = game();
    frame(&mut app, 2.5 / 64.0);
    app.world_mut().entity_mut(walker).insert(Disabled);
    assert_eq!(pose(&app, walker).translation.x, 2.0 * ONE_TICK);
}

#[test]
fn a_clone_made_in_a_tick_appears_in_place() {
    let (mut app, walker) = game();
    frame(&mut app, 0.1);
    let place = Transform::from_xyz(500.0, 30.0, 0.0);
    let clone =
        move |mut commands: Commands| _ = commands.entity(walker).clone_and_spawn().insert((place, Pooled));
    app.add_systems(FixedUpdate, clone.after(walk).run_if(run_once));
    frame(&mut app, 1.0 / 64.0);
    assert_eq!(
        *app.world_mut().query_filtered::<&Transform, With<Pooled>>().single(app.world()).unwrap(),
        place
    );
}

#[test]
fn a_clone_made_in_update_has_the_true_pose_of_the_original() {
    let (mut app, walker) = game();
    frame(&mut app, 0.1);
    let clone = app.world_mut().entity_mut(walker).clone_and_spawn();
    for _ in 0..5 {
        frame(&mut app, FAST_FRAME);
        assert_eq!(pose(&app, clone), pose(&app, walker));
    }
}

#[test]
fn an_entity_loaded_through_reflection_keeps_its_settings_and_starts_where_it_was_saved() {
    let (mut app, walker) = walking_app_at(64.0, Interpolated::default().without(Part::Scale));
    app.add_systems(FixedUpdate, |mut poses: Query<&mut Transform, With<Walker>>| {
        for mut pose in &mut poses {
            pose.rotate_z(0.1);
            pose.scale.x += 1.0;
        }
    });
    frame(&mut app, 0.1);
    let saved_pose = pose(&app, walker);
    let saved = app.world().get::<Interpolated>(walker).unwrap().to_dynamic();
    let loaded = app.world_mut().spawn(saved_pose).insert_reflect(saved).id();
    for _ in 0..5 {
        frame(&mut app, FAST_FRAME);
        assert_eq!(pose(&app, loaded), saved_pose);
    }
    app.world_mut().entity_mut(loaded).insert(Walker);
    for _ in 0..10 {
        frame(&mut app, FAST_FRAME);
        assert_eq!(pose(&app, loaded).scale.x.fract(), 0.0, "the scale is still left out");
    }
}

#[test]
fn a_parent_that_is_set_in_update_takes_effect_at_once() {
    let (mut app, walker) = walking_app_at(10.0, Interpolated::default());
    let parent = app.world_mut().spawn(Transform::from_xyz(0.0, 500.0, 0.0)).id();
    frame(&mut app, 0.11);
    app.world_mut().entity_mut(walker).insert(ChildOf(parent));
    for _ in 0..20 {
        frame(&mut app, FAST_FRAME);
        assert_eq!(app.world().get::<GlobalTransform>(walker).unwrap().translation().y, 500.0);
    }
}

#[derive(Resource, Default)]
struct Count(usize);

#[test]
fn the_first_update_under_a_manual_duration_runs_no_tick_as_in_stock_bevy() {
    let ticks = |has_plugin: bool, milliseconds| {
        let mut app = App::new();
        app.add_plugins(MinimalPlugins)
            .insert_resource(TimeUpdateStrategy::ManualDuration(std::time::Duration::from_millis(
                milliseconds,
            )))
            .insert_resource(Time::<Fixed>::from_hz(100.0))
            .init_resource::<Count>()
            .add_systems(FixedUpdate, |mut count: ResMut<Count>| count.0 += 1);
        if has_plugin {
            app.add_plugins(PacingPlugin);
        }
        Vec::from_iter((0..200).map(|_| {
            app.update();
            app.world().resource::<Count>().0
        }))
    };
    assert_eq!(ticks(true, 10), ticks(false, 10));
    assert_eq!(ticks(true, 50), ticks(false, 50));
    assert_eq!(ticks(true, 33)[0], 0);
}

#[test]
fn nothing_is_marked_as_changed_while_time_is_paused() {
    let (mut app, walker) = game();
    app.world_mut().spawn((Transform::default(), ChildOf(walker)));
    let count = |changed: Query<(), Or<(Changed<Transform>, Changed<GlobalTransform>)>>,
                 mut count: ResMut<Count>| {
        count.0 = changed.count();
    };
    app.init_resource::<Count>().add_systems(Last, count);
    frame(&mut app, 0.1);
    let before = pose(&app, walker);
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    for _ in 0..5 {
        frame(&mut app, FAST_FRAME);
        assert_eq!((app.world().resource::<Count>().0, pose(&app, walker)), (0, before));
    }
    app.world_mut().resource_mut::<Time<Virtual>>().unpause();
    frame(&mut app, FAST_FRAME);
    assert!((pose(&app, walker).translation.x - before.translation.x - SPEED * FAST_FRAME).abs() < 1e-3);
}

#[test]
fn a_moving_entity_is_marked_as_changed_in_every_frame() {
    fn count<C: Component>(changed: Query<(), Changed<C>>, mut count: ResMut<Count>) {
        count.0 += changed.count();
    }
    let (mut app, _) = game();
    frame(&mut app, 0.1);
    app.init_resource::<Count>()
        .add_systems(Update, count::<Transform>)
        .add_systems(Last, count::<GlobalTransform>);
    (0..100).for_each(|_| frame(&mut app, FAST_FRAME));
    assert_eq!(app.world().resource::<Count>().0, 200);
}

#[test]
fn every_entity_can_be_interpolated_without_a_component_and_one_can_opt_out() {
    let mut app = started_app(64.0, ());
    let earlier = app.world_mut().spawn((Walker, Transform::default())).id();
    InterpolateAllPlugin.build(app.add_systems(FixedUpdate, walk));
    let later = app.world_mut().spawn((Walker, Transform::default())).id();
    let exempt = app.world_mut().spawn((Walker, Transform::default())).remove::<Interpolated>().id();
    assert_even(&mut app, SPEED, |app| pose(app, earlier).translation.x);
    assert_even(&mut app, SPEED, |app| pose(app, later).translation.x);
    assert_eq!(pose(&app, exempt), true_pose(app.world(), later));
}

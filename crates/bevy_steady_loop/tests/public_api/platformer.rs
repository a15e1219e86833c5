//! Tests interpolation with hierarchies, newly spawned bullets and mirrored sprites.

use bevy::prelude::*;
use bevy_steady_loop::{Interpolated, Part};

use crate::harness::{SPEED, frame, pose, started_app, walking_app};

/// An app at 10 ticks a second, whose transforms propagate.
fn game() -> App {
    started_app(10.0, TransformPlugin)
}

fn drawn(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<GlobalTransform>(entity).unwrap().translation()
}

/// The distance moved along x in each tick.
#[derive(Component)]
struct Speed(f32);

fn move_right(mut runners: Query<(&Speed, &mut Transform)>) {
    runners.iter_mut().for_each(|(speed, mut pose)| pose.translation.x += speed.0);
}

#[derive(Resource, Default)]
struct Recorded(Vec<Vec<GlobalTransform>>);

#[test]
fn a_tick_reads_the_global_transforms_that_stock_bevy_gives() {
    let read = |interpolated: bool, rate: f32| {
        let mut app = game();
        let world = app.world_mut();
        let turned = Transform::from_rotation(Quat::from_rotation_z(0.7));
        let lone = world.spawn((Speed(10.0), turned)).id();
        let root = world.spawn(turned).id();
        let lift = world.spawn((Speed(10.0), turned, ChildOf(root))).id();
        let seat = world.spawn((Transform::from_xyz(3.0, 4.0, 0.0), ChildOf(lift))).id();
        let rider = world.spawn((Speed(1.0), turned, ChildOf(seat))).id();
        for mover in [lone, lift, rider].into_iter().filter(|_| interpolated) {
            world.entity_mut(mover).insert(Interpolated::default());
        }
        let record = move |globals: Query<&GlobalTransform>, mut read: ResMut<Recorded>| {
            read.0.push(globals.iter_many([lone, lift, seat, rider]).copied().collect());
        };
        app.init_resource::<Recorded>().add_systems(FixedUpdate, (move_right, record).chain());
        (0..100).for_each(|_| frame(&mut app, 1.0 / rate));
        app.world_mut().remove_resource::<Recorded>().unwrap().0
    };
    for rate in [4.5, 60.0, 144.0] {
        assert_eq!(read(true, rate), read(false, rate), "{rate} Hz");
    }
}

#[test]
fn a_camera_that_follows_a_global_transform_in_update_moves_evenly() {
    let mut app = game();
    let hero = app.world_mut().spawn((Speed(10.0), Interpolated::default())).id();
    let hat = app.world_mut().spawn((Transform::default(), ChildOf(hero))).id();
    let record = move |globals: Query<&GlobalTransform>, mut read: ResMut<Recorded>| {
        read.0.push(vec![*globals.get(hat).unwrap()])
    };
    app.init_resource::<Recorded>().add_systems(FixedUpdate, move_right).add_systems(Update, record);
    (0..40).for_each(|_| frame(&mut app, 0.03));
    for pair in app.world().resource::<Recorded>().0[5..].windows(2) {
        assert!((pair[1][0].translation().x - pair[0][0].translation().x - 3.0).abs() < 0.01);
    }
}

#[test]
fn a_bullet_starts_from_the_muzzle() {
    let from_pose = || Interpolated::starting_at(Transform::from_xyz(20.0, 0.0, 0.0));
    let from_corner = || {
        let mut path = Interpolated::default();
        path.pass_through(0.0, Vec3::X * 20.0);
        path
    };
    for (path, has_parent) in [(from_pose as fn() -> _, false), (from_pose, true), (from_corner, false)] {
        let mut app = game();
        let level = app.world_mut().spawn(Transform::from_xyz(0.0, 500.0, 0.0)).id();
        let fire = move |mut commands: Commands| {
            let bullet = (Speed(100.0), path(), Transform::from_xyz(120.0, 0.0, 0.0));
            commands.spawn(bullet).insert_if(ChildOf(level), || has_parent);
        };
        app.add_systems(FixedUpdate, (move_right, fire.run_if(run_once)).chain());
        frame(&mut app, 0.1);
        for number in 1..20_u8 {
            frame(&mut app, 0.02);
            let bullet =
                app.world_mut().query_filtered::<&Transform, With<Speed>>().single(app.world()).unwrap();
            assert!(
                bullet.translation.abs_diff_eq(Vec3::X * (20.0 + 20.0 * f32::from(number)), 0.01),
                "{bullet:?}"
            );
        }
    }
}

#[test]
fn stepping_on_to_a_platform_and_off_makes_no_jump() {
    let mut app = game();
    let platform = Transform::from_xyz(780.0, 50.0, 0.0).with_scale(Vec3::splat(2.0));
    let platform = app.world_mut().spawn((Speed(4.0), platform, Interpolated::default())).id();
    let hero = app.world_mut().spawn((Speed(3.0), Interpolated::default())).id();
    let step = move |mut commands: Commands, mut ticks: Local<u32>| {
        *ticks += 1;
        match *ticks {
            4 => _ = commands.entity(hero).set_parent_in_place(platform),
            8 => _ = commands.entity(hero).remove_parent_in_place(),
            _ => {}
        }
    };
    app.add_systems(FixedUpdate, (step, move_right).chain());
    let mut before = Vec3::ZERO;
    for number in 0..60 {
        frame(&mut app, 0.02);
        let moved = drawn(&app, hero) - std::mem::replace(&mut before, drawn(&app, hero));
        assert!((0.0..2.01).contains(&moved.x) && moved.y.abs() < 0.01, "frame {number}: {moved}");
        assert!((app.world().get::<GlobalTransform>(hero).unwrap().scale().x - 1.0).abs() < 0.01);
    }
    assert!(before.x > 55.0, "it rode for four ticks");
}

/// The drawn pose halfway through a tick that moves, rotates and scales an entity, and then calls `also`.
fn halfway(
    path: Interpolated,
    scale: Vec3,
    also: impl Fn(&mut Interpolated) + Send + Sync + 'static,
) -> Transform {
    let mut app = game();
    app.add_systems(FixedUpdate, move |query: Single<(&mut Transform, &mut Interpolated)>| {
        let (mut pose, mut path) = query.into_inner();
        *pose = Transform { translation: Vec3::X * 10.0, rotation: Quat::from_rotation_z(1.0), scale };
        also(&mut path);
    });
    let entity = app.world_mut().spawn(path).id();
    frame(&mut app, 0.15);
    pose(&app, entity)
}

#[test]
fn each_part_can_be_snapped_or_left_out_alone() {
    for part in [Part::Translation, Part::Rotation, Part::Scale] {
        let share = |of| if of == part { 1.0 } else { 0.5 };
        let expected = Vec3::new(share(Part::Translation), share(Part::Rotation), share(Part::Scale));
        let snapped = halfway(default(), Vec3::splat(2.0), move |path| path.snap(part));
        for pose in [snapped, halfway(Interpolated::default().without(part), Vec3::splat(2.0), |_| {})] {
            let shares =
                Vec3::new(pose.translation.x / 10.0, pose.rotation.to_axis_angle().1, pose.scale.x - 1.0);
            assert!(shares.abs_diff_eq(expected, 1e-3), "{part:?}: {shares}");
        }
    }
}

#[test]
fn a_sprite_that_turns_round_flips_and_its_other_axes_blend() {
    let pose = halfway(default(), Vec3::new(-1.0, 3.0, 1.0), |_| {});
    assert!(pose.scale.abs_diff_eq(Vec3::new(-1.0, 2.0, 1.0), 1e-3), "{pose:?}");
}

#[test]
fn a_change_of_timestep_never_reverses_motion_or_halts_it() {
    let set = |app: &mut App, rate| app.world_mut().resource_mut::<Time<Fixed>>().set_timestep_hz(rate);
    let replace = |app: &mut App, rate| _ = app.insert_resource(Time::<Fixed>::from_hz(rate));
    for (change, min_step) in [(set as fn(&mut App, f64), 0.01), (replace, 0.0)] {
        let ((mut app, walker), mut before) = (walking_app(), 0.0);
        frame(&mut app, 0.03);
        for number in 0..600 {
            if number % 37 == 0 {
                change(&mut app, [60.0, 20.0][number / 37 % 2]);
            }
            frame(&mut app, 1.0 / 144.0);
            let x = pose(&app, walker).translation.x;
            assert!(x - std::mem::replace(&mut before, x) >= min_step, "frame {number}");
        }
    }
}

#[test]
fn a_nudge_adds_to_the_ticks_motion_at_any_frame_rate() {
    for rate in [30_u16, 60, 144] {
        let (mut app, walker) = walking_app();
        app.add_systems(Update, |time: Res<Time>, query: Single<(&mut Transform, &mut Interpolated)>| {
            let (mut pose, mut path) = query.into_inner();
            path.nudge(&mut pose, Vec3::X * 10.0 * time.delta_secs());
        });
        (0..rate).for_each(|_| frame(&mut app, 1.0 / f32::from(rate)));
        assert!((pose(&app, walker).translation.x - (SPEED * 0.98 + 10.0)).abs() < 0.01, "{rate} Hz");
    }
}

#[test]
fn easing_shapes_the_motion_inside_a_tick() {
    let pose = halfway(Interpolated::default().with_easing(|t| t * t), Vec3::splat(5.0), |_| {});
    let expected = Transform::from_xyz(2.5, 0.0, 0.0)
        .with_rotation(Quat::from_rotation_z(0.25))
        .with_scale(Vec3::splat(2.0));
    assert!(pose.to_matrix().abs_diff_eq(expected.to_matrix(), 1e-3), "{pose:?}");
}

#[test]
fn extrapolation_continues_every_part_and_the_last_leg_of_a_bounce() {
    let ahead = || Interpolated::default().extrapolated();
    let pose = halfway(ahead(), Vec3::new(2.0, 0.1, -3.0), |_| {});
    assert!(pose.translation.abs_diff_eq(Vec3::X * 15.0, 1e-3), "{pose:?}");
    assert!(pose.rotation.abs_diff_eq(Quat::from_rotation_z(1.5), 1e-3), "{pose:?}");
    assert!(pose.scale.abs_diff_eq(Vec3::new(2.5, 0.1, -3.0), 1e-3), "no axis may flip: {pose:?}");
    let bounced = halfway(ahead(), Vec3::ONE, |path| path.pass_through(0.5, Vec3::new(5.0, 4.0, 0.0)));
    assert!(bounced.translation.abs_diff_eq(Vec3::new(15.0, -4.0, 0.0), 1e-3), "{bounced:?}");
}

#[test]
fn an_extrapolated_entity_is_drawn_one_tick_ahead_of_an_interpolated_one() {
    let (mut app, behind) = walking_app();
    let ahead = app.world_mut().spawn((crate::harness::Walker, Interpolated::default().extrapolated())).id();
    frame(&mut app, 0.02);
    for _ in 0..100 {
        frame(&mut app, 0.007);
        assert!((drawn(&app, ahead).x - drawn(&app, behind).x - SPEED * 0.02).abs() < 1e-3);
    }
}

//! Tests that a rollback cannot be seen, and that a correction is smoothed.

use bevy::app::FixedMain;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use bevy_steady_loop::{Interpolated, begin_rollback, end_rollback};

use crate::harness::*;

const ONE_TICK: f32 = SPEED / 64.0;

/// Puts `walker` back by three ticks plus `error`, and reruns the ticks through `schedule`.
fn rerun(world: &mut World, walker: Entity, error: f32, schedule: impl ScheduleLabel + Clone) {
    let mut saved = true_pose(world, walker);
    saved.translation.x += error - 3.0 * ONE_TICK;
    *world.get_mut::<Transform>(walker).unwrap() = saved;
    (0..3).for_each(|_| world.run_schedule(schedule.clone()));
}

#[test]
fn a_rerun_of_fixed_main_in_every_frame_cannot_be_seen_from_any_schedule() {
    for schedule in [First.intern(), PreUpdate.intern(), Update.intern()] {
        let (mut app, walker) = walking_app_at(64.0, Interpolated::default());
        frame(&mut app, 0.1);
        app.add_systems(schedule, move |world: &mut World| rerun(world, walker, 0.0, FixedMain));
        assert_even(&mut app, SPEED, |app| {
            app.world().get::<GlobalTransform>(walker).unwrap().translation().x
        });
        let ticked = app.world().resource::<Time<Fixed>>().elapsed_secs() * SPEED;
        assert!((true_pose(app.world(), walker).translation.x - ticked).abs() < 0.01);
    }
}

#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
struct Resimulate;

#[test]
fn an_entity_that_a_rollback_leaves_alone_keeps_moving_evenly() {
    let (mut app, bystander) = walking_app_at(64.0, Interpolated::default());
    let roll_back = |world: &mut World| Interpolated::begin_extra_tick(world);
    app.add_systems(PreUpdate, (begin_rollback, roll_back, end_rollback).chain());
    assert_even(&mut app, SPEED, |app| pose(app, bystander).translation.x);
}

/// The drawn motion in each frame, after a rollback in `schedule` finds that the walker is 20 units further
/// on.
fn steps_after_correction(schedule: impl ScheduleLabel, teleports: bool) -> Vec<f32> {
    let (mut app, walker) = walking_app_at(64.0, Interpolated::default());
    (0..20).for_each(|_| frame(&mut app, FAST_FRAME));
    let roll_back = move |world: &mut World| {
        begin_rollback(world);
        rerun(world, walker, 20.0, Resimulate);
        if teleports {
            world.get_mut::<Interpolated>(walker).unwrap().teleport();
        }
        end_rollback(world);
    };
    app.add_systems(Resimulate, walk).add_systems(schedule, roll_back.run_if(run_once));
    let mut before = pose(&app, walker).translation.x;
    Vec::from_iter((0..150).map(|_| {
        frame(&mut app, FAST_FRAME);
        let x = pose(&app, walker).translation.x;
        x - std::mem::replace(&mut before, x) - SPEED * FAST_FRAME
    }))
}

#[test]
fn a_correction_glides_unless_the_entity_teleports() {
    for schedule in [PreUpdate.intern(), FixedPreUpdate.intern(), Update.intern()] {
        for (teleports, largest) in [(false, 1.8..2.0), (true, 19.99..20.01)] {
            let extra = steps_after_correction(schedule, teleports);
            assert!((extra.iter().sum::<f32>() - 20.0).abs() < 0.01, "{schedule:?}");
            assert!(extra.iter().all(|&step| step > -0.01), "{schedule:?}: {extra:?}");
            assert!(largest.contains(&extra.iter().copied().fold(0.0, f32::max)), "{schedule:?}: {extra:?}");
        }
    }
}

//! Finding the deadline, and keeping the lead short on a steady machine.

use super::model::{Machine, QUICK, Run};
use super::{enough, minutes};
use crate::LowLag;

#[test]
fn a_quick_machine_starts_just_in_time_and_misses_nothing() {
    for hertz in [30.0, 59.94, 75.0, 120.0, 143.86, 240.0] {
        for seen in minutes(Machine { hertz, ..QUICK }, 9.0) {
            let is_smooth = seen.misses == 0 && seen.calm_error < 0.005;
            assert!(is_smooth && seen.lead < enough(Machine { hertz, ..QUICK }), "{hertz} Hz: {seen:?}");
        }
    }
}

#[test]
fn late_wake_ups_do_not_show() {
    for seen in minutes(Machine { wake: 0.7, ..QUICK }, 5.0) {
        assert!(seen.lead < enough(QUICK) && seen.misses == 0 && seen.calm_error < 0.02, "{seen:?}");
    }
}

#[test]
fn any_deadline_behind_any_queue_is_found_closely_and_kept() {
    for (hertz, images, reports) in [
        (60.0, 3, false),
        (60.0, 4, false),
        (100.0, 4, false),
        (144.0, 3, false),
        (60.0, 4, true),
        (144.0, 4, true),
    ] {
        for deadline in [0.0, 2.0, 4.5, 7.0, 9.0] {
            let machine = Machine { hertz, images, deadline, reports, ..QUICK };
            for seen in minutes(machine, 6.0).take(2) {
                assert!(
                    seen.lead < enough(machine) && seen.misses == 0 && seen.calm_error < 0.01,
                    "{machine:?}: {seen:?}"
                );
            }
        }
    }
}

#[test]
fn the_search_ends_within_three_seconds_and_a_stall_brings_no_second_one() {
    for seed in 0..8 {
        let machine = Machine { deadline: 7.0, ..QUICK };
        let mut run = Run::new(machine, seed);
        run.play(3.0);
        let after = run.play(3.0);
        assert!(after.misses == 0 && after.lead < enough(machine) + 2.0, "{after:?}");
        run.now += 500.0;
        run.play(0.05);
        assert_eq!(run.play(3.0).misses, 0);
        assert!(run.play(10.0).lead < enough(machine));
    }
}

#[test]
fn slight_jitter_that_changes_slowly_does_not_delay_the_search_past_start_up() {
    let machine = Machine { wake: 0.01, slow_jitter: 0.2, ..QUICK };
    for seed in 0..8 {
        let mut run = Run::new(machine, seed);
        run.play(3.0);
        let seen = run.play(10.0);
        assert!(seen.misses == 0 && seen.lead < enough(machine), "{seen:?}");
    }
}

#[test]
fn slow_present_calls_that_end_near_a_vblank_cause_no_resync() {
    // Between them, these deadlines put the end of the call at every part of a refresh.
    for deadline in (0..10).map(f64::from) {
        let machine = Machine { hertz: 100.0, images: 4, deadline, ..QUICK };
        let mut run = Run::new(machine, 1);
        run.play(10.0);
        let first = run.frames.len();
        for frame in 0..1000 {
            run.machine.present_delay = if frame % 10 == 0 { 0.8 } else { 0.0 };
            run.frame();
        }
        let seen = run.seen_since(first);
        assert!(seen.lead < enough(machine) + 0.8, "{deadline} ms: {seen:?}");
    }
}

#[test]
fn a_search_that_is_cut_short_by_motion_adds_no_margin_and_misses_nothing_later() {
    for (frames, reports) in (1..40).flat_map(|frames| [(frames, false), (frames, true)]) {
        let mut run = Run::new(Machine { hertz: 75.0, reports, ..QUICK }, 1);
        run.play(4.0);
        run.machine.hertz = 59.94;
        run.play(10.0);
        run.stand_still(f64::from(frames) / 60.0);
        assert_eq!(run.play(3.0).misses, 0, "after {frames} frames");
        run.stand_still(3.0);
        assert!(run.play(5.0).lead < enough(QUICK), "after {frames} frames");
    }
}

#[test]
fn a_slow_gpu_gets_the_lead_that_it_needs() {
    for (gpu, reports) in [4.0, 8.0, 12.0].into_iter().flat_map(|gpu| [(gpu, false), (gpu, true)]) {
        for seen in minutes(Machine { gpu, reports, ..QUICK }, 4.0) {
            assert!(
                seen.misses <= 3 && seen.lead < gpu + 13.0 && seen.calm_error < 0.02,
                "{gpu} ms: {seen:?}"
            );
        }
    }
}

#[test]
fn a_frames_age_is_known_with_a_lead_and_in_bevys_own_order() {
    for (images, reports) in [(3, false), (4, false), (4, true)] {
        let mut run = Run::new(Machine { images, reports, deadline: 4.0, ..QUICK }, 1);
        for low_lag in [LowLag::Automatic, LowLag::Off] {
            run.pacing.low_lag = low_lag;
            run.play(if low_lag == LowLag::Off { 1.5 } else { 5.0 });
            let seen = run.play(3.0);
            assert!((seen.believed_lead - seen.lead).abs() < 1.0, "{images} images, {low_lag:?}: {seen:?}");
            assert_eq!(run.timing.reported, reports);
        }
    }
}

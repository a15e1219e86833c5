//! The pacer, the clock and all that joins them, against a modelled swap chain.

mod model;

use crate::LowLag;
use model::{Machine, QUICK, Run, Seen};

/// A minute on each of several seeds, after `settling` seconds.
fn minutes(machine: Machine, settling: f64) -> impl Iterator<Item = Seen> {
    (0..8).map(move |seed| {
        let mut run = Run::new(machine, seed);
        run.play(settling);
        run.play(60.0)
    })
}

/// The same minute in Bevy's own order.
fn stock(machine: Machine) -> Seen {
    let mut run = Run::new(machine, 0);
    run.pacing.low_lag = LowLag::Off;
    run.play(4.0);
    run.play(60.0)
}

/// The lead that is just enough, with a quarter of a period to spare.
fn enough(machine: Machine) -> f64 {
    1.25 * (machine.cpu + machine.gpu) + machine.deadline + 250.0 / machine.hertz
}

#[test]
fn a_quick_machine_starts_just_in_time_and_misses_nothing() {
    for hertz in [30.0, 59.94, 75.0, 120.0, 143.86, 240.0] {
        for seen in minutes(Machine { hertz, ..QUICK }, 9.0) {
            assert!(seen.lead < 6.5 && seen.misses == 0 && seen.calm_error < 0.005, "{hertz} Hz: {seen:?}");
        }
    }
}

#[test]
fn late_wake_ups_do_not_show() {
    for seen in minutes(Machine { wake: 0.7, ..QUICK }, 5.0) {
        assert!(seen.lead < 7.0 && seen.misses == 0 && seen.calm_error < 0.02, "{seen:?}");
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
fn the_search_costs_two_refreshes_and_a_stall_brings_no_second_one() {
    for seed in 0..8 {
        let machine = Machine { deadline: 7.0, ..QUICK };
        let mut run = Run::new(machine, seed);
        assert!(run.play(6.0).misses <= 2);
        run.now += 500.0;
        run.play(0.05);
        assert_eq!(run.play(3.0).misses, 0);
        assert!(run.play(10.0).lead < enough(machine));
    }
}

#[test]
fn it_follows_a_queue_whose_depth_changes_unannounced() {
    for (seed, depths) in (0..8).flat_map(|seed| [(seed, [3, 4, 3]), (seed, [4, 3, 4])]) {
        let mut run = Run::new(QUICK, seed);
        for images in depths {
            run.machine.images = images;
            let (change, after) = (run.play(6.0), run.play(20.0));
            assert!(
                change.misses + after.misses <= 3 && after.lead < enough(QUICK),
                "{images} of {depths:?}: {change:?} {after:?}"
            );
        }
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
fn spikes_that_keep_coming_are_soon_covered() {
    // The longer ones need more lead than acquiring early leaves.
    for (cpu, spike, most) in [(1.5, 10.0, 4), (1.5, 25.0, 5), (6.0, 28.0, 6)] {
        for seen in minutes(Machine { cpu, spike, spikes: 0.01, ..QUICK }, 4.0) {
            // Spikes can hold the search up, and it costs two of its own.
            assert!(seen.misses <= most + 2, "{spike} ms, about 36 times: {seen:?}");
        }
    }
}

#[test]
fn one_miss_is_made_up_and_then_forgotten() {
    for (cpu, spikes, reports) in
        [(25.0, 0.0, false), (QUICK.cpu, 1.0, false), (25.0, 0.0, true), (QUICK.cpu, 1.0, true)]
    {
        let quick = Machine { reports, ..QUICK };
        let mut run = Run::new(quick, 1);
        run.play(6.0);
        let first = run.frames.len();
        run.machine = Machine { cpu, spikes, spike: 10.0, ..quick };
        run.frame();
        run.machine = quick;
        run.play(4.0);
        let moved: f64 = run.frames[first..].iter().map(|frame| frame.step).sum();
        let shown = run.frames[run.frames.len() - 1].at - run.frames[first - 1].at;
        assert!((moved - shown).abs() < 1.0, "moved {moved} ms in {shown}");
        assert!(run.frames[first].at - run.frames[first - 1].at > 30.0, "nothing was missed");
        assert!(run.play(5.0).lead < 6.0);
    }
}

#[test]
fn behind_a_deep_queue_a_hiccup_makes_one_stutter_at_most() {
    for cpu in (3..30).map(f64::from) {
        let mut run = Run::new(Machine { images: 4, ..QUICK }, 1);
        run.play(6.0);
        let first = run.frames.len();
        run.machine.cpu = cpu;
        run.frame();
        run.machine.cpu = QUICK.cpu;
        run.play(1.0);
        let jumps = run.frames[first..].iter().enumerate().filter(|(_, frame)| frame.step > 16.7);
        let missed = run.frames[first].at - run.frames[first - 1].at > 30.0;
        assert!(jumps.clone().all(|(after, _)| missed && after <= 3), "{cpu} ms");
    }
}

#[test]
fn with_no_grid_the_queue_is_drained_and_the_rate_is_kept() {
    let variable = Machine { hertz: 144.0, variable: true, gpu: 8.0, ..QUICK };
    let wandering = Machine { wander: 0.7, deadline: 4.0, ..QUICK };
    for (machine, share) in [(variable, 0.5), (wandering, 0.5), (Machine { gpu: 12.0, ..wandering }, 0.75)] {
        let stock = stock(machine);
        for seen in minutes(machine, 15.0) {
            assert!(
                seen.rate > 0.99 * stock.rate && seen.lead < share * stock.lead,
                "{machine:?}: {seen:?} {stock:?}"
            );
        }
    }
}

#[test]
fn variable_refresh_at_its_limit_gets_a_lead() {
    let machine = Machine { hertz: 144.0, variable: true, ..QUICK };
    for seen in minutes(machine, 4.0) {
        assert!(seen.rate > 143.8 && seen.lead < enough(machine) && seen.calm_error < 0.02, "{seen:?}");
    }
}

#[test]
fn a_compositor_whose_clock_wanders_is_followed_by_its_reports() {
    for variable in [false, true] {
        let machine = Machine { wander: 0.7, deadline: 3.0, reports: true, variable, ..QUICK };
        for seen in minutes(machine, 4.0) {
            assert!(
                seen.rate > 59.6 && seen.lead < enough(machine) + 4.0 && seen.drift.abs() < 60.0,
                "{seen:?}"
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

#[test]
fn it_follows_the_window_to_another_monitor() {
    let rates = [59.94, 60.0, 75.0, 120.0, 144.0, 165.0];
    for (from, to) in rates.into_iter().flat_map(|from| rates.map(|to| (from, to))) {
        for reports in [false, true] {
            let mut run = Run::new(Machine { hertz: from, reports, ..QUICK }, 1);
            run.play(10.0);
            run.machine.hertz = to;
            run.play(10.0);
            let seen = run.play(20.0);
            assert!(
                seen.lead < 6.5 && seen.misses == 0 && seen.calm_error < 0.005,
                "{from} to {to}: {seen:?}"
            );
        }
    }
}

#[test]
fn a_cpu_that_cannot_keep_up_still_keeps_time() {
    for reports in [false, true] {
        let mut run = Run::new(Machine { reports, ..QUICK }, 1);
        run.play(6.0);
        run.machine.cpu = 24.0;
        let seen = run.play(10.0);
        assert!(seen.drift.abs() < 70.0 && seen.rate > 36.5, "{seen:?}");
    }
}

//! Displays and swap chains that change, or that have no exact refresh rate.

use super::model::{Machine, QUICK, Run};
use super::{enough, minutes, stock};

#[test]
fn a_window_that_is_dragged_to_new_sizes_at_a_low_frame_rate_keeps_time() {
    let mut run = Run::new(QUICK, 1);
    run.play(4.0);
    let first = run.frames.len();
    for _ in 0..300 {
        run.recreate_swap_chain(3);
        run.now += 20.0;
        run.frame();
    }
    let seen = run.seen_since(first);
    assert!(seen.rate < 35.0 && seen.drift.abs() < 100.0, "{seen:?}");
}

#[test]
fn a_new_swap_chain_costs_no_miss_even_if_its_queue_has_another_depth() {
    for (seed, reports) in (0..8).flat_map(|seed| [(seed, false), (seed, true)]) {
        let machine = Machine { deadline: 7.0, reports, ..QUICK };
        let mut run = Run::new(machine, seed);
        run.play(4.0);
        for images in [3, 3, 4, 3, 4, 4, 3] {
            run.recreate_swap_chain(images);
            let (change, after) = (run.play(1.0), run.play(6.0));
            assert!(
                change.misses + after.misses == 0 && after.lead < enough(machine),
                "{images} images, {reports}: {change:?} {after:?}"
            );
        }
    }
}

#[test]
fn it_follows_a_queue_whose_depth_changes_unannounced() {
    for (seed, depths) in (0..8).flat_map(|seed| [(seed, [3, 4, 3]), (seed, [4, 3, 4])]) {
        let mut run = Run::new(Machine { images: depths[0], ..QUICK }, seed);
        run.play(3.0);
        for images in depths {
            run.machine.images = images;
            let (change, after) = (run.play(6.0), run.play(6.0));
            assert!(
                change.misses + after.misses <= 1 && after.lead < enough(QUICK),
                "{images} of {depths:?}: {change:?} {after:?}"
            );
        }
    }
}

#[test]
fn with_no_fixed_rate_the_queue_is_drained_and_the_rate_is_kept() {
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
fn a_compositor_that_reports_the_wrong_rate_causes_no_judder() {
    for seen in minutes(Machine { hertz: 40.0, reports: true, reported_rate: 1.5, ..QUICK }, 15.0) {
        assert!(seen.misses == 0 && seen.calm_error < 0.02, "{seen:?}");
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
            run.play(6.0);
            assert_eq!(run.play(6.0).misses, 0, "{from} to {to}: it must not search while things move");
            run.stand_still(3.0);
            if (from - to).abs() < 1.0 {
                // At the same rate, the move looks like a miss, so its back-off must end first.
                run.play(50.0);
            }
            let seen = run.play(20.0);
            assert!(
                seen.lead < enough(run.machine) && seen.misses == 0 && seen.calm_error < 0.005,
                "{from} to {to}: {seen:?}"
            );
        }
    }
}

//! The pacer, the clock and all that joins them, against a modelled swap chain.

mod model;

use bevy::prelude::default;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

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

/// The lead that is just enough, with half a period to spare. Most of that is the safety margin.
fn enough(machine: Machine) -> f64 {
    1.25 * (machine.cpu + machine.gpu) + machine.deadline + 500.0 / machine.hertz
}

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
fn a_miss_that_repeats_stops_however_rarely_it_comes() {
    // A busy compositor, a slow GPU frame and a slow CPU frame.
    let causes =
        [Machine { deadline: 9.0, ..QUICK }, Machine { gpu: 12.0, ..QUICK }, Machine { cpu: 12.0, ..QUICK }];
    for (interval, cause, reports) in [2.0, 9.0, 100.0]
        .into_iter()
        .flat_map(|interval| causes.map(|cause| [(interval, cause, false), (interval, cause, true)]))
        .flatten()
    {
        let mut run = Run::new(Machine { reports, ..QUICK }, 1);
        run.play(4.0);
        let misses = Vec::from_iter((0..(400.0 / interval) as usize).map(|_| {
            let first = run.frames.len() - 1;
            run.machine = Machine { reports, ..cause };
            run.frame();
            run.machine = Machine { reports, ..QUICK };
            run.play(interval);
            run.seen_since(first).misses
        }));
        // The first miss adds margin. The second shows that the margin is still needed.
        let total = misses.iter().sum::<usize>();
        assert!((1..=2).contains(&total), "every {interval} s, {cause:?}, {reports}: {misses:?}");
    }
}

#[test]
fn present_calls_that_nearly_miss_add_lead_before_a_slower_one_misses() {
    for seed in 0..8 {
        let mut run = Run::new(QUICK, seed);
        run.play(6.0);
        let first = run.frames.len();
        // The safety margin covers the first two delays, but not the third.
        for present_delay in [4.0, 4.0, 8.0] {
            run.machine.present_delay = present_delay;
            run.frame();
            run.machine = QUICK;
            run.play(0.7);
        }
        assert_eq!(run.seen_since(first).misses, 0);
        run.play(3.0);
        assert!(run.play(5.0).lead < enough(QUICK));
    }
}

#[test]
fn a_stutter_that_repeats_stops_even_if_it_misses_no_refresh() {
    let machine = Machine { reports: true, waits_up_to: 0.8, ..QUICK };
    let mut run = Run::new(machine, 1);
    run.play(4.0);
    let stutters = Vec::from_iter((0..6).map(|_| {
        let first = run.frames.len() - 1;
        run.machine.gpu = 11.0;
        run.frame();
        run.machine = machine;
        run.play(4.0);
        run.frames[first..].windows(2).any(|pair| pair[1].at - pair[0].at > 21.0)
    }));
    assert_eq!(stutters, [true, true, false, false, false, false]);
}

#[test]
fn hitches_that_no_queue_could_hide_add_no_margin_under_variable_refresh() {
    let machine = Machine { reports: true, variable: true, ..QUICK };
    let mut run = Run::new(machine, 1);
    run.play(4.0);
    for cpu in [70.0, 74.0, 78.0, 82.0, 86.0] {
        run.machine.cpu = cpu;
        run.frame();
        run.machine = machine;
        run.play(4.0);
    }
    assert!(run.play(2.0).lead < enough(machine));
}

#[test]
fn a_spike_during_the_search_is_not_blamed_on_the_probe() {
    for seed in 0..8 {
        let mut run = Run::new(QUICK, seed);
        // The first frame to be shown within one refresh of its start is a probe's.
        while run.frames.len() < 10 || run.seen_since(run.frames.len() - 1).lead > 20.0 {
            run.frame();
        }
        let mut play_after_spike = |seconds| {
            let first = run.frames.len() - 1;
            run.machine.gpu = 25.0;
            run.frame();
            run.machine = QUICK;
            run.play(seconds);
            run.seen_since(first).misses
        };
        assert!(play_after_spike(4.0) >= 2);
        assert_eq!(play_after_spike(1.0), 0, "seed {seed}");
    }
}

#[test]
fn a_machine_that_misses_with_a_full_queue_gets_stock_timing_and_later_a_lead_again() {
    let mut run = Run::new(QUICK, 1);
    run.play(4.0);
    run.machine = Machine { cpu: 6.0, spikes: 0.02, spike: 28.0, ..QUICK };
    run.play(20.0);
    assert_eq!(run.timing.lead, None);
    run.machine = QUICK;
    run.play(100.0);
    assert!(run.play(10.0).lead < enough(QUICK));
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
        run.play(60.0);
        assert!(run.play(5.0).lead < enough(QUICK));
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

/// Something that can happen to a running game.
#[derive(Debug, Clone, Copy)]
enum Disturbance {
    Stall { milliseconds: f64 },
    Monitor { hertz: f64, deadline: f64 },
    NewSwapChain { images: usize },
    SlowCpu { milliseconds: f64 },
    LowLagOff,
    Still,
}

fn disturbance() -> impl Strategy<Value = Disturbance> {
    let hertz = prop::sample::select(vec![50.0, 59.94, 60.0, 75.0, 120.0, 144.0]);
    prop_oneof![
        (1.0..2000.0).prop_map(|milliseconds| Disturbance::Stall { milliseconds }),
        (hertz, 0.0..7.0).prop_map(|(hertz, deadline)| Disturbance::Monitor { hertz, deadline }),
        (3..5_usize).prop_map(|images| Disturbance::NewSwapChain { images }),
        (3.0..40.0).prop_map(|milliseconds| Disturbance::SlowCpu { milliseconds }),
        Just(Disturbance::LowLagOff),
        Just(Disturbance::Still),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn it_recovers_from_any_sequence_of_stalls_and_display_changes(
        seed: u64,
        reports: bool,
        disturbances in prop::collection::vec((disturbance(), 0.02..3.0), 0..8),
    ) {
        let mut run = Run::new(Machine { reports, ..QUICK }, seed);
        for (disturbance, seconds) in disturbances {
            match disturbance {
                Disturbance::Stall { milliseconds } => run.now += milliseconds,
                Disturbance::Monitor { hertz, deadline } => run.machine = Machine { hertz, deadline, ..run.machine },
                Disturbance::NewSwapChain { images } => run.recreate_swap_chain(images),
                Disturbance::SlowCpu { milliseconds } => run.machine.cpu = milliseconds,
                Disturbance::LowLagOff => run.pacing.low_lag = LowLag::Off,
                Disturbance::Still => run.pacing.nothing_moves = true,
            }
            run.play(seconds);
            run.machine.cpu = QUICK.cpu;
            run.pacing = default();
        }
        // Time for any back-off to end, with a menu before it and after it.
        for seconds in [80.0, 20.0] {
            run.stand_still(5.0);
            run.play(seconds);
        }
        let seen = run.play(10.0);
        let is_smooth = seen.misses == 0 && seen.calm_error < 0.02;
        prop_assert!(is_smooth && seen.lead < enough(run.machine) + 2.0, "{:?}: {:?}", run.machine, seen);
    }
}

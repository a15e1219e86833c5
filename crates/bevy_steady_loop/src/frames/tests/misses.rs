//! What follows a miss, a near miss or a stutter.

use super::model::{Machine, QUICK, Run};
use super::{enough, minutes};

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
            run.frame_on(Machine { reports, ..cause });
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
            run.frame_on(Machine { present_delay, ..run.machine });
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
        run.frame_on(Machine { gpu: 11.0, ..run.machine });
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
        run.frame_on(Machine { cpu, ..run.machine });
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
            run.frame_on(Machine { gpu: 25.0, ..run.machine });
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
        run.frame_on(Machine { cpu, spikes, spike: 10.0, ..quick });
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
        run.frame_on(Machine { cpu, ..run.machine });
        run.play(1.0);
        let jumps = run.frames[first..].iter().enumerate().filter(|(_, frame)| frame.step > 16.7);
        let missed = run.frames[first].at - run.frames[first - 1].at > 30.0;
        assert!(jumps.clone().all(|(after, _)| missed && after <= 3), "{cpu} ms");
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

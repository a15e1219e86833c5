//! Tests `SteadyClock` against simulated displays.

use std::time::Duration;

use bevy_steady_loop::SteadyClock;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::displays::{Display, displays, refreshes, wake_up_delay};

fn display(name: &str) -> Display {
    displays(1).into_iter().find(|display| display.name == name).unwrap()
}

#[test]
fn every_modelled_display_is_within_its_limit() {
    for seed in 0..8 {
        for display in displays(seed) {
            let error = display.error(&display.steadied());
            assert!(error <= display.limit, "{}, seed {seed}: {error} ms", display.name);
        }
    }
}

#[test]
fn a_display_at_59_94_hertz_never_jumps() {
    let display = display("59.94 Hz");
    let steadied = display.steadied();
    assert!(steadied.iter().zip(&display.shown).skip(120).all(|(moved, shown)| (moved - shown).abs() < 0.1));
}

/// Advances the clock by one `measured` frame time, and returns the steadied time. Both are in milliseconds.
fn advance(clock: &mut SteadyClock, measured: f64) -> f64 {
    clock.advance(Duration::from_secs_f64(measured / 1e3)).as_secs_f64() * 1e3
}

#[test]
fn the_clock_finds_the_refresh_rate_soon_and_keeps_it() {
    for (name, frames) in [("24 Hz", 48), ("60 Hz", 80), ("144 Hz, busy", 80), ("240 Hz, busy", 100)] {
        let (display, mut clock) = (display(name), SteadyClock::default());
        for (frame, measured) in display.measured.iter().enumerate() {
            advance(&mut clock, *measured);
            let period = clock.refresh_period().map_or(0.0, |period| period.as_secs_f64() * 1e3);
            assert!(
                frame < frames || (period / display.shown[0] - 1.0).abs() < 0.003,
                "{name}, frame {frame}"
            );
            assert_eq!(clock.missed_refreshes(), 0, "{name}, frame {frame}");
        }
    }
}

#[test]
fn missed_refreshes_are_counted_and_made_up() {
    // The swap chain holds frames, so the CPU is held up only this many frames after a miss.
    const QUEUED: usize = 2;
    const BETWEEN_MISSES: usize = 600;
    for (hertz, late_share, frames_allowed) in [(60.0, 0.0, 0), (60.0, 0.2, 10), (240.0, 0.2, 10)] {
        let (period, random) = (1e3 / hertz, &mut SmallRng::seed_from_u64(1));
        let mut waits = refreshes(hertz, 50.0);
        let misses: Vec<_> =
            (BETWEEN_MISSES..waits.len()).step_by(BETWEEN_MISSES).zip([1, 1, 2, 1]).collect();
        misses.iter().for_each(|&(frame, missed)| waits[frame + QUEUED] += f64::from(missed) * period);
        let display = Display::new("", 0.0, waits, || wake_up_delay(random, late_share, 0.8 * period));

        let mut clock = SteadyClock::default();
        let step = |measured: &f64| (advance(&mut clock, *measured), clock.missed_refreshes());
        let (moved, counted): (Vec<_>, Vec<_>) = display.measured.iter().map(step).unzip();
        assert_eq!(counted.iter().sum::<u32>(), 5, "{hertz} Hz");
        for (frame, missed) in misses {
            let frames = frame..=frame + QUEUED + frames_allowed;
            assert_eq!(counted[frames.clone()].iter().sum::<u32>(), missed, "{hertz} Hz, frame {frame}");
            let made_up: f64 = moved[frames].iter().map(|moved| moved / period - 1.0).sum();
            assert!((made_up - f64::from(missed)).abs() < 0.2, "{hertz} Hz, frame {frame}: {made_up}");
        }
    }
}

#[test]
fn a_wake_up_mistaken_for_a_miss_jumps_only_once() {
    let (period, mut clock) = (8.0, SteadyClock::default());
    let mut measured = vec![period; 600];
    for frame in [200, 400] {
        (measured[frame], measured[frame + 1]) = (2.0 * period, 0.0);
    }
    let jumps = measured.iter().filter(|&&time| (advance(&mut clock, time) - period).abs() > 0.1);
    assert_eq!(jumps.count(), 1);
}

#[test]
fn where_misses_are_common_one_late_wake_up_does_not_delay_detecting_them() {
    // Simulate a browser, which draws at the display's rate but often skips refreshes.
    let (period, random) = (1e3 / 120.0, &mut SmallRng::seed_from_u64(1));
    let skipped = |frame: u32| {
        f64::from([0, 1, 0, 2, 0, 1, 1, 3][frame as usize / 20 % 8] * u32::from(frame.is_multiple_of(20)))
    };
    let shown: Vec<_> =
        (0..4000).map(|frame| period * (1.0 + if frame > 200 { skipped(frame) } else { 0.0 })).collect();
    let mut frames = 0..;
    let display = Display::new("", 0.0, shown, || {
        if frames.next() == Some(150) { period } else { wake_up_delay(random, 0.0, 1.0) }
    });
    let steadied = display.steadied();
    let errors = steadied.iter().zip(&display.shown).skip(400).map(|(moved, shown)| (moved - shown).abs());
    assert!(errors.fold(0.0, f64::max) < 0.2);
}

#[test]
fn a_busy_machine_keeps_its_refresh_estimate_through_stalls() {
    let (display, mut clock) = (display("144 Hz, busy"), SteadyClock::default());
    for (frame, measured) in display.measured.iter().enumerate() {
        if frame % 500 == 499 {
            // The stall replaces this frame, so later frames have a different phase.
            assert_eq!(advance(&mut clock, 125.0), 125.0);
            continue;
        }
        let error = advance(&mut clock, *measured) - display.shown[0];
        assert!(frame < 100 || error.abs() < 0.2, "frame {frame}: {error} ms");
    }
}

/// Frame times in microseconds, in runs that each have their own period and jitter.
fn frame_times() -> impl Strategy<Value = Vec<u64>> {
    let stretch = (0..120_000_u64, prop_oneof![0..50_u64, 0..3000_u64, 0..200_000_u64], 1..300_usize);
    let frames = |(period, jitter, count): (u64, u64, usize)| {
        vec(0..=jitter, count + 1).prop_map(move |late| {
            late.windows(2).map(|pair| (period + pair[1]).saturating_sub(pair[0])).collect::<Vec<_>>()
        })
    };
    vec(stretch.prop_flat_map(frames), 1..8).prop_map(|stretches| stretches.concat())
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1972), failure_persistence: None, ..Config::default() })]

    /// A `Duration` cannot be negative or infinite, so such a step would show up here as a panic.
    #[test]
    fn the_clock_stays_near_real_time_for_any_frame_times(frames in frame_times()) {
        let (mut clock, mut real, mut game) = (SteadyClock::default(), Duration::ZERO, Duration::ZERO);
        for measured in frames.into_iter().map(Duration::from_micros) {
            real += measured;
            game += clock.advance(measured);
            prop_assert!(real.abs_diff(game) <= SteadyClock::MAX_DRIFT);
        }
    }
}

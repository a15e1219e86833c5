//! The steadied clock, alone and in the game.

use std::time::Duration;

use pong::Player;
use pong::pacing::{FrameTiming, Present, SteadyClock};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::displays::{Display, displays};
use crate::harness::{Game, cases};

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

#[test]
fn it_finds_the_refresh_rate_and_counts_dropped_frames() {
    let (display, mut clock) = (display("60 Hz, dropped frames"), SteadyClock::default());
    for (frame, (measured, shown)) in display.measured.iter().zip(&display.shown).enumerate() {
        clock.advance(Duration::from_secs_f64(measured / 1e3));
        if frame > 120 {
            assert_eq!(clock.missed_refreshes(), u32::from(*shown > 20.0));
            assert!((clock.refresh_period().unwrap().as_secs_f64().recip() - 60.0).abs() < 0.2);
        }
    }
}

#[test]
fn the_setting_and_vsync_off_both_let_measured_times_through() {
    for (steady_clock, present_mode) in
        [(true, Present::Vsync), (false, Present::Vsync), (true, Present::Mailbox)]
    {
        let mut game = Game::new(1, [Player::Easy; 2], |settings| {
            (settings.steady_clock, settings.present_mode) = (steady_clock, present_mode);
        });
        display("60 Hz").measured[..200].iter().for_each(|time| game.frame(time / 1e3));
        let advanced = game.world().resource::<bevy::time::Time>().delta();
        let untouched = advanced == game.world().resource::<FrameTiming>().measured;
        assert_eq!(untouched, !steady_clock || present_mode != Present::Vsync);
    }
}

/// Stretches of frames in microseconds, each on a grid of its own with some jitter, or on none.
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
    #![proptest_config(cases(300))]

    /// A `Duration` is finite and never negative, so the clock could only fail at that by panicking.
    #[test]
    fn for_any_frame_times_it_stays_near_real_time(frames in frame_times()) {
        let (mut clock, mut real, mut game) = (SteadyClock::default(), Duration::ZERO, Duration::ZERO);
        for measured in frames.into_iter().map(Duration::from_micros) {
            real += measured;
            game += clock.advance(measured);
            prop_assert!(real.abs_diff(game) <= SteadyClock::MAX_DRIFT);
        }
    }
}

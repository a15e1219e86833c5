//! A property test that the pacer recovers from any sequence of disturbances.

use bevy::prelude::default;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::enough;
use super::model::{Machine, QUICK, Run};
use crate::LowLag;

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

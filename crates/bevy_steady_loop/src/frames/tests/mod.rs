//! The pacer, the clock and all that joins them, against a modelled swap chain.

mod displays;
mod lead;
mod misses;
mod model;
mod recovery;

use crate::LowLag;
use model::{Machine, Run, Seen};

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

//! Runs our timing and stock Bevy's in turn on the player's own display, and sums up each.

use std::time::Duration;

use bevy::prelude::*;

use crate::pacing::FrameTiming;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, |timing: Res<FrameTiming>, mut check: If<ResMut<Check>>| check.note(&timing));
}

/// Whose timing is in force. Ours goes first, since it finds the queue's depth, which both ages need.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Turn {
    Ours,
    Stock,
}

impl Turn {
    /// The time that it takes to find the deadline, or to fill the queue.
    fn settling(self) -> Duration {
        Duration::from_secs(if self == Self::Ours { 5 } else { 2 })
    }
}

/// What one turn showed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Finding {
    pub(crate) turn: Turn,
    pub(crate) fps: f64,
    /// With no grid, there is no rate and nothing to miss.
    pub(crate) refresh_hz: Option<f64>,
    pub(crate) missed: Option<u64>,
    /// The mean time from a frame's start until it is shown.
    pub(crate) age_ms: Option<f64>,
    /// The compositor reported the last three. If not, they are estimates.
    pub(crate) reported: bool,
}

/// The check runs while this resource and the lab exist, until it has both findings.
#[derive(Resource)]
pub(crate) struct Check {
    length: Duration,
    /// Since the turn began.
    elapsed: Duration,
    samples: Vec<FrameTiming>,
    missed_before: u64,
    findings: Vec<Finding>,
}

impl Check {
    /// Each turn is measured for `length`, once it has settled.
    pub(crate) fn new(length: Duration) -> Self {
        Self { length, elapsed: Duration::ZERO, samples: Vec::new(), missed_before: 0, findings: Vec::new() }
    }

    pub(crate) fn turn(&self) -> Option<Turn> {
        [Turn::Ours, Turn::Stock].get(self.findings.len()).copied()
    }

    /// How long `turn` takes in all.
    pub(crate) fn time_for(&self, turn: Turn) -> Duration {
        turn.settling() + self.length
    }

    /// Stock Bevy's and ours, once both are there.
    pub(crate) fn findings(&self) -> Option<[Finding; 2]> {
        self.findings.as_array().map(|&[ours, stock]| [stock, ours])
    }

    fn note(&mut self, timing: &FrameTiming) {
        let Some(turn) = self.turn() else { return };
        self.elapsed += timing.measured;
        if self.elapsed < turn.settling() {
            self.missed_before = timing.missed_refreshes;
            return;
        }
        self.samples.push(timing.clone());
        if self.elapsed < self.time_for(turn) {
            return;
        }

        let samples = std::mem::take(&mut self.samples);
        let mean_seconds = |figure: fn(&FrameTiming) -> Option<Duration>| {
            let known = Vec::from_iter(samples.iter().filter_map(figure));
            (2 * known.len() > samples.len())
                .then(|| known.iter().sum::<Duration>().as_secs_f64() / known.len() as f64)
        };
        let refresh_hz = mean_seconds(|sample| sample.refresh_period).map(f64::recip);
        self.elapsed = Duration::ZERO;
        self.findings.push(Finding {
            turn,
            fps: samples.len() as f64 / samples.iter().map(|sample| sample.shown.as_secs_f64()).sum::<f64>(),
            refresh_hz,
            missed: refresh_hz.map(|_| timing.missed_refreshes - self.missed_before),
            age_ms: mean_seconds(|sample| sample.age).map(|age| age * 1e3),
            reported: samples.iter().all(|sample| sample.reported || sample.age.is_none())
                && samples.iter().any(|sample| sample.reported),
        });
    }
}

/// Says where the figures came from.
pub(crate) fn provenance(findings: &[Finding; 2]) -> &'static str {
    if findings.iter().all(|finding| finding.reported) {
        "The compositor reported the refresh rate, the misses and the ages."
    } else if findings.iter().any(|finding| finding.refresh_hz.is_some()) {
        "These are estimates, from when the swap chain answered. A compositor can add whole refreshes to both ages."
    } else {
        "Frames follow no grid of refreshes here: the rate varies, or vsync does not wait."
    }
}

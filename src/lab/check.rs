//! Measures latency and missed refreshes on the player's display, with our frame timing and then with stock
//! Bevy's.

use std::time::Duration;

use bevy::prelude::*;

use crate::pacing::FrameTiming;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, |timing: Res<FrameTiming>, mut check: If<ResMut<DisplayCheck>>| {
        check.record_frame(&timing)
    });
}

/// The frame timing being measured. Ours runs first, because it finds the depth of the swap chain's queue,
/// which is needed to estimate frame age in both modes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum TimingMode {
    Ours,
    Stock,
}

impl TimingMode {
    /// The time to wait before measuring: our pacer must find its deadline, and stock timing must fill the
    /// queue.
    fn warm_up(self) -> Duration {
        Duration::from_secs(if self == Self::Ours { 5 } else { 2 })
    }
}

/// The measurements for one [`TimingMode`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct DisplayStats {
    pub(crate) mode: TimingMode,
    pub(crate) fps: f64,
    /// `None` if frames follow no regular refresh rate.
    pub(crate) refresh_hz: Option<f64>,
    /// The number of missed refreshes, or `None` if the refresh rate is unknown.
    pub(crate) missed: Option<u64>,
    /// The mean time from a frame's start until it is shown, or `None` if half or more of the frames had no
    /// known age.
    pub(crate) age_ms: Option<f64>,
    /// Whether `refresh_hz`, `missed` and `age_ms` came from the compositor. Otherwise they are estimates.
    pub(crate) reported: bool,
}

/// The timing of one measured frame.
struct Sample {
    /// The estimated time from when the previous frame reaches the screen until this frame does.
    shown: Duration,
    refresh_period: Option<Duration>,
    /// The time from a recent frame's start until that frame was shown.
    age: Option<Duration>,
    reported: bool,
}

/// A display measurement. Insert this resource while the lab is open, and it measures each timing mode in
/// turn.
#[derive(Resource)]
pub(crate) struct DisplayCheck {
    /// How long each mode is measured, not counting its warm-up.
    length: Duration,
    /// The time since the current mode began.
    elapsed: Duration,
    samples: Vec<Sample>,
    /// The running count of missed refreshes at the end of the current mode's warm-up.
    missed_before: u64,
    results: Vec<DisplayStats>,
}

impl DisplayCheck {
    /// Each mode will be measured for `length`, after its warm-up.
    pub(crate) fn new(length: Duration) -> Self {
        Self { length, elapsed: Duration::ZERO, samples: Vec::new(), missed_before: 0, results: Vec::new() }
    }

    /// The mode being measured, or `None` once both are done.
    pub(crate) fn current_mode(&self) -> Option<TimingMode> {
        [TimingMode::Ours, TimingMode::Stock].get(self.results.len()).copied()
    }

    /// Whether our timing is warming up, with at least a second to go.
    pub(super) fn may_search_for_deadline(&self) -> bool {
        let mode = TimingMode::Ours;
        self.current_mode() == Some(mode) && self.elapsed + Duration::from_secs(1) < mode.warm_up()
    }

    /// How long `mode` runs, including its warm-up.
    pub(crate) fn total_time(&self, mode: TimingMode) -> Duration {
        mode.warm_up() + self.length
    }

    /// The results as `[stock, ours]`, once both modes have been measured.
    pub(crate) fn results(&self) -> Option<[DisplayStats; 2]> {
        self.results.as_array().map(|&[ours, stock]| [stock, ours])
    }

    /// Records one frame, and computes the current mode's result when its time is up.
    fn record_frame(&mut self, timing: &FrameTiming) {
        let Some(mode) = self.current_mode() else { return };
        self.elapsed += timing.measured;
        if self.elapsed < mode.warm_up() {
            self.missed_before = timing.missed_refreshes;
            return;
        }
        let &FrameTiming { shown, refresh_period, age, reported, .. } = timing;
        self.samples.push(Sample { shown, refresh_period, age, reported });
        if self.elapsed < self.total_time(mode) {
            return;
        }

        let samples = std::mem::take(&mut self.samples);
        // A mean is given only if more than half of the frames have a value.
        let mean_seconds = |value_of: fn(&Sample) -> Option<Duration>| {
            let known = Vec::from_iter(samples.iter().filter_map(value_of));
            (2 * known.len() > samples.len())
                .then(|| known.iter().sum::<Duration>().as_secs_f64() / known.len() as f64)
        };
        let refresh_hz = mean_seconds(|sample| sample.refresh_period).map(f64::recip);
        self.elapsed = Duration::ZERO;
        self.results.push(DisplayStats {
            mode,
            fps: samples.len() as f64 / samples.iter().map(|sample| sample.shown.as_secs_f64()).sum::<f64>(),
            refresh_hz,
            missed: refresh_hz.map(|_| timing.missed_refreshes - self.missed_before),
            age_ms: mean_seconds(|sample| sample.age).map(|age| age * 1e3),
            reported: samples.iter().all(|sample| sample.reported || sample.age.is_none())
                && samples.iter().any(|sample| sample.reported),
        });
    }
}

/// A sentence for the player that says whether the results were reported or estimated.
pub(crate) fn describe_source(results: &[DisplayStats; 2]) -> &'static str {
    if results.iter().all(|stats| stats.reported) {
        "The compositor reported the refresh rate, the missed refreshes and the lag."
    } else if results.iter().any(|stats| stats.refresh_hz.is_some()) {
        "These are estimates. A compositor can add whole refreshes to both figures for lag."
    } else {
        "No fixed refresh rate was found: the rate varies, or vsync is not working."
    }
}

//! Finds out whether frames wait for a display with a fixed refresh rate, and gives its first estimate.
//!
//! A monitor's reported rate is rounded, and does not say whether frames really wait for it. Under vsync,
//! frames end near evenly spaced times, because a late frame is followed by a short one. Otherwise their end
//! times wander in a random walk, however alike the frame times are. The Durbin-Watson test tells the two
//! apart.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use super::{MAX_SPAN, MIN_SPAN, Vblanks, tolerance};

/// The frames between two searches, which spreads their cost.
const SEARCH_INTERVAL: usize = 16;
/// The [`evidence`] that proves a fixed rate. It is high because a game without one is tested thousands of
/// times an hour.
const PROOF: f64 = 180.0;
/// The evidence that each frame must give while there are too few frames for [`PROOF`].
const EARLY_PROOF_PER_FRAME: f64 = 1.25;
/// At least half of [`PROOF`] is needed until a slow display, which gives few frames, has had this long.
const MAX_WAIT_SECONDS: f64 = 1.7;
/// The least mean resultant length of the frames' phases: 1 if all agree, and near 0 if they are arbitrary.
const MIN_COHERENCE: f64 = 0.65;
/// An outlier is further from the median than this many median deviations: 4 sigma, if jitter is Gaussian.
const OUTLIER_DEVIATIONS: f64 = 6.0;
/// Every frame time is assumed to have this many seconds of jitter. Smaller changes, such as those from the
/// CPU's clock speed, last for many frames, and would otherwise look like a random walk.
const MIN_JITTER: f64 = 100e-6;
/// No display's refresh period is shorter, in seconds. This also keeps divisions by the period finite.
const MIN_PERIOD: f64 = 0.5e-3;

/// Recent frame times, in seconds.
#[derive(Debug, Clone, Default)]
pub(crate) struct FrameTimes {
    newest_first: VecDeque<f64>,
    /// The number of frames ever pushed.
    pushed: usize,
}

impl FrameTimes {
    pub(crate) fn push(&mut self, seconds: f64) {
        self.newest_first.truncate(MAX_SPAN - 1);
        self.newest_first.push_front(seconds);
        self.pushed = self.pushed.wrapping_add(1);
    }

    pub(crate) fn len(&self) -> usize {
        self.newest_first.len()
    }

    /// The misses minus the late wake-ups, before the newest frame. Each gives a long frame, but only a late
    /// wake-up is followed by a short one.
    pub(crate) fn miss_balance(&self, period: f64) -> isize {
        let earlier = self.newest_first.iter().skip(1);
        let long_frames = earlier.clone().filter(|&&time| time > 1.5 * period).count();
        let late_wake_ups = earlier.filter(|&&time| time < 0.5 * period).count().min(long_frames);
        let misses = long_frames - late_wake_ups;
        misses as isize - late_wake_ups as isize
    }

    pub(crate) fn newest(&self) -> f64 {
        self.newest_first.front().copied().unwrap_or_default()
    }

    /// Returns an estimate if a search is due and proves a fixed rate. The newest frame has the number
    /// `frame`, and ended at `now`.
    pub(crate) fn search(&self, frame: u64, now: f64) -> Option<Vblanks> {
        let proof = (EARLY_PROOF_PER_FRAME * self.len() as f64).min(PROOF);
        let has_waited = || self.newest_first.iter().sum::<f64>() > MAX_WAIT_SECONDS;
        let proof = if proof < PROOF / 2.0 && !has_waited() { PROOF / 2.0 } else { proof };
        // A short window is first to leave a hitch behind, and a long one sees through correlated jitter.
        // A window that is twice as long gets half as many turns.
        let (interval, shortest) =
            if proof < PROOF { (1, 2 * MIN_SPAN) } else { (SEARCH_INTERVAL, 4 * MIN_SPAN) };
        if self.len() < MIN_SPAN || !self.pushed.is_multiple_of(interval) {
            return None;
        }
        let window = (shortest << (self.pushed / interval).trailing_zeros().min(3)).min(self.len());
        // When each frame ended, relative to the newest.
        let ends = self
            .newest_first
            .range(..window)
            .scan(0.0, |end, time| Some(std::mem::replace(end, *end - time)));
        let ends = Vec::from_iter(ends);

        let period = median_period(&ends)?;
        let phase = common_phase(&ends, period)?;
        // The sine is near the frame's lateness, and does not jump after a miss.
        let residual = |end: &f64| (TAU * (end - phase) / period).sin() / TAU * period;
        let vblank_near = |end: &f64| phase + ((end - phase) / period).round() * period;
        let is_on_time = |end: &&f64| (*end - vblank_near(end)).abs() < tolerance(period);
        let evidence = robust_evidence(&Vec::from_iter(ends.iter().map(residual)))?;
        // The newest frames may be late by a whole refresh, so use the earliest of them.
        let recent = ends.iter().zip(0..).take(SEARCH_INTERVAL).filter(|(end, _)| is_on_time(end));
        let vblank = recent.map(|(end, age)| vblank_near(end) + f64::from(age) * period).reduce(f64::min)?;
        (evidence >= proof).then(|| Vblanks::new(frame, now + vblank, period))
    }
}

fn quantile(values: impl Iterator<Item = f64>, fraction: f64) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    let index = (values.len().checked_sub(1)? as f64 * fraction) as usize;
    Some(*values.select_nth_unstable_by(index, f64::total_cmp).1)
}

/// The period of `ends`, newest first. Each pass compares frames that are twice as far apart, which halves
/// the error. Rounding to whole refreshes allows for misses, and medians allow for late wake-ups.
fn median_period(ends: &[f64]) -> Option<f64> {
    let gaps = |lag: usize| ends.iter().zip(&ends[lag..]).map(|(later, earlier)| later - earlier);
    // Pairs of frames cancel jitter that alternates, and the shorter pairs hold no miss.
    let mut period = quantile(gaps(2), 0.25)? / 2.0;
    for lag in (1..(2 * ends.len() / 3).ilog2() + 1).map(|doublings| 1 << doublings) {
        if period < MIN_PERIOD {
            return None;
        }
        period = quantile(gaps(lag).map(|gap| gap / (gap / period).round().max(lag as f64)), 0.5)?;
    }
    Some(period).filter(|&period| period >= MIN_PERIOD)
}

/// The time near zero around which `ends` crowd if whole periods are ignored, or `None` if they do not crowd.
fn common_phase(ends: &[f64], period: f64) -> Option<f64> {
    // A thread can wake late but not early, so the earlier of two frames is nearer its vblank.
    let angles = ends.windows(2).map(|pair| (TAU * pair[0].min(pair[1] + period) / period).sin_cos());
    let (sin, cos) = angles.fold((0.0, 0.0), |(sines, cosines), (sin, cos)| (sines + sin, cosines + cos));
    (f64::hypot(sin, cos) > MIN_COHERENCE * ends.len() as f64).then(|| f64::atan2(sin, cos) / TAU * period)
}

/// The [`evidence`] of `residuals`, which neither a few outliers nor a burst of them can decide.
fn robust_evidence(residuals: &[f64]) -> Option<f64> {
    let median = quantile(residuals.iter().copied(), 0.5)?;
    let deviations = residuals.iter().map(|residual| residual - median);
    let limit = OUTLIER_DEVIATIONS * (quantile(deviations.clone().map(f64::abs), 0.5)? + MIN_JITTER);
    let clamped = evidence(deviations.clone().map(|deviation| deviation.clamp(-limit, limit)));
    // A burst of late frames looks like a random walk, but the frames around it do not.
    Some(clamped.max(evidence(deviations.filter(|deviation| deviation.abs() < limit))))
}

/// How firmly `residuals` are tied to their mean: their number times the Durbin-Watson ratio.
///
/// Uncorrelated jitter scores 2 for each frame. A random walk scores about 20 at any length, and its chance
/// of scoring more falls roughly tenfold with each further 20.
fn evidence(residuals: impl Iterator<Item = f64>) -> f64 {
    let residuals = Vec::from_iter(residuals);
    let (count, floor) = (residuals.len() as f64, MIN_JITTER * MIN_JITTER);
    let mean = residuals.iter().sum::<f64>() / count;
    let steps = residuals.windows(2).map(|pair| (pair[1] - pair[0]).powi(2) + 2.0 * floor);
    let spread = residuals.iter().map(|residual| (residual - mean).powi(2) + floor);
    count * steps.sum::<f64>() / spread.sum::<f64>()
}

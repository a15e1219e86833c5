//! When the display's refreshes fall: a line through the times at which some were seen.

use crate::grid::subtract_line;

/// How far from a refresh a wait for it can end: this many times as far as is usual, within a least
/// time in seconds and a most in periods.
const TOLERANCE: f64 = 4.0;
const LEAST_TOLERANCE: f64 = 0.5e-3;
const MOST_TOLERANCE: f64 = 0.2;

/// The frames in a row that the first line is drawn through, and how many of them may stray.
const FIRST_FRAMES: usize = 48;
const STRAYS: usize = 8;

/// The latest sightings that the line rests on.
const SIGHTINGS: usize = 96;

/// The most seconds between two sightings, and so until a move to another monitor is noticed.
const LONGEST_BLIND: f64 = 2.0;

#[derive(Debug)]
pub(super) struct Refreshes {
    /// The number and the time of each refresh that was seen, oldest first.
    seen: Vec<(f64, f64)>,
    period: f64,
    /// The time of refresh 0.
    origin: f64,
    tolerance: f64,
}

impl Refreshes {
    /// Takes the end of each frame's wait, if it had one, newest first. Finds the refreshes if the
    /// waits were about `period` apart. The newest is refresh 0.
    pub(super) fn find(gates: impl Iterator<Item = Option<f64>>, period: f64) -> Option<Self> {
        let numbered = gates.take(FIRST_FRAMES).zip(0..);
        let mut seen: Vec<_> = numbered.filter_map(|(gate, age)| Some((-f64::from(age), gate?))).collect();
        let origin = |&(number, time): &(f64, f64)| time - number * period;
        let newest = origin(seen.first().filter(|(number, _)| *number == 0.0)?);
        seen.retain(|gate| (origin(gate) - newest).abs() < MOST_TOLERANCE * period);
        seen.reverse();
        (seen.len() >= FIRST_FRAMES - STRAYS).then(|| Self::through(seen))
    }

    fn through(seen: Vec<(f64, f64)>) -> Self {
        let (numbers, mut times): (Vec<_>, Vec<_>) = seen.iter().copied().unzip();
        let period = subtract_line(&numbers, &mut times);
        // A wait can end late but never early, so the line goes under all of them.
        let origins = seen.iter().map(|(number, time)| time - number * period);
        let origin = origins.clone().fold(f64::INFINITY, f64::min);
        let usual = origins.map(|late| late - origin).sum::<f64>() / seen.len() as f64;
        let tolerance = (TOLERANCE * usual).max(LEAST_TOLERANCE).min(MOST_TOLERANCE * period);
        Self { seen, period, origin, tolerance }
    }

    pub(super) fn add(&mut self, number: i64, time: f64) {
        let kept = &self.seen[self.seen.len().saturating_sub(SIGHTINGS - 1)..];
        *self = Self::through([kept, &[(number as f64, time)]].concat());
    }

    /// Moves every refresh this much later.
    pub(super) fn shift(&mut self, seconds: f64) {
        self.origin += seconds;
        self.seen.iter_mut().for_each(|(_, time)| *time += seconds);
    }

    pub(super) fn period(&self) -> f64 {
        self.period
    }

    pub(super) fn tolerance(&self) -> f64 {
        self.tolerance
    }

    pub(super) fn time(&self, number: i64) -> f64 {
        self.origin + number as f64 * self.period
    }

    /// How many refreshes after `number` the one nearest to `time` is, and the time since that one.
    pub(super) fn locate(&self, time: f64, number: i64) -> (i64, f64) {
        let after = ((time - self.time(number)) / self.period).round() as i64;
        (after, time - self.time(number + after))
    }

    /// When the line needs a new sighting. A short line cannot be trusted far past its end.
    pub(super) fn stale_at(&self) -> f64 {
        let (first, last) = (self.seen[0].1, self.seen[self.seen.len() - 1].1);
        last + ((last - first) / 2.0).min(LONGEST_BLIND)
    }
}

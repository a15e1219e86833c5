//! Finds the display's refresh grid in recent frame times.
//!
//! A reported refresh rate is rounded, and says nothing of whether frames really
//! wait for it. So this fits a line to the frames' timestamps over their refresh
//! counts. Under vsync the timestamps stay near that line, because a late frame
//! is followed by a short one. Without a grid nothing pulls them back, and they
//! wander off in a random walk, however alike the frame times are.

/// Frames in the shortest window, which is enough for uncorrelated jitter.
const SHORTEST: usize = 80;
/// Correlated jitter looks like a random walk up close, so the window doubles this often.
const DOUBLINGS: u32 = 4;
const LONGEST: usize = SHORTEST << DOUBLINGS;
/// Frames between two fits, which spreads their cost.
const FIT_INTERVAL: usize = 8;
/// The [`evidence`] that proves a grid. It is high because a game without one is
/// tested thousands of times an hour.
const PROOF: f64 = 180.0;
/// The first frames hold few tests, so they can afford a lower bar and find a grid sooner.
const START_UP_PROOF: f64 = 120.0;
const START_UP_FRAMES: usize = 2 * SHORTEST;
/// Seconds. No display refreshes faster, and it keeps divisions by the period finite.
const MIN_PERIOD: f64 = 0.5e-3;
/// Seconds of jitter that every timer is assumed to have, so that a perfect one passes.
const MIN_JITTER: f64 = 5e-6;
/// The largest mean lateness, in periods. Arbitrary timestamps come to 0.25.
const MAX_JITTER: f64 = 0.125;
/// Lateness that counts as off the grid, in mean latenesses: over four sigma if Gaussian.
const TOLERANCE: f64 = 6.0;
/// How early a frame can end, in standard deviations of the early frames alone.
const LEAD: f64 = 8.0;

/// A refresh grid, in seconds.
#[derive(Debug, Clone, Copy)]
pub struct Grid {
    /// The time between two refreshes.
    pub period: f64,
    /// How far from the grid ordinary jitter can put a frame.
    pub tolerance: f64,
    /// How long before a refresh a frame can end and still belong to it.
    pub lead: f64,
    /// How long after its place on the grid the latest frame ended.
    pub lateness: f64,
}

/// Remembers recent frame times and searches them for a grid.
#[derive(Debug, Clone)]
pub struct GridFinder {
    /// A ring of frame times, in seconds.
    frames: [f32; LONGEST],
    /// Frames ever pushed.
    pushed: usize,
    /// How many of the latest frames a fit may use.
    usable: usize,
}

impl Default for GridFinder {
    fn default() -> Self {
        Self { frames: [0.0; LONGEST], pushed: 0, usable: 0 }
    }
}

impl GridFinder {
    /// Records a frame time, and returns a grid if this frame's fit proved one.
    ///
    /// Most frames run no fit, so one `None` says nothing against an earlier grid.
    pub fn push(&mut self, seconds: f64) -> Option<Grid> {
        self.frames[self.pushed % LONGEST] = seconds as f32;
        self.pushed = self.pushed.wrapping_add(1);
        self.usable = (self.usable + 1).min(LONGEST);

        let (window, proof) = if self.pushed < START_UP_FRAMES {
            // The short window is first to leave hitches behind; the long one has more evidence.
            (SHORTEST << (self.pushed % 2), START_UP_PROOF)
        } else if self.pushed.is_multiple_of(FIT_INTERVAL) {
            // A window twice as long gets half as many turns, so each costs the same.
            let doublings = (self.pushed / FIT_INTERVAL).trailing_zeros();
            (SHORTEST << doublings.min(DOUBLINGS), PROOF)
        } else {
            return None;
        };
        let grid = self.fit(window.min(self.usable), proof)?;
        // Frames that the proof did not need would only vouch for a grid after it has gone.
        self.usable = self.usable.min(2 * window);
        Some(grid)
    }

    /// The frame time `age` frames before the latest.
    fn frame(&self, age: usize) -> f64 {
        f64::from(self.frames[self.pushed.wrapping_sub(age + 1) % LONGEST])
    }

    /// A period that is good enough to count refreshes with.
    fn rough_period(&self) -> Option<f64> {
        const FRAMES: usize = 32;
        // Pairs cancel late wake-ups, and a short pair holds no dropped frame.
        let mut pairs: [f64; FRAMES] = std::array::from_fn(|i| self.frame(i) + self.frame(i + 1));
        let guess = *pairs.select_nth_unstable_by(FRAMES / 6, f64::total_cmp).1 / 2.0;
        let (count, sum) = (0..FRAMES)
            .map(|age| self.frame(age))
            .filter(|frame| (frame - guess).abs() < guess / 2.0)
            .fold((0.0, 0.0), |(count, sum), frame| (count + 1.0, sum + frame));
        (sum > count * MIN_PERIOD).then(|| sum / count)
    }

    /// Fits a grid to the latest `window` frames, if their evidence for it reaches `proof`.
    fn fit(&self, window: usize, proof: f64) -> Option<Grid> {
        // Too few frames reach the bar only by a fluke.
        if window < SHORTEST * 2 / 3 {
            return None;
        }
        let rough = self.rough_period()?;
        let (mut counts, mut times) = ([0.0; LONGEST], [0.0; LONGEST]);
        let (counts, times) = (&mut counts[..window], &mut times[..window]);
        let (mut count, mut time, mut carried) = (0.0, 0.0, 0.0);
        for i in 0..window {
            let frame = self.frame(window - 1 - i);
            let elapsed = carried + frame / rough;
            // Nearly every frame lasts one refresh, and rounding is slow.
            let refreshes = if (elapsed - 1.0).abs() < 0.5 { 1.0 } else { elapsed.round() };
            // Carrying lateness lets the next frame undo a miscount. It has to fade,
            // or the error in the rough period would pile up.
            carried = 0.75 * (elapsed - refreshes);
            count += refreshes;
            time += frame;
            (counts[i], times[i]) = (count, time);
        }

        let period = subtract_line(counts, times);
        prove(period, times, proof)
    }
}

/// The grid that a fitted line stands for, if its residuals reach `proof`.
fn prove(period: f64, residuals: &mut [f64], proof: f64) -> Option<Grid> {
    let frames = residuals.len();
    let whole = evidence(residuals);
    // Each quarter has to do its share, less an allowance for chance. Otherwise a few
    // jumps, or frames from before a change, could vouch for all the rest.
    let mut quarters = residuals.rchunks_exact(frames / 4);
    if whole < proof || quarters.any(|quarter| evidence(quarter) < whole / 10.0) {
        return None;
    }

    let jitter = |half: &[f64]| half.iter().map(|r| r.abs()).sum::<f64>() / half.len() as f64;
    let (older, newer) = residuals.split_at(frames / 2);
    let (older, newer) = (jitter(older), jitter(newer));
    // The calmer half sets the tolerance, so that a change of rate cannot excuse itself.
    let tolerance = TOLERANCE * (older.min(newer) + MIN_JITTER);
    let lateness = residuals[frames - 1];
    if period < MIN_PERIOD || older.max(newer) > MAX_JITTER * period || lateness.abs() > tolerance {
        return None;
    }

    // A CPU can wake far too late but hardly too early, so the boundary between a late
    // frame and a dropped one lies as near the next refresh as the early frames allow.
    let (early, &mut median, _) = residuals.select_nth_unstable_by(frames / 2, f64::total_cmp);
    let sigma = median - *early.select_nth_unstable_by(frames / 6, f64::total_cmp).1;
    let lead = (LEAD * sigma).clamp(0.3 * period, 0.5 * period);
    Some(Grid { period, tolerance, lead, lateness })
}

/// Subtracts the least-squares line over `xs` from `ys`, and returns its slope.
fn subtract_line(xs: &[f64], ys: &mut [f64]) -> f64 {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let (mean_x, mean_y) = (mean(xs), mean(ys));
    let (mut xx, mut xy) = (f64::MIN_POSITIVE, 0.0);
    for (x, y) in xs.iter().zip(&*ys) {
        xx += (x - mean_x) * (x - mean_x);
        xy += (x - mean_x) * (y - mean_y);
    }
    let slope = xy / xx;
    for (x, y) in xs.iter().zip(ys) {
        *y -= mean_y + slope * (x - mean_x);
    }
    slope
}

/// How firmly residuals are tied to their line: their number times the Durbin-Watson ratio.
///
/// Uncorrelated jitter scores 2 for each frame. A random walk scores about 20 at any
/// length, and its chance of scoring more falls roughly tenfold with each further 20.
fn evidence(residuals: &[f64]) -> f64 {
    let floor = MIN_JITTER * MIN_JITTER;
    let (mut steps, mut spread) = (0.0, residuals[0].powi(2));
    for pair in residuals.windows(2) {
        steps += (pair[1] - pair[0]).powi(2) + 2.0 * floor;
        spread += pair[1].powi(2) + floor;
    }
    residuals.len() as f64 * steps / spread
}

//! Finds the display's refresh grid in recent frame times.
//!
//! A reported refresh rate is rounded, and says nothing of whether frames really
//! wait for it. So this fits a line to the frames' timestamps over their refresh
//! counts. Under vsync the timestamps stay near that line, because a late frame
//! is followed by a short one. Without a grid nothing pulls them back, and they
//! wander off in a random walk, however alike the frame times are. A CPU can wake
//! far too late but hardly too early, so the line runs through the frames on time.

/// Frames in the shortest window, which is enough for uncorrelated jitter.
const SHORTEST: usize = 80;
/// Correlated jitter looks like a random walk up close, so the window doubles this often.
const DOUBLINGS: u32 = 4;
const LONGEST: usize = SHORTEST << DOUBLINGS;
/// Frames between two fits, which spreads their cost.
const FIT_INTERVAL: usize = 16;
/// The [`evidence`] that proves a grid. It is high because a game without one is
/// tested thousands of times an hour.
const PROOF: f64 = 180.0;
/// The first frames hold few tests, so they can afford a lower bar and find a grid sooner.
const START_UP_PROOF: f64 = 100.0;
const START_UP_FRAMES: usize = 2 * SHORTEST;
/// Seconds after which a slow display, which has had few frames, gets a lower bar still.
const START_UP_WAIT: f64 = 1.75;
/// That bar, for each frame so far. Uncorrelated jitter scores 2.
const PROOF_A_FRAME: f64 = 1.25;
/// Fewer frames reach any bar only by a fluke.
const FEWEST: usize = 36;
/// Frames for which a grid outlives its fit: enough for a hitch to leave a long window.
pub const LEASE: u32 = 512;
/// The same for a grid short of full proof, so that a fluke does not last.
const START_UP_LEASE: u32 = 4;
/// Frames among which even a busy machine nearly always has some on time.
const RECENT: usize = 12;
/// Seconds. No display refreshes faster, and it keeps divisions by the period finite.
const MIN_PERIOD: f64 = 0.5e-3;
/// Seconds of jitter that every timer is assumed to have, so that a perfect one passes.
const MIN_JITTER: f64 = 5e-6;
/// The largest median jitter near the grid, in periods. Arbitrary timestamps come to 0.125.
const MAX_JITTER: f64 = 0.07;
/// Lateness that counts as off the grid, in median jitters: four sigma if Gaussian.
const TOLERANCE: f64 = 6.0;

/// A refresh grid, in seconds.
#[derive(Debug, Clone, Copy, Default)]
pub struct Grid {
    /// The time between two refreshes.
    pub period: f64,
    /// How far from the grid ordinary jitter can put a frame.
    pub tolerance: f64,
    /// How long after its place on the grid the latest frame ended.
    pub lateness: f64,
    /// The greatest lateness that passed without a miss.
    pub worst: f64,
    /// Frames for which the grid holds without another fit.
    pub lease: u32,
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
            let waited = (0..self.pushed).map(|age| self.frame(age)).sum::<f64>() > START_UP_WAIT;
            let proof = if waited { PROOF_A_FRAME * self.pushed as f64 } else { START_UP_PROOF };
            (SHORTEST << (self.pushed % 2), proof.min(START_UP_PROOF))
        } else if self.pushed.is_multiple_of(FIT_INTERVAL) {
            // A window twice as long gets half as many turns, so each costs the same.
            let doublings = (self.pushed / FIT_INTERVAL).trailing_zeros();
            (SHORTEST << doublings.min(DOUBLINGS), PROOF)
        } else {
            return None;
        };
        let frames = Some(window.min(self.usable)).filter(|&frames| frames >= FEWEST)?;
        // Pairs cancel jitter that alternates, and single frames hold fewer misses.
        let (paired, single) = (self.rough_period(2), self.rough_period(1));
        let retry = || (single < 0.9 * paired).then(|| self.fit(frames, single, proof))?;
        let grid = self.fit(frames, paired, proof).or_else(retry)?;
        // Frames that the proof did not need would only vouch for a grid after it has gone.
        self.usable = self.usable.min(2 * window);
        Some(grid)
    }

    /// The frame time `age` frames before the latest.
    fn frame(&self, age: usize) -> f64 {
        f64::from(self.frames[self.pushed.wrapping_sub(age + 1) % LONGEST])
    }

    /// A period that is good enough to count refreshes with: the median over runs of `span` frames.
    fn rough_period(&self, span: usize) -> f64 {
        let run = |age| (age..age + span).map(|age| self.frame(age)).sum::<f64>() / span as f64;
        median((0..self.usable.min(SHORTEST) - span).map(run))
    }

    /// The refresh and the time at which each of the latest frames ended, latest first.
    ///
    /// Going back in time gives hindsight: lateness that later passed was no miss, so a miss shows
    /// only as frames before it that seem early.
    fn count_refreshes(&self, frames: usize, period: f64) -> (Vec<f64>, Vec<f64>) {
        let (mut sum, mut lateness) = (0.0, 0.0);
        for age in 0..RECENT {
            sum += self.frame(age) - period;
            lateness = f64::max(lateness, sum);
        }
        let (mut count, mut time) = (0.0, 0.0);
        let step = |age| {
            let end = (count, time);
            lateness += period - self.frame(age);
            let missed = if lateness < -0.4 * period { (0.6 - lateness / period).floor() } else { 0.0 };
            lateness += missed * period;
            // Lateness has to fade, or the error in the rough period would pile up. That of a
            // late wake-up must not, or the frames around it would seem early.
            lateness -= if lateness < 0.25 * period { lateness / 4.0 } else { period / 128.0 };
            count -= 1.0 + missed;
            time -= self.frame(age);
            end
        };
        (0..frames).map(step).unzip()
    }

    /// Fits a grid to the latest `frames`, if their evidence for it reaches `proof`.
    fn fit(&self, frames: usize, rough: f64, proof: f64) -> Option<Grid> {
        if rough < MIN_PERIOD {
            return None;
        }
        let (counts, mut residuals) = self.count_refreshes(frames, rough);
        let mut period = subtract_line(&counts, &mut residuals);
        let mut score = evidence(&residuals);
        // Late wake-ups pull a line off the grid, so fit again without them.
        let mut jitter = centre(&mut residuals, rough);
        for _ in 0..2 {
            let near = counts.iter().zip(&residuals).filter(|(_, r)| r.abs() <= tolerance(jitter, rough));
            let (xs, mut ys): (Vec<f64>, Vec<f64>) = near.unzip();
            let slope = subtract_line(&xs, &mut ys);
            residuals.iter_mut().zip(&counts).for_each(|(residual, count)| *residual -= slope * count);
            period += slope;
            jitter = centre(&mut residuals, rough);
        }

        let tolerance = tolerance(jitter, rough);
        let on_time: Vec<f64> = residuals.iter().copied().filter(|r| r.abs() <= tolerance).collect();
        // Frames from before a change of rate must not vouch for those after it.
        let is_current = residuals[..RECENT].iter().filter(|r| r.abs() <= tolerance).count() >= RECENT / 3;
        let early = residuals.iter().filter(|&&r| r < -tolerance).count();
        if period < MIN_PERIOD
            || jitter > MAX_JITTER * period
            || !is_current
            || on_time.len() < frames / 3
            || early > frames / 32
        {
            return None;
        }
        // A burst of late frames looks like a random walk, but the frames around it do not.
        score = score.max(evidence(&on_time));
        (score >= proof).then(|| Grid {
            period,
            tolerance: tolerance.max(period / 32.0),
            lateness: residuals[0],
            worst: residuals.iter().skip_while(|&&r| r > tolerance).fold(0.0, |worst, &r| r.max(worst)),
            lease: if score < 1.2 * START_UP_PROOF { START_UP_LEASE } else { LEASE },
        })
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

fn tolerance(jitter: f64, period: f64) -> f64 {
    (TOLERANCE * (jitter + MIN_JITTER)).min(0.3 * period)
}

/// Moves zero to where residuals crowd, at the on-time frames, and returns their median jitter.
fn centre(residuals: &mut [f64], period: f64) -> f64 {
    let mut sorted = residuals.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let third = sorted.len() / 3;
    let width = |start: usize| sorted[start + third] - sorted[start];
    let densest = (0..sorted.len() - third).min_by(|&a, &b| width(a).total_cmp(&width(b))).unwrap_or(0);
    let crowd = sorted[densest + third / 2];
    let near = || sorted.iter().copied().filter(|r| (r - crowd).abs() <= period / 4.0);
    let zero = median(near());
    residuals.iter_mut().for_each(|residual| *residual -= zero);
    median(near().map(|r| (r - zero).abs()))
}

/// Subtracts the least-squares line over `xs` from `ys`, and returns its slope.
pub(crate) fn subtract_line(xs: &[f64], ys: &mut [f64]) -> f64 {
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
    let score = |residuals: &[f64]| {
        let floor = MIN_JITTER * MIN_JITTER;
        let (mut steps, mut spread) = (0.0, residuals[0].powi(2) + floor);
        for pair in residuals.windows(2) {
            steps += (pair[1] - pair[0]).powi(2) + 2.0 * floor;
            spread += pair[1].powi(2) + floor;
        }
        residuals.len() as f64 * steps / spread
    };
    // Each quarter has to do its share, less an allowance for chance. Otherwise a few jumps
    // could vouch for all the rest.
    let quarters = residuals.chunks_exact(residuals.len() / 4);
    quarters.map(|quarter| 12.0 * score(quarter)).fold(score(residuals), f64::min)
}

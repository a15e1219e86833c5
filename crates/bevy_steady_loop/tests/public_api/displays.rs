//! Models of displays: how long each frame is on screen, and the frame times that the CPU measures.

use std::time::Duration;

use bevy_steady_loop::SteadyClock;
use rand::prelude::*;

const SECONDS: f64 = 60.0;

/// The clock has this long to find the refresh rate before its error counts.
const WARM_UP_MS: f64 = 2000.0;

/// A simulated run on one display. All times are in milliseconds.
pub struct Display {
    pub name: String,
    /// How long each frame was on screen.
    pub shown: Vec<f64>,
    /// The frame times that the CPU measured.
    pub measured: Vec<f64>,
    /// The maximum allowed [`Display::error`] for the steadied clock.
    pub limit: f64,
}

impl Display {
    /// `late` is called once per frame, and returns the delay from the frame's start to the CPU's clock read.
    pub fn new(name: &str, limit: f64, shown: Vec<f64>, mut late: impl FnMut() -> f64) -> Self {
        let mut before = 0.0;
        let measure = |shown: &f64| {
            // The CPU cannot read its clock earlier than it did for the previous frame.
            let now = late().max(before - shown);
            (shown + now - std::mem::replace(&mut before, now)).max(0.0)
        };
        Self { name: name.into(), measured: shown.iter().map(measure).collect(), shown, limit }
    }

    /// What the steadied clock advances by in each frame.
    pub fn steadied(&self) -> Vec<f64> {
        let mut clock = SteadyClock::default();
        let advance = |time: &f64| clock.advance(Duration::from_secs_f64(time / 1e3)).as_secs_f64() * 1e3;
        self.measured.iter().map(advance).collect()
    }

    /// The RMS difference between the time that each frame advanced by and the time that it was shown for.
    pub fn error(&self, advanced: &[f64]) -> f64 {
        let first = (WARM_UP_MS / self.shown[0]) as usize;
        let errors = advanced.iter().zip(&self.shown).skip(first).map(|(moved, shown)| moved - shown);
        (errors.map(|error| error * error).sum::<f64>() / (advanced.len() - first) as f64).sqrt()
    }
}

/// The frame times of a display that shows a new frame at every refresh.
pub fn refreshes(hertz: f64, seconds: f64) -> Vec<f64> {
    vec![1e3 / hertz; (hertz * seconds) as usize]
}

/// An approximately normal random number with mean 0 and standard deviation `spread`.
fn gaussian(random: &mut SmallRng, spread: f64) -> f64 {
    ((0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0) * spread
}

/// A random wake-up delay on a busy machine, where a fraction `share` of wake-ups are up to `latest` late.
pub fn wake_up_delay(random: &mut SmallRng, share: f64, latest: f64) -> f64 {
    random.random_range(0.0..0.2)
        + if random.random_bool(share) { random.random_range(0.0..latest) } else { 0.0 }
}

pub fn displays(seed: u64) -> Vec<Display> {
    let random = &mut SmallRng::seed_from_u64(seed);
    let sixty = || refreshes(60.0, SECONDS);
    let mut all = Vec::new();
    for (hertz, spread) in [(50.0, 0.8), (59.94, 0.7), (60.0, 0.7), (120.0, 0.4), (165.0, 0.3), (360.0, 0.15)]
    {
        let shown = refreshes(hertz, SECONDS);
        all.push(Display::new(&format!("{hertz} Hz"), 0.02, shown, || gaussian(random, spread)));
    }
    all.push(Display::new("60 Hz, flat jitter", 0.02, sixty(), || random.random_range(0.0..2.5)));
    all.push(Display::new("60 Hz, one-sided jitter", 0.02, sixty(), || {
        -0.7 * (1.0 - random.random::<f64>()).ln()
    }));
    // Correlated jitter looks like a random walk at first, so finding the refresh rate can outlast the
    // warm-up.
    let mut late = 0.0;
    all.push(Display::new("60 Hz, lingering jitter", 0.15, sixty(), || {
        late = 0.4 * late + gaussian(random, 0.6);
        late
    }));
    all.push(Display::new("60 Hz, late wake-ups", 0.05, sixty(), || {
        gaussian(random, 0.3) + if random.random_bool(0.03) { random.random_range(2.0..6.0) } else { 0.0 }
    }));

    all.push(Display::new("24 Hz", 0.05, refreshes(24.0, SECONDS), || gaussian(random, 0.9)));
    for (hertz, share, latest) in [(60.0, 0.15, 0.8), (144.0, 0.4, 0.97), (240.0, 0.2, 1.7)] {
        let late = || wake_up_delay(random, share, latest * 1e3 / hertz);
        all.push(Display::new(&format!("{hertz} Hz, busy"), 0.02, refreshes(hertz, SECONDS), late));
    }
    let mut is_bursting = false;
    all.push(Display::new("120 Hz, bursts of late frames", 0.02, refreshes(120.0, SECONDS), || {
        is_bursting = random.random_bool(if is_bursting { 0.8 } else { 0.04 });
        wake_up_delay(random, f64::from(is_bursting), 7.5)
    }));

    let moved = [refreshes(144.0, SECONDS), sixty()].concat();
    all.push(Display::new("144 Hz, then 60 Hz", 0.25, moved, || gaussian(random, 0.35)));

    let wandering =
        |frame: u16| 10.0 + 2.5 * (f64::from(frame) / 55.0).cos() + random.random_range(-1.0..1.0);
    all.push(Display::new("variable refresh", 0.001, (0..6000).map(wandering).collect(), || 0.0));
    let racing = (0..20_000).map(|_| random.random_range(1.0..5.0)).collect();
    all.push(Display::new("vsync ignored", 0.001, racing, || 0.0));
    let sleeping = (0..2000).map(|_| random.random_range(25.0..27.0)).collect();
    all.push(Display::new("capped by sleeping", 0.001, sleeping, || 0.0));
    all
}

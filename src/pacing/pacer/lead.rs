//! How long before its refresh a frame starts. It shrinks slowly, and grows at once on a miss.
//!
//! The CPU's work is measured. What comes after it, in the GPU and the compositor, shows only as a
//! miss. So the lead that missed is kept clear of, for longer each time that it happens again.

use std::collections::VecDeque;

/// Seconds that are left for whatever comes after the CPU's work, until a miss asks for more.
const MARGIN: f64 = 2e-3;

/// The frames whose work the lead covers, bar the single longest: one hiccup predicts no other.
const WEIGHED: usize = 300;

/// The most that the lead shrinks in a frame, in periods. It is slow enough to tell what missed.
const SHRINKING: f64 = 1.0 / 64.0;

/// Seconds for which a first miss is heeded, the factor for each further one, and the limit.
const FIRST_CAUTION: f64 = 2.0;
const MORE_CAUTION: f64 = 8.0;
const MOST_CAUTION: f64 = 600.0;

/// A miss is a first one again this many seconds after caution ended.
const FORGIVEN: f64 = 10.0;

#[derive(Debug, Default)]
pub(super) struct Lead {
    seconds: f64,
    /// The latest frames' time from when they were due to start until they were presented.
    work: VecDeque<f64>,
    /// The work that the lead allows for.
    covered: f64,
    /// Since the last probe, a frame's work has eaten into the margin.
    overworked: bool,
    caution: Option<Caution>,
}

#[derive(Debug, Clone, Copy)]
struct Caution {
    least_lead: f64,
    seconds: f64,
    until: f64,
}

impl Lead {
    /// Starts from a full queue.
    pub(super) fn begin(&mut self, most: f64) {
        self.seconds = most;
    }

    pub(super) fn note_work(&mut self, seconds: f64) {
        self.overworked |= seconds > self.seconds - MARGIN / 2.0;
        self.work.truncate(WEIGHED - 1);
        self.work.push_front(seconds);
        let top_two =
            |(first, second): (f64, f64), &work: &f64| (first.max(work), second.max(first.min(work)));
        self.covered = self.work.iter().fold((0.0, 0.0), top_two).1;
    }

    /// Takes the seconds by which a probe found frames to be late. If even the `most` lead was too
    /// little, returns the time until which more is needed.
    pub(super) fn note_probe(&mut self, late: f64, period: f64, most: f64, now: f64) -> Option<f64> {
        if std::mem::take(&mut self.overworked) || late == 0.0 {
            return None;
        }
        let again = self.caution.filter(|caution| now < caution.until + FORGIVEN);
        let (seconds, clearance) = match again {
            Some(caution) => ((caution.seconds * MORE_CAUTION).min(MOST_CAUTION), period / 2.0),
            None => (FIRST_CAUTION, period / 4.0),
        };
        // A frame that is one refresh late may have missed by a hair.
        let too_little = self.seconds + late - period;
        self.caution = Some(Caution { least_lead: too_little + clearance, seconds, until: now + seconds });
        (again.is_some() && too_little >= most).then_some(now + seconds)
    }

    /// The next frame's lead.
    pub(super) fn next(&mut self, period: f64, most: f64, now: f64) -> f64 {
        let cautious = self.caution.filter(|caution| now < caution.until);
        let least = cautious.map_or(0.0, |caution| caution.least_lead).max(self.covered + MARGIN);
        self.seconds = (self.seconds - SHRINKING * period).max(least).min(most);
        self.seconds
    }
}

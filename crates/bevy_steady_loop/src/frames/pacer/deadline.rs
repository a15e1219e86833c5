//! How late a frame can be presented and still make its refresh.
//!
//! The queue's depth, the GPU and the compositor all take their share, and none says how much. Their
//! sum shows only as a miss. So frames are presented a step later each time, until they miss: that
//! *edge* is a fact about the desktop, and is kept. A later miss that the CPU does not explain
//! brings a *caution*, which passes, and lasts longer each time that it is needed again.
//!
//! Times are offsets from each frame's *mark*: any instant that moves with its refresh.

/// A step of the search, in periods and at most in seconds. A second step is kept spare under an edge
/// past which a whole refresh is lost.
const STEP: f64 = 1.0 / 12.0;
const LONGEST_STEP: f64 = 1.2e-3;

/// Two misses this many steps apart show an edge. One alone may be a spike of the GPU.
const SAME_EDGE: f64 = 3.0;

/// A frame that makes it this many periods past the edge shows that the edge has moved.
const DISPROOF: f64 = 0.5;

/// Seconds for which a first miss is heeded, the factor for each further one, and the limit.
const FIRST_CAUTION: f64 = 2.0;
const MORE_CAUTION: f64 = 8.0;
const MOST_CAUTION: f64 = 600.0;

/// The room that a caution keeps under the frame that missed, in periods.
const CLEARANCE: f64 = 0.25;

/// A miss is a first one again this many seconds after the last, and after caution ended.
const FORGIVEN: f64 = 5.0;

/// One frame's timing.
#[derive(Debug, Clone, Copy)]
pub(super) struct Attempt {
    /// When it would have been presented, had its work taken just the time allowed.
    pub(super) tried: f64,
    /// When it was presented, at the latest and at the earliest.
    pub(super) presented: f64,
    pub(super) earliest: f64,
}

impl Attempt {
    pub(super) fn since(self, mark: f64) -> Self {
        Self { tried: self.tried - mark, presented: self.presented - mark, earliest: self.earliest - mark }
    }
}

#[derive(Debug)]
pub(super) struct Deadline {
    period: f64,
    step: f64,
    /// When the next frame is to be presented by.
    aim: f64,
    /// The least aim that makes any difference.
    least_aim: f64,
    edge: Edge,
    caution: Option<Caution>,
    /// A bit for each of the latest attempts, set if it was late by less than a refresh.
    delayed: u8,
}

#[derive(Debug, Clone, Copy)]
enum Edge {
    /// No frame has made it yet, so the aim may be past the edge already.
    Unknown,
    /// The search is under way, and this is its latest miss.
    Sought(Option<f64>),
    /// A frame that is presented then misses: by whole refreshes, unless the display waits for it.
    Found { at: f64, whole: bool },
}

#[derive(Debug, Clone, Copy)]
struct Caution {
    latest_aim: f64,
    since: f64,
    seconds: f64,
}

impl Caution {
    fn holds(&self, now: f64) -> bool {
        now < self.since + self.seconds
    }

    fn is_fresh(&self, now: f64) -> bool {
        now < self.since + FORGIVEN + if self.holds(now) { 0.0 } else { self.seconds }
    }
}

impl Deadline {
    pub(super) fn new(period: f64, least_aim: f64, aim: f64) -> Self {
        let step = (STEP * period).min(LONGEST_STEP);
        Self {
            period,
            step,
            aim: aim.max(least_aim),
            least_aim,
            edge: Edge::Unknown,
            caution: None,
            delayed: 0,
        }
    }

    /// Whether it was learned on a display with this period.
    pub(super) fn is_for(&self, period: f64) -> bool {
        (period / self.period - 1.0).abs() < 0.02
    }

    pub(super) fn aim(&self) -> f64 {
        self.aim
    }

    /// The latest that frames are known to make it, with room to spare.
    pub(super) fn safe(&self) -> f64 {
        match self.edge {
            Edge::Found { at, whole } => at - if whole { 2.0 } else { 1.0 } * self.step,
            _ => self.aim,
        }
    }

    /// Whether a late frame is shown only a little late, as with variable refresh.
    pub(super) fn display_waits(&self) -> bool {
        matches!(self.edge, Edge::Found { whole: false, .. })
    }

    /// Whether the aim goes up with each frame that makes it.
    pub(super) fn is_climbing(&self, now: f64) -> bool {
        self.aim < self.ceiling(now)
    }

    /// Whether a frame that was presented then may have missed.
    pub(super) fn is_risky(&self, presented: f64) -> bool {
        presented > self.safe() + self.step
    }

    /// The refreshes that a frame which was presented then is sure to have missed.
    pub(super) fn sure_misses(&self, presented: f64) -> i64 {
        match self.edge {
            Edge::Found { at, whole: true } => {
                ((presented - at - self.step) / self.period).ceil().max(0.0) as i64
            }
            _ => 0,
        }
    }

    /// The marks have moved this much earlier, and the refreshes have not.
    pub(super) fn shift(&mut self, seconds: f64) {
        self.aim += seconds;
        self.caution = None;
        if let Edge::Found { at, .. } = &mut self.edge {
            *at += seconds;
        }
    }

    /// Takes a frame that was shown on time.
    pub(super) fn made(&mut self, attempt: Attempt, now: f64) {
        let step = self.step;
        self.disprove(attempt.earliest);
        // One that started early says nothing of the aim.
        if attempt.tried > self.aim - step / 2.0 {
            self.delayed <<= 1;
            self.aim = (self.aim + step).min(self.ceiling(now));
            if let Edge::Unknown = self.edge {
                self.edge = Edge::Sought(None);
            }
        }
    }

    /// Searches again if a frame made it from well past the edge.
    pub(super) fn disprove(&mut self, presented: f64) {
        if matches!(self.edge, Edge::Found { at, .. } if presented > at + DISPROOF * self.period) {
            *self = Self::new(self.period, self.least_aim, presented);
        }
    }

    /// Takes a frame that was shown `late`. If starting at once is not early enough, returns the time
    /// until which more is needed.
    pub(super) fn missed(&mut self, attempt: Attempt, late: f64, now: f64) -> Option<f64> {
        let Attempt { tried, presented, .. } = attempt;
        let (step, whole) = (self.step, late > 0.75 * self.period);
        let overworked = presented > tried + step / 2.0;
        if overworked || matches!(self.edge, Edge::Found { .. }) && self.is_risky(presented) {
            return None;
        }
        // A compositor with no fixed grid is a little late now and then, whatever it is given.
        self.delayed = self.delayed << 1 | u8::from(!whole);
        if !whole && (self.delayed & 0b1111).count_ones() < 3 {
            return None;
        }
        self.delayed = 0;

        let had_no_sleep = tried > self.aim + step / 2.0;
        let fall_back = (presented - late).min(self.aim).max(self.least_aim);
        match self.edge {
            Edge::Sought(before) if !had_no_sleep => {
                let before = before.filter(|before| (presented - before).abs() < SAME_EDGE * step);
                self.edge = match before {
                    _ if !whole => Edge::Found { at: presented - late.min(2.0 * step), whole },
                    Some(before) => Edge::Found { at: before.min(presented), whole },
                    None => Edge::Sought(Some(presented)),
                };
                self.aim = self.safe();
                None
            }
            Edge::Unknown | Edge::Sought(_) => {
                (self.edge, self.aim) = (Edge::Unknown, fall_back);
                None
            }
            // Here a late frame costs little, and the compositor's own hiccups must not add up to lag.
            Edge::Found { whole: false, .. } => {
                self.aim = (self.aim - 2.0 * step).max(self.least_aim);
                self.caution = Some(Caution { latest_aim: self.aim, since: now, seconds: FIRST_CAUTION });
                None
            }
            // Just one period under the edge, as if the queue had shrunk. One more miss will tell.
            Edge::Found { at, .. }
                if self.is_climbing(now) && (at - self.period - presented).abs() < 1.5 * step =>
            {
                (self.edge, self.caution) = (Edge::Sought(Some(presented)), None);
                None
            }
            Edge::Found { .. } => {
                // A frame that is one refresh late may have missed by a hair.
                let again = self.take_care(presented - (late - self.period).max(0.0), now);
                self.aim = fall_back.min(self.ceiling(now));
                again.filter(|_| had_no_sleep)
            }
        }
    }

    /// Keeps clear of `too_late`. Returns for how long, if it was lately needed too.
    fn take_care(&mut self, too_late: f64, now: f64) -> Option<f64> {
        let latest_aim = (too_late - CLEARANCE * self.period).max(self.least_aim);
        match self.caution {
            Some(before) if before.is_fresh(now) => {
                let seconds = (before.seconds * MORE_CAUTION).min(MOST_CAUTION);
                self.caution =
                    Some(Caution { latest_aim: latest_aim.min(before.latest_aim), since: now, seconds });
                return Some(now + seconds);
            }
            // Misses that are this rare are not worth more lag.
            Some(before) if before.holds(now) => {
                let seconds = before.seconds - (now - before.since);
                self.caution = Some(Caution { since: now, seconds, ..before });
            }
            _ => self.caution = Some(Caution { latest_aim, since: now, seconds: FIRST_CAUTION }),
        }
        None
    }

    fn ceiling(&self, now: f64) -> f64 {
        let caution = self.caution.filter(|caution| caution.holds(now));
        match self.edge {
            Edge::Found { .. } => {
                caution.map_or(f64::INFINITY, |caution| caution.latest_aim).min(self.safe())
            }
            _ => f64::INFINITY,
        }
    }
}

//! The display's deadline: the latest offset from its vblank at which a frame can be submitted and still be
//! shown in turn.
//!
//! The queue's depth, the GPU and the compositor each take a share, and none reports it. Only a missed
//! refresh reveals the deadline, so it is found by a binary search that misses a few refreshes on purpose.

use crate::refresh::tolerance;

/// The search finds the deadline to within this many seconds. Each halving would cost one more probe.
const RESOLUTION: f64 = 0.5e-3;
/// The frames in a probe that narrows the search. A second frame makes a lucky pass less likely.
const SEARCH_FRAMES: u32 = 2;
/// The frames that must pass at the result, so that it allows for the GPU's slower frames.
const CONFIRM_FRAMES: u32 = 24;

/// A run of frames that are submitted at a trial offset.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Probe {
    pub(super) offset: f64,
    pub(super) frames: u32,
    /// Whether frames start early enough for a slow frame to be submitted by `offset`. Otherwise they start
    /// so late that even a quick frame is not submitted before it.
    pub(super) is_limit: bool,
}

#[derive(Debug, Clone, Copy)]
struct Search {
    /// An offset that has worked.
    safe: f64,
    /// An offset that is taken to miss. Infinite until a probe has missed.
    too_late: f64,
}

impl Search {
    fn is_confirming(&self) -> bool {
        self.too_late - self.safe <= RESOLUTION
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Deadline {
    /// The refresh period of the display that this deadline belongs to.
    pub(super) period: f64,
    /// The offset to aim by. Until a search ends, it is the latest offset known to be safe.
    offset: f64,
    is_measured: bool,
    search: Option<Search>,
}

impl Deadline {
    /// A deadline of which only a `safe` offset is known.
    pub(super) fn new(period: f64, safe: f64) -> Self {
        Self {
            period,
            offset: safe,
            is_measured: false,
            search: Some(Search { safe, too_late: f64::INFINITY }),
        }
    }

    pub(super) fn offset(&self) -> f64 {
        self.offset
    }

    pub(super) fn is_measured(&self) -> bool {
        self.is_measured
    }

    /// Asks for a new search, upwards from `safe`, at the next chance.
    pub(super) fn search_again(&mut self, safe: f64) {
        self.search = Some(Search { safe, too_late: f64::INFINITY });
    }

    /// The next probe, or `None` if no search is needed.
    pub(super) fn next_probe(&self) -> Option<Probe> {
        let search @ Search { safe, too_late } = self.search?;
        Some(match search.is_confirming() {
            true => Probe { offset: safe, frames: CONFIRM_FRAMES, is_limit: true },
            false => Probe {
                offset: safe + (too_late - safe).min(self.period) / 2.0,
                frames: SEARCH_FRAMES,
                is_limit: false,
            },
        })
    }

    /// Takes a probe's result. `offset` is the latest at which one of its frames was really submitted.
    pub(super) fn finish_probe(&mut self, offset: f64, missed: bool) {
        let Some(search) = &mut self.search else { return };
        let was_confirming = search.is_confirming();
        if missed && was_confirming && offset > search.too_late + RESOLUTION {
            // The CPU was slow, so the probe says nothing new.
            return;
        } else if missed && (was_confirming || offset <= search.safe) {
            search.too_late = search.safe.min(offset) - RESOLUTION / 2.0;
            search.safe = search.too_late - RESOLUTION / 2.0;
        } else if missed {
            // CPU jitter can put every probe past `too_late`, so always narrow the range by a quarter.
            search.too_late = offset.min(0.75 * search.too_late + 0.25 * search.safe);
        } else if !was_confirming {
            search.safe = search.safe.max(offset).min(search.too_late);
        }
        let is_done = was_confirming && !missed;
        if is_done || !self.is_measured {
            self.offset = search.safe;
        }
        if is_done {
            self.is_measured = true;
            self.search = None;
        }
    }

    /// Whether a probe that was submitted at `offset` can itself have cost so many `refreshes`. If not, the
    /// GPU or the compositor was slow as well.
    pub(super) fn explains(&self, offset: f64, refreshes: i32) -> bool {
        let excess = offset - self.search.map_or(self.offset, |search| search.safe);
        f64::from(refreshes) <= (excess / self.period).ceil().max(1.0)
    }

    /// Takes a probe that the display waited for, as under variable refresh. The wait shows that the deadline
    /// is `offset`, so only its confirmation remains. Returns false, and does nothing, if a much later offset
    /// has worked.
    pub(super) fn narrow_to(&mut self, offset: f64) -> bool {
        if self.search.is_none_or(|search| offset < search.safe - tolerance(self.period)) {
            return false;
        }
        self.search = Some(Search { safe: offset, too_late: offset });
        if !self.is_measured {
            self.offset = offset;
        }
        true
    }

    /// Adjusts to a queue that has grown by `refreshes`, which moves each frame's vblank earlier.
    pub(super) fn deepen(&mut self, refreshes: f64) {
        self.offset += refreshes * self.period;
        if self.search.is_some() {
            self.search_again(self.offset);
        }
    }

    /// Adjusts to a new swap chain, whose queue may have another depth. `safe` is an offset that has worked
    /// on the new swap chain. The depth is taken as the least that agrees with that. Returns by how many
    /// seconds the deadline has moved.
    pub(super) fn match_depth(&mut self, safe: f64) -> f64 {
        let refreshes = ((safe - self.offset - 2.0 * RESOLUTION) / self.period).ceil();
        self.deepen(refreshes);
        if refreshes < 0.0 {
            // The queue may really be as deep as before.
            self.search_again(self.offset);
        }
        refreshes * self.period
    }
}

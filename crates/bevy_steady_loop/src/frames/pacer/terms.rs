//! What the pacer is told and answers, and what its sources tell it.

/// A longer frame is a stall, after which the refreshes are found again.
pub(super) const STALL: f64 = 0.15;

/// What the pacer needs of the world, once a frame has been presented.
pub(crate) trait SwapChain {
    fn now(&self) -> f64;
    /// Acquires the next frame's image, which may wait. Returns false if it cannot be had yet.
    fn acquire(&mut self) -> bool;
    /// What the compositor has said since the last call.
    fn answers(&mut self) -> Vec<Answer>;
}

/// The compositor's word on one frame.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Answer {
    pub(crate) number: u64,
    pub(crate) shown: f64,
    /// It is 0 if the display has no fixed rate.
    pub(crate) period: f64,
}

/// A frame that has just been presented.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Presented {
    /// It goes up by one with each frame, and the compositor's [`Answer`] quotes it.
    pub(crate) number: u64,
    /// When it read its input.
    pub(crate) started: f64,
    /// Just before presenting.
    pub(crate) submitted: f64,
}

/// What the pacer is allowed to do.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Leave {
    pub(crate) acquire_early: bool,
    pub(crate) sleep: bool,
    /// The refresh period, if the clock has found one.
    pub(crate) period: Option<f64>,
}

/// A source's word on the next frame.
#[derive(Debug, Clone, Copy)]
pub(super) struct Course {
    pub(super) start: f64,
    /// When it should be shown.
    pub(super) refresh: f64,
    pub(super) lead: f64,
    pub(super) period: f64,
    /// By how much the refreshes have wandered.
    pub(super) drift: f64,
    /// By how much frames have just been found to be shown later than they were aimed.
    pub(super) lost: f64,
    /// That has only just happened. Making up for an older miss would be a second stutter.
    pub(super) is_fresh: bool,
    /// Even a full queue misses, so Bevy's own order is to be used until then.
    pub(super) rest_until: Option<f64>,
}

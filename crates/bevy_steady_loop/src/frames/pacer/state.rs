//! The pacer's states, and all transitions between them. The diagram is in the parent module.

use super::deadline::Probe;
use crate::refresh::Verdict;

/// The most frames that any known driver queues behind the frame on screen. A miss takes up to this many
/// frames to show in acquire times.
pub(super) const MAX_QUEUE_DEPTH: u64 = 3;
/// A resync that finds no vblank in this many frames has lost the display. Filling the queue takes far fewer,
/// even with slow frames.
const MAX_RESYNC_FRAMES: u64 = 24;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum State {
    /// Vblank is unknown, or sleeping is not allowed. Frames start at once, unless `Drain` delays them.
    Observing,
    /// Each frame sleeps until just in time for its vblank.
    Pacing,
    /// Frames are submitted at a trial offset, to find the deadline. The probe counts its frames down.
    Probing(Probe),
    /// Waiting for a measured vblank that shows whether frame `since`, or one before it, missed.
    Resyncing { since: u64, reason: Reason },
    /// Even a full queue has missed, so the loop behaves as stock Bevy does until this time.
    Fallback { until: f64 },
}

/// Why the pacer is resyncing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reason {
    /// The estimate is getting old.
    Routine,
    /// A frame was submitted late or blocked unexpectedly, or a probe is due.
    Suspicion,
    /// A probe has ended.
    Probe,
    /// A probe was stopped because something began to move. Its result is ignored.
    CancelledProbe,
    /// The swap chain was recreated.
    NewSwapChain,
}

/// What one frame has shown.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Facts {
    pub(super) frame: u64,
    pub(super) now: f64,
    /// Whether the settings allow sleeping, an image was acquired, and the frame was not a stall.
    pub(super) may_sleep: bool,
    /// Whether a miss cannot be seen, because the app is starting or says that nothing moves.
    pub(super) may_probe: bool,
    /// Whether there is a refresh estimate.
    pub(super) is_locked: bool,
    /// The newest frame that a measured vblank has just vouched for, and the verdict.
    pub(super) verdict: Option<(u64, Verdict)>,
    /// Why a vblank must be measured, if one must.
    pub(super) resync: Option<Reason>,
    /// The probe to run, if the deadline needs one and `may_probe` is set.
    pub(super) probe: Option<Probe>,
    /// Set when a full queue has missed: the time until which to fall back.
    pub(super) fall_back_until: Option<f64>,
}

impl State {
    /// Whether frames are aimed at vblanks, so that the pacer decides how far game time advances.
    pub(super) fn aims_frames(self) -> bool {
        matches!(self, Self::Pacing | Self::Probing(_) | Self::Resyncing { .. })
    }

    /// The state for the next frame.
    pub(super) fn next(self, facts: &Facts) -> Self {
        let resync = |reason| Self::Resyncing { since: facts.frame, reason };
        let is_late = facts.verdict.is_some_and(|(_, verdict)| verdict.is_late());
        if let Some(until) = facts.fall_back_until {
            return Self::Fallback { until };
        }
        match self {
            Self::Fallback { until } if facts.now < until => self,
            _ if !facts.may_sleep || !facts.is_locked => Self::Observing,
            // A dragged window gets a new swap chain in every frame, which must not extend the resync.
            Self::Resyncing { since, reason: Reason::NewSwapChain } if facts.verdict.is_none() => {
                if facts.frame > since + MAX_RESYNC_FRAMES { Self::Observing } else { self }
            }
            _ if facts.resync == Some(Reason::NewSwapChain) => resync(Reason::NewSwapChain),
            Self::Observing | Self::Fallback { .. } => Self::Pacing,
            Self::Pacing => match (facts.resync, facts.probe) {
                (Some(reason), _) => resync(reason),
                // Check the earlier frames first, so that the probe is not blamed for their misses.
                (None, Some(_)) => resync(Reason::Suspicion),
                (None, None) => Self::Pacing,
            },
            Self::Probing(_) if is_late => Self::Pacing,
            Self::Probing(_) if facts.probe.is_none() => resync(Reason::CancelledProbe),
            Self::Probing(probe) if probe.frames == 1 || facts.resync == Some(Reason::Suspicion) => {
                resync(Reason::Probe)
            }
            Self::Probing(probe) => Self::Probing(Probe { frames: probe.frames - 1, ..probe }),
            Self::Resyncing { since, .. }
                if is_late || facts.verdict.is_some_and(|(frame, _)| frame >= since) =>
            {
                facts.probe.map_or(Self::Pacing, Self::Probing)
            }
            Self::Resyncing { since, .. } if facts.frame > since + MAX_RESYNC_FRAMES => Self::Observing,
            Self::Resyncing { .. } => self,
        }
    }
}
